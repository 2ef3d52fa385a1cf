"""Asks for a suggestion at a hole, with an engine that says the true text."""

import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import closing
from typing import Literal

from benchmarks.holes.cases import Hole
from repofill.completion.completer import Completer
from repofill.completion.confidence.calibration import Calibration
from repofill.completion.confidence.pace import Pace
from repofill.model.engine import Generation, ModelInfo, Piece, Step
from repofill.model.formats import FORMATS, Prompt, spell
from repofill.model.tokenizing import estimate_tokens
from repofill.prompt.window import closers_after
from repofill.settings import Settings
from repofill.workspace.document import Document, Project
from repofill_index.repository import Repository

# The prompt leaves out the closers after the cursor, so an infill model may write them too.
MODES = ("infill", "infill with closers", "left to right")

Outcome = Literal["whole", "start", "nothing", "too short", "spoiled"]

_PIECE = re.compile(r" ?\w+|\n| +|\W")
_MAX_SAID_CHARS = 4_000
# A shorter text is quicker to type than to read.
_MIN_SHOWN_CHARS = 3


class PerfectEngine:
    def __init__(self, says: str) -> None:
        self.info = ModelInfo(
            "perfect", FORMATS[0], 8192, offloaded=False, seconds_per_token=0.001, steers=False
        )
        self._pieces: list[str] = _PIECE.findall(says[:_MAX_SAID_CHARS])

    def count_tokens(self, prompts: Sequence[Prompt]) -> list[int]:
        return [estimate_tokens(spell(prompt)) for prompt in prompts]

    async def generate(self, generation: Generation) -> AsyncGenerator[Step, None]:
        for text in self._pieces[: generation.max_tokens]:
            yield Step(0, piece=Piece(text, 1.0))
        if len(self._pieces) < generation.max_tokens:
            yield Step(0, piece=Piece("", 1.0), ended=True)


async def fill(hole: Hole, mode: str) -> str:
    """The file after the automatic suggestion is accepted, under the default settings."""
    cursor = hole.cursor
    more = dict(zip(MODES, ("", closers_after(cursor), hole.after), strict=True))[mode]
    engine = PerfectEngine(hole.truth + more)
    # For a slow typist even a short text is worth reading, so the gate hides few faults.
    completer = Completer(lambda: engine, calibration=Calibration(pace=Pace(key_seconds=0.5)))
    with closing(Project(Repository(None))) as project:
        document = Document(project, hole.path, "any", cursor.text, Settings())
        found = await completer.suggest(document, cursor)
        completer.stop()
        await completer.rest()
    if not found:
        return cursor.text
    return hole.before + found[0].edit.text + hole.after[len(found[0].edit.replaces) :]


def judge(hole: Hole, filled: str) -> Outcome:
    added = len(filled) - len(hole.cursor.text)
    if filled != hole.before + hole.truth[:added] + hole.after:
        return "spoiled"
    if not added and len(hole.truth.strip()) < _MIN_SHOWN_CHARS:
        return "too short"
    return "whole" if added == len(hole.truth) else "start" if added else "nothing"
