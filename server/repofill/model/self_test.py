"""Easy completions for `repofill doctor`, to tell a broken model from a wrong prompt format."""

from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial

from repofill.model.engine import Engine, Generation
from repofill.model.formats import LEFT_TO_RIGHT, Format, Layout, Prompt


@dataclass(frozen=True, slots=True)
class SelfTestCase:
    above: str
    answer: str
    below: str = ""


@dataclass(frozen=True, slots=True)
class Score:
    right: int
    total: int
    first_miss: str
    """The first wrong answer and what was expected instead. Empty if all were right."""

    @property
    def passed(self) -> bool:
        """Whether at least half were right. Small models miss some, and none is right by luck."""
        return 2 * self.right >= self.total


@dataclass(frozen=True, slots=True)
class LayoutScores:
    """The scores for one layout of the prompt: plain or anchored."""

    at_end: Score
    """The score on cases with no text below the cursor."""
    in_middle: Score | None
    """The score on cases that need the text below. None if the format has no suffix."""

    @property
    def passed(self) -> bool:
        return self.at_end.passed and (self.in_middle is None or self.in_middle.passed)


@dataclass(frozen=True, slots=True)
class SelfTestResult:
    plain: LayoutScores
    """Scores with all the text before the cursor as the prefix, as the model was trained."""
    anchored: LayoutScores | None
    """Scores with the cursor's line after the suffix, as editors send it. None if identical."""
    format_is_wrong: bool
    """The model can write code, but not from prompts in its format."""


_LayOut = Callable[[SelfTestCase], Layout]

AT_END = (
    SelfTestCase("import os\nimport sys\nimport numpy as", " np"),
    SelfTestCase('def main():\n    print("Hello")\n\n\nif __name__ ==', ' "__main__"'),
    SelfTestCase(
        "class Point:\n    def __init__(self, east, north):\n"
        "        self.east = east\n        self.north =",
        " north",
    ),
    SelfTestCase('DAYS = ["Monday", "Tuesday", "Wednesday",', ' "Thursday"'),
)
# Cases whose answer can be known only from the text below the cursor.
IN_MIDDLE = (
    SelfTestCase("import", " textwrap", '\n\nprint(textwrap.fill("Hello, world", 5))\n'),
    SelfTestCase(
        "import math\n\n\ndef",
        " pond_area",
        "(radius):\n    return math.pi * radius**2\n\n\nprint(pond_area(3))\n",
    ),
    SelfTestCase("def greet(greeting,", " visitor", "):\n    print(greeting, visitor)\n"),
    SelfTestCase(
        "def show(names):\n    for", " guest", " in names:\n        print(guest.upper())\n"
    ),
)


async def self_test(engine: Engine) -> SelfTestResult:
    own, case = engine.info.format, IN_MIDDLE[-1]
    plain = await _scores(engine, own, plain_layout)
    differs = own.render(plain_layout(case)) != own.render(_anchored(case))
    anchored = await _scores(engine, own, _anchored) if differs else None
    if plain.passed or not own.reads_suffix:
        return SelfTestResult(plain, anchored, format_is_wrong=False)
    writes_code = (
        plain.at_end.passed or (await _score(engine, LEFT_TO_RIGHT, plain_layout, AT_END)).passed
    )
    return SelfTestResult(plain, anchored, format_is_wrong=writes_code)


def plain_layout(case: SelfTestCase) -> Layout:
    return Layout("example", (), "example.py", "#", case.above, "", case.below)


def _anchored(case: SelfTestCase) -> Layout:
    anchor = case.above.rfind("\n") + 1
    return replace(plain_layout(case), prefix=case.above[:anchor], middle=case.above[anchor:])


async def _scores(engine: Engine, prompt_format: Format, lay_out: _LayOut) -> LayoutScores:
    score = partial(_score, engine, prompt_format, lay_out)
    at_end = await score(AT_END)
    return LayoutScores(at_end, await score(IN_MIDDLE) if prompt_format.reads_suffix else None)


async def _score(
    engine: Engine, prompt_format: Format, lay_out: _LayOut, cases: Sequence[SelfTestCase]
) -> Score:
    misses = []
    for case in cases:
        written = await _complete(engine, prompt_format.render(lay_out(case)), len(case.answer))
        if not written.startswith(case.answer):
            misses.append(f"{written!r} in place of {case.answer!r}")
    return Score(len(cases) - len(misses), len(cases), misses[0] if misses else "")


async def _complete(engine: Engine, prompt: Prompt, chars: int) -> str:
    written = ""
    # Allow one token for each character, since a token may be that short.
    async with aclosing(engine.generate(Generation(prompt, max_tokens=chars))) as steps:
        async for step in steps:
            written += step.piece.text if step.piece else ""
            if len(written) >= chars:
                break
    return written
