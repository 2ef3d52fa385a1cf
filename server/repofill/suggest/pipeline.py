"""The stages from a snapshot to its suggestions, and the work that can be done ahead of one."""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

from repofill.context.candidate import Snippet
from repofill.context.sticky import Context
from repofill.model.engine import Engine, EngineError
from repofill.model.formats import spell
from repofill.suggest.generation import GenerationRequest, generate, prefill
from repofill.suggest.position import Position, next_line, read_position
from repofill.suggest.precedent import answer_from, find_precedents
from repofill.suggest.prompting import Prompter
from repofill.suggest.selector import ContextSelector, ContextState, Gather
from repofill.suggest.suggestion import CachedCompletion, CompletionCache, Suggestion, Usage
from repofill.suggest.syntax_check import adds_syntax_error
from repofill.workspace.redaction import spells_secret
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.files import Refusal
from repofill_index.api.languages import detect_language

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
OnWithheld = Callable[[str, Refusal], None]
"""Called with a document's path when the engine may not read it."""


@dataclass(slots=True, eq=False)
class DocumentState:
    """Only the event loop reads and writes it, so a cancelled job changes nothing more."""

    contexts: ContextState | None = None
    completions: CompletionCache = field(default_factory=CompletionCache)
    in_use: tuple[Snippet, ...] = ()
    """What the last suggestion that was shown was made from."""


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
        *,
        patient: bool,
    ) -> None:
        self._engine = engine
        self._gather = gather
        self._on_withheld = on_withheld
        self._patient = patient
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="context")
        self._next_swap = 0.0
        self._cached: list[DocumentState] = []

    async def suggest(
        self, snapshot: Snapshot, state: DocumentState, usage: Usage, *, manual: bool
    ) -> list[Suggestion]:
        if engine := await self._engine_for(snapshot):
            # The host reports a failure, and starts the model again.
            with suppress(EngineError):
                found = await self._from_model(engine, snapshot, state, usage, manual)
                if found or not manual or self._patient:
                    return found
        usage.source = "repository"
        return await asyncio.to_thread(suggest_from_repository, snapshot, manual=manual)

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
        """Reads the prompt for a place where the user has not asked yet."""
        if engine := await self._engine_for(snapshot):
            selector = self._selector(engine, snapshot, state)
            contexts = state.contexts = await self._off_loop(selector.for_guess)
            assert contexts.current is not None
            prompt = contexts.prompter.prompt(contexts.current)
            await prefill(engine, prompt, snapshot.cursor.path, Usage())
            self._note_cached(state, contexts.current)

    async def prepare_next_line(self, snapshot: Snapshot, state: DocumentState) -> None:
        """If the model holds the line to be finished, answers for the line after Enter."""
        cursor = snapshot.cursor
        if not (state.completions.is_spent_at(cursor) and cursor.head.strip()):
            return
        if engine := await self._engine_for(snapshot):
            snapshot = snapshot.at(next_line(await self._position(snapshot)))
            if context := await self._off_loop(self._selector(engine, snapshot, state).peek):
                [ahead] = await self._generate(snapshot, state, context, Usage())
                state.completions.prepare(ahead)

    async def improve(self, snapshot: Snapshot, state: DocumentState) -> None:
        """Reads a better context beside the one in use, swaps it in, and answers again from it.

        The first answer guides the choice, which makes this RepoCoder's second round.
        """
        engine, started = await self._engine_for(snapshot), time.monotonic()
        if not (engine and state.contexts):
            return
        if state.contexts.pending is None and started < self._next_swap:
            return
        draft = state.completions.draft(snapshot.cursor)
        context = await self._off_loop(self._selector(engine, snapshot, state, draft).to_read_ahead)
        state.contexts = replace(state.contexts, pending=context)
        if context is None:
            return
        await prefill(engine, state.contexts.prompter.prompt(context), _AHEAD, Usage())
        state.contexts = replace(state.contexts, current=context, pending=None)
        self._note_cached(state, context)
        self._next_swap = time.monotonic() + _REST_FACTOR * (time.monotonic() - started)
        [again] = await self._generate(snapshot, state, context, Usage())
        state.completions.prepare(again)

    async def _from_model(
        self, engine: Engine, snapshot: Snapshot, state: DocumentState, usage: Usage, manual: bool
    ) -> list[Suggestion]:
        position = await self._position(snapshot)
        if not manual and (known := state.completions.find(position, _basis(engine, snapshot))):
            completions = [known]
        else:
            draft = state.completions.draft(snapshot.cursor) if manual else ""
            selector = self._selector(engine, snapshot, state, draft)
            choose = partial(selector.for_request, manual=manual, patient=self._patient)
            contexts = state.contexts = await self._off_loop(choose)
            assert contexts.current is not None
            completions = await self._generate(snapshot, state, contexts.current, usage, manual)
        state.completions.show(completions[0])
        state.in_use = completions[0].snippets
        found = [suggestion for each in completions if (suggestion := each.at(position))]
        return list({suggestion.edit: suggestion for suggestion in reversed(found)}.values())[::-1]

    async def _generate(
        self,
        snapshot: Snapshot,
        state: DocumentState,
        context: Context,
        usage: Usage,
        manual: bool = False,
    ) -> list[CachedCompletion]:
        assert state.contexts is not None and state.contexts.prompter.engine is not None
        prompter, engine = state.contexts.prompter, state.contexts.prompter.engine
        # Taken first, so that a change while the model writes makes the answer old.
        basis = _basis(engine, snapshot)
        position = await self._position(snapshot)
        seconds = _MANUAL_BLOCK_SECONDS if manual else _BLOCK_SECONDS
        request = GenerationRequest(
            engine,
            position,
            partial(prompter.prompt, context),
            snapshot.repository.graph,
            snapshot.settings.max_tokens,
            0.0 if manual else snapshot.settings.min_confidence,
            math.inf if self._patient else seconds,
        )
        count = _MANUAL_CANDIDATES if manual and not self._patient else 1
        answers = await generate(request, usage, count)
        self._note_cached(state, context)
        completions = [
            _if_legible(CachedCompletion(position.cursor, answer, "model", basis, context.snippets))
            for answer in answers
        ]
        if request.min_confidence:
            return [await asyncio.to_thread(_if_sound, completions[0], position)]
        return completions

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
        return await self._off_loop(read_position, snapshot.cursor, snapshot.syntax)

    async def _off_loop(self, function: Callable[..., _T], *arguments: object) -> _T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)


def suggest_from_repository(snapshot: Snapshot, *, manual: bool = False) -> list[Suggestion]:
    """Blocks."""
    position = read_position(snapshot.cursor, snapshot.syntax)
    answer = answer_from(find_precedents(snapshot.repository, position.cursor), position)
    completion = _if_legible(CachedCompletion(position.cursor, answer, "repository"))
    if not manual and (least := snapshot.settings.min_confidence):
        is_likely = answer.confidence >= least
        completion = _if_sound(completion, position) if is_likely else completion.withheld()
    return [found] if (found := completion.at(position)) else []


def _prompter(engine: Engine | None, snapshot: Snapshot) -> Prompter:
    return Prompter(
        engine, snapshot.repository.name, detect_language(snapshot.cursor.path).line_comment
    )


def _basis(engine: Engine, snapshot: Snapshot) -> object:
    """All that an answer depends on outside its own file."""
    return engine, snapshot.settings, snapshot.repository.generation


def _if_legible(completion: CachedCompletion) -> CachedCompletion:
    text = completion.answer.text
    # An editor shows this character for what it could not decode.
    is_unfit = "\ufffd" in text or spells_secret(completion.cursor, text)
    return completion.withheld() if is_unfit else completion


def _if_sound(completion: CachedCompletion, position: Position) -> CachedCompletion:
    found = completion.at(position)
    if found and adds_syntax_error(position, found.edit, ends_line=completion.answer.ends_line):
        return completion.withheld()
    return completion
