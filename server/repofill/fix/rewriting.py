"""Has the model rewrite the selected lines, after the example of a past fix."""

import asyncio
import math
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from textwrap import dedent

from repofill.fix.layout import in_layout_of, least_margin, lines_lost, only_drops_text
from repofill.fix.patches import Patch
from repofill.fix.precedents import Example
from repofill.fix.target import Target
from repofill.model.engine import Engine, Generation, Piece
from repofill.model.formats import Layout
from repofill_index.api.files import LineEdit, has_filler, redact
from repofill_index.api.history import (
    MAX_REMOVED_LINES,
    is_declared,
    is_variable,
    tokenize,
    without_comments,
)
from repofill_index.api.languages import detect_language

# The likeliest answer is often a copy, so the model also tries where it was least sure.
TRIES = 4
# Enough for the few lines of a small fix.
MAX_TOKENS = 120
# A pair that is alike and a model that is sure still make a weaker case than a carried edit.
TRUST = 0.6

# The key of its KV-cache slot, which no file's path can be.
_CACHE = "\0fix"


@dataclass(frozen=True, slots=True)
class Rewrite:
    edit: LineEdit
    probability: float


def can_rewrite(target: Target) -> bool:
    return len(target.selected) <= MAX_REMOVED_LINES


def highest_score(example: Example) -> float:
    return TRUST * example.likeness


async def model_patches(engine: Engine, target: Target, example: Example) -> list[Patch]:
    return [
        Patch(rewrite.edit, example.fix, highest_score(example) * rewrite.probability, "model")
        for rewrite in await rewrites(engine, target, example, TRIES)
    ]


async def rewrites(
    engine: Engine, target: Target, example: Example | None, tries: int
) -> list[Rewrite]:
    """Those that write new code, hold no secret, and use no variable that isn't there."""
    blanked = await asyncio.to_thread(redact, target.text, target.path)
    if await asyncio.to_thread(lambda: replace(target, text=blanked).selected != target.selected):
        return []
    # A diagnostic may quote a secret without what marks it as one.
    message = redact(target.message, target.path) if blanked == target.text else ""
    writer = _Rewriter(engine, target, example, message)
    first = await writer.write([], None)
    doubts = [
        (_probability(first[:place]) * (1 - piece.probability), place)
        for place, piece in enumerate(first)
        if piece.text
    ]
    answers = [first]
    for _, place in sorted(doubts, reverse=True)[: tries - 1]:
        answers.append(await writer.write(first[:place], first[place].text))
    found = [await asyncio.to_thread(writer.checked, answer) for answer in answers]
    return [rewrite for rewrite in found if rewrite]


class _Rewriter:
    def __init__(
        self, engine: Engine, target: Target, example: Example | None, message: str
    ) -> None:
        self._engine = engine
        self._target = target
        self._comment = comment = detect_language(target.path).line_comment
        growth = len(example.after) - len(example.before) if example else 0
        self._lines = max(1, len(target.selected) + growth)
        self._removed_lines = max(0, -growth)
        parts = []
        if example:
            margin = least_margin(example.before + example.after)
            before, after = (
                "\n".join(line.removeprefix(margin) for line in lines)
                for lines in (example.before, example.after)
            )
            parts += [f"{comment} Before:", before, f"{comment} After:", after, ""]
        if message:
            parts.append(f"{comment} Problem: {message}")
        parts += [f"{comment} Before:", dedent("\n".join(target.selected)), f"{comment} After:", ""]
        self._prompt = "\n".join(parts)

    async def write(self, start: Sequence[Piece], avoid: str | None) -> list[Piece]:
        pieces = list(start)
        layout = Layout("", (), self._target.path, self._comment, self._prompt, _text(pieces), "")
        prompt = self._engine.info.format.render(layout)
        generation = Generation(prompt, max(1, MAX_TOKENS - len(pieces)), _CACHE, avoid=avoid)
        async with aclosing(self._engine.generate(generation)) as steps:
            async for step in steps:
                if step.piece is not None:
                    pieces.append(step.piece)
                if step.ended:
                    return [*pieces, Piece("\n" * self._lines, 1.0)]
                if self._answer(pieces) is not None:
                    break
        return pieces

    def checked(self, pieces: Sequence[Piece]) -> Rewrite | None:
        target, old, answer = self._target, self._target.selected, self._answer(pieces)
        if not answer or lines_lost(old, answer) > self._removed_lines:
            return None
        new = in_layout_of(old, answer, target.step or "    ")
        if only_drops_text(old, new) or has_filler(redact("\n".join(new), target.path)):
            return None
        edit = target.edit_from(target.span.start, old, new)
        if edit is None or not all(map(self._exists, self._unknown_variables(new))):
            return None
        return Rewrite(target.in_file(edit), _probability(pieces))

    def _answer(self, pieces: Sequence[Piece]) -> list[str] | None:
        """The lines of code, without the model's own comments. None while there are too few."""
        text, next_pair, _ = _text(pieces).partition(f"{self._comment} Before:")
        if f"{self._comment} After:" in text:
            return []
        whole = text if next_pair else text[: text.rfind("\n") + 1]
        lines = without_comments(self._target.path, whole).split("\n")
        return lines[: self._lines] if next_pair or len(lines) > self._lines else None

    def _unknown_variables(self, lines: Sequence[str]) -> set[str]:
        texts = tokenize(lines).texts
        places = [place for place in range(len(texts)) if is_variable(texts, place)]
        declared = {texts[place] for place in places if is_declared(texts, place)}
        known = tokenize(self._target.selected).texts
        return {texts[place] for place in places} - declared.union(known)

    def _exists(self, name: str) -> bool:
        return self._target.sees(name, self._target.span.stop)


def _text(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _probability(pieces: Sequence[Piece]) -> float:
    return math.prod(piece.probability for piece in pieces)
