"""The stages from a cursor to its suggestions, and the work that can be done ahead of one."""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from repofill.context.cursor import Cursor
from repofill.context.gathering import Visit
from repofill.context.sticky import Context
from repofill.model.engine import Engine, EngineError
from repofill.suggest.debounce import Debouncer
from repofill.suggest.document import Document
from repofill.suggest.generation import GenerationRequest, generate, prefill
from repofill.suggest.position import Position, next_line, read_position
from repofill.suggest.precedent import answer_from, find_precedents
from repofill.suggest.redaction import spells_secret
from repofill.suggest.selector import ContextSelector, Explanation, Method
from repofill.suggest.soundness import adds_syntax_error
from repofill.suggest.suggestion import CachedCompletion, Suggestion, Usage
from repofill_index.workspace.policy import Refusal

# How long a block may take to write, unasked and when asked for.
_BLOCK_SECONDS = 2.5
_MANUAL_BLOCK_SECONDS = 15.0
_MANUAL_CANDIDATES = 3
# The engine keeps the caches of this many files, and one more for reading ahead.
_CACHED_FILES = 4
_AHEAD = ""
# After better snippets are swapped in, the model rests this many times as long as they took.
_REST_FACTOR = 3

_T = TypeVar("_T")
OnWithheld = Callable[[Document, Refusal], None]
"""Called when a document is answered without the engine, which may not read it."""


class Pipeline:
    """Belongs to one event loop, and never blocks it. Run one of its model's jobs at a time.

    Cursors come with their secrets blanked.
    """

    def __init__(
        self, engine: Callable[[], Engine | None], method: Method, on_withheld: OnWithheld
    ) -> None:
        self._on_withheld = on_withheld
        self.debouncer = Debouncer()
        self._engine = engine
        self._method = method
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="context")
        self._next_swap = 0.0
        self._cached: list[Document] = []

    async def suggest(
        self, document: Document, cursor: Cursor, usage: Usage, *, manual: bool
    ) -> list[Suggestion]:
        position = await self._off_loop(_prepare, document, cursor)
        engine = await self._engine_for(document)
        if engine is not None:
            # The host reports a failure, and starts the model again.
            with suppress(EngineError):
                found = await self._from_model(engine, document, position, usage, manual)
                if found or not manual or self._method.patient:
                    return found
        usage.source = "repository"
        return await self._off_loop(partial(_from_repository, manual=manual), document, position)

    async def suggest_from_repository(self, document: Document, cursor: Cursor) -> list[Suggestion]:
        position = await asyncio.to_thread(_prepare, document, cursor)
        return await asyncio.to_thread(_from_repository, document, position, manual=False)

    async def explain(self, document: Document, cursor: Cursor) -> Explanation:
        def explain(engine: Engine | None) -> Explanation:
            document.project.repository.sync(but=document.path)
            return ContextSelector(document, engine, self._method).explain(cursor)

        try:
            return await self._off_loop(explain, await self._engine_for(document))
        except EngineError:
            return await self._off_loop(explain, None)

    async def warm(self, document: Document, cursor: Cursor) -> None:
        """Reads the prompt for a place where the user has not asked yet."""
        if engine := await self._engine_for(document):
            await self._off_loop(document.project.repository.sync, document.path)
            contexts = await self._off_loop(ContextSelector, document, engine, self._method)
            context = await self._off_loop(contexts.for_guess, cursor)
            await prefill(engine, contexts.prompter.prompt(context), document.path, Usage())
            self._note_cached(document, context)

    async def prepare_next_line(self, document: Document, cursor: Cursor) -> None:
        """If the model holds the line to be finished, answers for the line after Enter."""
        engine, offer = (
            await self._engine_for(document),
            document.offers[0] if document.offers else None,
        )
        if not (engine and offer and offer.is_spent_at(cursor) and cursor.head.strip()):
            return
        position = await self._off_loop(lambda: read_position(next_line(read_position(cursor))))
        contexts = await self._off_loop(ContextSelector, document, engine, self._method)
        if context := await self._off_loop(contexts.peek, position.cursor):
            [ahead] = await self._write(contexts, context, document, position, Usage())
            document.prepare(ahead)

    async def improve(self, document: Document, cursor: Cursor) -> None:
        """Reads a better context beside the one in use, swaps it in, and answers again from it.

        The first answer guides the choice, which makes this RepoCoder's second round.
        """
        engine = await self._engine_for(document)
        started = time.monotonic()
        if engine is None or (document.next_context is None and started < self._next_swap):
            return
        contexts = await self._off_loop(
            ContextSelector, document, engine, self._method, document.draft(cursor)
        )
        context = await self._off_loop(contexts.to_read_ahead, cursor)
        if context is None:
            return
        await prefill(engine, contexts.prompter.prompt(context), _AHEAD, Usage())
        document.context, document.next_context = context, None
        self._note_cached(document, context)
        self._next_swap = time.monotonic() + _REST_FACTOR * (time.monotonic() - started)
        position = await self._off_loop(read_position, cursor)
        [again] = await self._write(contexts, context, document, position, Usage())
        document.prepare(again)

    async def _from_model(
        self, engine: Engine, document: Document, position: Position, usage: Usage, manual: bool
    ) -> list[Suggestion]:
        cursor = position.cursor
        if not manual and (offer := document.offer_for(position, engine)):
            offers = [offer]
            document.offers = [other for other in document.offers[1:] if other is not offer]
        else:
            draft = document.draft(cursor) if manual else ""
            contexts = await self._off_loop(ContextSelector, document, engine, self._method, draft)
            context = await self._off_loop(partial(contexts.for_request, manual=manual), cursor)
            if not manual and self.debouncer.delay():
                await prefill(engine, contexts.prompter.prompt(context), document.path, usage)
                await asyncio.sleep(self.debouncer.delay())
            started = time.monotonic()
            offers = await self._write(contexts, context, document, position, usage, manual=manual)
            self.debouncer.answer_seconds = time.monotonic() - started
            document.offers = []
        document.offers.insert(0, offers[0])
        document.in_use = offers[0].snippets
        found = [suggestion for offer in offers if (suggestion := offer.at(position))]
        return list({suggestion.edit: suggestion for suggestion in reversed(found)}.values())[::-1]

    async def _write(
        self,
        contexts: ContextSelector,
        context: Context,
        document: Document,
        position: Position,
        usage: Usage,
        *,
        manual: bool = False,
    ) -> list[CachedCompletion]:
        engine, method, project = contexts.prompter.engine, self._method, document.project
        assert engine is not None
        seconds = _MANUAL_BLOCK_SECONDS if manual else _BLOCK_SECONDS
        request = GenerationRequest(
            engine,
            position,
            partial(contexts.prompter.prompt, context),
            project.repository.graph if method.steering else None,
            document.settings.max_tokens,
            0.0 if manual else document.settings.min_confidence,
            math.inf if method.patient else seconds,
            method.drafts,
        )
        count = _MANUAL_CANDIDATES if manual and not method.patient else 1
        answers = await generate(request, usage, count)
        self._note_cached(document, context)
        offers = [
            _if_legible(
                CachedCompletion(position.cursor, answer, "model", contexts.state, context.snippets)
            )
            for answer in answers
        ]
        if request.min_confidence:
            return [await asyncio.to_thread(_if_sound, offers[0], position)]
        return offers

    async def _engine_for(self, document: Document) -> Engine | None:
        engine = self._engine()
        if engine is None or not engine.info.remote:
            return engine
        # Work ahead comes long after the request that it was checked for.
        document.project.repository.policy.refresh()
        if refusal := await self._off_loop(document.reason_against, engine):
            self._on_withheld(document, refusal)
            return None
        return engine

    def _note_cached(self, document: Document, context: Context) -> None:
        document.cached_context = context
        self._cached = [other for other in self._cached if other is not document] + [document]
        if len(self._cached) > _CACHED_FILES:
            self._cached.pop(0).cached_context = None

    async def _off_loop(self, function: Callable[..., _T], *arguments: object) -> _T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)


def _prepare(document: Document, cursor: Cursor) -> Position:
    document.project.repository.sync(but=document.path)
    document.project.visit(Visit(document.path, cursor.line))
    return read_position(cursor)


def _from_repository(document: Document, position: Position, *, manual: bool) -> list[Suggestion]:
    answer = answer_from(find_precedents(document.project.repository, position.cursor), position)
    offer = _if_legible(CachedCompletion(position.cursor, answer, "repository"))
    if not manual and (least := document.settings.min_confidence):
        offer = _if_sound(offer, position) if answer.confidence >= least else offer.withheld()
    return [found] if (found := offer.at(position)) else []


def _if_legible(offer: CachedCompletion) -> CachedCompletion:
    # An editor shows this character for what it could not decode.
    is_garbled = "\ufffd" in offer.answer.text
    return (
        offer.withheld() if is_garbled or spells_secret(offer.cursor, offer.answer.text) else offer
    )


def _if_sound(offer: CachedCompletion, position: Position) -> CachedCompletion:
    found = offer.at(position)
    if found and adds_syntax_error(position, found.edit, ends_line=offer.answer.ends_line):
        return offer.withheld()
    return offer
