"""Keeps the catalog in step with the open buffers, and with the disk for all other files."""

import time
from collections.abc import Callable, Collection, Mapping
from posixpath import dirname

from repofill_index.buffers import OpenBuffers
from repofill_index.cache import Cache
from repofill_index.catalog import Catalog, Generated
from repofill_index.files.diff_filter import DiffFilter
from repofill_index.files.disk import Disk
from repofill_index.files.policy import Policy, Use
from repofill_index.files.rules import SkipReason
from repofill_index.files.text import UnreadableFile, read_source
from repofill_index.languages.registry import parsed_language
from repofill_index.redaction.secrets import redact
from repofill_index.retrieval.index import TERMS

# During a scan, how long a file that was read may wait to become searchable.
COMMIT_SECONDS = 0.4
# A larger generated file is a table or a bundle, so its definitions are not worth indexing.
MAX_GENERATED_CHARS = 600_000

Progress = Callable[[int, int], None]


class Indexer:
    """Only the index's writer may call the methods, except `text` and `skip_reason`."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.disk = Disk(policy.root, policy) if policy.root else None
        self.buffers = OpenBuffers()
        # Unsaved text must never reach the disk, so files that were opened are not cached.
        self.cache = Cache(may_keep=self.buffers.was_never_opened)
        self.catalog = Catalog(policy, self._source, self.cache)
        self._unread: dict[str, None] = {}
        """The changed files that are yet to be read, the most urgent last."""
        self._sorted_for: set[str] = set()
        self.not_unicode: set[str] = set()
        """Files that had words blanked for their encoding, when last read from disk."""

    def index_buffers(self, changes: Mapping[str, object]) -> None:
        """Indexes the changes from `OpenBuffers.unsynced`. One that raises is not retried."""
        try:
            for path in changes:
                self._index(path)
        finally:
            self.catalog.commit()
            self.buffers.mark_synced(changes)

    def text(self, path: str) -> str | None:
        if path not in self.buffers.dropped and (file := self.catalog.files.get(path)):
            return file.text
        if path in self.catalog.skipped and path not in self.buffers.unsynced():
            return None
        content = self._content(path)
        return None if isinstance(content, SkipReason | Generated) else content

    def _source(self, path: str) -> str | None:
        """A file's text for the graph, which unlike the other indexes reads generated code too."""
        kept = self.catalog.generated.get(path)
        if kept and path not in self.buffers.dropped:
            return kept.text
        if path in self.catalog.files or path in self.catalog.skipped:
            return self.text(path)
        content = self._content(path)
        if isinstance(content, Generated):
            return content.text
        return None if isinstance(content, SkipReason) else content

    def skip_reason(self, path: str) -> SkipReason | None:
        refusal = self._policy.reason_against(Use.INDEX, path)
        return refusal.reason if refusal else self.catalog.skipped.get(path)

    def queue_changes(self, touched: Collection[str], should_stop: Callable[[], bool]) -> list[str]:
        """Queues the changed files at and below the touched paths. Returns the new folders."""
        self._policy.refresh()
        if not self.disk or not (touched or self.disk.has_new_rules()):
            return []
        changes = self.disk.survey(touched, self.buffers.texts.copy(), should_stop)
        if should_stop():
            return []
        open_paths = self.buffers.texts.copy().keys()
        for path in changes.to_read:
            if path not in self.catalog.files:
                self.catalog.graph.add(path)
        for path in changes.gone:
            self._unread.pop(path, None)
            if path not in open_paths:
                self.catalog.record(path, None)
        # An ignore file may have changed the verdict on a buffer that is not on disk.
        for path in open_paths - self.disk.files.keys():
            self._index(path)
        # Files that have just changed are read before the rest of a scan.
        if not self._unread:
            self._sorted_for = set()
        for path in reversed(changes.to_read):
            # A buffer hides its file, so saving it changes nothing.
            if path not in open_paths or path not in self.catalog.files:
                self._unread.pop(path, None)
                self._unread[path] = None
        return changes.new_folders

    def read_queued(
        self, should_stop: Callable[[], bool], on_progress: Progress | None = None
    ) -> bool:
        """Reads the queued files, and returns whether all are done. A later call resumes."""
        while True:
            self._put_open_files_first()
            deadline = time.monotonic() + COMMIT_SECONDS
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
        open_paths, folders = set(self.buffers.texts), self.buffers.folders()
        if open_paths != self._sorted_for:
            self._sorted_for = open_paths
            self._unread = dict.fromkeys(
                sorted(
                    self._unread, key=lambda path: (path in open_paths, dirname(path) in folders)
                )
            )

    def _index(self, path: str) -> None:
        self.catalog.record(path, self._content(path))

    def _content(self, path: str) -> str | Generated | SkipReason | None:
        """A file's redacted text, from its buffer or else the disk, or why it is skipped.

        None for a file that is missing, or whose path alone rules it out.
        """
        if self._policy.reason_against(Use.INDEX, path):
            return None
        text = self.buffers.texts.get(path)
        if text is None:
            if self._policy.root is None or not self.disk:
                return None
            try:
                source = read_source(self._policy.root / path)
            except UnreadableFile as error:
                missing = isinstance(error.__cause__, FileNotFoundError | NotADirectoryError)
                return error.reason if path in self.disk.files and not missing else None
            text = source.text
            (self.not_unicode.discard if source.is_unicode else self.not_unicode.add)(path)
        if refusal := self._policy.reason_against(Use.INDEX, path, text=text):
            is_code = parsed_language(path) and len(text) <= MAX_GENERATED_CHARS
            is_generated = refusal.reason is SkipReason.GENERATED and is_code
            return Generated(redact(text, path)) if is_generated else refusal.reason
        text = DiffFilter(self._policy, Use.INDEX, path).blanked(text)
        # Only redacted texts are cached, so a text that the cache holds needs no redaction.
        return text if self.cache.holds(TERMS, path, text) else redact(text, path)
