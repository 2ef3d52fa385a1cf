"""Passages that a query is scored against, all at once: by BM25, by meaning, and by both."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from itertools import chain
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from repofill_index.similar.bm25 import K1, B, Floats, inverse_document_frequency
from repofill_index.similar.encoder import Encoder, Passage
from repofill_index.similar.tokens import CACHED_WORDS, terms

# BM25's share of the hybrid score. From 0.4 to 0.6 it makes little difference, and this scale did
# as well as standard scores, which can't be compared between tables.
LEXICAL_WEIGHT = 0.5
# A term of a passage's name counts as this many further occurrences.
NAME_REPEATS = 3
# Vectors are kept as bytes, and widened this many at a time.
_BLOCK_ROWS = 4_096
_BYTE_RANGE = 127
# Far more slots than a query has terms, so that few other terms get through the sieve.
_SIEVE_SLOTS = 1 << 16


@dataclass(frozen=True, slots=True)
class Scores:
    """A value for each row. All run up to 1 and mean the same from one table to the next."""

    lexical: Floats
    """BM25, as a share of the most that the query could score."""
    dense: Floats
    """The cosine."""

    @property
    def hybrid(self) -> Floats:
        return LEXICAL_WEIGHT * self.lexical + (1 - LEXICAL_WEIGHT) * self.dense


@dataclass(frozen=True, slots=True, eq=False)
class PassageTable:
    """Never changes, so any thread may read it."""

    hashes: NDArray[np.uint32]
    """Each row's distinct terms, one row after another."""
    counts: NDArray[np.uint8]
    """How often each of those occurs. BM25 has levelled off long before a byte is full."""
    sizes: NDArray[np.uint32]
    """How many distinct terms each row has."""
    lengths: NDArray[np.uint32]
    vectors: NDArray[np.int8]
    scales: NDArray[np.float32]
    """What brings each vector back to length 1."""

    @staticmethod
    def of(encoder: Encoder, passages: Sequence[Passage]) -> "PassageTable":
        counts = list(map(_counts, passages))
        vectors = encoder.encode(passages)
        scales = np.abs(vectors).max(axis=1) / _BYTE_RANGE
        occurrences = np.fromiter(chain.from_iterable(map(Counter.values, counts)), np.int64)
        return PassageTable(
            _hashed(chain.from_iterable(counts)),
            occurrences.clip(max=np.iinfo(np.uint8).max).astype(np.uint8),
            np.fromiter(map(len, counts), np.uint32),
            np.fromiter(map(Counter.total, counts), np.uint32),
            np.rint(vectors / np.where(scales, scales, 1)[:, None]).astype(np.int8),
            scales,
        )

    @staticmethod
    def joined(tables: Sequence["PassageTable"]) -> "PassageTable":
        """Of one or more tables that were made with one encoder."""
        return PassageTable(
            *map(np.concatenate, zip(*map(PassageTable._columns, tables), strict=True))
        )

    @staticmethod
    def from_plain(columns: Sequence[Any]) -> "PassageTable":
        return PassageTable(
            *(np.frombuffer(data, kind).reshape(shape) for kind, shape, data in columns)
        )

    def to_plain(self) -> Sequence[Any]:
        return [(column.dtype.str, column.shape, column.tobytes()) for column in self._columns()]

    def __len__(self) -> int:
        return len(self.sizes)

    def take(self, rows: Sequence[int]) -> "PassageTable":
        chosen = np.asarray(rows, np.int64)
        sizes = self.sizes[chosen]
        moves = self.sizes.cumsum(dtype=np.int64)[chosen] - sizes.cumsum(dtype=np.int64)
        cells = np.repeat(moves, sizes)
        cells += np.arange(len(cells))
        by_row = self.lengths[chosen], self.vectors[chosen], self.scales[chosen]
        return PassageTable(self.hashes[cells], self.counts[cells], sizes, *by_row)

    def scores(self, encoder: Encoder, query: Passage) -> Scores:
        if not len(self) or not query.counts:
            return Scores(np.zeros(len(self)), np.zeros(len(self)))
        [vector] = encoder.encode([query])
        starts = range(0, len(self), _BLOCK_ROWS)
        blocks = (self.vectors[start : start + _BLOCK_ROWS].astype(np.float32) for start in starts)
        products = np.concatenate([np.einsum("ij,j->i", block, vector) for block in blocks])
        return Scores(self._bm25(query), (products * self.scales).astype(np.float64))

    def _bm25(self, query: Passage) -> Floats:
        wanted = np.unique(_hashed(query.counts))
        sieve = np.zeros(_SIEVE_SLOTS, np.bool_)
        sieve[wanted % _SIEVE_SLOTS] = True
        cells = np.flatnonzero(sieve[self.hashes.astype(np.uint16)])
        cells = cells[np.isin(self.hashes[cells], wanted)]
        columns = wanted.searchsorted(self.hashes[cells])
        rows = self.sizes.cumsum(dtype=np.int64).searchsorted(cells, side="right")

        with_term = np.bincount(columns, minlength=len(wanted)).tolist()
        weights = np.array([inverse_document_frequency(n, len(self)) for n in with_term])
        damping = K1 * (1 - B + B * self.lengths[rows] / max(1.0, self.lengths.mean()))
        counts = self.counts[cells]
        gains = weights[columns] * counts / (counts + damping)
        shares: Floats = np.bincount(rows, gains, minlength=len(self)) / weights.sum()
        return shares

    def _columns(self) -> list[NDArray[Any]]:
        return [getattr(self, column.name) for column in fields(self)]


def _counts(passage: Passage) -> Counter[str]:
    counts = passage.counts.copy()
    for term in terms(passage.name):
        counts[term] += NAME_REPEATS
    return counts


def _hashed(found: Iterable[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(_hash, found), np.uint32)


@lru_cache(maxsize=CACHED_WORDS)
def _hash(term: str) -> int:
    """Unlike Python's own, the same in every process."""
    return crc32(term.encode())
