"""An incremental BM25 index over sliding windows, whose results never depend on its history."""

import heapq
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice, repeat
from operator import add

import numpy as np

from repofill_index.cache import Cache
from repofill_index.similar import bm25
from repofill_index.similar.counting import Counts, HashedLines
from repofill_index.similar.file_terms import TERMS, FileTerms
from repofill_index.similar.fragments import Fragment, ScoredWindow, best_fragments, blank_out
from repofill_index.similar.postings import Postings
from repofill_index.similar.query import nearness_of_terms
from repofill_index.similar.windows import STRIDE, WINDOW_LINES, WindowedText, split_lines
from repofill_index.workspace.secrets import redact

__all__ = ["Fragment", "OpenFile", "SimilarIndex"]

# The weakest terms barely move a ranking, and being common they have the longest postings.
MAX_QUERY_TERMS = 48
# Neighbouring windows merge, so a fragment takes several.
CANDIDATES_PER_MATCH = 8
# Candidates scored at a time: enough to spread numpy's overhead, few enough to waste little.
SCORING_BATCH = 32
# Finding where the query ends needs a steeper fall with distance than finding the window.
FOCUS_EXPONENT = 4


@dataclass(frozen=True, slots=True)
class OpenFile:
    path: str
    text: str
    held: range
    """The 1-based lines that the prompt already holds."""


class SimilarIndex:
    """Thread-safe. Searches see `put` and `remove` only after `commit`, and never wait for one."""

    def __init__(self, cache: Cache | None = None) -> None:
        self._cache = cache or Cache()
        self._postings = Postings()
        self._write_lock = threading.Lock()
        self._numbers = count()
        self._staged: dict[str, _File | None] = {}
        self._included: list[FileTerms] = []
        self._excluded: list[FileTerms] = []
        self._read_lock = threading.Lock()
        self._by_path: dict[str, _File] = {}
        self._by_number: dict[int, _File] = {}
        self._totals = _Totals()
        self._last_copy: tuple[_File, HashedLines] | None = None

    def put(self, path: str, text: str) -> None:
        source = WindowedText.of(text, split_lines(text))
        file_terms = FileTerms(*self._cache.value(TERMS, path, text, lambda: FileTerms.of(source)))
        with self._write_lock:
            self._stage_removal(path)
            file = self._staged[path] = _File(path, next(self._numbers), source)
            self._included.append(file_terms._replace(strides=()))
            for number, window_terms in enumerate(file_terms.window_texts()):
                if window_terms:
                    self._postings.add(file.number, number, window_terms)

    def remove(self, path: str) -> None:
        with self._write_lock:
            self._stage_removal(path)

    def commit(self) -> None:
        with self._write_lock:
            if not self._staged:
                return
            self._postings.commit()
            with self._read_lock:
                self._postings.reload()
                for file_terms in self._included:
                    self._totals.include(file_terms)
                for file_terms in self._excluded:
                    self._totals.exclude(file_terms)
                for path, file in self._staged.items():
                    if old := self._by_path.pop(path, None):
                        del self._by_number[old.number]
                    if file:
                        self._by_path[path] = self._by_number[file.number] = file
            self._staged, self._included, self._excluded = {}, [], []

    def rarity(self, term: str) -> float:
        """BM25's inverse document frequency, over windows."""
        totals = self._totals
        # Unlocked, so during a commit the two figures may be one batch apart.
        windows = totals.windows
        return bm25.inverse_document_frequency(min(totals.with_term.get(term, 0), windows), windows)

    def search(
        self,
        query: str,
        *,
        limit: int,
        current: OpenFile | None = None,
        wanted: Callable[[str], bool] = lambda path: True,
    ) -> list[Fragment]:
        """The fragments that follow code like `query`, best first.

        With `current`, the result is as if its text, less the held lines, were the indexed one.
        """
        nearness = nearness_of_terms(query)
        if not nearness or limit <= 0:
            return []
        query_terms = list(nearness)
        near = np.array(list(nearness.values()))
        live = _LiveFile.of(current, query_terms) if current else None
        with self._read_lock:
            weights, mean_length = self._weigh(query_terms, near, live)
            if not weights.any():
                return []
            left_out = live.path if live else None
            indexed = self._ranked(query_terms, weights, mean_length, limit, left_out)
            ranked = heapq.merge(
                (window for window in indexed if wanted(window.path)),
                live.ranked(weights, mean_length) if live else (),
                key=ScoredWindow.rank,
            )
            return best_fragments(ranked, query_terms, weights * near**FOCUS_EXPONENT, limit)

    def _stage_removal(self, path: str) -> None:
        old = self._staged.get(path, self._by_path.get(path))
        if old is None:
            return
        self._postings.delete(old.number)
        self._excluded.append(FileTerms.of(old.source)._replace(strides=()))
        self._staged[path] = None

    def _weigh(
        self, query_terms: list[str], near: bm25.Floats, live: "_LiveFile | None"
    ) -> tuple[bm25.Floats, float]:
        """Each term's weight, which is 0 for those left out, and the mean window length."""
        windows, length = self._totals.windows, self._totals.length
        with_term = np.array([self._totals.with_term.get(term, 0) for term in query_terms])
        corrections = [(1, live.counts)] if live else []
        if live and (copy := self._by_path.get(live.path)):
            if self._last_copy is None or self._last_copy[0] is not copy:
                self._last_copy = copy, HashedLines.of(split_lines(copy.source.text))
            corrections.append((-1, self._last_copy[1].count_in_windows(query_terms)))
        for sign, counts in corrections:
            windows += sign * int(np.count_nonzero(counts.lengths))
            length += sign * int(counts.lengths.sum())
            with_term += sign * np.count_nonzero(counts.frequencies, axis=0)
        weights = near * [
            n and bm25.inverse_document_frequency(n, windows) for n in with_term.tolist()
        ]
        weights[np.argsort(-weights, kind="stable")[MAX_QUERY_TERMS:]] = 0
        return weights, length / max(windows, 1)

    def _ranked(
        self,
        query_terms: list[str],
        weights: bm25.Floats,
        mean_length: float,
        limit: int,
        left_out: str | None,
    ) -> Iterator[ScoredWindow]:
        """Indexed windows in exact order: each is given out once no unscored one can beat it."""
        indexed_weights = {
            term: weight
            for term, weight in zip(query_terms, weights.tolist(), strict=True)
            if weight and term in self._totals.with_term
        }
        page = limit * CANDIDATES_PER_MATCH + SCORING_BATCH
        if left_out in self._by_path:
            # A file resembles itself most, so its windows would crowd the first page.
            page += min(self._by_path[left_out].source.line_count // STRIDE, page)
        candidates = (
            (self._by_number[candidate.file], candidate.window * STRIDE, candidate.ceiling)
            for candidate in self._postings.candidates(indexed_weights, mean_length, page)
            if self._by_number[candidate.file].path != left_out
        )
        waiting: list[tuple[tuple[float, str, int], ScoredWindow]] = []
        while batch := list(islice(candidates, SCORING_BATCH)):
            lines: list[str] = []
            for file, start, _ in batch:
                lines += file.source.lines(start, start + WINDOW_LINES)
                lines += [""] * max(0, start + WINDOW_LINES - file.source.line_count)
            counts = HashedLines.of(lines).count_in_runs(WINDOW_LINES, query_terms)
            scores = bm25.scores(counts, weights, mean_length).tolist()
            for (file, start, _), score in zip(batch, scores, strict=True):
                window = ScoredWindow(file.path, file.source, start, score)
                heapq.heappush(waiting, (window.rank(), window))
            _, _, ceiling = batch[-1]
            while waiting and waiting[0][1].score > ceiling:
                yield heapq.heappop(waiting)[1]
        yield from (window for _, window in sorted(waiting))


@dataclass(frozen=True, slots=True)
class _File:
    path: str
    number: int
    source: WindowedText


@dataclass(frozen=True, slots=True)
class _LiveFile:
    path: str
    source: WindowedText
    held: range
    counts: Counts

    @staticmethod
    def of(file: OpenFile, query_terms: list[str]) -> "_LiveFile":
        text = redact(file.text, file.path)
        lines = split_lines(text)
        held = range(file.held.start - 1, file.held.stop - 1)
        counts = HashedLines.of(blank_out(lines, 0, held)).count_in_windows(query_terms)
        return _LiveFile(file.path, WindowedText.of(text, lines), held, counts)

    def ranked(self, weights: bm25.Floats, mean_length: float) -> Iterator[ScoredWindow]:
        scores = bm25.scores(self.counts, weights, mean_length)
        for window in np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)].tolist():
            score = float(scores[window])
            yield ScoredWindow(self.path, self.source, window * STRIDE, score, self.held)


@dataclass(slots=True)
class _Totals:
    """BM25's statistics over the windows that have terms."""

    windows: int = 0
    length: int = 0
    with_term: dict[str, int] = field(default_factory=dict)

    def include(self, file: FileTerms) -> None:
        self.windows += file.windows
        self.length += file.length
        vocabulary = file.vocabulary.split()
        # Several times as quick as a loop, which a restart would feel.
        totals = map(add, map(self.with_term.get, vocabulary, repeat(0)), file.with_term)
        self.with_term.update(zip(vocabulary, totals, strict=True))

    def exclude(self, file: FileTerms) -> None:
        self.windows -= file.windows
        self.length -= file.length
        for term, windows in zip(file.vocabulary.split(), file.with_term, strict=True):
            self.with_term[term] -= windows
            if not self.with_term[term]:
                del self.with_term[term]
