"""The files of installed libraries, which are read on demand and never run."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from glob import escape, glob
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from repofill_index.files.folders import real_path
from repofill_index.files.policy import Policy, Use
from repofill_index.files.text import UnreadableFile, read_text
from repofill_index.graph.reading import read_file
from repofill_index.graph.summary import Summary, listed_definitions, summary_columns
from repofill_index.graph.summary_index import SummaryIndex
from repofill_index.languages import library_names
from repofill_index.languages.facts import Definition, FileFacts
from repofill_index.languages.locating import Libraries, is_installed
from repofill_index.languages.registry import detect_language, parsed_language
from repofill_index.redaction.secrets import redact

# A larger library file is a bundle or a data table, and parsing it would delay a keystroke.
MAX_FILE_BYTES = 600_000
# How many parsed library files are cached. The least recently used are dropped.
MAX_KEPT_FILES = 400
# How long answers from the disk are cached, since one import takes dozens of look-ups. A newly
# installed package is seen after this long.
FRESH_SECONDS = 10

_SHOWN_PARTS = 3

_T = TypeVar("_T")


class LibraryFile(NamedTuple):
    modified: int
    file: FileFacts
    listed: Sequence[Definition]


class Installed:
    def __init__(self, policy: Policy) -> None:
        self.indexes: defaultdict[str, SummaryIndex] = defaultdict(SummaryIndex)
        """An index of the library files read so far, for each language family."""
        self._policy = policy
        self._root = policy.root
        self._files: dict[str, LibraryFile] = {}
        self._answers: dict[object, Any] = {}
        self._answered_at = 0.0
        self._finders: set[Callable[[], Libraries]] = set()

    def trim(self) -> None:
        """Drops old and changed files. Never call it during a query: it replaces definitions."""
        for path in list(self._files)[:-MAX_KEPT_FILES]:
            self._drop(path)
        if time.monotonic() - self._answered_at > FRESH_SECONDS:
            self._answers, self._answered_at = {}, time.monotonic()
            for path in [p for p, kept in self._files.items() if kept.modified != _modified(p)]:
                self._drop(path)

    def libraries(self, path: str) -> Libraries:
        """The library folders for the language of the file at `path`."""
        find = detect_language(path).find_libraries
        self._finders.add(find)
        return self._remembered(find, find)

    def is_standard(self, path: str) -> bool:
        return is_installed(path) and _is_below(path, self.libraries(path).standard)

    def folders(self, folder: str, patterns: tuple[str, ...]) -> list[str]:
        """The folders that match the globs, with links resolved so that siblings can be found."""

        def find() -> list[str]:
            if self._root is None and not is_installed(folder):
                return []
            top = escape(str((self._root or Path()) / folder))
            found = (each for pattern in patterns for each in sorted(glob(f"{top}/{pattern}/")))  # noqa: PTH207
            return list(map(_real, found))

        return self._remembered((folder, patterns), find)

    def has_file(self, path: str) -> bool:
        return self._remembered(("file", path), lambda: self._is_in_a_library(path))

    def folder_entries(self, folder: str) -> list[str]:
        """The names on disk in a folder, whose path is absolute or relative to the root."""
        try:
            return os.listdir((self._root or Path("/")) / folder)  # noqa: PTH208
        except (OSError, ValueError):
            return []

    def config(self, path: str, parse: Callable[[], _T]) -> _T:
        return self._remembered(("config", path), parse)

    def text(self, path: str) -> str | None:
        try:
            if not self._is_in_a_library(path) or Path(path).stat().st_size > MAX_FILE_BYTES:
                return None
            return redact(read_text(Path(path)), path)
        except (OSError, UnreadableFile):
            return None

    def is_parsed(self, path: str) -> bool:
        return path in self._files

    def file(self, path: str) -> LibraryFile | None:
        kept = self._files.pop(path, None)
        if kept is None:
            modified, language, text = _modified(path), parsed_language(path), self.text(path)
            if language is None or text is None:
                return None
            file, _ = read_file(path, language, text)
            kept = LibraryFile(modified, file, listed_definitions(file))
            self.indexes[language.family].add(Summary.of(path, summary_columns(file, kept.listed)))
        self._files[path] = kept
        return kept

    def _drop(self, path: str) -> None:
        del self._files[path]
        self.indexes[detect_language(path).family].remove(path)

    def _remembered(self, key: object, find: Callable[[], _T]) -> _T:
        if key not in self._answers:
            self._answers[key] = find()
        answer: _T = self._answers[key]
        return answer

    def _is_in_a_library(self, path: str) -> bool:
        """Whether a file is really in a library. A repository's links and imports can lie."""
        if not os.path.isfile(path):  # noqa: PTH113
            return False
        real, root = _real(path), f"{self._root.as_posix()}/" if self._root else None
        is_inside = root is not None and real.startswith(root)
        is_in_package = is_inside and any(
            f in real[len(root or "") - 1 :] for f in library_names.PACKAGE_FOLDERS
        )
        found = (self._remembered(find, find) for find in self._finders)
        is_allowed = is_in_package or any(_is_below(real, [*s, *p]) for s, p in found)
        return is_allowed and not self._policy.reason_against(Use.SUGGEST, path)


def display_path(path: str) -> str:
    """A library file's path without where it is installed, such as `requests/sessions.py`."""
    if not is_installed(path):
        return path
    root = library_names.LIBRARY_ROOT.match(path)
    return path[root.end() :] if root else "/".join(path.split("/")[-_SHOWN_PARTS:])


def _is_below(path: str, folders: Sequence[str]) -> bool:
    return any(path.startswith(f"{folder}/") for folder in folders)


def _real(path: str) -> str:
    return real_path(path).as_posix()


def _modified(path: str) -> int:
    try:
        return Path(path).stat().st_mtime_ns
    except OSError:
        return 0
