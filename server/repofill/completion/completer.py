"""The front door. One task has the model at a time, and the newest key's task wins."""

import asyncio
import logging
import math
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from repofill.completion import pipeline, prefetch
from repofill.completion.cache import CachedCompletion, CompletionCache
from repofill.completion.confidence.calibration import Calibration
from repofill.completion.confidence.feedback import Feedback
from repofill.completion.deadline import KeyTimer, now
from repofill.completion.job import CompletionJob, OnWithheld, Services
from repofill.completion.options import CompletionOptions
from repofill.completion.outdated import is_deleting_or_indenting
from repofill.completion.request import CompletionRequest
from repofill.completion.suggestion import Suggestion, Usage
from repofill.model.engine import Engine, EngineError
from repofill.prompt.cache import PromptCache
from repofill.prompt.candidate import Snippet
from repofill.prompt.gathering import gather
from repofill.prompt.selector import Gather
from repofill.workspace.cursor import Cursor, Visit
from repofill.workspace.document import Document
from repofill.workspace.redactor import is_at_secret
from repofill_index.api.languages import splits_word

# Work ahead starts after this pause, which is longer than most gaps between keys.
PAUSE_SECONDS = 0.25
# If the editor hasn't asked for this long, a key no longer starts an answer in advance.
IDLE_SECONDS = 30.0

_T = TypeVar("_T")

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Explanation:
    """Freshly chosen snippets and their prompt, beside the snippets of the last suggestion."""

    snippets: tuple[Snippet, ...] = ()
    prompt: str = ""
    in_use: tuple[Snippet, ...] = ()


class Completer:
    """Schedules the requests of all documents. Only its event loop may use it."""

    def __init__(
        self,
        engine: Callable[[], Engine | None],
        on_withheld: OnWithheld = lambda path, refusal: None,
        gather: Gather = gather,
        *,
        wait_for_model: bool = False,
        calibration: Calibration | None = None,
        on_learned: Callable[[], None] = lambda: None,
    ) -> None:
        self.last: Usage | None = None
        """What the last call of `suggest` cost."""
        self._timer, self._feedback = KeyTimer(), Feedback(on_learned)
        calibration, self._wait_for_model = calibration or Calibration(), wait_for_model
        self._services = Services(engine, on_withheld, calibration, PromptCache(gather))
        self._caches: WeakKeyDictionary[Document, CompletionCache] = WeakKeyDictionary()
        self._task: asyncio.Task[Any] | None = None
        self._request: CompletionRequest | None = None
        self._asked_at = -math.inf

    async def suggest(
        self, document: Document, cursor: Cursor, *, manual: bool = False
    ) -> list[Suggestion]:
        """Returns nothing as soon as an edit or another request makes the answer useless.

        Cancelling the call doesn't stop the work, which the next request likely needs.
        """
        self._asked_at = started = now()
        request = self._request
        if request is None or not self._still_serves(request, document, cursor, manual):
            # The work that a key started here counts towards this request's usage.
            usage = None
            if request and request.cursor == cursor and not self._was_asked_for(request):
                usage = request.usage
            request = self._ask(document, cursor, manual, usage)
        self.last = request.usage
        try:
            return await asyncio.shield(request.result)
        finally:
            request.usage.milliseconds = round((now() - started) * 1000, 1)

    async def suggest_from_repository(self, document: Document, cursor: Cursor) -> list[Suggestion]:
        if _is_unwanted(document, cursor, manual=False):
            return []
        job = await self._job(document, cursor)
        if is_at_secret(job.snapshot.cursor):
            return []
        position = await job.position()
        _, answer = await job.services.thread.run((await job.repository_source(position)).answer)
        found = CachedCompletion(position.cursor, answer, job.cache_key()).at(position)
        return [found] if found else []

    async def explain(self, document: Document, cursor: Cursor) -> Explanation:
        if document.disabled_reason(cursor):
            return Explanation()
        job = await (await self._job(document, cursor)).with_engine()
        try:
            snippets, prompt = await job.services.prompts.preview(job.snapshot, job.engine)
        except EngineError:
            snippets, prompt = await job.services.prompts.preview(job.snapshot, None)
        return Explanation(snippets, prompt, job.cache.shown_snippets)

    async def run_alone(self, work: Coroutine[Any, Any, _T]) -> _T | None:
        """Gives the model to other work. Returns None if a keystroke cancels that work."""
        self.stop()
        task = self._task = asyncio.create_task(work)
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        return None if task.cancelled() else task.result()

    def note_typing(self, document: Document, cursor: Cursor) -> None:
        """Starts on the answer now, while the editor still waits to see if more keys come."""
        self._services.calibration.pace.learn_from_key(now() - self._timer.last_key)
        self._timer.note_key(starts_line=not cursor.head.strip())
        engine = self._services.engine()
        if now() - self._asked_at < IDLE_SECONDS and not (engine and engine.info.is_metered):
            self._ask(document, cursor, manual=False)
        else:
            self._note_place(document, cursor)

    def note_opened(self, document: Document) -> None:
        """Warms the prompt for the file's end, since editors don't say where the cursor is."""
        is_busy = self._task is not None and not self._task.done()
        if not (is_busy or document in self._services.prompts or document.disabled_reason()):
            end = len(document.text.removesuffix("\n"))
            self._start(self._warm(document, document.cursor_at(end)))

    def stop(self) -> None:
        """Ends all model work, and gives a waiting request an empty reply. The caches stay."""
        if self._request is not None:
            self._request.give_up()
        if self._task is not None:
            self._task.cancel()

    async def rest(self) -> None:
        """Waits until the work ahead is done."""
        if self._task is not None:
            await asyncio.wait([self._task])

    def _still_serves(
        self, request: CompletionRequest, document: Document, cursor: Cursor, manual: bool
    ) -> bool:
        """Whether to wait for the last request, or take its result, in place of starting anew."""
        if (request.document, request.cursor, request.manual) != (document, cursor, manual):
            return False
        if not request.result.done():
            return True
        # A key has just produced this result, so starting again would only interrupt the prefetch.
        is_fresh = not self._was_asked_for(request) and now() < request.deadline
        is_running = self._task is not None and not (self._task.done() or self._task.cancelling())
        return is_fresh and is_running and not _is_unwanted(document, cursor, manual)

    def _was_asked_for(self, request: CompletionRequest) -> bool:
        """Whether an editor asked for this request, which a key may have started in advance."""
        return request.usage is self.last

    def _ask(
        self, document: Document, cursor: Cursor, manual: bool, usage: Usage | None = None
    ) -> CompletionRequest:
        self.stop()
        document.project.visit(Visit(document.path, cursor.line))
        # Only the real text teaches the gate, not a text with a menu's selected item put in.
        if cursor.text == document.cursor_at(0).text:
            self._feedback.note_cursor(cursor, now())
        timer, delay_ms = self._timer, document.settings.delay_ms
        delay = 0 if manual or delay_ms == "auto" else delay_ms / 1000
        earliest, deadline = timer.last_key + delay, timer.deadline() + delay
        request = CompletionRequest(document, cursor, manual, earliest, deadline, usage or Usage())
        self._request = request
        if _is_unwanted(document, cursor, manual):
            request.give_up()
        else:
            self._start(self._answer(request))
        return request

    def _note_place(self, document: Document, cursor: Cursor) -> None:
        """Warms the prompt for this cursor, if the user stays here for a moment."""
        self.stop()
        document.project.visit(Visit(document.path, cursor.line))
        if not document.disabled_reason(cursor):
            self._start(self._warm(document, cursor))

    async def _job(self, document: Document, cursor: Cursor, manual: bool = False) -> CompletionJob:
        cache = self._caches.setdefault(document, CompletionCache())
        edits, settings = document.project.edits.history, document.settings
        least = None if settings.min_confidence == "auto" else settings.min_confidence
        options = CompletionOptions(manual, self._wait_for_model, least, settings.max_tokens)
        snapshot = await document.snapshot(cursor)
        return CompletionJob(self._services, document, cache, snapshot, edits, options)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._task = asyncio.create_task(work)
        self._task.add_done_callback(_log_failure)

    async def _answer(self, request: CompletionRequest) -> None:
        pause_ends = now() + PAUSE_SECONDS
        try:
            job = await self._job(request.document, request.cursor, request.manual)
            if is_at_secret(job.snapshot.cursor):
                return
            job = await job.with_engine()
            ngram_answer = await pipeline.answer(job, request, self._feedback)
        finally:
            request.give_up()
        if ngram_answer:
            await prefetch.answer_next_keys(job, ngram_answer)
        await asyncio.sleep(pause_ends - now())
        await prefetch.improve_context(job)

    async def _warm(self, document: Document, cursor: Cursor) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        job = await self._job(document, cursor)
        if not is_at_secret(job.snapshot.cursor):
            await prefetch.warm(job)


def _is_unwanted(document: Document, cursor: Cursor, manual: bool) -> bool:
    if document.disabled_reason(cursor):
        return True
    # Before a line's code, Tab is for indenting it.
    is_in_indentation = bool(cursor.tail.strip()) and not cursor.head.strip()
    offset = cursor.offset - len(document.cells_above)
    return not manual and (
        is_in_indentation
        or splits_word(cursor.text, cursor.offset)
        or is_deleting_or_indenting(document.project.edits.latest, document.text, offset)
    )


def _log_failure(task: asyncio.Task[None]) -> None:
    error = None if task.cancelled() else task.exception()
    # The model's host reports its own failures.
    if error is not None and not isinstance(error, EngineError):
        logger.error("A suggestion failed", exc_info=error)
