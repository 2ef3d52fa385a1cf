"""A disk cache for values that are costly to compute from a file's text.

An entry is one file, named by a hash of all that went into it and put in place by a rename. So
servers share the folder without locks, nothing is ever stale, and any entry may vanish at any time.
"""

import logging
import os
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import platformdirs

from repofill_index.languages.registry import PARSED_LANGUAGES
from repofill_index.plain_data import from_bytes, to_bytes

# Enough for the largest folder that can be indexed. The least recently used entries go first.
MAX_CACHE_BYTES = 500_000_000
# Entries unused for this long are removed, so that a deleted project's data doesn't stay.
MAX_UNUSED_SECONDS = 30 * 24 * 3_600
# The disk space that even the smallest entry takes.
BLOCK_BYTES = 4_096
# Makes zlib use the gzip format, whose checksum reveals a damaged entry.
GZIP_WINDOW_BITS = 31

logger = logging.getLogger(__name__)


class Cache:
    """Thread-safe. It never raises, and holds nothing until it is opened."""

    def __init__(self, may_keep: Callable[[str], bool] = lambda path: True) -> None:
        self._may_keep = may_keep
        self._folder: Path | None = None
        self._is_writing = False
        self._errors: dict[str, None] = {}

    @property
    def error(self) -> str:
        return "; ".join(self._errors.copy())

    def open(self) -> None:
        folder = platformdirs.user_cache_path("repofill", appauthor=False) / "index"
        self._folder, self._is_writing = folder, True
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            folder.chmod(0o700)
        except OSError as error:
            self._give_up_writing(error)
            self._folder = None

    def reopened(self) -> "Cache":
        """A cache of the same entries that writes again, for work that starts after the scan."""
        other = Cache(self._may_keep)
        if self._folder:
            other.open()
        return other

    def holds(self, kind: str, path: str, text: str) -> bool:
        try:
            return self._folder is not None and (self._folder / _key(kind, path, text)).exists()
        except OSError:
            return False

    def value(self, kind: str, path: str, text: str, compute: Callable[[], Any]) -> Any:
        """The cached result of `compute`: plain data that depends on the path and text alone."""
        if self._folder is None:
            return compute()
        entry = self._folder / _key(kind, path, text)
        try:
            value = from_bytes(zlib.decompress(entry.read_bytes(), GZIP_WINDOW_BITS))
        except (zlib.error, ValueError):
            self._report(f"the cache in {self._folder} was damaged, so files were read afresh")
        except OSError:
            pass
        else:
            with suppress(OSError):
                os.utime(entry)
            return value
        value = compute()
        if self._is_writing and self._may_keep(path):
            self._write(entry, zlib.compress(to_bytes(value), 1, GZIP_WINDOW_BITS))
        return value

    def stop_writing(self) -> None:
        """Stops adding entries, and removes old ones until the cache is within its limits."""
        self._is_writing = False
        if self._folder:
            with suppress(OSError):
                _trim(self._folder)

    def _write(self, entry: Path, content: bytes) -> None:
        draft = None
        try:
            descriptor, draft = tempfile.mkstemp(dir=entry.parent)
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
            Path(draft).replace(entry)
        except OSError as error:
            self._give_up_writing(error)
            if draft:
                with suppress(OSError):
                    Path(draft).unlink()

    def _give_up_writing(self, error: OSError) -> None:
        self._is_writing = False
        self._report(
            f"cannot write to the cache in {self._folder}, so the next start will be slower: "
            f"{error.strerror}"
        )

    def _report(self, error: str) -> None:
        if error not in self._errors:
            self._errors[error] = None
            logger.warning("%s", error)


def _key(kind: str, path: str, text: str) -> str:
    digest = sha256(_fingerprint())
    digest.update(f"{kind}\0{path}\0{text}".encode(errors="surrogatepass"))
    return digest.hexdigest()


@cache
def _fingerprint() -> bytes:
    """A hash of this package's code, and the versions of the parsers and of Python."""
    parsers = {language.grammar_function.partition(".")[0] for language in PARSED_LANGUAGES}
    versions = [sys.version, *map(version, ["tree_sitter", *sorted(parsers)])]
    digest = sha256(repr(versions).encode())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.digest()


def _trim(folder: Path) -> None:
    entries = []
    for entry in folder.iterdir():
        with suppress(OSError):  # Another server may be trimming too.
            status = entry.stat()
            entries.append((status.st_mtime, status.st_size, entry.name))
    oldest, total = time.time() - MAX_UNUSED_SECONDS, 0
    for used, size, name in sorted(entries, reverse=True):
        total += -(-size // BLOCK_BYTES) * BLOCK_BYTES
        if total > MAX_CACHE_BYTES or used < oldest:
            with suppress(OSError):
                (folder / name).unlink()
