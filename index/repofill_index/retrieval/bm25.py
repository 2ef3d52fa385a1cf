"""BM25 over an inverted index in numpy arrays. A row is what is ranked: a window or a passage."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from repofill_index.retrieval.tokens import Hashes

K1 = 1.2
B = 0.75
# Term counts are stored as bytes. BM25's score hardly grows at such counts anyway.
MAX_COUNT = 255

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]


def inverse_document_frequency(rows_with_term: ArrayLike, rows: int) -> Floats:
    return np.log((rows + 1) / (np.asarray(rows_with_term, np.float64) + 0.5))


def positions_in(vocabulary: Hashes, terms: Hashes) -> tuple[Integers, Integers]:
    """Each term's start and end in a sorted array. They are equal for a term that it lacks."""
    return vocabulary.searchsorted(terms), vocabulary.searchsorted(terms, "right")


class Postings(NamedTuple):
    """For each term, the rows that have it and how often. Immutable, so any thread may read it."""

    terms: Hashes
    """The hashes of all the terms, sorted and distinct."""
    starts: Integers
    """Where each term's part of `rows` and `counts` starts, and then where the last one ends."""
    rows: Integers
    counts: NDArray[np.uint8]
    lengths: Integers
    """For each row, how many terms it has."""

    @staticmethod
    def of(terms: Hashes, rows: Integers, lengths: Integers) -> "Postings":
        """Builds postings. `terms` and `rows` have an entry for each occurrence, in any order."""
        keys, counts = np.unique(terms.astype(np.int64) << 31 | rows, return_counts=True)
        small_counts = counts.clip(max=MAX_COUNT).astype(np.uint8)
        return _grouped((keys >> 31).astype(np.uint32), keys & 2**31 - 1, small_counts, lengths)

    @staticmethod
    def joined(parts: Sequence["Postings"]) -> "Postings":
        """The rows of one or more parts, in order. Not sorting the postings saves much memory."""
        terms = np.unique(np.concatenate([part.terms for part in parts]))
        places = [terms.searchsorted(part.terms).astype(np.int32) for part in parts]
        starts = np.zeros(len(terms) + 1, np.int32)
        for part, place in zip(parts, places, strict=True):
            starts[place + 1] += np.diff(part.starts)
        starts = starts.cumsum(dtype=np.int32)
        lengths = np.concatenate([part.lengths for part in parts])
        rows = np.empty(starts[-1], np.min_scalar_type(len(lengths)))
        counts, next_cells, first_row = np.empty(starts[-1], np.uint8), starts.copy(), 0
        for part, place in zip(parts, places, strict=True):
            sizes = np.diff(part.starts)
            cells = concatenated_ranges(next_cells[place], sizes)
            rows[cells], counts[cells] = part.rows.astype(rows.dtype) + first_row, part.counts
            next_cells[place] += sizes
            first_row += len(part.lengths)
        return Postings(terms, starts, rows, counts, lengths)

    def take(self, rows: Integers) -> "Postings":
        """The postings of these distinct rows, numbered in this order."""
        new_numbers = np.full(len(self.lengths), -1, np.int32)
        new_numbers[rows] = np.arange(len(rows))
        moved = new_numbers[self.rows]
        kept = moved >= 0
        terms = self.terms.repeat(np.diff(self.starts))
        return _grouped(terms[kept], moved[kept], self.counts[kept], self.lengths[rows])

    def rows_with(self, terms: Hashes, among: range) -> Integers:
        """For each term, how many of those rows have it."""
        cells, sizes = self._cells(terms)
        rows = self.rows[cells]
        is_among = (rows >= among.start) & (rows < among.stop)
        return np.bincount(np.arange(len(terms)).repeat(sizes)[is_among], minlength=len(terms))

    def rows_with_all(self, terms: Hashes) -> Integers:
        """The rows that have all of the terms, which must be distinct."""
        return np.flatnonzero(np.bincount(self.rows[self._cells(terms)[0]]) == len(terms))

    def frequencies(self, terms: Hashes) -> Integers:
        """For each term, how many rows have it."""
        first, end = positions_in(self.terms, terms)
        sizes: Integers = self.starts[end] - self.starts[first]
        return sizes

    def scores(self, terms: Hashes, weights: Floats, relative_lengths: Floats) -> Floats:
        """Each row's score. `weights` include the IDF, and lengths are shares of the mean.

        A row's gains are added in the order of `terms`, so equal rows tie exactly.
        """
        cells, sizes = self._cells(terms)
        rows, counts = self.rows[cells].astype(np.intp), self.counts[cells]
        damping = K1 * (1 - B + B * relative_lengths)
        gains = (weights * (K1 + 1)).repeat(sizes) * counts / (counts + damping[rows])
        return np.bincount(rows, gains, len(self.lengths)).astype(np.float64, copy=False)

    def _cells(self, terms: Hashes) -> tuple[Integers, Integers]:
        sizes = self.frequencies(terms)
        return concatenated_ranges(self.starts[self.terms.searchsorted(terms)], sizes), sizes


def concatenated_ranges(starts: Integers, sizes: Integers) -> Integers:
    numbers: Integers = (starts - sizes.cumsum() + sizes).repeat(sizes)
    numbers += np.arange(len(numbers))
    return numbers


def _grouped(
    terms: Hashes, rows: Integers, counts: NDArray[np.uint8], lengths: Integers
) -> Postings:
    """Builds postings from arrays with an entry for each posting, sorted by term."""
    is_edge = np.ones(len(terms) + 1, np.bool_)
    is_edge[1:-1] = terms[1:] != terms[:-1]
    starts = np.flatnonzero(is_edge).astype(np.int32)
    narrow_rows = rows.astype(np.min_scalar_type(len(lengths)))
    return Postings(terms[starts[:-1]], starts, narrow_rows, counts, lengths)
