"""The repository's paths, and the facts of the files that have been parsed."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import count
from posixpath import basename, split
from threading import RLock
from typing import Any

from repofill_index.cache import Cache
from repofill_index.graph.parsed import ParsedFile, ParsedFiles
from repofill_index.graph.summary_index import SummaryIndex
from repofill_index.languages.facts import FileFacts
from repofill_index.languages.registry import parsed_language


class Store:
    """`add`, `remove` and `build` take `lock` themselves. Hold it for everything else."""

    def __init__(self, read: Callable[[str], str | None], cache: Cache) -> None:
        self.read = read
        self.parsed = ParsedFiles()
        self.lock = RLock()
        self.paths: set[str] = set()
        self.folder_entries: dict[str, set[str]] = {}
        self.files_by_name: dict[str, set[str]] = {}
        self.folders_by_name: dict[str, set[str]] = {}
        self.indexes: defaultdict[str, SummaryIndex] = defaultdict(SummaryIndex)
        self.configs: dict[str, dict[Callable[[str], Any], Any]] = {}
        self.pending: dict[str, int] = {}
        """Paths to parse. A path's number changes with the file, to detect stale parses."""
        self._tickets = count()
        self._cache = cache

    def add(self, path: str) -> None:
        with self.lock:
            self._forget(path)
            if parsed_language(path):
                self.pending[path] = next(self._tickets)
            self.paths.add(path)
            self.files_by_name.setdefault(basename(path), set()).add(path)
            while path:
                path, name = split(path)
                is_known = path in self.folder_entries
                self.folder_entries.setdefault(path, set()).add(name)
                if is_known or not name:
                    break
                self.folders_by_name.setdefault(basename(path), set()).add(path)

    def remove(self, path: str) -> None:
        with self.lock:
            if path not in self.paths:
                return
            self._forget(path)
            self.paths.remove(path)
            _discard(self.files_by_name, basename(path), path)
            while path:
                path, name = split(path)
                _discard(self.folder_entries, path, name)
                if path in self.folder_entries or not name:
                    break
                _discard(self.folders_by_name, basename(path), path)

    def build(self, should_stop: Callable[[], bool]) -> None:
        while True:
            with self.lock:
                waiting = list(self.pending)
            if not waiting:
                return
            for path in waiting:
                if should_stop():
                    return
                self._parse(path)

    def parse_now(self, paths: Iterable[str]) -> None:
        for path in list(paths):
            self._parse(path)

    def file(self, path: str) -> FileFacts | None:
        self._parse(path)
        return self.parsed.unpacked(path).file if path in self.parsed.by_path else None

    def _parse(self, path: str) -> None:
        """Parses a pending file. It locks only to store the result, so queries don't wait."""
        ticket = self.pending.get(path)
        if ticket is None or (language := parsed_language(path)) is None:
            return
        text = self.read(path)
        file = None if text is None else ParsedFile.of(path, language, text, self._cache)
        with self.lock:
            if self.pending.get(path) != ticket:
                return
            del self.pending[path]
            if file:
                self.parsed.by_path[path] = file
                self.indexes[language.family].add(file.summary)

    def _forget(self, path: str) -> None:
        self.pending.pop(path, None)
        self.configs.pop(path, None)
        self.parsed.remove(path)
        if language := parsed_language(path):
            self.indexes[language.family].remove(path)


def _discard(sets: dict[str, set[str]], key: str, item: str) -> None:
    sets.get(key, set()).discard(item)
    if not sets.get(key):
        sets.pop(key, None)
