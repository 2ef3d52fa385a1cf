"""A few completions that any working model gets right, to tell if it or its format is wrong."""

from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass

from repofill.model.engine import Engine, Generation
from repofill.model.formats import LEFT_TO_RIGHT, Format, Layout


@dataclass(frozen=True, slots=True)
class KnownCompletion:
    above: str
    answer: str
    below: str = ""


@dataclass(frozen=True, slots=True)
class Score:
    right: int
    total: int
    first_miss: str
    """What was expected, and what the model wrote."""

    @property
    def passed(self) -> bool:
        """A small model may miss some. No answer can be had by luck."""
        return 2 * self.right >= self.total


@dataclass(frozen=True, slots=True)
class SelfTestResult:
    at_end: Score
    """With nothing below the cursor."""
    in_middle: Score | None
    """None if the format has no place for the text below."""
    format_is_wrong: bool
    """The model can write code, but not from prompts in its format."""


AT_END = (
    KnownCompletion("import os\nimport sys\nimport numpy as", " np"),
    KnownCompletion('def main():\n    print("Hello")\n\n\nif __name__ ==', ' "__main__"'),
    KnownCompletion(
        "class Point:\n    def __init__(self, east, north):\n"
        "        self.east = east\n        self.north =",
        " north",
    ),
    KnownCompletion('DAYS = ["Monday", "Tuesday", "Wednesday",', ' "Thursday"'),
)
# Only the text below the cursor gives these away.
IN_MIDDLE = (
    KnownCompletion("import", " textwrap", '\n\nprint(textwrap.fill("Hello, world", 5))\n'),
    KnownCompletion(
        "import math\n\n\ndef",
        " pond_area",
        "(radius):\n    return math.pi * radius**2\n\n\nprint(pond_area(3))\n",
    ),
    KnownCompletion("def greet(greeting,", " visitor", "):\n    print(greeting, visitor)\n"),
    KnownCompletion(
        "def show(names):\n    for", " guest", " in names:\n        print(guest.upper())\n"
    ),
)


async def self_test(engine: Engine) -> SelfTestResult:
    own = engine.info.format
    at_end = await _score(engine, own, AT_END)
    if not own.reads_suffix:
        return SelfTestResult(at_end, None, format_is_wrong=False)
    in_middle = await _score(engine, own, IN_MIDDLE)
    if at_end.passed and in_middle.passed:
        return SelfTestResult(at_end, in_middle, format_is_wrong=False)
    writes_code = at_end.passed or (await _score(engine, LEFT_TO_RIGHT, AT_END)).passed
    return SelfTestResult(at_end, in_middle, format_is_wrong=writes_code)


async def _score(engine: Engine, prompt_format: Format, cases: Sequence[KnownCompletion]) -> Score:
    misses = []
    for case in cases:
        written = await _complete(engine, prompt_format, case)
        if not written.startswith(case.answer):
            misses.append(f"{written!r} in place of {case.answer!r}")
    return Score(len(cases) - len(misses), len(cases), misses[0] if misses else "")


async def _complete(engine: Engine, prompt_format: Format, case: KnownCompletion) -> str:
    layout = Layout("example", (), "example.py", "#", case.above, "", case.below)
    # A token may be a single character.
    generation = Generation(prompt_format.render(layout), max_tokens=len(case.answer))
    written = ""
    async with aclosing(engine.generate(generation)) as steps:
        async for step in steps:
            written += step.piece.text if step.piece else ""
            if len(written) >= len(case.answer):
                break
    return written
