"""Has the model rewrite the selected lines, after the example of a past fix."""

import asyncio
import math
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass
from difflib import SequenceMatcher
from textwrap import dedent

from repofill.model.branching import likeliest_branches
from repofill.model.engine import Engine, Generation, Piece
from repofill.model.formats import Layout
from repofill.quick_fix.patches import Patch, intent_of
from repofill.quick_fix.retrieval import Example
from repofill.rewrite.patterns.comments import SpacedToken, with_comments
from repofill.rewrite.patterns.target import Target
from repofill.rewrite.replacement import words_in
from repofill.rewrite.validator import Intent
from repofill_index.api.files import LineEdit, has_filler, redact
from repofill_index.api.history import MAX_REMOVED_LINES, without_comments, without_layout
from repofill_index.api.languages import detect_language
from repofill_index.api.syntax import CodeTokens, margin_of, read_tokens

# How many answers are generated. The first is often a copy, so others branch off from it.
TRIES = 4
# The longest answer, which is enough for the few lines of a small fix.
MAX_TOKENS = 120
# The factor on the model's score, since its rewrite is less reliable than a matched pattern.
TRUST = 0.6

# The key of the rewrites' KV-cache slot, which can't be any file's path.
_CACHE = "\0fix"


@dataclass(frozen=True, slots=True)
class Rewrite:
    edit: LineEdit
    probability: float
    intent: Intent


def can_rewrite(target: Target) -> bool:
    return target.is_fixable and len(target.selected) <= MAX_REMOVED_LINES


def highest_score(example: Example) -> float:
    return TRUST * example.likeness


async def model_patches(engine: Engine, target: Target, example: Example) -> list[Patch]:
    return [
        Patch(
            each.edit, example.fix, highest_score(example) * each.probability, "model", each.intent
        )
        for each in await rewrites(engine, target, example, TRIES)
    ]


async def rewrites(
    engine: Engine, target: Target, example: Example | None, tries: int
) -> list[Rewrite]:
    """The model's rewrites that add new code and hold no secret, not yet validated."""
    blanked = await asyncio.to_thread(redact, target.text, target.path)
    start, end = target.lines[0].start, target.lines[-1].end
    if has_filler(await asyncio.to_thread(without_comments, target.path, blanked[start:end])):
        return []
    # In a file with secrets the diagnostic is dropped, since it may quote one unrecognisably.
    message = redact(target.message, target.path) if blanked == target.text else ""
    rewriter = _Rewriter(engine, target, example, message)
    first = await rewriter.generate([], None)
    answers = [first]
    for _, place in likeliest_branches(first, tries - 1):
        answers.append(await rewriter.generate(first[:place], first[place].text))
    found = [await asyncio.to_thread(rewriter.checked, answer) for answer in answers]
    return [rewrite for rewrite in found if rewrite]


class _Rewriter:
    def __init__(
        self, engine: Engine, target: Target, example: Example | None, message: str
    ) -> None:
        self._engine = engine
        self._target = target
        self._file_names = example.fix.file_names if example else ()
        self._comment = comment = detect_language(target.path).line_comment
        growth = len(example.after) - len(example.before) if example else 0
        self._lines = max(1, len(target.selected) + growth)
        self._removed_lines = max(0, -growth)
        parts = []
        if example:
            both = dedent("\n".join(example.before + example.after)).split("\n")
            before, after = map(
                "\n".join, (both[: len(example.before)], both[len(example.before) :])
            )
            parts += [f"{comment} Before:", before, f"{comment} After:", after, ""]
        if message:
            parts.append(f"{comment} Problem: {message}")
        parts += [f"{comment} Before:", dedent("\n".join(target.selected)), f"{comment} After:", ""]
        self._prompt = "\n".join(parts)

    async def generate(self, start: Sequence[Piece], avoid: str | None) -> list[Piece]:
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
        target, old = self._target, list(filter(None, self._target.selected))
        new = list(filter(None, self._answer(pieces) or ()))
        keys, new_keys = ([without_layout([line]) for line in lines] for lines in (old, new))
        lost = 0
        for kind, start, end, first, last in SequenceMatcher(None, keys, new_keys).get_opcodes():
            lost += max(0, (end - start) - (last - first))
            # A line that the model only reformats stays as it is.
            for row in range(first, last) if kind == "equal" else ():
                new[row] = margin_of(new[row]) + old[start + row - first].lstrip()
        text = "\n".join(new)
        if lost > self._removed_lines or _only_drops_text(old, new):
            return None
        if has_filler(redact(text, target.path)):
            return None
        answer = read_tokens(target.path, text)
        edit = with_comments(target.code, target.lines, _in_layout_of(target, answer))
        intent = intent_of(dict(zip(answer.texts, answer.roles, strict=True)), self._file_names)
        return Rewrite(edit, _probability(pieces), intent)

    def _answer(self, pieces: Sequence[Piece]) -> list[str] | None:
        """The answer's lines of code, without comments. None while there are still too few."""
        text, next_pair, _ = _text(pieces).partition(f"{self._comment} Before:")
        if f"{self._comment} After:" in text:
            return []
        whole = text if next_pair else text[: text.rfind("\n") + 1]
        lines = without_comments(self._target.path, whole).split("\n")
        return lines[: self._lines] if next_pair or len(lines) > self._lines else None


def _in_layout_of(target: Target, answer: CodeTokens) -> list[SpacedToken]:
    """The answer's tokens, with the file's own indentation and quotes."""
    margins = sorted({target.code.margins[line.first] for line in target.lines}, key=len)
    levels = sorted(set(answer.margins.values()), key=len)
    margins += [margins[-1] + (target.step or "    ") * n for n in range(1, len(levels))]
    own = target.code.texts[target.lines[0].first : target.lines[-1].last]
    spellings = {text.replace("'", '"'): text for text in own}
    return [
        SpacedToken(
            "\n" + margins[levels.index(answer.margins[place])]
            if place in answer.margins
            else answer.gap_before(place),
            text if text in own else spellings.get(text.replace("'", '"'), text),
        )
        for place, text in enumerate(answer.texts)
    ]


def _only_drops_text(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether the new lines only delete text, or differ in nothing but layout."""
    remaining = iter(words_in(" ".join(old)))
    is_less = all(word in remaining for word in words_in(" ".join(new)))
    return is_less or without_layout(old) == without_layout(new)


def _text(pieces: Sequence[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def _probability(pieces: Sequence[Piece]) -> float:
    return math.prod(piece.probability for piece in pieces)
