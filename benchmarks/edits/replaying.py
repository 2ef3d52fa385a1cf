"""Makes a commit's edits in turn, asks after each, and takes an offer that is one of the rest."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import unified_diff
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from benchmarks.editor import Editor
from benchmarks.edits.baseline import repeat_last
from benchmarks.edits.commits import Commit, CommitEdit, Replay
from repofill.rewrite.replacement import line_span
from repofill_index.languages.registry import editor_id_of


class ReplayOffer(NamedTuple):
    path: str
    text: str
    """The file's text with the offer applied. Empty if the commit doesn't change the file."""
    kind: str = "repeat"
    jump: int | None = None
    """For a place that is only pointed at, its offset."""
    accept: Callable[[], object] = lambda: None


class Verdict(NamedTuple):
    kind: str
    is_exact: bool
    """The offer is one of the commit's remaining edits."""
    is_step: bool
    """The commit makes all of the offer's change, and perhaps more in the same lines."""


Ask = Callable[[Replay, list[CommitEdit], tuple[int, int, str]], ReplayOffer | None]
"""Asks for an offer, given the edits so far and the last one's offsets and text."""


@dataclass(slots=True)
class Outcomes:
    edits: Counter[str] = field(default_factory=Counter)
    predicted: Counter[str] = field(default_factory=Counter)
    """Both counters are by the kind of edit."""
    offers: list[Verdict] = field(default_factory=list)
    jumps: list[Verdict] = field(default_factory=list)
    """A jump is exact if one of the remaining edits is at its place."""
    milliseconds: list[float] = field(default_factory=list)


def replay(commit: Commit, ask: Ask, *, shows_wrong: bool = False) -> Outcomes:
    state, outcomes = Replay(commit), Outcomes(Counter(edit.kind for edit in commit.edits))
    made: list[CommitEdit] = []
    predicted = None
    while state.pending:
        made.append(predicted or state.pending[0])
        change, started = state.make(made[-1]), time.perf_counter()
        offer = ask(state, made, change)
        outcomes.milliseconds.append(1000 * (time.perf_counter() - started))
        predicted = None
        if offer is None:
            continue
        if offer.jump is not None:
            predicted = state.pending_edit_at(offer.path, offer.jump)
            outcomes.jumps.append(Verdict(offer.kind, predicted is not None, False))
            offer.accept()
            if shows_wrong and not predicted:
                _print_wrong(commit, state, made[-1], offer, False)
            continue
        predicted = state.pending_edit_giving(offer.path, offer.text)
        is_step = predicted is not None or state.is_step(offer.path, offer.text)
        outcomes.offers.append(Verdict(offer.kind, predicted is not None, is_step))
        if predicted:
            offer.accept()
            outcomes.predicted[predicted.kind] += 1
        elif shows_wrong:
            _print_wrong(commit, state, made[-1], offer, is_step)
    return outcomes


def _print_wrong(
    commit: Commit, state: Replay, last: CommitEdit, offer: ReplayOffer, is_step: bool
) -> None:
    kind = offer.kind + ", a step" * is_step + ", a jump" * (offer.jump is not None)
    print(f"{commit.repository.name} {commit.commit[:8]} {last.path}:{last.start + 1}: {kind}")
    print(*(f"  - {e}" for e in last.before), *(f"  + {e}" for e in last.after), sep="\n")
    old, new = (text.split("\n") for text in (state.texts.get(offer.path, ""), offer.text))
    if offer.jump is not None:
        print(offer.path, offer.text[slice(*line_span(offer.text, offer.jump, offer.jump))])
        return
    print(offer.path, *list(unified_diff(old, new, n=0, lineterm=""))[2:], sep="\n")


def ask_baseline(
    state: Replay, made: list[CommitEdit], change: tuple[int, int, str]
) -> ReplayOffer | None:
    path = made[-1].path
    text = repeat_last(made, state.texts[path], change[0] + len(change[2]))
    return None if text is None else ReplayOffer(path, text)


def server_asker(editor: Editor, root: Path, commit: Commit) -> Ask:
    """A file is opened only for its first edit."""

    def ask(_: Replay, made: list[CommitEdit], change: tuple[int, int, str]) -> ReplayOffer | None:
        path, (start, end, new) = made[-1].path, change
        uri = (root / path).as_uri()
        if uri not in editor.texts:
            editor.open(root / path, commit.texts[path], editor_id_of(path))
        editor.replace(uri, start, end, new)
        place = editor.place(uri, max(start, start + len(new) - 1))
        for offer in editor.call("repofill/nextEdit", place)["edits"]:
            uri, kind = offer["textDocument"]["uri"], offer.get("kind", "any")
            target = Path(url2pathname(urlsplit(uri).path)).relative_to(root).as_posix()
            accept = partial(editor.call, "workspace/executeCommand", offer["command"])
            if target not in commit.texts:
                return ReplayOffer(target, "", kind, 0 if offer.get("reason") else None, accept)
            is_open = uri in editor.texts
            editor.texts.setdefault(uri, commit.texts[target])
            edited = editor.with_item(uri, {"range": offer["range"], "insertText": offer["text"]})
            jump = editor.offset(uri, offer["range"]["start"]) if offer.get("reason") else None
            if not is_open:
                del editor.texts[uri]
            return ReplayOffer(target, edited, kind, jump, accept)
        return None

    return ask
