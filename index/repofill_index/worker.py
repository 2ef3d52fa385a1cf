"""The background thread: reads and parses files, and looks at changes as they come."""

import logging
import threading
import time
from collections.abc import Callable
from pathlib import Path

from repofill_index.allocator import return_large_blocks_when_freed
from repofill_index.indexer import Indexer, Progress
from repofill_index.workspace.watcher import Watcher

# A save is several events; this lets them gather, so that half a file is seldom read.
SETTLE_SECONDS = 0.05
# Indexing gives way to changes only after this long, or a busy log file would starve it.
MIN_WORK_SECONDS = 0.2
# Where looking for changes is slow, indexing still gets this many times as long.
WORK_FACTOR = 2
# As often as is bearable on a battery.
MIN_POLL_SECONDS = 2.0
# Polling rests this many times as long as its quickest walk took: about 2% of a core.
POLL_REST_FACTOR = 50
# A watcher whose thread has died is found out this soon. Looking costs next to nothing.
WATCHER_CHECK_SECONDS = 5.0

logger = logging.getLogger(__name__)


class IndexWorker:
    def __init__(self, root: Path | None, indexer: Indexer) -> None:
        self._root = root
        self._indexer = indexer
        self._wake = threading.Event()
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None
        self._next_poll = 0.0
        self._last_survey = 0.0
        self._quickest_walk = float("inf")
        self._open_folders: set[str] = set()
        self._has_new_rules = False
        self.is_catching_up = False
        """With new rules, since they were set."""
        self.trouble = ""
        self.on_status: Callable[[], object] = lambda: None

    def start(self, on_progress: Progress, on_ready: Callable[[], None]) -> None:
        arguments = (on_progress, on_ready)
        self._thread = threading.Thread(
            target=self._run, args=arguments, name="indexer", daemon=True
        )
        self._thread.start()

    def wake(self) -> None:
        self._wake.set()

    def note_new_rules(self) -> None:
        self._has_new_rules = True
        self.is_catching_up = self._thread is not None and self._thread.is_alive()
        self.wake()

    def close(self) -> None:
        self._closed.set()
        self._wake.set()

    def is_closed(self) -> bool:
        return self._closed.is_set()

    def _run(self, on_progress: Progress, on_ready: Callable[[], None]) -> None:
        disk, watcher = self._indexer.disk, None
        if self._root and disk:
            watcher = Watcher(self._root, self.wake, disk.is_affected_by_writing)
        announced = False
        try:
            if self._root:
                return_large_blocks_when_freed()
                self._indexer.cache.open()
            self._open_folders = self._indexer.open_folders()
            new_folders = self._indexer.survey([""], self.is_closed)
            while not self.is_closed():
                if watcher:
                    self._watch(watcher, new_folders)
                is_done = self._catch_up(watcher, None if announced else on_progress)
                if is_done and not announced:
                    announced = True
                    on_ready()
                    self._indexer.cache.stop_writing()
                if is_done and self.is_catching_up and not self._has_new_rules:
                    self.is_catching_up = False
                    self.on_status()
                new_folders = self._survey_next_changes(watcher, wait=is_done)
        except Exception as error:
            logger.exception("Indexing stopped")
            self._report(f"indexing stopped: {error!r}")
            if not announced:
                on_ready()
        finally:
            if watcher:
                watcher.close()

    def _watch(self, watcher: Watcher, new_folders: list[str]) -> None:
        disk = self._indexer.disk
        assert disk
        watcher.check_threads()
        if disk.over_limit:
            watcher.follow_only(self._indexer.open_folders() & disk.folders)
        else:
            watcher.follow_tree(disk.folders, new_folders, disk.trees)
        if watcher.failure:
            self._report(f"polling for changes, as files can't be watched: {watcher.failure}")

    def _report(self, trouble: str) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            self.on_status()

    def _catch_up(self, watcher: Watcher | None, on_progress: Progress | None) -> bool:
        """Returns False if it gave way to a change, or to `close`, before it was done."""
        earliest = time.monotonic() + max(MIN_WORK_SECONDS, self._last_survey * WORK_FACTOR)
        polling = watcher is not None and watcher.needs_polling
        stopped = False

        def should_stop() -> bool:
            nonlocal stopped
            now = time.monotonic()
            is_due = self._wake.is_set() or (polling and now >= self._next_poll)
            stopped = stopped or (is_due and now > earliest) or self.is_closed()
            return stopped

        if self._indexer.read_surveyed(should_stop, on_progress):
            self._indexer.catalog.graph.build(should_stop)
        return not stopped

    def _survey_next_changes(self, watcher: Watcher | None, *, wait: bool) -> list[str]:
        """With `wait`, sleeps until there may be some. Returns the new folders."""
        if wait:
            self._sleep(watcher)
            self._closed.wait(SETTLE_SECONDS)
        self._wake.clear()
        self._has_new_rules = False
        polling = watcher is not None and watcher.needs_polling
        touched = watcher.take_touched() if watcher else set()
        started = time.monotonic()
        is_poll = polling and started >= self._next_poll
        scopes = {""} if is_poll else touched | self._newly_wanted()
        new_folders = self._indexer.survey(scopes, self.is_closed)
        self._last_survey = time.monotonic() - started
        if is_poll:
            self._quickest_walk = min(self._quickest_walk, self._last_survey)
            rest = max(MIN_POLL_SECONDS, self._quickest_walk * POLL_REST_FACTOR)
            self._next_poll = time.monotonic() + rest
        return new_folders

    def _sleep(self, watcher: Watcher | None) -> None:
        while watcher and not watcher.needs_polling:
            if self._wake.wait(WATCHER_CHECK_SECONDS):
                return
            watcher.check_threads()
        self._wake.wait(max(0, self._next_poll - time.monotonic()) if watcher else None)

    def _newly_wanted(self) -> set[str]:
        """Where not everything fits, a file opened in a new place changes what should be kept."""
        disk, folders = self._indexer.disk, self._indexer.open_folders()
        is_new = not folders <= self._open_folders
        self._open_folders = folders
        return {""} if is_new and disk and disk.over_limit else set()
