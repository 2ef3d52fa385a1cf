"""The results as Markdown."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from benchmarks.report import difference
from benchmarks.search.comparing import Row
from benchmarks.search.pools import POOL, Pool
from benchmarks.search.trees import FORMS, coverage


def report(rows: Mapping[str, Row], pools: Sequence[Pool]) -> Iterator[str]:
    """The first row is BM25's, which the others are compared with."""
    baseline, functions = next(iter(rows.values())), POOL * len(pools)
    yield from _head("MRR from a description", *baseline.described, "All", "Gain", "Functions/s")
    for name, row in rows.items():
        ours, theirs = ([1 / np.array(r) for r in e.described.values()] for e in (row, baseline))
        speed = f"{functions / row.embedding_seconds:,.0f}" if row.embedding_seconds else ""
        yield _line(name, *_means(ours, theirs), speed)
    yield from _head("First from a fragment", *baseline.from_fragment, "All", "Gain")
    for name, row in rows.items():
        ours, theirs = ([np.equal(r, 1) for r in e.from_fragment.values()] for e in (row, baseline))
        yield _line(name, *_means(ours, theirs))
    yield from _head("Tree form", "Link coverage", "Node coverage")
    for name, form in FORMS.items():
        shares = [coverage(sample.tree, form) for pool in pools for sample in pool.samples]
        yield _line(name, *(f"{share:.2f}" for share in np.mean(shares, axis=0)))


def _means(ours: Sequence[np.ndarray], theirs: Sequence[np.ndarray]) -> list[str]:
    everything = np.concatenate(ours)
    gain = difference(everything.tolist(), np.concatenate(theirs).tolist())
    means = [f"{values.mean():.3f}" for values in (*ours, everything)]
    return [*means, f"{gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f})"]


def _head(*titles: str) -> list[str]:
    return ["", _line(*titles), _line(*["---"] * len(titles))]


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
