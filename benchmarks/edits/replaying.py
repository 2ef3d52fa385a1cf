"""Makes a commit's edits in turn, asks after each, and takes an offer that is one of the rest."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.editor import Editor
from benchmarks.edits.baseline import repeat_last
from benchmarks.edits.commits import Commit, Replay, TrueEdit
from repofill_index.languages.registry import editor_id_of

Ask = Callable[[Replay, list[TrueEdit], tuple[int, int, str]], tuple[str, str] | None]
"""Given the edits so far and the last one's change: a path, and its text with the offer applied."""


@dataclass(slots=True)
class Outcomes:
    edits: Counter[str] = field(default_factory=Counter)
    predicted: Counter[str] = field(default_factory=Counter)
    """Both by kind."""
    offers: int = 0
    milliseconds: list[float] = field(default_factory=list)


def replay(commit: Commit, ask: Ask) -> Outcomes:
    state, outcomes = Replay(commit), Outcomes(Counter(edit.kind for edit in commit.edits))
    made: list[TrueEdit] = []
    foreseen = None
    while state.pending:
        made.append(foreseen or state.pending[0])
        change, started = state.make(made[-1]), time.perf_counter()
        offer = ask(state, made, change)
        outcomes.milliseconds.append(1000 * (time.perf_counter() - started))
        outcomes.offers += offer is not None
        foreseen = state.giving(*offer) if offer else None
        outcomes.predicted.update([foreseen.kind] if foreseen else [])
    return outcomes


def ask_baseline(
    state: Replay, made: list[TrueEdit], change: tuple[int, int, str]
) -> tuple[str, str] | None:
    path = made[-1].path
    text = repeat_last(made, state.texts[path], change[0] + len(change[2]))
    return None if text is None else (path, text)


def server_asker(editor: Editor, root: Path, commit: Commit) -> Ask:
    """A file is opened only for its first edit."""

    def ask(
        _: Replay, made: list[TrueEdit], change: tuple[int, int, str]
    ) -> tuple[str, str] | None:
        path, (start, end, new) = made[-1].path, change
        uri = (root / path).as_uri()
        if uri not in editor.texts:
            editor.open(root / path, commit.texts[path], editor_id_of(path))
        editor.replace(uri, start, end, new)
        place = editor.place(uri, max(start, start + len(new) - 1))
        for offer in editor.call("repofill/nextEdit", place)["edits"]:
            uri = offer["textDocument"]["uri"]
            known = (each for each in commit.texts if (root / each).as_uri() == uri)
            if (target := next(known, None)) is None:
                return "", ""
            is_open = uri in editor.texts
            editor.texts.setdefault(uri, commit.texts[target])
            edited = editor.with_item(uri, {"range": offer["range"], "insertText": offer["text"]})
            if not is_open:
                del editor.texts[uri]
            return target, edited
        return None

    return ask
