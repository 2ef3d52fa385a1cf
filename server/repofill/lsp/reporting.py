"""Telling the user what the server is doing: status, progress and messages."""

import asyncio
import itertools
import time
from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from repofill.completion.suggestion import Usage
from repofill.model.host import ModelStatus
from repofill_index.api.history import HistoryStatus
from repofill_index.api.repository import IndexStatus

STATUS = "repofill/status"
# How long to wait for the client to accept a progress token before giving up.
_TOKEN_SECONDS = 5.0
# A recurring problem is shown at most this many times in this many seconds.
_MAX_REPEATS, _REPEAT_SECONDS = 3, 600.0


def status_json(
    indexes: list[IndexStatus], model: ModelStatus, slow_reason: str | None, last: Usage | None
) -> dict[str, Any]:
    skipped: Counter[str] = Counter()
    for index in indexes:
        skipped.update({reason.value: count for reason, count in index.skipped.items()})
    details = [index.detail for index in indexes if index.detail]
    return {
        "index": {
            "state": "ready" if all(index.ready for index in indexes) else "indexing",
            "files": sum(index.files for index in indexes),
            "skipped": dict(skipped),
            "detail": "; ".join(details) if indexes else "no folder is open",
        },
        "model": {
            "state": model.state,
            "name": model.name,
            "detail": "; ".join(filter(None, [model.detail, slow_reason])),
            "slow": slow_reason is not None,
        },
        "last": asdict(last) if last else None,
    }


def history_json(histories: list[HistoryStatus]) -> dict[str, Any]:
    states = {history.state for history in histories}
    return {
        "state": next((state for state in ("mining", "failed", "ready") if state in states), "off"),
        "commits": sum(history.commits for history in histories),
        "fixes": sum(history.fixes for history in histories),
        "detail": "; ".join(dict.fromkeys(each.detail for each in histories if each.detail)),
    }


class Reporter:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._shown_topics: set[str] = set()
        self._shown_at: defaultdict[str, list[float]] = defaultdict(list)
        self._tokens = itertools.count()
        self._updates: dict[str, asyncio.Queue[tuple[str, int | None] | None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()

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
        shown = types.ShowMessageParams(kind, f"repofill: {message}")
        self._server.window_show_message(shown)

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
