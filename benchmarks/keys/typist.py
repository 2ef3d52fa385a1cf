"""Retypes one passage in an editor, and takes each suggestion that is right and in time."""

import random
import re
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.editor import Editor, Json
from benchmarks.keys.passages import Passage
from repofill.completion.suggestion import keys_for
from repofill_index.languages.registry import editor_id_of

KEY_SECONDS, PAUSE_SECONDS = 0.18, 0.9
# People stop to think after so many of the dots and opening brackets.
_PAUSE_SHARE = 0.3
_OPEN_SECONDS = 1.0
EARLY_SECONDS = 3.0
_MIN_CHARS = 3
# The editor indents a new line.
_KEY = re.compile(r"\n[ \t]*|.")


@dataclass(slots=True)
class Tally:
    passage: str
    keys: int = 0
    """That typing it all by hand would take."""
    pressed: int = 0
    early_keys: int = 0
    early_pressed: int = 0
    """Within the first seconds."""
    shown: int = 0
    right: int = 0
    shown_again: int = 0
    """The rest of a wrong suggestion, whose start was then typed by hand."""
    milliseconds: list[float] = field(default_factory=list)
    """Of each reply that came in time."""


def retype(editor: Editor, root: Path, passage: Passage, *, real_time: bool) -> Tally:
    """Out of real time, each key comes as soon as the last one has had its reply."""
    tally, text, start = Tally(passage.name), passage.text, len(passage.before)
    whole = passage.before + passage.after
    if (uri := (root / passage.path).as_uri()) in editor.texts:
        editor.replace(uri, 0, len(editor.texts[uri]), whole)
    else:
        editor.open(root / passage.path, whole, editor_id_of(passage.path))
    time.sleep(_OPEN_SECONDS * real_time)
    done, elapsed, wrong, key_time = 0, 0.0, "", time.monotonic()
    while done < len(text):
        rest, gap = text[done:], _gap_at(passage, done)
        number, reply = editor.ask("textDocument/inlineCompletion", editor.place(uri, start + done))
        items = _items_by(reply, key_time + gap if real_time else None)
        if items is None:
            editor.notify("$/cancelRequest", {"id": number})
        else:
            tally.milliseconds.append(1000 * (time.monotonic() - key_time))
        offer = _inserted(editor, uri, items[0], start + done) if items else ""
        typed = _KEY.findall(rest)[0]
        if len(offer) >= _MIN_CHARS and rest.startswith(offer):
            tally.shown, tally.right, typed = tally.shown + 1, tally.right + 1, offer
        elif len(offer) >= _MIN_CHARS:
            tally.shown_again += offer == wrong
            tally.shown += offer != wrong
        wrong = offer.removeprefix(typed) if offer.startswith(typed) else ""
        tally.keys, tally.pressed = tally.keys + keys_for(typed), tally.pressed + 1
        if elapsed < EARLY_SECONDS:
            tally.early_keys, tally.early_pressed = tally.keys, tally.pressed
        if real_time:
            time.sleep(max(0.0, key_time + gap - time.monotonic()))
        key_time, elapsed = time.monotonic(), elapsed + gap
        editor.replace(uri, start + done, start + done, typed)
        done += len(typed)
    editor.close(uri)
    return tally


def _gap_at(passage: Passage, done: int) -> float:
    """The same for every server, whatever it suggests."""
    head = passage.text[:done].rpartition("\n")[2].strip()
    may_think = random.Random(f"{passage.name} {done}").random() < _PAUSE_SHARE
    is_pause = not head or (passage.text[done - 1] in ".([" and may_think)
    return PAUSE_SECONDS if is_pause else KEY_SECONDS


def _items_by(reply: Future[Json], deadline: float | None) -> list[Json] | None:
    try:
        seconds = None if deadline is None else max(0.0, deadline - time.monotonic())
        return list(reply.result(seconds)["result"]["items"])
    except TimeoutError:
        return None


def _inserted(editor: Editor, uri: str, item: Json, offset: int) -> str:
    edited = editor.with_item(uri, item)
    return edited[offset : offset + len(edited) - len(editor.texts[uri])]
