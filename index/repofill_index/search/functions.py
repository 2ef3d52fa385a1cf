"""Finds a repository's functions, and the code between them, from plain words or from code."""

import math
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from repofill_index.cache import Cache
from repofill_index.catalog import IndexedFile
from repofill_index.languages.file_roles import TEST_MARK, is_test_path
from repofill_index.languages.functions import Function, functions_under
from repofill_index.languages.language import Language
from repofill_index.languages.registry import parsed_language
from repofill_index.languages.statements import last_row, paragraphs_outside
from repofill_index.search.demotion import asks_for_tests, with_tests_demoted
from repofill_index.search.encoder import Encoder, Passage
from repofill_index.search.table import PassageTable

# Only this much of a function is indexed: some 500 lines, enough to show what it does.
MAX_FUNCTION_BYTES = 20_000
# The most of a function's comment that is indexed. More is a licence, or about the whole file.
MAX_COMMENT_BYTES = 1_500
# The least cosine for a result that shares no term with the query. Unrelated ones are near 0.
MIN_COSINE = 0.15
# The standard deviation of unrelated functions' scores, rounded up.
CHANCE_DEVIATION = 0.05


class _IndexedFunction(NamedTuple):
    path: str
    start_line: int
    end_line: int
    name: str
    is_test: bool


@dataclass(frozen=True, slots=True)
class Hit:
    path: str
    name: str
    start_line: int
    end_line: int
    score: float


class FunctionIndex:
    """Thread-safe. It is built at the first search, and updated at each later one."""

    def __init__(self, cache: Cache, is_closed: Callable[[], bool]) -> None:
        self._cache = cache
        self._is_closed = is_closed
        self._lock = threading.Lock()
        self._encoder: Encoder | None = None
        self._files: Mapping[str, IndexedFile] = {}
        self._table: PassageTable
        self._functions: list[_IndexedFunction] = []
        """The function in each row of the table."""

    def search(
        self,
        files: Mapping[str, IndexedFile],
        encoder: Encoder,
        query: str,
        on_progress: Callable[[int, int], None] | None = None,
    ) -> Iterator[Hit]:
        """The hits, best first. `files` is kept, and must not be changed afterwards."""
        with self._lock:
            self._update(files, encoder, on_progress)
            table, functions = self._table, self._functions
        sought = Passage(query)
        both = table.scores(encoder, sought)
        scores = both.hybrid
        # The best score to expect by chance: about the maximum of that many normal samples.
        by_chance = CHANCE_DEVIATION * math.sqrt(2 * math.log1p(len(functions)))
        if scores.max(initial=0) <= by_chance and not table.has_all_terms_in_a_row(sought):
            return
        if not asks_for_tests(sought):
            is_test = np.array([each.is_test for each in functions], np.bool_)
            names = [each.name for each in functions]
            scores = with_tests_demoted(scores, is_test, names, table.postings)
        related = np.flatnonzero((both.lexical > 0) | (both.dense >= MIN_COSINE))
        ranked = related[np.argsort(-scores[related])]
        # Ties are broken by path and line, since the rows' order depends on past edits.
        for score, rows in groupby(ranked, key=scores.__getitem__):
            for path, start, end, name, _ in sorted(functions[row] for row in rows):
                yield Hit(path, name, start, end, float(score))

    def _update(
        self,
        files: Mapping[str, IndexedFile],
        encoder: Encoder,
        on_progress: Callable[[int, int], None] | None,
    ) -> None:
        is_first = encoder is not self._encoder
        if is_first:
            self._files, self._functions, self._table = {}, [], PassageTable.of(encoder, [])
        unchanged = {path for path, file in self._files.items() if files.get(path) is file}
        changed = sorted(files.keys() - unchanged)
        if not changed and len(unchanged) == len(self._files):
            return
        kept = [row for row, each in enumerate(self._functions) if each.path in unchanged]
        tables, functions = [self._table.take(kept)], [self._functions[row] for row in kept]
        # Only the first build is cached. Versions of a file that is being edited soon go.
        cache = self._cache.reopened() if is_first else Cache()
        for done, path in enumerate(changed, start=1):
            if (language := parsed_language(path)) and not self._is_closed():
                text = files[path].text
                read = partial(_read, language, text, encoder)
                spans, columns = cache.value(f"functions {encoder.fingerprint}", path, text, read)
                is_test_file = is_test_path(path)
                functions += [
                    _IndexedFunction(path, start, end, name, is_test_file or is_marked)
                    for start, end, name, is_marked in spans
                ]
                tables.append(PassageTable.from_plain(columns))
            if on_progress:
                on_progress(done, len(changed))
        cache.stop_writing()
        self._encoder, self._files = encoder, files
        self._table, self._functions = PassageTable.joined(tables), functions


def passage_of(owner: str, name: str, code: str) -> Passage:
    return Passage(f"{owner}\n{name}\n{code}", name)


def comment_above(language: Language, source: bytes, function: Function) -> str:
    """The comments and decorators on the lines just above the function."""
    preamble = re.compile(language.preamble)
    start = function.node.start_byte
    *above, _ = source[max(0, start - MAX_COMMENT_BYTES) : start].split(b"\n")
    first = len(above)
    while first and preamble.match(above[first - 1].lstrip()):
        first -= 1
    return b"\n".join([*above[first:], b""]).decode(errors="ignore")


def _read(language: Language, text: str, encoder: Encoder) -> Sequence[Any]:
    """A file's functions and their table, as plain data for the cache."""
    source = language.parsable(text)
    root = language.parse(source).root_node
    found = list(functions_under(language, root))
    passages, spans = [], []
    for function in found:
        comment = comment_above(language, source, function)
        code = comment + _code(source, *function.node.byte_range)
        passages.append(passage_of(function.owner, function.name, code))
        spans.append((*_span(function), bool(TEST_MARK.search(comment))))
    for each in paragraphs_outside(root, found):
        code = _code(source, each.first.start_byte, each.last.end_byte)
        passages.append(passage_of("", each.name, code))
        name = each.name or "(statements)"
        spans.append((each.first.start_point.row + 1, last_row(each.last) + 1, name, False))
    return spans, PassageTable.of(encoder, passages).to_plain()


def _code(source: bytes, start: int, end: int) -> str:
    return source[start : min(end, start + MAX_FUNCTION_BYTES)].decode(errors="ignore")


def _span(function: Function) -> tuple[int, int, str]:
    name = ".".join(filter(None, [function.owner, function.name]))
    return function.node.start_point.row + 1, function.node.end_point.row + 1, name
