"""Telling the user what the server is doing, with messages and progress bars."""

import asyncio
import itertools
import time
from collections import defaultdict

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

# How long to wait for the client to accept a progress token before giving up.
_TOKEN_SECONDS = 5.0
# A recurring problem is shown at most this many times in this many seconds.
_MAX_REPEATS, _REPEAT_SECONDS = 3, 600.0


class Reporter:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._shown_topics: set[str] = set()
        self._shown_at: defaultdict[str, list[float]] = defaultdict(list)
        self._tokens = itertools.count()
        self._updates: dict[str, asyncio.Queue[tuple[str, int | None] | None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(kind, f"repofill: {message}"))

    def tell_once(
        self, message: str, topic: str = "", kind: types.MessageType = types.MessageType.Warning
    ) -> None:
        """Shows a message unless its topic, by default the message itself, was already shown."""
        topic = topic or message
        if topic in self._shown_topics:
            return
        self._shown_topics.add(topic)
        now = time.monotonic()
        recent = [then for then in self._shown_at[topic] if now - then < _REPEAT_SECONDS]
        if len(recent) >= _MAX_REPEATS:
            return
        self._shown_at[topic] = [*recent, now]
        self.tell(message, kind)

    def forget(self, topic: str) -> None:
        """Marks a topic's problem as over, so that its next occurrence is shown again."""
        self._shown_topics.discard(topic)

    def progress(self, title: str, message: str, percent: int | None) -> None:
        window = self._server.client_capabilities.window
        if window is None or not window.work_done_progress:
            return
        if title not in self._updates:
            self._updates[title] = asyncio.Queue()
            task = asyncio.create_task(self._show_progress(title, self._updates[title]))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        self._updates[title].put_nowait((message, percent))

    def end_progress(self, title: str) -> None:
        if updates := self._updates.pop(title, None):
            updates.put_nowait(None)

    async def _show_progress(
        self, title: str, updates: asyncio.Queue[tuple[str, int | None] | None]
    ) -> None:
        token = f"repofill-{next(self._tokens)}"
        progress = self._server.work_done_progress
        try:
            await asyncio.wait_for(progress.create_async(token), _TOKEN_SECONDS)
        except (TimeoutError, JsonRpcException):
            return
        progress.begin(token, types.WorkDoneProgressBegin(title=title, percentage=0))
        while update := await updates.get():
            progress.report(
                token, types.WorkDoneProgressReport(message=update[0], percentage=update[1])
            )
        # With no message at all, Helix would clear its status line, including our warnings.
        progress.end(token, types.WorkDoneProgressEnd(message=""))
