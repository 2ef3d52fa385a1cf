"""Queries about the names in any version of a file. Renames and other edits are built on them."""

import re
from bisect import bisect_left
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

from repofill_index.graph.callees import Callees
from repofill_index.graph.catch_up import catch_up
from repofill_index.graph.installed import Installed
from repofill_index.graph.name_use import NameUse, word_pattern
from repofill_index.graph.reading import language_to_read, read_around
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.store import Store
from repofill_index.graph.usages import UseFinder
from repofill_index.graph.view import Overlay, View
from repofill_index.languages.facts import Definition, FileFacts
from repofill_index.languages.registry import detect_language
from repofill_index.syntax.trees import ParsedText, Span, TreeCache, reparse

# How many files' facts are cached between queries: queried files, and earlier versions of others.
_READ_FILES = 8
_EARLIER_FILES = 16

_T = TypeVar("_T")


class _Read(NamedTuple):
    plain: ParsedText
    file: FileFacts
    expanded: ParsedText
    skipped: Sequence[Span]
    """The byte spans of the parts that were not read."""

    def covers(self, positions: Sequence[int]) -> bool:
        return not any(
            bisect_left(positions, start) < bisect_left(positions, end)
            for start, end in self.skipped
        )


class NameQueries:
    """Safe to share between threads. Only the repository's own files are read."""

    def __init__(self, store: Store, installed: Installed) -> None:
        self._store, self._installed, self._trees = store, installed, TreeCache()
        self._reads: deque[_Read] = deque(maxlen=_READ_FILES)
        # Caching a bound method would make a cycle that keeps a closed folder's store in memory.
        self._overlay = lru_cache(_EARLIER_FILES)(partial(_read_overlay, self._trees))

    def parse(self, path: str, text: str) -> ParsedText | None:
        """The text's syntax tree. None if its language has no grammar, or it is too large."""
        return self._trees.parse(path, text) if language_to_read(path, text) else None

    def uses(
        self,
        path: str,
        text: str,
        names: Collection[str],
        *,
        within: Sequence[Span] | None = None,
        earlier: Mapping[str, str] | None = None,
        checks_fit: bool = False,
    ) -> list[NameUse]:
        """The uses of the names, in text order. `earlier` overrides other files' indexed texts."""
        words = _words(text, names, [(0, len(text))] if within is None else within)
        ask = lambda finder: finder.uses(words)  # noqa: E731
        return self._ask(path, text, words, earlier or {}, ask, checks_fit) or []

    def declaration_at(self, path: str, text: str, start: int, name: str) -> NameUse | None:
        """The use of a name at an offset, if it is a declaration there."""
        # Read around all occurrences of the name, so that the next query, for its uses, is cached.
        words = _words(text, [name], [(0, len(text))])
        return self._ask(path, text, words, {}, lambda f: f.declaration(name, start), False)

    def _ask(
        self,
        path: str,
        text: str,
        words: Sequence[tuple[str, int]],
        earlier: Mapping[str, str],
        ask: Callable[[UseFinder], _T],
        checks_fit: bool,
    ) -> _T | None:
        if not words or (plain := self.parse(path, text)) is None:
            return None
        _, file, expanded, _ = self._read(plain, [plain.position(start) for _, start in words])
        family = plain.language.family
        others = [
            self._overlay(other, old)
            for other, old in earlier.items()
            if other != path and detect_language(other).family == family
        ]

        def parse(definition: Definition) -> ParsedText:
            own = definition.file
            if own is file:
                return expanded
            return self._trees.parse(own.path, own.source.decode(errors="replace"))

        with self._store.lock:
            view = View(self._store, self._installed, file, others)
            view.sees_installed = view.sees_standard = False
            catch_up(self._store, view, {path, *earlier})
            resolver = Resolver(view)
            callees = Callees(resolver, parse)
            return ask(UseFinder(plain, expanded, resolver, callees, checks_fit=checks_fit))

    def _read(self, plain: ParsedText, positions: Sequence[int]) -> _Read:
        """The file's facts with the bodies around the positions, which an earlier read may have."""
        source = plain.language.name_rules.expand_macros(plain.source, plain.root, positions)
        for each in list(self._reads):
            if each.plain is plain and each.file.source == source and each.covers(positions):
                return each
        expanded = plain if source == plain.source else reparse(plain, plain.text, source)
        file, skipped = read_around(expanded, positions)
        self._reads.append(found := _Read(plain, file, expanded, skipped))
        return found


def _read_overlay(trees: TreeCache, path: str, text: str) -> Overlay:
    file, _ = read_around(trees.parse(path, text), ())
    return Overlay.of(file)


def _words(text: str, names: Collection[str], spans: Sequence[Span]) -> list[tuple[str, int]]:
    patterns = [re.compile(word_pattern(name)) for name in names if name]
    found = {
        (word[0], word.start()) for p in patterns for s in spans for word in p.finditer(text, *s)
    }
    return sorted(found, key=lambda word: word[1])
