"""What is typed and when. It depends on the seed and the text alone, so all tools get the same."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from benchmarks.quality.cases import Kind
from benchmarks.quality.making import make_cases
from benchmarks.tools import Tool
from benchmarks.typist import Task, Typist

# About 70 words a minute while the fingers move.
_MEDIAN_GAP_SECONDS = 0.15
_GAP_SPREAD = 0.4
# People stop to think after a jump, on a new line, and now and then between two words.
_PAUSE_CHANCE = 0.35
_PAUSE_SECONDS = (0.5, 2.0)
_TIMEOUT_SECONDS = 60.0

Moment = Literal["in-line", "new line", "after a jump"]


class Pause(NamedTuple):
    moment: Moment
    seconds: float
    suggestion: str
    is_right: bool


def choose_tasks(roots: Sequence[Path], count: int, characters: int, seed: int) -> dict[str, Task]:
    """The first lines of `count` function bodies from each repository, by the case's id."""
    tasks = {}
    for root in roots:
        for case in make_cases(root, root.name, Kind.FUNCTION, count, seed=seed):
            end = (case.answer + "\n").find("\n", min(characters, len(case.answer)))
            after = case.answer[end:] + case.after
            tasks[case.id] = Task(root / case.path, case.before, case.answer[:end], after)
    return tasks


def retype(tool: Tool, tasks: dict[str, Task], seed: int) -> Iterator[Pause]:
    """Types in real time. Each pause waits for its suggestion, and accepts it if it is right."""
    for name, task in tasks.items():
        typist = Typist(tool, task, seed=seed)
        typist.ask()
        is_first_key = True
        while typist.remaining:
            rng = random.Random(f"{seed} {name} {typist.done} {bool(typist.typo)}")
            moment = _moment(typist, task, is_first_key, rng)
            gap, accepted = rng.lognormvariate(0, _GAP_SPREAD) * _MEDIAN_GAP_SECONDS, ""
            if moment is not None:
                suggestion, seconds = typist.read(_TIMEOUT_SECONDS).text, typist.seconds_since_key
                accepted = suggestion if _is_right(suggestion, typist.remaining) else ""
                yield Pause(moment, seconds, suggestion, bool(accepted))
                gap = max(rng.uniform(*_PAUSE_SECONDS), seconds + gap)
            typist.rest(gap)
            if accepted:
                typist.enter(accepted)
            else:
                typist.press()
            typist.ask()
            is_first_key = False


def _is_right(suggestion: str, remaining: str) -> bool:
    """Whether it is the start of what remains to be typed, and doesn't end inside a word."""
    edge = remaining[len(suggestion) - 1 : len(suggestion) + 1]
    return remaining.startswith(suggestion) and not (len(edge) == 2 and f"_{edge}".isidentifier())


def _moment(typist: Typist, task: Task, is_first_key: bool, rng: random.Random) -> Moment | None:
    """The kind of pause that comes before the next key, if any."""
    head = (task.before + task.text[: typist.done]).rpartition("\n")[2]
    if typist.typo or typist.remaining[0] == "\n":
        return None
    if is_first_key:
        return "after a jump"
    if not head.strip():
        return "new line"
    return "in-line" if head[-1] in " .([," and rng.random() < _PAUSE_CHANCE else None
