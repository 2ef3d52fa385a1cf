"""Retypes one passage in an editor, and takes each suggestion that is right and in time."""

import random
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.keys.passages import Passage
from benchmarks.tools import Tool
from benchmarks.typist import Task, Typist
from repofill.completion.suggestion import keys_for

KEY_SECONDS, PAUSE_SECONDS = 0.18, 0.9
# People stop to think after this share of the dots and opening brackets.
_PAUSE_SHARE = 0.3
_OPEN_SECONDS = 1.0
EARLY_SECONDS = 3.0
_MIN_CHARS = 3


@dataclass(slots=True)
class Tally:
    passage: str
    keys: int = 0
    """How many keys it would take to type the passage by hand."""
    pressed: int = 0
    early_keys: int = 0
    early_pressed: int = 0
    """Both `early_` counts cover the first `EARLY_SECONDS`."""
    shown: int = 0
    right: int = 0
    shown_again: int = 0
    """Replies that were the rest of a wrong suggestion whose start had been typed by hand."""
    milliseconds: list[float] = field(default_factory=list)
    """The wait for each reply that came before the next key."""


def retype(tool: Tool, root: Path, passage: Passage, *, real_time: bool) -> Tally:
    """Without `real_time`, each key comes as soon as the last one has had its reply."""
    task = Task(root / passage.path, passage.before, passage.text, passage.after)
    typist = Typist(tool, task, closes_brackets=False, typo_chance=0)
    time.sleep(_OPEN_SECONDS * real_time)
    typist.start_clock()
    tally, elapsed, still_shown = Tally(passage.name), 0.0, ""
    while typist.remaining:
        gap, offer = _gap_at(passage, typist.done), ""
        typist.ask()
        with suppress(TimeoutError):
            offer = typist.read(gap if real_time else None)
            tally.milliseconds.append(1000 * typist.seconds_since_key)
        is_right = len(offer) >= _MIN_CHARS and typist.remaining.startswith(offer)
        if len(offer) >= _MIN_CHARS:
            tally.right += is_right
            tally.shown += is_right or offer != still_shown
            tally.shown_again += not is_right and offer == still_shown
        typist.rest(gap * real_time)
        typed = typist.accept(offer) if is_right else typist.press()
        still_shown = offer.removeprefix(typed) if offer.startswith(typed) else ""
        tally.keys, tally.pressed = tally.keys + keys_for(typed), tally.pressed + 1
        if elapsed < EARLY_SECONDS:
            tally.early_keys, tally.early_pressed = tally.keys, tally.pressed
        elapsed += gap
    return tally


def _gap_at(passage: Passage, done: int) -> float:
    """Seconds until the next key. They are the same for every server, whatever it suggests."""
    head = passage.text[:done].rpartition("\n")[2].strip()
    may_think = random.Random(f"{passage.name} {done}").random() < _PAUSE_SHARE
    is_pause = not head or (passage.text[done - 1] in ".([" and may_think)
    return PAUSE_SECONDS if is_pause else KEY_SECONDS
