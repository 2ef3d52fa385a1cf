"""The windows of many files as a few immutable segments, and their statistics."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from repofill_index.retrieval.bm25 import (
    Floats,
    Integers,
    Postings,
    concatenated_ranges,
    positions_in,
)
from repofill_index.retrieval.fragments import ScoredWindow
from repofill_index.retrieval.tokens import Hashes
from repofill_index.retrieval.windows import STRIDE, TokenizedText, WindowedText

# The largest segment: some 80,000 lines. Removing a file copies its segment, in milliseconds.
MAX_SEGMENT_POSTINGS = 500_000
# Below this, a segment costs a query as much as an empty one, so it is always worth merging.
SMALL_SEGMENT_POSTINGS = 10_000
# As in Lucene, a window's length counts exactly up to here, and then to four significant bits.
EXACT_LENGTHS = 24
LENGTH_BITS = 4


class Segment:
    """The postings of some files' windows, in the order of paths and lines, which breaks ties."""

    def __init__(self, sources: Mapping[str, WindowedText], postings: Postings) -> None:
        self.sources = sources
        self.postings = postings
        self._paths = list(sources)
        self._first_rows = np.cumsum([0, *(each.window_count for each in sources.values())])
        excess = np.maximum(postings.lengths - EXACT_LENGTHS, 0)
        lost_bits = np.maximum(np.frexp(excess)[1] - LENGTH_BITS, 0)
        self._rounded_lengths = postings.lengths - excess % (1 << lost_bits)

    def __len__(self) -> int:
        return len(self.postings.rows)

    @staticmethod
    def of(files: Mapping[str, TokenizedText]) -> "Segment":
        """Builds a segment from one file or more."""
        sources = {path: files[path].source for path in sorted(files)}
        parts, first = [], 0
        for path in sources:
            terms, windows, lengths = files[path].in_windows()
            parts.append((terms, windows + first, lengths))
            first += len(lengths)
        return Segment(sources, Postings.of(*map(np.concatenate, zip(*parts, strict=True))))

    def joined(self, other: "Segment") -> "Segment":
        sources = {**self.sources, **other.sources}
        return Segment(sources, Postings.joined([self.postings, other.postings])).take(sources)

    def take(self, paths: Collection[str]) -> "Segment":
        """A segment with only those of its files that are in `paths`."""
        numbered = sorted((path, n) for n, path in enumerate(self._paths) if path in paths)
        files = np.array([number for _, number in numbered], np.intp)
        rows = concatenated_ranges(self._first_rows[files], np.diff(self._first_rows)[files])
        return Segment({path: self.sources[path] for path, _ in numbered}, self.postings.take(rows))

    def rows_of(self, path: str) -> range:
        if path not in self.sources:
            return range(0)
        number = self._paths.index(path)
        return range(*self._first_rows[number : number + 2].tolist())

    def paths_with(self, terms: Hashes) -> list[str]:
        rows = self.postings.rows_with_all(terms)
        return [self._paths[n - 1] for n in np.unique(self._first_rows.searchsorted(rows, "right"))]

    def scores(self, terms: Hashes, weights: Floats, mean_length: float) -> Floats:
        return self.postings.scores(terms, weights, self._rounded_lengths / mean_length)

    def ranked(self, scores: Floats, held: range = range(0)) -> Iterator[ScoredWindow]:
        """The windows with a positive score, best first. It overwrites `scores`."""
        while (score := float(scores[row := int(scores.argmax())])) > 0:
            scores[row] = 0
            number = int(self._first_rows.searchsorted(row, "right")) - 1
            path, start = self._paths[number], (row - int(self._first_rows[number])) * STRIDE
            yield ScoredWindow(path, self.sources[path], start, score, held)


def merged(segments: Sequence[Segment]) -> list[Segment]:
    """Merges segments of similar size, so that there are few and each posting is seldom copied."""
    result: list[Segment] = []
    for segment in sorted(segments, key=len):
        smaller = len(result[-1]) if result else MAX_SEGMENT_POSTINGS + 1
        is_alike = len(segment) <= 2 * smaller + SMALL_SEGMENT_POSTINGS
        if is_alike and len(segment) + smaller <= MAX_SEGMENT_POSTINGS:
            segment = segment.joined(result.pop())
        result.append(segment)
    return result


@dataclass(frozen=True, slots=True, eq=False)
class Statistics:
    """The corpus statistics that BM25 needs, over the windows that have terms."""

    windows: int = 0
    length: int = 0
    terms: Hashes = field(default_factory=lambda: np.zeros(0, np.uint32))
    """The hashes of all the terms, sorted."""
    with_term: Integers = field(default_factory=lambda: np.zeros(1, np.int32))
    """How many windows have each term, and then a spare entry for look-ups past the end."""

    def frequencies(self, terms: Hashes) -> Integers:
        first, end = positions_in(self.terms, terms)
        return self.with_term[first] * (end - first)

    def plus(self, postings: Postings, sign: int = 1) -> "Statistics":
        first, end = positions_in(self.terms, postings.terms)
        is_new = first == end
        terms = np.insert(self.terms, first[is_new], postings.terms[is_new])
        with_term = np.insert(self.with_term, first[is_new], 0)
        with_term[terms.searchsorted(postings.terms)] += sign * np.diff(postings.starts)
        gone = np.flatnonzero(with_term[:-1] == 0)
        return Statistics(
            self.windows + sign * int(np.count_nonzero(postings.lengths)),
            self.length + sign * int(postings.lengths.sum()),
            np.delete(terms, gone),
            np.delete(with_term, gone),
        )
