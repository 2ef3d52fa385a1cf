"""Having the model generate one continuation, and stopping it as soon as that is complete."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

from repofill.completion.continuation import Continuation
from repofill.completion.deadline import now
from repofill.completion.options import CompletionOptions
from repofill.completion.postprocess.postprocessor import Postprocessor
from repofill.completion.steering import Correction
from repofill.completion.suggestion import Usage
from repofill.model.branching import likeliest_branches
from repofill.model.engine import Engine, Generation, Hint, Piece, Steering
from repofill.prompt.selector import ContextState

# An alternative is worth its time only if the model gives it at least this chance.
_MIN_ALTERNATIVE_CHANCE = 0.05


@dataclass(frozen=True, slots=True)
class GenerationRequest:
    engine: Engine
    options: CompletionOptions
    contexts: ContextState
    postprocessor: Postprocessor
    hint: Callable[[str], Awaitable[Hint]]
    """Gives the n-gram model's guesses for what follows the answer so far."""
    on_token: Callable[[Continuation], None]
    """Called after each token, with the whole answer so far."""
    usage: Usage
    expected: str = ""
    """A text that the n-gram model is sure of. The model is stopped once it begins the same."""


class Generator:
    """Runs the model for one answer. After a name that doesn't exist, it backs up and steers."""

    def __init__(self, request: GenerationRequest, start: Sequence[Piece] = ()) -> None:
        self.pieces = list(start)
        self._request = request
        self._steerer = request.postprocessor.steerer.for_new_answer()
        self._whole = False
        self._deadline: float | None = None

    @property
    def continuation(self) -> Continuation:
        return Continuation.of(self.pieces, is_whole=self._whole)

    @property
    def confirms_expected(self) -> bool:
        text, request = self._text, self._request
        is_begun = text.strip() and request.expected.startswith(text) and not self._whole
        return bool(is_begun) and not request.postprocessor.ends_in_marker(self.continuation)

    @property
    def _text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    async def run(self, avoid: str | None = None) -> Continuation:
        steers = self._request.engine.info.steers
        steering = None
        if steers and not self._text:
            steering = await asyncio.to_thread(self._steerer.at_cursor)
        while correction := await self._generate(steering, avoid):
            self._take_back(correction.offset)
            if not steers:
                break
            steering, avoid = correction.steering, None
        return self.continuation

    async def alternatives(self, count: int, *, however_unlikely: bool) -> list[Continuation]:
        """After `run`: up to `count` other answers, which branch off where the model was unsure."""
        pieces = self.pieces
        return [
            await Generator(self._request, pieces[:place]).run(pieces[place].text)
            for chance, place in likeliest_branches(pieces, count)
            if chance >= _MIN_ALTERNATIVE_CHANCE or however_unlikely
        ]

    async def _generate(self, steering: Steering | None, avoid: str | None) -> Correction | None:
        """Generates to the answer's end, or up to a member that doesn't exist."""
        request, steerer, start = self._request, self._steerer, self._text
        engine, usage = request.engine, request.usage
        generation = Generation(
            request.contexts.prompt(start),
            max(1, request.options.max_tokens - sum(bool(piece.text) for piece in self.pieces)),
            request.contexts.slot,
            steering,
            avoid,
            lambda generated: request.hint(start + generated),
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
                if steerer.needs_review(so_far):
                    correction = await asyncio.to_thread(steerer.review, so_far)
                    # Without steering a name can only be cut off, so it must be surely wrong.
                    if correction and (engine.info.steers or correction.steering.strict):
                        return correction
                request.on_token(self.continuation)
                if self._is_done():
                    break
        return None

    def _take_back(self, offset: int) -> None:
        kept: list[Piece] = []
        for piece in self.pieces:
            if len(piece.text) > offset:
                # The cut piece doesn't keep its probability, which included the wrong name.
                starts = piece.starts[:offset]
                kept.append(Piece(piece.text[:offset], starts[-1] if starts else 1.0, starts))
                break
            kept.append(piece)
            offset -= len(piece.text)
        self.pieces, self._whole = kept, False

    def _is_done(self) -> bool:
        request, text = self._request, self._text
        if self._deadline is None:
            self._deadline = now() + request.options.block_seconds
        return (
            self.confirms_expected
            or request.postprocessor.is_enough(self.continuation)
            or ("\n" in text.strip() and now() > self._deadline)
        )
