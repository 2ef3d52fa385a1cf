"""The front door. One job has the model at a time, and the newest keystroke's job wins."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from repofill.completion.confidence.calibration import Calibration
from repofill.completion.confidence.feedback import Feedback
from repofill.completion.deadline import KeyTimer
from repofill.completion.document_state import DocumentState
from repofill.completion.outdated import is_deleting
from repofill.completion.pipeline import Explanation, OnWithheld, Pipeline
from repofill.completion.request import CompletionRequest
from repofill.completion.suggestion import Suggestion, Usage
from repofill.model.engine import Engine, EngineError
from repofill.prompt.gathering import gather
from repofill.prompt.selector import Gather
from repofill.workspace.cursor import Cursor, Visit
from repofill.workspace.document import Document
from repofill.workspace.redactor import is_at_secret
from repofill_index.api.languages import splits_word

# Longer than most gaps between keys, so that work ahead seldom holds one up.
PAUSE_SECONDS = 0.25
# An editor that hasn't asked for this long isn't about to, so its edits start no work.
IDLE_SECONDS = 30.0

_T = TypeVar("_T")

logger = logging.getLogger(__name__)


class Completer:
    """Belongs to one event loop."""

    def __init__(
        self,
        engine: Callable[[], Engine | None],
        on_withheld: OnWithheld = lambda path, refusal: None,
        gather: Gather = gather,
        *,
        patient: bool = False,
        calibration: Calibration | None = None,
        on_learned: Callable[[], None] = lambda: None,
        timer: KeyTimer | None = None,
    ) -> None:
        """A `patient` one gives the best answer however long it takes, as a command should."""
        self.last: Usage | None = None
        """Of the last call of `suggest`."""
        self._timer, self._feedback = timer or KeyTimer(), Feedback(on_learned)
        calibration = calibration or Calibration()
        self._pipeline = Pipeline(
            engine, gather, on_withheld, calibration, self._feedback, patient=patient
        )
        self._states: WeakKeyDictionary[Document, DocumentState] = WeakKeyDictionary()
        self._job: asyncio.Task[Any] | None = None
        self._request: CompletionRequest | None = None
        self._asked_at = -math.inf

    async def suggest(
        self, document: Document, cursor: Cursor, *, manual: bool = False
    ) -> list[Suggestion]:
        """Returns nothing as soon as an edit or another request makes the answer useless.

        Cancelling the call doesn't stop the work, which the next request likely needs.
        """
        self._asked_at = started = time.monotonic()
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
            request.usage.milliseconds = round((time.monotonic() - started) * 1000, 1)

    async def suggest_from_repository(self, document: Document, cursor: Cursor) -> list[Suggestion]:
        if _is_unwanted(document, cursor, manual=False):
            return []
        snapshot = await document.snapshot(cursor)
        if is_at_secret(snapshot.cursor):
            return []
        return await self._pipeline.suggest_from_repository(snapshot, self._state(document))

    async def explain(self, document: Document, cursor: Cursor) -> Explanation:
        if document.disabled_reason(cursor):
            return Explanation()
        return await self._pipeline.explain(await document.snapshot(cursor), self._state(document))

    async def run_alone(self, work: Coroutine[Any, Any, _T]) -> _T | None:
        """Gives the model to other work, until a keystroke takes it back. Then gives None."""
        self.stop()
        job = self._job = asyncio.create_task(work)
        try:
            await asyncio.wait([job])
        finally:
            job.cancel()
        return None if job.cancelled() else job.result()

    def note_typing(self, document: Document, cursor: Cursor) -> None:
        """Starts on the answer now, while the editor still waits to see if more keys come."""
        self._timer.note_key(starts_line=not cursor.head.strip())
        if time.monotonic() - self._asked_at < IDLE_SECONDS:
            self._ask(document, cursor, manual=False)
        else:
            self._note_place(document, cursor)

    def note_opened(self, document: Document) -> None:
        """An editor doesn't say where its cursor is. People often start at a file's end."""
        is_busy = self._job is not None and not self._job.done()
        if not (is_busy or self._state(document).contexts or document.disabled_reason()):
            end = len(document.text.removesuffix("\n"))
            self._start(self._warm(document, document.cursor_at(end)))

    def stop(self) -> None:
        """Answers whoever waits with nothing, and ends all model work. What is done is kept."""
        if self._request is not None:
            self._request.give_up()
        if self._job is not None:
            self._job.cancel()

    async def rest(self) -> None:
        """Waits until the work ahead is done."""
        if self._job is not None:
            await asyncio.wait([self._job])

    def _still_serves(
        self, request: CompletionRequest, document: Document, cursor: Cursor, manual: bool
    ) -> bool:
        """Whether to wait for the last request, or take its result, in place of starting anew."""
        if (request.document, request.cursor, request.manual) != (document, cursor, manual):
            return False
        if not request.result.done():
            return True
        # A result that a key has only just brought needn't interrupt the work that follows it.
        is_fresh = not self._was_asked_for(request) and time.monotonic() < request.deadline
        is_running = self._job is not None and not (self._job.done() or self._job.cancelling())
        return is_fresh and is_running and not _is_unwanted(document, cursor, manual)

    def _was_asked_for(self, request: CompletionRequest) -> bool:
        """By an editor, and not merely started at a key."""
        return request.usage is self.last

    def _ask(
        self, document: Document, cursor: Cursor, manual: bool, usage: Usage | None = None
    ) -> CompletionRequest:
        self.stop()
        document.project.visit(Visit(document.path, cursor.line))
        # A request may also be about the text as it would be with a menu's item in it.
        if cursor.text == document.cursor_at(0).text:
            self._feedback.note_cursor(cursor)
        request = CompletionRequest(
            document, cursor, manual, self._timer.deadline(), usage or Usage()
        )
        self._request = request
        if _is_unwanted(document, cursor, manual):
            request.give_up()
        else:
            self._start(self._answer(request))
        return request

    def _note_place(self, document: Document, cursor: Cursor) -> None:
        """The user may soon ask here. If they stay a moment, the model reads the prompt."""
        self.stop()
        document.project.visit(Visit(document.path, cursor.line))
        if not document.disabled_reason(cursor):
            self._start(self._warm(document, cursor))

    def _state(self, document: Document) -> DocumentState:
        return self._states.setdefault(document, DocumentState())

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._job = asyncio.create_task(work)
        self._job.add_done_callback(_log_failure)

    async def _answer(self, request: CompletionRequest) -> None:
        state, pipeline = self._state(request.document), self._pipeline
        pause = time.monotonic() + PAUSE_SECONDS
        try:
            snapshot = await request.document.snapshot(request.cursor)
            if is_at_secret(snapshot.cursor):
                return
            await pipeline.suggest(snapshot, state, request)
        finally:
            request.give_up()
        await asyncio.sleep(pause - time.monotonic())
        while await pipeline.improve(snapshot, state):
            pass

    async def _warm(self, document: Document, cursor: Cursor) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        snapshot = await document.snapshot(cursor)
        if not is_at_secret(snapshot.cursor):
            await self._pipeline.warm(snapshot, self._state(document))


def _is_unwanted(document: Document, cursor: Cursor, manual: bool) -> bool:
    if document.disabled_reason(cursor):
        return True
    # Before a line's code, Tab is for indenting it.
    is_in_indentation = bool(cursor.tail.strip()) and not cursor.head.strip()
    offset = cursor.offset - len(document.cells_above)
    return not manual and (
        is_in_indentation
        or splits_word(cursor.text, cursor.offset)
        or is_deleting(document.project.edits.removal, document.text, offset)
    )


def _log_failure(job: asyncio.Task[None]) -> None:
    error = None if job.cancelled() else job.exception()
    # The model's host reports its own failures.
    if error is not None and not isinstance(error, EngineError):
        logger.error("A suggestion failed", exc_info=error)
