"""What is typed and when. It depends on the seed and the text alone, so all tools get the same."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from benchmarks.latency.typist import Edit, Typist
from benchmarks.quality.cases import Case, Kind
from benchmarks.quality.making import make_cases

# About 70 words a minute while the fingers move.
_MEDIAN_GAP_SECONDS = 0.15
_GAP_SPREAD = 0.4
# People stop to think after a jump, on a new line, and now and then between two words.
_PAUSE_CHANCE = 0.35
_PAUSE_SECONDS = (0.5, 2.0)
# A suggestion that takes longer than this has missed its pause, though it is still waited for.
MISSED_SECONDS = 2.0
_PATIENCE_SECONDS = 60.0

Moment = Literal["in-line", "new line", "after a jump"]


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    source: str
    tokens: int | None = None
    """That the model wrote for it, if the tool says."""


class Tool(Protocol):
    def jump(self, file: Path, text: str, cursor: int) -> None: ...

    def edit(self, edit: Edit, text: str, cursor: int) -> None: ...

    def wait(self, seconds: float) -> Reply:
        """For the answer at the latest cursor."""
        ...


@dataclass(frozen=True, slots=True)
class Pause:
    moment: Moment
    seconds: float
    reply: Reply
    right: bool


def choose_passages(roots: Sequence[Path], count: int, characters: int, seed: int) -> list[Case]:
    """The first lines of function bodies, `count` from each repository."""
    passages = []
    for root in roots:
        for case in make_cases(root, root.name, Kind.FUNCTION, count, seed=seed):
            end = case.answer.find("\n", characters)
            kept = case.answer if end < 0 else case.answer[:end]
            rest = case.answer[len(kept) :] + case.after
            passages.append(
                Case(case.id, root.name, root, case.path, case.before, rest, kept, case.kind)
            )
    return passages


def is_right(suggestion: str, remaining: str) -> bool:
    """The start of what remains to be typed, and not half of one of its words."""
    edge = remaining[len(suggestion) - 1 : len(suggestion) + 1]
    splits_word = len(edge) == 2 and f"_{edge}".isidentifier()
    return bool(suggestion) and remaining.startswith(suggestion) and not splits_word


def replay(tool: Tool, passage: Case, seed: int) -> list[Pause]:
    """Types a passage in real time, and accepts what is right when it pauses."""
    typist = Typist(passage.before, passage.answer, passage.after, seed)
    pauses: list[Pause] = []
    pressed = time.perf_counter()
    tool.jump(passage.root / passage.path, typist.text, typist.cursor)
    while typist.remaining:
        chance = random.Random(f"{seed} {passage.id} {typist.done} {typist.mistyped}")
        moment = _moment(typist, chance)
        rest = chance.lognormvariate(0, _GAP_SPREAD) * _MEDIAN_GAP_SECONDS
        accepted = ""
        if moment is not None:
            reply = tool.wait(_PATIENCE_SECONDS)
            seconds = time.perf_counter() - pressed
            right = is_right(reply.text, typist.remaining)
            pauses.append(Pause(moment, seconds, reply, right))
            rest = max(chance.uniform(*_PAUSE_SECONDS), seconds + rest)
            accepted = reply.text if right else ""
        time.sleep(max(0.0, pressed + rest - time.perf_counter()))
        edit = typist.accept(len(accepted)) if accepted else typist.press()
        pressed = time.perf_counter()
        tool.edit(edit, typist.text, typist.cursor)
    return pauses


def _moment(typist: Typist, chance: random.Random) -> Moment | None:
    head = typist.text[: typist.cursor].rpartition("\n")[2]
    if typist.mistyped or typist.remaining[0] == "\n":
        return None
    if typist.keys == 0:
        return "after a jump"
    if not head.strip():
        return "new line"
    return "in-line" if head[-1] in " .([," and chance.random() < _PAUSE_CHANCE else None
