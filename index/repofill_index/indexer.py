"""Keeps the catalog equal to the open buffers and, under them, the disk."""

import threading
import time
from collections.abc import Callable, Collection
from posixpath import dirname

from repofill_index.cache import Cache
from repofill_index.catalog import Catalog
from repofill_index.similar.index import TERMS
from repofill_index.workspace.disk import Disk
from repofill_index.workspace.policy import Policy, Use
from repofill_index.workspace.rules import SkipReason
from repofill_index.workspace.secrets import redact
from repofill_index.workspace.text import UnreadableFile, read_source

# During a scan, how long a file that was read may wait to become searchable.
COMMIT_SECONDS = 0.4
# A commit costs a tenth of that, so once the urgent files are in, batches grow to this many times.
MAX_COMMIT_FACTOR = 4

Progress = Callable[[int, int], None]


class Indexer:
    """Thread-safe."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.disk = Disk(policy.root, policy) if policy.root else None
        self._buffers: dict[str, str] = {}
        # What the user has not saved is not for repofill to put on disk.
        self.cache = Cache(may_keep=lambda path: path not in self._buffers)
        self.catalog = Catalog(policy, self.text, self.cache)
        self._unread: dict[str, None] = {}
        """The files that a survey found changed, the most urgent last."""
        self._sorted_for: set[str] = set()
        self._unsynced: set[str] = set()
        self.not_unicode: set[str] = set()
        """Files that had words blanked for their encoding, when last read from disk."""
        # Held for one file at a time, so that a buffer never waits for a whole scan.
        self._file_lock = threading.Lock()
        self._refresh_lock = threading.Lock()

    def open_folders(self) -> set[str]:
        return set(map(dirname, self._buffers.copy()))

    def set_buffer(self, path: str, text: str) -> bool:
        """Returns whether the file has just been opened."""
        opened = path not in self._buffers
        self._buffers[path] = text
        self._unsynced.add(path)
        return opened

    def drop_buffer(self, path: str) -> None:
        if self._buffers.pop(path, None) is not None:
            self._index_now([path])

    def sync(self, but: str | None) -> bool:
        """Returns whether there was anything to do."""
        if paths := self._unsynced - {but}:
            self._index_now(paths)
        return bool(paths)

    def text(self, path: str) -> str | None:
        if file := self.catalog.files.get(path):
            return file.text
        if path in self.catalog.skipped and path not in self._unsynced:
            return None
        content = self._content(path)
        return None if isinstance(content, SkipReason) else content

    def survey(self, touched: Collection[str], should_stop: Callable[[], bool]) -> list[str]:
        """Notes what has changed at and below the touched paths. Returns the new folders."""
        self._policy.refresh()
        if not self.disk or not (touched or self.disk.has_new_rules()):
            return []
        with self._refresh_lock:
            changes = self.disk.survey(touched, self._buffers.copy(), should_stop)
            if should_stop():
                return []
            for path in changes.to_read:
                if path not in self.catalog.files:
                    self.catalog.graph.add(path)
            for path in changes.gone:
                self._unread.pop(path, None)
                with self._file_lock:
                    if path not in self._buffers:
                        self.catalog.record(path, None)
            # An ignore file may have changed the verdict on a buffer that is not on disk.
            for path in self._buffers.copy().keys() - self.disk.files.keys():
                self._index(path)
            # What has just changed goes before the rest of a scan.
            is_scanning = bool(self._unread)
            for path in reversed(changes.to_read):
                # A buffer hides its file, so saving it changes nothing.
                if path in self._buffers and path in self.catalog.files:
                    continue
                self._unread.pop(path, None)
                self._unread[path] = None
            self._sorted_for = self._sorted_for if is_scanning else set()
            return changes.new_folders

    def read_surveyed(
        self, should_stop: Callable[[], bool], on_progress: Progress | None = None
    ) -> bool:
        """Returns whether all is read. A later call goes on where this one stopped."""
        with self._refresh_lock:
            factor = 0
            while True:
                self._put_open_files_first()
                factor = min(factor + 1, MAX_COMMIT_FACTOR)
                deadline = time.monotonic() + COMMIT_SECONDS * factor
                while self._unread and not should_stop():
                    self._index(self._unread.popitem()[0])
                    if time.monotonic() >= deadline:
                        break
                self.catalog.commit()
                if on_progress and self.disk:
                    on_progress(len(self.disk.files) - len(self._unread), len(self.disk.files))
                if not self._unread or should_stop():
                    return not self._unread

    def _put_open_files_first(self) -> None:
        # Editors open their files just after they start a server, when the scan is under way.
        open_paths, folders = set(self._buffers), self.open_folders()
        if open_paths != self._sorted_for:
            self._sorted_for = open_paths
            self._unread = dict.fromkeys(
                sorted(
                    self._unread, key=lambda path: (path in open_paths, dirname(path) in folders)
                )
            )

    def _index_now(self, paths: Collection[str]) -> None:
        for path in paths:
            # In this order, an edit that arrives meanwhile is indexed now or stays marked.
            self._unsynced.discard(path)
            self._index(path)
        self.catalog.commit()

    def _index(self, path: str) -> None:
        with self._file_lock:
            self.catalog.record(path, self._content(path))

    def _content(self, path: str) -> str | SkipReason | None:
        """The buffer or else the disk's text, or why that text is unfit.

        None for a file that is missing, or whose path alone rules it out.
        """
        if self._policy.reason_against(Use.INDEX, path):
            return None
        text = self._buffers.get(path)
        if text is None:
            if self._policy.root is None or self.disk is None:
                return None
            try:
                source = read_source(self._policy.root / path)
            except UnreadableFile as error:
                missing = isinstance(error.__cause__, FileNotFoundError | NotADirectoryError)
                return error.reason if path in self.disk.files and not missing else None
            text = source.text
            (self.not_unicode.discard if source.is_unicode else self.not_unicode.add)(path)
        if refusal := self._policy.reason_against(Use.INDEX, path, text=text):
            return refusal.reason
        # Only redacted texts are cached, so one that is found there has nothing to hide.
        return text if self.cache.holds(TERMS, path, text) else redact(text, path)
