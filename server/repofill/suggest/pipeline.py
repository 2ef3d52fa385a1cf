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

from repofill.context.candidate import Snippet
from repofill.context.siblings import is_new_file, rest_of_opening, siblings_of
from repofill.context.sticky import Context
from repofill.model.engine import Engine, EngineError
from repofill.model.formats import spell
from repofill.suggest.attempt import Attempt, start_attempt
from repofill.suggest.confidence.calibration import Calibration
from repofill.suggest.confidence.feedback import Feedback
from repofill.suggest.confidence.gate import Gate
from repofill.suggest.document_state import AnswerAhead, DocumentState
from repofill.suggest.fitting.position import Position, read_position
from repofill.suggest.outdated import Renames, just_deleted
from repofill.suggest.prompt.prompter import Prompter
from repofill.suggest.prompt.selector import ContextSelector, ContextState, Gather
from repofill.suggest.question import Question
from repofill.suggest.responder import Responder
from repofill.suggest.sources.generation import GenerationRequest, Generator, prefill
from repofill.suggest.suggestion import Answer, CachedCompletion, Suggestion, Usage
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.files import Refusal
from repofill_index.api.languages import detect_language

# How long a block may take to write, unasked and when asked for.
_BLOCK_SECONDS = 2.5
_MANUAL_BLOCK_SECONDS = 15.0
_MANUAL_ALTERNATIVES = 2
# The model is not asked if the repository is this sure of all the rest of a line that has begun.
_SURE_CHANCE = 0.9
_OPENING_CHANCE = 0.9
# When a deadline passes with nothing to show, the user has paused, and this is the next one.
_FURTHER_SECONDS = 0.3
# A model that has made no progress for this long may hang, so the repository answers if it can.
_STALL_SECONDS = 3.0
# With no model, so many of the likeliest next keys are answered ahead, once the reply has gone.
_KEYS_AHEAD = 4
_SENDING_SECONDS = 0.01
# The engine keeps the caches of this many files, and one more for reading ahead.
_CACHED_FILES = 4
_AHEAD = ""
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
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="context")
        self._quick_thread = ThreadPoolExecutor(1, thread_name_prefix="answer")
        self._renames = Renames()
        self._next_swap = 0.0
        self._cached: list[DocumentState] = []

    async def suggest(self, snapshot: Snapshot, state: DocumentState, question: Question) -> None:
        """May reply early, and then goes on with what the next question is likely to need."""
        engine, cursor = await self._engine_for(snapshot), snapshot.cursor
        gate, basis = self._gate(engine, snapshot, question.manual), _basis(engine, snapshot)
        ahead = state.ahead.get(cursor)
        ahead = ahead if ahead and ahead.basis == basis and not question.manual else None
        position = ahead.attempt.answerer.position if ahead else await self._position(snapshot)
        responder = Responder(question, state, position, gate, basis, self._feedback)
        is_telling = gate and gate.passing_means_wrong
        ruled_out = state.completions.passed_over(cursor) if is_telling else ""
        is_new = question.manual or just_deleted(snapshot.removal, cursor)
        known = None if is_new else state.completions.find(position, basis)
        if known and (known.cursor == cursor or not ruled_out):
            return responder.send([known])
        question.usage.source = "repository"
        if is_new_file(cursor) and (opening := await self._at_once(_opening, snapshot)):
            return responder.reply([Answer(opening, _OPENING_CHANCE, "repository", ends_line=True)])
        if ahead is None or ruled_out:
            attempt = await self._attempt(snapshot, state, position, gate, ruled_out)
            if engine:
                return await self._with_model(engine, snapshot, attempt, responder)
            ahead = AnswerAhead(basis, attempt, *await attempt.from_repository())
        responder.note_predicted(ahead.continuation)
        responder.reply([ahead.answer])
        return await self._answer_ahead(snapshot, state, ahead.attempt, ahead.answer)

    async def suggest_from_repository(
        self, snapshot: Snapshot, state: DocumentState
    ) -> list[Suggestion]:
        position = await self._position(snapshot)
        attempt = await self._attempt(snapshot, state, position, self._gate(None, snapshot))
        _, answer = await attempt.from_repository()
        found = CachedCompletion(snapshot.cursor, answer, None).at(position)
        return [found] if found else []

    async def explain(self, snapshot: Snapshot, state: DocumentState) -> Explanation:
        async def explain(engine: Engine | None) -> Explanation:
            prompter = _prompter(engine, snapshot)
            selector = ContextSelector(snapshot, ContextState(prompter), self._gather)
            context = await self._off_loop(selector.fresh)
            return Explanation(context.snippets, spell(prompter.prompt(context)), state.in_use)

        try:
            return await explain(await self._engine_for(snapshot))
        except EngineError:
            return await explain(None)

    async def warm(self, snapshot: Snapshot, state: DocumentState) -> None:
        """Gets ready for a place where the user has not asked yet."""
        await self._attempt(snapshot, state, await self._position(snapshot), None)
        if engine := await self._engine_for(snapshot):
            selector = self._selector(engine, snapshot, state)
            contexts = state.contexts = await self._off_loop(selector.for_guess)
            assert contexts.current is not None
            await prefill(engine, contexts.prompter.prompt(contexts.current), snapshot.cursor.path)
            self._note_cached(state, contexts.current)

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
        context = await self._off_loop(selector.to_read_ahead)
        state.contexts = replace(selector.state, pending=context)
        if context is None:
            return False
        await prefill(engine, state.contexts.prompter.prompt(context), _AHEAD)
        state.contexts = selector.with_read(context)
        self._note_cached(state, context)
        self._next_swap = time.monotonic() + _REST_FACTOR * (time.monotonic() - started)
        # Taken first, so that a change while the model writes makes the answer old.
        basis, gate = _basis(engine, snapshot), self._gate(engine, snapshot)
        attempt = await self._attempt(snapshot, state, await self._position(snapshot), gate)
        answer = await attempt.answer(await self._generator(state, attempt, Usage()).run())
        again = CachedCompletion(snapshot.cursor, answer, basis, context.snippets)
        state.completions.prepare(again)
        return state.contexts.is_growing

    async def _attempt(
        self,
        snapshot: Snapshot,
        state: DocumentState,
        position: Position,
        gate: Gate | None,
        ruled_out: str = "",
    ) -> Attempt:
        old, thread = state.surroundings, self._quick_thread
        attempt = await start_attempt(
            snapshot, position, gate, ruled_out, old, self._renames, thread
        )
        state.surroundings = attempt.source.surroundings
        return attempt

    async def _answer_ahead(
        self, snapshot: Snapshot, state: DocumentState, attempt: Attempt, shown: Answer
    ) -> None:
        """With no model, the time between keys is free for the next key's answer."""
        state.ahead, basis, gate = {}, _basis(None, snapshot), attempt.answerer.gate
        if gate is None:
            return
        await asyncio.sleep(_SENDING_SECONDS)
        keys = [key for key in await attempt.likely_keys() if not shown.text.startswith(key)]
        for typed in filter(None, [shown.text, *keys[:_KEYS_AHEAD]]):
            after = snapshot.at(snapshot.cursor.after_typing(typed))
            ahead = await self._attempt(after, state, await self._position(after), gate)
            state.ahead[after.cursor] = AnswerAhead(basis, ahead, *await ahead.from_repository())

    async def _with_model(
        self, engine: Engine, snapshot: Snapshot, attempt: Attempt, responder: Responder
    ) -> None:
        question, gate, own = responder.question, responder.gate, None

        def reply(answers: Sequence[Answer]) -> None:
            context = responder.state.contexts and responder.state.contexts.current
            responder.reply(answers, context.snippets if context else ())

        if gate and not self._patient:
            continuation, own = await attempt.from_repository()
            responder.note_predicted(continuation)
            if own.ends_line and own.confidence >= _SURE_CHANCE and snapshot.cursor.head.strip():
                return reply([own])
        # The host reports a failure, and starts the model again.
        with suppress(EngineError):
            answers = await self._from_model(engine, snapshot, attempt, responder, reply)
            # A model that the repository is mixed into has weighed its answer already.
            is_final = engine.info.steers if gate else not question.manual
            if is_final or self._patient or any(answer.text for answer in answers):
                if not question.answer.done():
                    question.usage.source = "model"
                return reply(answers)
        return reply([own or (await attempt.from_repository())[1]])

    async def _from_model(
        self,
        engine: Engine,
        snapshot: Snapshot,
        attempt: Attempt,
        responder: Responder,
        reply_early: Callable[[Sequence[Answer]], None],
    ) -> list[Answer]:
        question, state, gate = responder.question, responder.state, responder.gate
        manual, usage = question.manual, question.usage
        generator: Generator | None = None

        async def reply_in_time() -> None:
            """With a gate, from what there is before the next key. Else only if the model hangs."""
            seconds = question.deadline - time.monotonic()
            while not question.answer.done():
                progress = usage.evaluated_tokens + usage.generated_tokens
                await asyncio.sleep(seconds if gate else _STALL_SECONDS)
                seconds = _FURTHER_SECONDS
                if gate or progress == usage.evaluated_tokens + usage.generated_tokens:
                    start = tuple(generator.pieces) if generator and gate else ()
                    _, answer = await attempt.from_repository(start)
                    if answer.text:
                        reply_early([answer])

        watch = None if self._patient else asyncio.create_task(reply_in_time())
        try:
            draft = state.completions.draft(snapshot.cursor) if manual else ""
            selector = self._selector(engine, snapshot, state, draft)
            choose = partial(selector.for_request, manual=manual, patient=self._patient)
            contexts = state.contexts = await self._off_loop(choose)
            assert contexts.current is not None
            generator = self._generator(state, attempt, usage, manual=manual)
            answers = [await attempt.answer(await generator.run())]
            self._note_cached(state, contexts.current)
            if manual and not self._patient:
                others = await generator.alternatives(_MANUAL_ALTERNATIVES, not answers[0].text)
                answers += [await attempt.answer(each) for each in others]
            return answers
        finally:
            if watch:
                watch.cancel()
            if generator:
                responder.note_predicted(generator.continuation)

    def _generator(
        self, state: DocumentState, attempt: Attempt, usage: Usage, *, manual: bool = False
    ) -> Generator:
        contexts = state.contexts
        assert contexts and contexts.current and contexts.prompter.engine
        engine = contexts.prompter.engine
        seconds = math.inf if self._patient else _MANUAL_BLOCK_SECONDS if manual else _BLOCK_SECONDS
        prompt = partial(contexts.prompter.prompt, contexts.current)
        return Generator(GenerationRequest(engine, attempt, prompt, seconds, usage))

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
        if refusal := await self._off_loop(snapshot.reason_against, engine):
            self._on_withheld(snapshot.cursor.path, refusal)
            return None
        return engine

    def _note_cached(self, state: DocumentState, context: Context) -> None:
        state.contexts = state.contexts and replace(state.contexts, cached=context)
        self._cached = [other for other in self._cached if other is not state] + [state]
        if len(self._cached) > _CACHED_FILES:
            oldest = self._cached.pop(0)
            oldest.contexts = oldest.contexts and replace(oldest.contexts, cached=None)

    async def _position(self, snapshot: Snapshot) -> Position:
        return await self._at_once(read_position, snapshot.cursor, snapshot.syntax)

    async def _at_once(self, function: Callable[..., _T], *arguments: object) -> _T:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._quick_thread, function, *arguments)

    async def _off_loop(self, function: Callable[..., _T], *arguments: object) -> _T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)


def _opening(snapshot: Snapshot) -> str:
    return rest_of_opening(snapshot.cursor, siblings_of(snapshot.repository, snapshot.cursor))


def _prompter(engine: Engine | None, snapshot: Snapshot) -> Prompter:
    return Prompter(
        engine, snapshot.repository.name, detect_language(snapshot.cursor.path).line_comment
    )


def _basis(engine: Engine | None, snapshot: Snapshot) -> object:
    """All that an answer depends on outside its own file."""
    return engine, snapshot.settings, snapshot.repository.generation
