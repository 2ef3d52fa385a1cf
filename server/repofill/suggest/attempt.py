"""One cursor's sources of text, which work side by side."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TypeVar

from repofill.model.engine import Hint, Piece
from repofill.suggest.confidence.gate import Gate
from repofill.suggest.continuation import Continuation
from repofill.suggest.fitting.position import Position, with_further_lines
from repofill.suggest.fitting.trimming import has_ended
from repofill.suggest.outdated import Outdated, Renames, just_deleted
from repofill.suggest.postprocessor import Answerer
from repofill.suggest.sources.repository import RepositorySource
from repofill.suggest.steering import Steerer
from repofill.suggest.suggestion import Answer
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.repository import Surroundings

# Each takes most of a millisecond.
_MAX_UNASKED_WORDS = 24
# Even when asked, the repository stops where it is only guessing.
_MIN_ASKED_CHANCE = 0.002

_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Attempt:
    """Its work runs on one thread, on which nothing slow runs."""

    source: RepositorySource
    answerer: Answerer
    max_tokens: int
    thread: Executor

    async def hint(self, written: str) -> Hint:
        return await self._run(lambda: self.source.hint(written))

    async def likely_keys(self) -> list[str]:
        return await self._run(self.source.likely_keys)

    async def answer(self, continuation: Continuation) -> Answer:
        return await self._run(lambda: self.answerer.answer(continuation))

    async def from_repository(self, start: Sequence[Piece] = ()) -> tuple[Continuation, Answer]:
        """It goes on from what the model has written so far."""
        most = min(self.max_tokens, _MAX_UNASKED_WORDS) if self.answerer.gate else self.max_tokens

        def work() -> tuple[Continuation, Answer]:
            continuation = self.source.go_on(start, most - len(start), self._is_enough)
            return continuation, self.answerer.answer(continuation)

        return await self._run(work)

    def is_hopeless(self, continuation: Continuation) -> bool:
        gate = self.answerer.gate
        return gate is not None and gate.is_hopeless(continuation)

    def _is_enough(self, continuation: Continuation) -> bool:
        text = continuation.text
        return (
            self.is_hopeless(continuation)
            or min(continuation.chances, default=1) < _MIN_ASKED_CHANCE
            or ("\n" in text and has_ended(self.answerer.position, text))
        )

    async def _run(self, work: Callable[[], _T]) -> _T:
        return await asyncio.wrap_future(self.thread.submit(work))


async def start_attempt(
    snapshot: Snapshot,
    position: Position,
    gate: Gate | None,
    ruled_out: str,
    old: Surroundings | None,
    renames: Renames,
    thread: Executor,
) -> Attempt:
    """`old` is from the last attempt in the same file."""
    source = await asyncio.wrap_future(thread.submit(RepositorySource, snapshot, old))
    if gate and not gate.is_strict:
        position = with_further_lines(position)
    steerer = Steerer(snapshot.repository.graph, snapshot.cursor)
    renamed = (
        await asyncio.wrap_future(thread.submit(renames.at, snapshot)) if snapshot.edits else {}
    )
    outdated = Outdated(snapshot.cursor, just_deleted(snapshot.removal, snapshot.cursor), renamed)
    answerer = Answerer(position, steerer, outdated, gate, ruled_out)
    return Attempt(source, answerer, snapshot.settings.max_tokens, thread)
