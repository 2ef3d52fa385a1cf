"""Scores a query against many passages at once, by BM25 and by embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from repofill_index.retrieval.bm25 import K1, Floats, Postings, inverse_document_frequency
from repofill_index.retrieval.tokens import hashes_of, term_hashes
from repofill_index.search.encoder import Encoder, Passage

# BM25's share of the hybrid score. Values from 0.4 to 0.6 rank about equally well.
LEXICAL_WEIGHT = 0.5
# A term of a passage's name counts as this many further occurrences.
NAME_REPEATS = 3
# Vectors are stored as int8, and converted to floats this many at a time.
_BLOCK_ROWS = 4_096
_BYTE_RANGE = 127


@dataclass(frozen=True, slots=True)
class Scores:
    """Each row's scores. They are at most 1, and can be compared between tables."""

    lexical: Floats
    """BM25, as a share of the most that the query could score."""
    dense: Floats
    """The cosine of the row's and the query's embeddings."""

    @property
    def hybrid(self) -> Floats:
        return LEXICAL_WEIGHT * self.lexical + (1 - LEXICAL_WEIGHT) * self.dense


@dataclass(frozen=True, slots=True, eq=False)
class PassageTable:
    """Never changes, so any thread may read it."""

    postings: Postings
    vectors: NDArray[np.int8]
    scales: NDArray[np.float32]
    """The factor that brings each int8 vector back to length 1."""

    @staticmethod
    def of(encoder: Encoder, passages: Sequence[Passage]) -> "PassageTable":
        texts = (each.text + f" {each.name}" * NAME_REPEATS for each in passages)
        hashes = [term_hashes(text.replace("\n", " ")) for text in texts]
        lengths = np.fromiter(map(len, hashes), np.int32)
        rows = np.arange(len(lengths)).repeat(lengths)
        postings = Postings.of(np.concatenate([hashes_of(()), *hashes]), rows, lengths)
        vectors = encoder.encode(passages)
        scales = np.abs(vectors).max(axis=1) / _BYTE_RANGE
        rounded = np.rint(vectors / np.where(scales, scales, 1)[:, None]).astype(np.int8)
        return PassageTable(postings, rounded, scales)

    @staticmethod
    def joined(tables: Sequence["PassageTable"]) -> "PassageTable":
        """The rows of one or more tables, which must have been made with the same encoder."""
        return PassageTable(
            Postings.joined([table.postings for table in tables]),
            np.concatenate([table.vectors for table in tables]),
            np.concatenate([table.scales for table in tables]),
        )

    @staticmethod
    def from_plain(columns: Sequence[Any]) -> "PassageTable":
        arrays = [np.frombuffer(data, kind).reshape(shape) for kind, shape, data in columns]
        return PassageTable(Postings(*arrays[:-2]), *arrays[-2:])

    def to_plain(self) -> Sequence[Any]:
        columns: list[NDArray[Any]] = [*self.postings, self.vectors, self.scales]
        return [(column.dtype.str, column.shape, column.tobytes()) for column in columns]

    def __len__(self) -> int:
        return len(self.scales)

    def take(self, rows: Sequence[int]) -> "PassageTable":
        """A table of these distinct rows, in this order."""
        chosen = np.asarray(rows, np.intp)
        return PassageTable(self.postings.take(chosen), self.vectors[chosen], self.scales[chosen])

    def scores(self, encoder: Encoder, query: Passage) -> Scores:
        if not len(self) or not query.counts:
            return Scores(np.zeros(len(self)), np.zeros(len(self)))
        [vector] = encoder.encode([query])
        starts = range(0, len(self), _BLOCK_ROWS)
        blocks = (self.vectors[start : start + _BLOCK_ROWS].astype(np.float32) for start in starts)
        products = np.concatenate([np.einsum("ij,j->i", block, vector) for block in blocks])
        return Scores(self._bm25(query), (products * self.scales).astype(np.float64))

    def has_all_terms_in_a_row(self, query: Passage) -> bool:
        return len(self.postings.rows_with_all(hashes_of(query.counts))) > 0

    def _bm25(self, query: Passage) -> Floats:
        terms, lengths = hashes_of(query.counts), self.postings.lengths
        weights = inverse_document_frequency(self.postings.frequencies(terms), len(self))
        shares = weights / (weights.sum() * (K1 + 1))
        return self.postings.scores(terms, shares, lengths / max(1.0, float(lengths.mean())))
