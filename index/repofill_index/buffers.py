"""The texts of a folder's open files, and which of their changes are not yet indexed."""

import threading
from collections.abc import Mapping
from posixpath import dirname


class OpenBuffers:
    """Thread-safe, and never waits for indexing."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self.dropped: frozenset[str] = frozenset()
        """Closed files whose buffers may still be indexed, and so must not be shown."""
        self.drops = 0
        """How many files have been closed."""
        self._unsynced: dict[str, object] = {}
        """The files that have changed, each with a token for its last change."""
        self._ever_opened: set[str] = set()
        self._lock = threading.Lock()

    def put(self, path: str, text: str) -> bool:
        """Stores an open file's text. Returns whether the file has just been opened."""
        with self._lock:
            self._ever_opened.add(path)
            is_new = path not in self.texts
            self.texts[path], self._unsynced[path] = text, object()
            return is_new

    def drop(self, path: str) -> bool:
        """Forgets a closed file's text. Returns whether the file was open."""
        with self._lock:
            if path not in self.texts:
                return False
            self.dropped |= {path}
            self.drops += 1
            del self.texts[path]
            self._unsynced[path] = object()
            return True

    def unsynced(self, but: str | None = None) -> dict[str, object]:
        with self._lock:
            changes = self._unsynced.items()
            return {path: token for path, token in changes if path != but or path in self.dropped}

    def mark_synced(self, changes: Mapping[str, object]) -> None:
        """Marks changes from `unsynced` as indexed. A file that changed again stays unsynced."""
        with self._lock:
            for path, token in changes.items():
                if self._unsynced.get(path) is token:
                    del self._unsynced[path]
                    self.dropped -= {path}

    def was_never_opened(self, path: str) -> bool:
        """Whether a file's text surely came from disk. Work on a buffer may outlast its closing."""
        return path not in self._ever_opened

    def folders(self) -> set[str]:
        return set(map(dirname, self.texts.copy()))
