"""Retypes a part of a commit, and takes each suggestion that is right and in time."""

import random
import time
from pathlib import Path

from rapidfuzz.distance import Prefix

from benchmarks.time_saved.costs import ByHand, Costs, Shown, Tally, names_in
from benchmarks.time_saved.reader import PAUSE_SECONDS, Reader
from benchmarks.time_saved.tasks import MAX_KEYS, Sitting, is_typed
from benchmarks.tools import Offer, Tool
from benchmarks.typist import Task, Typist
from repofill.completion.suggestion import keys_for

# People stop to think at each line's start, and after this share of dots and opening brackets.
_PAUSE_SHARE = 0.3


def retype(
    tool: Tool, root: Path, sitting: Sitting, names: set[str], costs: Costs, *, real_time: bool
) -> Tally:
    """`names` are those of the repository, which the editor's menu offers."""
    tally, opened = Tally(sitting.name), set[Path]()
    reader = Reader(tool, costs, tally, real_time=real_time)
    for number, task in enumerate([*sitting.earlier, *sitting.tasks]):
        if task.file not in opened:
            opened.add(task.file)
            tool.open(root / task.file, sitting.originals[task.file], 0)
        task = task._replace(file=root / task.file)
        typist = Typist(tool, task, typo_chance=0)
        if number < len(sitting.earlier) or not is_typed(task):
            typist.enter(task.text)
        else:
            time.sleep(PAUSE_SECONDS * real_time)
            _type(typist, task, reader, ByHand(task.text, names, costs), tally)
        names = names | names_in(task.text)
        if tally.keys >= MAX_KEYS:
            break
    return tally


def _type(typist: Typist, task: Task, reader: Reader, by_hand: ByHand, tally: Tally) -> None:
    """An editor asks after each change, and not when the cursor is only put somewhere."""
    end, key = _end_within(task.text, MAX_KEYS - tally.keys), by_hand.costs.key
    tally.keys += keys_for(task.text[:end])
    tally.lines += sum(bool(line.strip()) for line in task.text[:end].split("\n"))
    tally.seconds_by_hand += sum(move.seconds for move in by_hand.moves(end))
    while typist.done < end:
        move, offer = by_hand.move_at(typist.done), Offer()
        if typist.done:
            typist.ask()
            offer = reader.wait(max(move.seconds, _pause_at(task, typist.done)))
        gained = typist.gained_by(offer)
        head = (task.before[-200:] + task.text[: typist.done]).rpartition("\n")[2]
        rest = (typist.remaining + task.after[:200]).partition("\n")[0]
        right_chars = Prefix.similarity(offer.text, typist.remaining)
        reader.read(Shown(head, offer.text, rest, bool(gained)), right_chars)
        reader.spend(key if gained else move.seconds, gained or move.text)
        if gained or move.is_menu:
            typist.enter(gained or move.text)
        else:
            typist.press()
    # The next task starts with the cursor elsewhere, but the last key is answered all the same.
    if not typist.remaining:
        typist.ask()
        offer = reader.wait(key)
        head = (task.before[-200:] + task.text).rpartition("\n")[2]
        reader.read(Shown(head, offer.text, task.after.partition("\n")[0], is_right=False), 0)
        reader.spend(0, "")


def _end_within(text: str, keys: int) -> int:
    """The end of the line that takes the text past so many keys."""
    end = 0
    while end < len(text) and keys_for(text[:end]) < keys:
        end = (text + "\n").index("\n", end + 1)
    return end


def _pause_at(task: Task, done: int) -> float:
    """It is the same for every server, whatever that suggests."""
    typed = task.text[:done]
    starts_line = "\n" in typed and not typed.rpartition("\n")[2].strip()
    may_think = random.Random(typed).random() < _PAUSE_SHARE
    return PAUSE_SECONDS if starts_line or (typed[-1] in ".([" and may_think) else 0.0
