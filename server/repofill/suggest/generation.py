"""Having the model write one answer, and stopping it as soon as that is complete."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from repofill.model.engine import Engine, Generation, Piece, Steering
from repofill.model.formats import Prompt
from repofill.suggest.filters import finish, has_ended
from repofill.suggest.position import Position
from repofill.suggest.steering import Correction, Steerer
from repofill.suggest.suggestion import Answer, Usage
from repofill_index.api.repository import Graph

# An alternative is worth its time only if the model gives it at least this chance.
_MIN_ALTERNATIVE_CHANCE = 0.05


@dataclass(frozen=True, slots=True)
class GenerationRequest:
    engine: Engine
    position: Position
    prompt: Callable[[str], Prompt]
    """Given the start of the answer."""
    graph: Graph
    """To steer by."""
    max_tokens: int
    min_confidence: float
    block_seconds: float
    """After writing for this long, the lines that are complete will do."""


async def prefill(engine: Engine, prompt: Prompt, cache: str, usage: Usage) -> None:
    """Has the model read a prompt, ready for later."""
    async with aclosing(engine.generate(Generation(prompt, 0, cache))) as steps:
        async for step in steps:
            usage.evaluated_tokens += step.evaluated


async def generate(request: GenerationRequest, usage: Usage, count: int = 1) -> list[Answer]:
    """The likeliest answer, and then up to `count` in all that leave it where it is least sure."""
    first = _Generator(request, usage)
    answers = [await first.run()]
    pieces = first.pieces
    chances = [
        (math.prod(piece.probability for piece in pieces[:place]) * (1 - piece.probability), place)
        for place, piece in enumerate(pieces)
        if piece.text or place == len(pieces) - 1
    ]
    for chance, place in sorted(chances, reverse=True)[: count - 1]:
        if chance >= _MIN_ALTERNATIVE_CHANCE or not answers[0].text:
            answers.append(await _Generator(request, usage, pieces[:place]).run(pieces[place].text))
    return answers


class _Generator:
    def __init__(
        self, request: GenerationRequest, usage: Usage, start: Sequence[Piece] = ()
    ) -> None:
        self.pieces = list(start)
        self._request = request
        self._usage = usage
        self._steerer = Steerer(request.graph, request.position.cursor)
        self._whole = False
        self._deadline: float | None = None

    @property
    def _text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    async def run(self, avoid: str | None = None) -> Answer:
        request = self._request
        steers = request.engine.info.steers
        steering = None
        if steers and not self._text:
            steering = await asyncio.to_thread(self._steerer.at_cursor)
        while correction := await self._go_on(steering, avoid):
            self._take_back(correction.offset)
            if not steers:
                break
            steering, avoid = correction.steering, None
        return confident_part(
            request.position, self.pieces, request.min_confidence, whole=self._whole
        )

    async def _go_on(self, steering: Steering | None, avoid: str | None) -> Correction | None:
        """Writes to the answer's end, or until it uses a member that doesn't exist."""
        request, usage, steerer = self._request, self._usage, self._steerer
        engine = request.engine
        generation = Generation(
            request.prompt(self._text),
            max(1, request.max_tokens - sum(bool(piece.text) for piece in self.pieces)),
            request.position.cursor.path,
            steering,
            avoid,
        )
        async with aclosing(engine.generate(generation)) as steps:
            async for step in steps:
                usage.prompt_tokens = usage.prompt_tokens or step.prompt_tokens
                usage.evaluated_tokens += step.evaluated
                if step.piece is None:
                    continue
                usage.generated_tokens += bool(step.piece.text)
                self.pieces.append(step.piece)
                self._whole = step.ended
                so_far = self._text + "\n" * step.ended
                if steerer.has_news(so_far):
                    correction = await asyncio.to_thread(steerer.review, so_far)
                    # An engine that can't be steered can only lose a name that is surely wrong.
                    if correction and (engine.info.steers or correction.steering.strict):
                        return correction
                if self._is_done():
                    break
        return None

    def _take_back(self, offset: int) -> None:
        kept: list[Piece] = []
        for piece in self.pieces:
            if len(piece.text) > offset:
                # Its probability was that of the wrong name.
                kept.append(Piece(piece.text[:offset], 1.0))
                break
            kept.append(piece)
            offset -= len(piece.text)
        self.pieces, self._whole = kept, False

    def _is_done(self) -> bool:
        request, text = self._request, self._text
        if self._deadline is None:
            self._deadline = time.monotonic() + request.block_seconds
        return (
            has_ended(request.position, text)
            or math.prod(piece.probability for piece in self.pieces) < request.min_confidence
            or ("\n" in text.strip() and time.monotonic() > self._deadline)
        )


def confident_part(
    position: Position, pieces: Sequence[Piece], min_confidence: float, *, whole: bool
) -> Answer:
    """The longest start of an answer that stands by itself and is likely enough."""
    while True:
        raw = "".join(piece.text for piece in pieces)
        text = finish(position, raw, whole=whole)
        confidence = _confidence(pieces, raw, text)
        if not text or confidence >= min_confidence:
            last_line = text.rpartition("\n")[2].strip()
            lines = raw.split("\n")[: None if whole else -1]
            ends_line = any(line.rstrip().endswith(last_line) for line in lines[text.count("\n") :])
            return Answer(text, confidence, ends_line)
        pieces, whole = pieces[:-1], False


def _confidence(pieces: Sequence[Piece], raw: str, text: str) -> float:
    """The product of the probabilities of the pieces that the text was made from."""
    # Filters change white space and drop text at either end, and nothing else.
    shown = "".join(text.split())
    needed = max(0, "".join(raw.split()).find(shown)) + len(shown)
    confidence = 1.0
    for piece in pieces:
        if needed <= 0:
            break
        confidence *= piece.probability
        needed -= len("".join(piece.text.split()))
    return confidence if shown else 0.0
