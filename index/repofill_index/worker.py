"""The index's only writer: a thread that follows changes or, if none is started, the caller."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import closing
from queue import Empty, Queue

from repofill_index.files.disk import Disk
from repofill_index.files.watcher import Watcher
from repofill_index.indexer import Indexer, Progress

# A save causes several events. Waiting this long for the rest avoids reading half a file.
SETTLE_SECONDS = 0.05
# Indexing gives way to changes only after this long, or a busy log file would starve it.
MIN_WORK_SECONDS = 0.2
# Indexing runs at least this many times as long as the last search for changes took.
WORK_FACTOR = 2
# The shortest time between polls for changes. Polling more often would drain a battery.
MIN_POLL_SECONDS = 2.0
# Polling rests this many times as long as its quickest walk took: about 2% of a core.
POLL_REST_FACTOR = 50
# How often to check that the file watcher's threads are alive.
WATCHER_CHECK_SECONDS = 5.0

logger = logging.getLogger(__name__)


class IndexWorker:
    """Thread-safe. Only `scan` and `sync` wait for anything."""

    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer
        self._writing = threading.RLock()
        """Held by the thread for all its life, and otherwise by a caller that writes."""
        self._requests: Queue[tuple[Mapping[str, object], Future[None]] | None] = Queue()
        """Buffer changes for the thread to index. None only wakes the thread."""
        self._thread: threading.Thread | None = None
        """The indexing thread, for as long as it is sure to serve requests."""
        self._thread_lock = threading.Lock()
        self._wake = threading.Event()
        self._closed = threading.Event()
        self._next_poll = 0.0
        self._last_walk_seconds = 0.0
        self._fastest_walk_seconds = float("inf")
        self._open_folders: set[str] = set()
        self._has_new_rules = False
        self._on_status: Callable[[], object] = lambda: None
        self.has_read_all = threading.Event()
        self.has_scanned = indexer.disk is None
        self.is_catching_up = False
        """Whether files are being indexed again because the exclusion rules have changed."""
        self.error = ""

    def scan(self, on_progress: Progress | None, *, cached: bool, graph: bool) -> None:
        with self._writing:
            if cached and self._indexer.disk:
                self._indexer.cache.open()
            self._indexer.queue_changes([""], self.is_closed)
            self._indexer.read_queued(self.is_closed, on_progress)
            self.sync(None)
            self.has_read_all.set()
            if graph:
                self._indexer.catalog.ngrams.catch_up(self.is_closed)
                self._indexer.catalog.graph.build(self.is_closed)
            self._indexer.cache.stop_writing()
            self.has_scanned = True

    def start(
        self, on_progress: Progress, on_ready: Callable[[], None], on_status: Callable[[], object]
    ) -> None:
        if self._indexer.disk is None:
            on_ready()
            return
        self._on_status = on_status
        arguments = (self._indexer.disk, on_progress, on_ready)
        self._thread = threading.Thread(
            target=self._run, args=arguments, name="indexer", daemon=True
        )
        self._thread.start()

    def request(self, changes: Mapping[str, object]) -> Future[None] | None:
        """Asks the thread to index the buffers and check the rules. None if there is no thread."""
        with self._thread_lock:
            if self._thread in (None, threading.current_thread()):
                return None
            done: Future[None] = Future()
            self._requests.put((changes, done))
            return done

    def sync(self, but: str | None) -> None:
        changes = self._indexer.buffers.unsynced(but)
        done = self.request(changes)
        if changes and done:
            done.result()
        elif changes and not self.is_closed():
            with self._writing:
                self._indexer.index_buffers(changes)

    def wake(self) -> None:
        if not self._wake.is_set():
            self._wake.set()
            self._requests.put(None)

    def note_new_rules(self) -> None:
        self._has_new_rules = True
        self.is_catching_up = self._thread is not None

    def close(self) -> None:
        with self._thread_lock:
            self._closed.set()
            # Freeing a large index takes a while, so the thread does it if there is one.
            if self._thread is None:
                self._indexer.catalog.clear()
        self.wake()
        self.has_read_all.set()

    def is_closed(self) -> bool:
        return self._closed.is_set()

    def _run(self, disk: Disk, on_progress: Progress, on_ready: Callable[[], None]) -> None:
        def note_progress(done: int, total: int) -> None:
            if done == total:
                self.has_read_all.set()
            if not self.has_scanned:
                on_progress(done, total)

        def announce() -> None:
            if not self.has_scanned:
                self.has_scanned = True
                self.has_read_all.set()
                on_ready()
                self._indexer.cache.stop_writing()

        watcher = Watcher(disk.root, self.wake, disk.is_affected_by_writing)
        with self._writing, closing(watcher):
            try:
                self._follow(disk, watcher, note_progress, announce)
            except Exception as error:
                logger.exception("Indexing stopped")
                self._report(f"indexing stopped: {error!r}")
                announce()
            finally:
                with self._thread_lock:
                    self._thread, self._on_status = None, lambda: None
                self.is_catching_up = False
                self._serve()
                if self.is_closed():
                    self._indexer.catalog.clear()

    def _follow(
        self, disk: Disk, watcher: Watcher, on_progress: Progress, on_done: Callable[[], None]
    ) -> None:
        self._indexer.cache.open()
        self._open_folders = self._indexer.buffers.folders()
        new_folders = self._indexer.queue_changes([""], self._serve_and_check_closed)
        files: int | None = None
        while not self._serve_and_check_closed():
            self._watch(disk, watcher, new_folders)
            if self._catch_up(watcher, on_progress):
                on_done()
                if self.is_catching_up and not self._has_new_rules:
                    self.is_catching_up = False
                    self._on_status()
                elif files not in (None, len(self._indexer.catalog.files)):
                    self._on_status()
                files = len(self._indexer.catalog.files)
                self._sleep(watcher)
            new_folders = self._queue_next_changes(disk, watcher)

    def _serve_and_check_closed(self) -> bool:
        """Serves requests, so that a buffer never waits for a scan. Returns whether to stop."""
        self._serve()
        return self.is_closed()

    def _serve(self, seconds: float = 0) -> None:
        """Waits up to `seconds` for a request, and serves all that are queued."""
        try:
            requests = [self._requests.get(timeout=seconds)]
        except Empty:
            return
        requests += [self._requests.get() for _ in range(self._requests.qsize())]
        for changes, done in filter(None, requests):
            try:
                if changes and not self.is_closed():
                    self._indexer.index_buffers(changes)
                    self.wake()
            except Exception as error:
                done.set_exception(error)
            else:
                done.set_result(None)
        disk = self._indexer.disk
        if any(requests) and not self.is_closed() and disk and disk.has_new_rules():
            self.wake()

    def _watch(self, disk: Disk, watcher: Watcher, new_folders: list[str]) -> None:
        watcher.check_threads()
        if disk.over_limit:
            watcher.watch_only(self._indexer.buffers.folders() & disk.folders)
        else:
            watcher.watch_tree(disk.folders, new_folders, disk.trees)
        if watcher.failure:
            self._report(f"polling for changes, as files can't be watched: {watcher.failure}")

    def _report(self, error: str) -> None:
        if error != self.error:
            self.error = error
            self._on_status()

    def _catch_up(self, watcher: Watcher, on_progress: Progress) -> bool:
        """Indexes the queued files. Returns False if a change or `close` interrupted it."""
        earliest = time.monotonic() + max(MIN_WORK_SECONDS, self._last_walk_seconds * WORK_FACTOR)
        polling = watcher.needs_polling
        stopped = False

        def should_stop() -> bool:
            nonlocal stopped
            now = time.monotonic()
            is_due = self._wake.is_set() or (polling and now >= self._next_poll)
            stopped = self._serve_and_check_closed() or stopped or (is_due and now > earliest)
            return stopped

        if self._indexer.read_queued(should_stop, on_progress):
            self._indexer.catalog.ngrams.catch_up(should_stop)
            self._indexer.catalog.graph.build(should_stop)
        return not stopped

    def _queue_next_changes(self, disk: Disk, watcher: Watcher) -> list[str]:
        """Queues the files that the watcher or a poll finds changed. Returns the new folders."""
        self._wake.clear()
        self._has_new_rules = False
        polling = watcher.needs_polling
        touched = watcher.take_touched()
        started = time.monotonic()
        is_poll = polling and started >= self._next_poll
        scopes = {""} if is_poll else touched | self._folders_to_rescan(disk)
        new_folders = self._indexer.queue_changes(scopes, self._serve_and_check_closed)
        self._last_walk_seconds = time.monotonic() - started
        if is_poll:
            self._fastest_walk_seconds = min(self._fastest_walk_seconds, self._last_walk_seconds)
            rest = max(MIN_POLL_SECONDS, self._fastest_walk_seconds * POLL_REST_FACTOR)
            self._next_poll = time.monotonic() + rest
        return new_folders

    def _sleep(self, watcher: Watcher) -> None:
        """Serves requests until files may have changed, and then for `SETTLE_SECONDS` more."""
        while not (self._wake.is_set() or self.is_closed()):
            until_poll = self._next_poll - time.monotonic()
            if (seconds := until_poll if watcher.needs_polling else WATCHER_CHECK_SECONDS) <= 0:
                break
            self._serve(seconds)
            watcher.check_threads()
        settled = time.monotonic() + SETTLE_SECONDS
        while (seconds := settled - time.monotonic()) > 0 and not self.is_closed():
            self._serve(seconds)

    def _folders_to_rescan(self, disk: Disk) -> set[str]:
        """The root, to be scanned again, if it is over the size limit and a new folder is open."""
        folders = self._indexer.buffers.folders()
        is_new = not folders <= self._open_folders
        self._open_folders = folders
        return {""} if is_new and disk.over_limit else set()
