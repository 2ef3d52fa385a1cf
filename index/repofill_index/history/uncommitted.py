"""Finds the small changes in files and open buffers since the last commit."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from repofill_index.files.text import UnreadableFile, decode, read_bytes
from repofill_index.history.git import Objects
from repofill_index.history.mining import (
    MAX_BLOB_BYTES,
    MAX_FILES_A_COMMIT,
    IsWanted,
    PastFix,
    fixes_between,
    is_readable_object,
)
from repofill_index.languages.registry import is_code
from repofill_index.repository import Repository

_SUBJECT = "your uncommitted change"
_SHA1_CHARS = 40


class Uncommitted:
    """Compares files with one commit, without `git diff`, which runs a repository's filters."""

    def __init__(self, repository: Repository, blobs: dict[str, str], is_wanted: IsWanted) -> None:
        self._repository = repository
        self._blobs = {path: blob for path, blob in blobs.items() if is_code(path)}
        self._is_wanted = is_wanted
        self._known: dict[str, tuple[object, list[PastFix] | None]] = {}
        """For each path, its buffer or file stamp, and its fixes: None if it is unchanged."""

    def fixes(self, objects: Objects, should_stop: Callable[[], bool]) -> Iterator[PastFix]:
        root, buffers, changed = self._repository.root, self._repository.buffer_texts(), 0
        assert root is not None
        for path in sorted(self._blobs, key=lambda path: path not in buffers):
            if changed == MAX_FILES_A_COMMIT or should_stop():
                return
            state = buffers[path] if path in buffers else _stamp(root / path)
            if path not in self._known or self._known[path][0] != state:
                self._known[path] = state, self._read(objects, root, path, buffers.get(path))
            if (found := self._known[path][1]) is not None and self._is_wanted(path):
                changed += 1
                yield from found

    def _read(
        self, objects: Objects, root: Path, path: str, new: str | None
    ) -> list[PastFix] | None:
        blob = self._blobs[path]
        if not self._is_wanted(path) or (root / path).is_symlink():
            return None
        if new is None:
            try:
                data = read_bytes(root / path)
            except UnreadableFile:
                return None
            if _is_blob(data, blob) or _is_blob(data.replace(b"\r\n", b"\n"), blob):
                return None
            new = decode(data).text
        if len(new) > MAX_BLOB_BYTES or not is_readable_object(objects, blob):
            return None
        old = decode(objects.content(blob)).text
        if old == new or not (self._is_wanted(path, old) and self._is_wanted(path, new)):
            return None
        return fixes_between(path, old, new, "", _SUBJECT)


def _stamp(file: Path) -> object:
    with suppress(OSError):
        status = file.lstat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def _is_blob(data: bytes, name: str) -> bool:
    algorithm = "sha1" if len(name) == _SHA1_CHARS else "sha256"
    return hashlib.new(algorithm, b"blob %d\0" % len(data) + data).hexdigest() == name
