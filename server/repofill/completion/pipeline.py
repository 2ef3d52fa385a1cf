"""The stages from a snapshot to its suggestions, and the work that can be done ahead of one."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from repofill.completion.cache import CachedCompletion
from repofill.completion.confidence.calibration import Calibration
from repofill.completion.confidence.feedback import Feedback
from repofill.completion.confidence.gate import Gate
from repofill.completion.continuation import Continuation
from repofill.completion.document_state import DocumentState, RepositoryAnswer
from repofill.completion.outdated import Outdated, Renames, just_deleted
from repofill.completion.postprocess.position import Position, read_position, with_further_lines
from repofill.completion.postprocess.postprocessor import Postprocessor
from repofill.completion.request import CompletionRequest, Responder
from repofill.completion.sources.generation import GenerationRequest, Generator, prefill
from repofill.completion.sources.repository import RepositorySource
from repofill.completion.steering import Steerer
from repofill.completion.suggestion import Answer, Suggestion, Usage
from repofill.model.engine import KEPT_SLOTS, Engine, EngineError, Piece
from repofill.model.formats import spell
from repofill.prompt.candidate import Snippet
from repofill.prompt.prompter import Prompter
from repofill.prompt.selector import ContextSelector, ContextState, Gather
from repofill.prompt.siblings import is_new_file, rest_of_opening, siblings_of
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.files import Refusal
from repofill_index.api.languages import detect_language

# How long a block may take to write, unasked and when asked for.
_BLOCK_SECONDS = 2.5
_MANUAL_BLOCK_SECONDS = 15.0
_MANUAL_ALTERNATIVES = 2
# The repository is sure if it gives this chance to all the rest of a line that has begun.
_SURE_CHANCE = 0.9
# Of the first lines of a new file, where its siblings start alike.
_OPENING_CHANCE = 0.9
# When a deadline passes with nothing to show, the user has paused, and this is the next one.
_FURTHER_SECONDS = 0.3
# A model that has made no progress for this long may hang, so the repository answers if it can.
_STALL_SECONDS = 3.0
# With no model, so many of the likeliest next keys are answered ahead, once the reply has gone.
_KEYS_AHEAD = 4
_SENDING_SECONDS = 0.01
# Each file has a slot of the engine's KV cache, and so has reading ahead.
_CACHED_FILES = KEPT_SLOTS - 1
_READ_AHEAD_SLOT = ""
# After better snippets are swapped in, the model rests this many times as long as they took.
_REST_FACTOR = 3

_T = TypeVar("_T")
OnWithheld = Callable[[str, Refusal], None]
"""Called with a document's path when the engine may not read it."""


@dataclass(frozen=True, slots=True)
class Explanation:
    snippets: tuple[Snippet, ...] = ()
    """Freshly chosen."""
    prompt: str = ""
    in_use: tuple[Snippet, ...] = ()


class Pipeline:
    """Belongs to one event loop, and never blocks it. Run one of its model's jobs at a time."""

    def __init__(
        self,
        engine: Callable[[], Engine | None],
        gather: Gather,
        on_withheld: OnWithheld,
        calibration: Calibration,
        feedback: Feedback,
        *,
        patient: bool,
    ) -> None:
        self._engine = engine
        self._gather = gather
        self._on_withheld = on_withheld
        self._calibration = calibration
        self._feedback = feedback
        self._patient = patient
        self._context_thread = ThreadPoolExecutor(1, thread_name_prefix="context")
        self._quick_thread = ThreadPoolExecutor(1, thread_name_prefix="answer")
        self._renames = Renames()
        self._next_swap = 0.0
        self._cached: list[DocumentState] = []

    async def suggest(
        self, snapshot: Snapshot, state: DocumentState, request: CompletionRequest
    ) -> None:
        """Tries the cache, a new file's siblings, the model and the repository, in that order.

        It may reply early, and then goes on with what the next request is likely to need.
        """
        engine, cursor, manual = await self._engine_for(snapshot), snapshot.cursor, request.manual
        gate, basis = self._gate(engine, snapshot, manual), _basis(engine, snapshot)
        ahead = state.ahead.get(cursor)
        ahead = ahead if ahead and ahead.basis == basis and not manual else None
        position = ahead.source.postprocessor.position if ahead else await self._position(snapshot)
        responder = Responder(request, state, position, gate, basis, self._feedback)
        ruled_out = ""
        if gate and gate.passing_means_wrong:
            ruled_out = state.completions.passed_over(cursor)

        if not (manual or just_deleted(snapshot.removal, cursor)):
            cached = state.completions.find(position, basis)
            if cached and (cached.cursor == cursor or not ruled_out):
                return responder.send([cached])
        if is_new_file(cursor) and (opening := await self._on_quick_thread(_opening, snapshot)):
            return responder.reply([Answer(opening, _OPENING_CHANCE, "repository", ends_line=True)])
        if engine:
            source = await self._source(snapshot, state, position, gate, ruled_out)
            return await self._reply_with_model(engine, snapshot, source, responder)
        if ahead is None or ruled_out:
            source = await self._source(snapshot, state, position, gate, ruled_out)
            ahead = RepositoryAnswer(basis, source, *await self._on_quick_thread(source.answer))
        responder.note_predicted(ahead.continuation)
        responder.reply([ahead.answer])
        return await self._answer_next_keys(snapshot, state, ahead.source, ahead.answer)

    async def suggest_from_repository(
        self, snapshot: Snapshot, state: DocumentState
    ) -> list[Suggestion]:
        position = await self._position(snapshot)
        source = await self._source(snapshot, state, position, self._gate(None, snapshot))
        _, answer = await self._on_quick_thread(source.answer)
        found = CachedCompletion(snapshot.cursor, answer, None).at(position)
        return [found] if found else []

    async def explain(self, snapshot: Snapshot, state: DocumentState) -> Explanation:
        async def explain(engine: Engine | None) -> Explanation:
            prompter = _prompter(engine, snapshot)
            selector = ContextSelector(snapshot, ContextState(prompter), self._gather)
            context = await self._on_context_thread(selector.fresh)
            return Explanation(context.snippets, spell(prompter.prompt(context)), state.in_use)

        try:
            return await explain(await self._engine_for(snapshot))
        except EngineError:
            return await explain(None)

    async def warm(self, snapshot: Snapshot, state: DocumentState) -> None:
        """Gets ready for a place where the user has not asked yet."""
        # For its survey of the nearby files, which the state keeps.
        await self._source(snapshot, state, await self._position(snapshot), None)
        if engine := await self._engine_for(snapshot):
            selector = self._selector(engine, snapshot, state)
            contexts = state.contexts = await self._on_context_thread(selector.for_warming)
            await prefill(engine, contexts.prompt(), snapshot.cursor.path)
            self._note_cached(state)

    async def improve(self, snapshot: Snapshot, state: DocumentState) -> bool:
        """Reads a better context beside the one in use, swaps it in, and answers again from it.

        The first answer guides the choice, which makes this RepoCoder's second round. Returns
        whether the context has further to grow.
        """
        engine, started = await self._engine_for(snapshot), time.monotonic()
        contexts = state.contexts
        if not (engine and contexts and (contexts.is_growing or started >= self._next_swap)):
            return False
        selector = self._selector(engine, snapshot, state, state.completions.draft(snapshot.cursor))
        context = await self._on_context_thread(selector.to_read_ahead)
        state.contexts = replace(selector.state, pending=context)
        if context is None:
            return False
        await prefill(engine, state.contexts.prompter.prompt(context), _READ_AHEAD_SLOT)
        state.contexts = selector.after_reading(context)
        self._note_cached(state)
        self._next_swap = time.monotonic() + _REST_FACTOR * (time.monotonic() - started)
        # Taken first, so that a change while the model writes makes the answer old.
        basis, gate = _basis(engine, snapshot), self._gate(engine, snapshot)
        source = await self._source(snapshot, state, await self._position(snapshot), gate)
        generator = self._generator(engine, snapshot, state.contexts, source, Usage())
        answer = await self._on_quick_thread(source.postprocessor.answer, await generator.run())
        again = CachedCompletion(snapshot.cursor, answer, basis, context.snippets)
        state.completions.prepare(again)
        return state.contexts.is_growing

    async def _answer_next_keys(
        self, snapshot: Snapshot, state: DocumentState, source: RepositorySource, shown: Answer
    ) -> None:
        """With no model, the time between keys is free for the next key's answer."""
        state.ahead, basis, gate = {}, _basis(None, snapshot), source.postprocessor.gate
        if gate is None:
            return
        await asyncio.sleep(_SENDING_SECONDS)
        likely = await self._on_quick_thread(source.likely_keys)
        keys = [key for key in likely if not shown.text.startswith(key)]
        for typed in filter(None, [shown.text, *keys[:_KEYS_AHEAD]]):
            after = snapshot.at(snapshot.cursor.after_typing(typed))
            source = await self._source(after, state, await self._position(after), gate)
            continuation, answer = await self._on_quick_thread(source.answer)
            state.ahead[after.cursor] = RepositoryAnswer(basis, source, continuation, answer)

    async def _reply_with_model(
        self, engine: Engine, snapshot: Snapshot, source: RepositorySource, responder: Responder
    ) -> None:
        """The repository still answers where it is sure, and where the model can't.

        Only an infill model sees what follows the cursor, so its word that nothing is missing
        there overrules the repository.
        """
        request, state, gate, fallback = responder.request, responder.state, responder.gate, None
        expected, reads_suffix = "", engine.info.format.reads_suffix
        if gate and not self._patient:
            continuation, fallback = await self._on_quick_thread(source.answer)
            responder.note_predicted(continuation)
            is_sure = fallback.ends_line and fallback.confidence >= _SURE_CHANCE
            if is_sure and snapshot.cursor.head.strip():
                if not reads_suffix:
                    return responder.reply([fallback], state.snippets)
                expected = fallback.text
        # The host reports a failure, and starts the model again.
        with suppress(EngineError):
            written, answers = await self._ask_model(engine, snapshot, source, responder, expected)
            # A model that the repository is mixed into has weighed its answer already.
            silence_is_final = self._patient or (engine.info.steers if gate else not request.manual)
            if gate and reads_suffix and not silence_is_final:
                adds_nothing = source.postprocessor.adds_nothing
                silence_is_final = await self._on_quick_thread(adds_nothing, written)
            if silence_is_final or any(answer.text for answer in answers):
                if not request.result.done():
                    request.usage.source = "model"
                return responder.reply(answers, state.snippets)
        if fallback is None:
            _, fallback = await self._on_quick_thread(source.answer)
        return responder.reply([fallback], state.snippets)

    async def _ask_model(
        self,
        engine: Engine,
        snapshot: Snapshot,
        source: RepositorySource,
        responder: Responder,
        expected: str,
    ) -> tuple[Continuation, list[Answer]]:
        """What the model wrote, and the answers. If it is slow, the repository replies meanwhile.

        If the model begins the `expected` text, the repository writes the rest.
        """
        state, manual, usage = responder.state, responder.request.manual, responder.request.usage
        generator: Generator | None = None
        # Before code, whether anything is missing is a question for the model.
        model_begins = engine.info.format.reads_suffix and not snapshot.cursor.tail_only_closes

        def unfinished() -> Sequence[Piece] | None:
            written = generator.continuation if generator else Continuation()
            if written.is_whole or (model_begins and not written.text):
                return None
            return tuple(generator.pieces) if generator else ()

        timer = None
        if not self._patient:
            timer = asyncio.create_task(self._reply_in_time(source, responder, unfinished))
        try:
            draft = state.completions.draft(snapshot.cursor) if manual else ""
            selector = self._selector(engine, snapshot, state, draft)
            choose = partial(selector.for_request, manual=manual, patient=self._patient)
            contexts = state.contexts = await self._on_context_thread(choose)
            generator = self._generator(
                engine, snapshot, contexts, source, usage, manual=manual, expected=expected
            )
            written = await generator.run()
            self._note_cached(state)
            if generator.confirms_expected:
                _, answer = await self._on_quick_thread(source.answer, generator.pieces)
                return written, [answer]
            postprocess = partial(self._on_quick_thread, source.postprocessor.answer)
            answers = [await postprocess(written)]
            if manual and not self._patient:
                others = await generator.alternatives(_MANUAL_ALTERNATIVES, not answers[0].text)
                answers += [await postprocess(each) for each in others]
            return written, answers
        finally:
            if timer:
                timer.cancel()
            if generator:
                responder.note_predicted(generator.continuation)

    async def _reply_in_time(
        self,
        source: RepositorySource,
        responder: Responder,
        unfinished: Callable[[], Sequence[Piece] | None],
    ) -> None:
        """With a gate, the repository finishes the model's text at the deadline.

        Without one, or while there is no `unfinished` text, it answers only if the model stalls.
        """
        request, usage = responder.request, responder.request.usage
        progress, progressed_at, due = 0, time.monotonic(), request.deadline
        while not request.result.done():
            await asyncio.sleep(due - time.monotonic())
            if progress != (tokens := usage.evaluated_tokens + usage.generated_tokens):
                progress, progressed_at = tokens, time.monotonic()
            start = unfinished() if responder.gate else None
            if start is not None or time.monotonic() > progressed_at + _STALL_SECONDS:
                _, answer = await self._on_quick_thread(source.answer, start or ())
                if answer.text:
                    responder.reply([answer], responder.state.snippets)
            due = time.monotonic() + _FURTHER_SECONDS

    async def _source(
        self,
        snapshot: Snapshot,
        state: DocumentState,
        position: Position,
        gate: Gate | None,
        ruled_out: str = "",
    ) -> RepositorySource:
        """Its postprocessor also serves the model's text."""
        cursor, graph = snapshot.cursor, snapshot.repository.graph
        if gate and not gate.is_strict:
            position = with_further_lines(position)
        renamed = await self._on_quick_thread(self._renames.at, snapshot) if snapshot.edits else []
        outdated = Outdated(position, graph, just_deleted(snapshot.removal, cursor), renamed)
        steerer = Steerer(graph, cursor)
        postprocessor = Postprocessor(position, steerer, outdated, gate, ruled_out)
        source = await self._on_quick_thread(
            RepositorySource, snapshot, postprocessor, state.surroundings
        )
        state.surroundings = source.surroundings
        return source

    def _generator(
        self,
        engine: Engine,
        snapshot: Snapshot,
        contexts: ContextState,
        source: RepositorySource,
        usage: Usage,
        *,
        manual: bool = False,
        expected: str = "",
    ) -> Generator:
        seconds = _MANUAL_BLOCK_SECONDS if manual else _BLOCK_SECONDS
        request = GenerationRequest(
            engine,
            source.postprocessor,
            contexts.prompt,
            hint=partial(self._on_quick_thread, source.hint),
            max_tokens=snapshot.settings.max_tokens,
            block_seconds=math.inf if self._patient else seconds,
            usage=usage,
            expected=expected,
        )
        return Generator(request)

    def _gate(self, engine: Engine | None, snapshot: Snapshot, manual: bool = False) -> Gate | None:
        least, model = snapshot.settings.min_confidence, engine.info.name if engine else ""
        return None if manual or not least else Gate(self._calibration, model, least, self._patient)

    def _selector(
        self, engine: Engine, snapshot: Snapshot, state: DocumentState, draft: str = ""
    ) -> ContextSelector:
        if state.contexts is None or state.contexts.prompter.engine is not engine:
            state.contexts = ContextState(_prompter(engine, snapshot))
        return ContextSelector(snapshot, state.contexts, self._gather, draft)

    async def _engine_for(self, snapshot: Snapshot) -> Engine | None:
        engine = self._engine()
        if engine is None or not engine.info.remote:
            return engine
        # Work ahead comes long after the request that it was checked for.
        snapshot.repository.policy.refresh()
        if refusal := await self._on_context_thread(snapshot.reason_against, engine):
            self._on_withheld(snapshot.cursor.path, refusal)
            return None
        return engine

    def _note_cached(self, state: DocumentState) -> None:
        """The model has read the current context, and may have dropped another file's for it."""
        state.contexts = state.contexts and replace(state.contexts, cached=state.contexts.current)
        self._cached = [other for other in self._cached if other is not state] + [state]
        if len(self._cached) > _CACHED_FILES:
            oldest = self._cached.pop(0)
            oldest.contexts = oldest.contexts and replace(oldest.contexts, cached=None)

    async def _position(self, snapshot: Snapshot) -> Position:
        return await self._on_quick_thread(read_position, snapshot.cursor, snapshot.syntax)

    async def _on_quick_thread(self, function: Callable[..., _T], *arguments: object) -> _T:
        """For work of milliseconds, which must not queue behind a choice of context."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._quick_thread, function, *arguments)

    async def _on_context_thread(self, function: Callable[..., _T], *arguments: object) -> _T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._context_thread, function, *arguments)


def _opening(snapshot: Snapshot) -> str:
    return rest_of_opening(snapshot.cursor, siblings_of(snapshot.repository, snapshot.cursor))


def _prompter(engine: Engine | None, snapshot: Snapshot) -> Prompter:
    return Prompter(
        engine, snapshot.repository.name, detect_language(snapshot.cursor.path).line_comment
    )


def _basis(engine: Engine | None, snapshot: Snapshot) -> object:
    """All that an answer depends on outside its own file."""
    return engine, snapshot.settings, snapshot.repository.generation
