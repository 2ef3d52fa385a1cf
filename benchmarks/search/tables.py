"""The results as Markdown."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from benchmarks.report import difference, table
from benchmarks.search.comparing import Row
from benchmarks.search.pools import POOL, Pool
from benchmarks.search.trees import FORMS, coverage


def report(rows: Mapping[str, Row], pools: Sequence[Pool]) -> Iterator[str]:
    """The first row is BM25's, which the others are compared with."""
    baseline, functions = next(iter(rows.values())), POOL * len(pools)
    described, from_fragment, coverages = [], [], []
    for name, row in rows.items():
        ours, theirs = ([1 / np.array(r) for r in e.described.values()] for e in (row, baseline))
        speed = f"{functions / row.embedding_seconds:,.0f}" if row.embedding_seconds else ""
        described.append([name, *_means(ours, theirs), speed])
        ours, theirs = ([np.equal(r, 1) for r in e.from_fragment.values()] for e in (row, baseline))
        from_fragment.append([name, *_means(ours, theirs)])
    for name, form in FORMS.items():
        shares = [coverage(sample.tree, form) for pool in pools for sample in pool.samples]
        coverages.append([name, *(f"{share:.2f}" for share in np.mean(shares, axis=0))])
    columns = [*baseline.described, "All", "Gain"]
    yield table(["MRR from a description", *columns, "Functions/s"], described)
    yield table(["First from a fragment", *columns], from_fragment)
    yield table(["Tree form", "Link coverage", "Node coverage"], coverages)


def _means(ours: Sequence[np.ndarray], theirs: Sequence[np.ndarray]) -> list[str]:
    everything = np.concatenate(ours)
    gain = difference(everything.tolist(), np.concatenate(theirs).tolist())
    return [*(f"{values.mean():.3f}" for values in (*ours, everything)), f"{gain:+.3f}"]
