"""Where each way of scoring ranks the right function, and how fast it embeds."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from benchmarks.search.pools import Pool
from benchmarks.search.recipes import Recipe
from repofill_index.search.encoder import Encoder
from repofill_index.search.table import PassageTable

Matrix = NDArray[np.floating]


@dataclass(slots=True)
class Row:
    """Ranks count from 1, and are kept by language."""

    described: dict[str, list[int]] = field(default_factory=dict)
    from_fragment: dict[str, list[int]] = field(default_factory=dict)
    embedding_seconds: float = 0.0
    """CPU time on all threads, to embed the functions of all the pools."""

    def add(self, pool: Pool, by_description: Matrix, by_fragment: Matrix) -> None:
        self.described.setdefault(pool.language, []).extend(_ranks(by_description))
        self.from_fragment.setdefault(pool.language, []).extend(_ranks(by_fragment))


def static_rows(encoder: Encoder, recipe: Recipe, pools: Sequence[Pool]) -> dict[str, Row]:
    """One row for ranking by each field of `Scores`."""
    rows = {"lexical": Row(), "dense": Row(), "hybrid": Row()}
    for pool in pools:
        started = time.process_time()
        passages = list(map(recipe.function, pool.samples))
        encoder.encode(passages)
        rows["dense"].embedding_seconds += time.process_time() - started
        table = PassageTable.of(encoder, passages)
        found = [
            [table.scores(encoder, recipe.query(query)) for query in queries]
            for queries in (pool.descriptions, pool.fragments)
        ]
        for kind, row in rows.items():
            row.add(pool, *(np.array([getattr(s, kind) for s in scores]) for scores in found))
    return rows


def minilm_row(pools: Sequence[Pool]) -> Row:
    # Only this row needs the `encoder` extra.
    from benchmarks.search.minilm import MiniLM

    model, row = MiniLM(threads=1), Row()
    for pool in pools:
        started = time.process_time()
        functions = model.encode([Recipe().function(sample).text for sample in pool.samples]).T
        row.embedding_seconds += time.process_time() - started
        row.add(pool, *(model.encode(q) @ functions for q in (pool.descriptions, pool.fragments)))
    return row


def _ranks(scores: Matrix) -> list[int]:
    """The rank of each query's own function. Ties count against it."""
    return list(map(int, (scores >= scores.diagonal()[:, None]).sum(axis=1)))
