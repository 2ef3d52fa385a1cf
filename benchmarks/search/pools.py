"""Pools of 1,000 functions, in which each is looked for among the other 999."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.search.samples import Sample, distinct, is_own_code, samples_in
from benchmarks.search.transforms import renamed, truncated
from repofill_index.repository import Repository

POOL = 1_000


@dataclass(frozen=True, slots=True)
class Pool:
    """Query `n` of either kind is for sample `n`."""

    language: str
    samples: Sequence[Sample]
    descriptions: Sequence[str]
    fragments: Sequence[str]
    """Each function's code, renamed and then cut short."""


def pools_of(roots: Sequence[Path], most: int) -> list[Pool]:
    """Up to `most` a language. A project's functions stay together, as in a real search."""
    by_language: dict[str, list[Sample]] = {}
    for sample in distinct([sample for root in roots for sample in _samples_of(root)]):
        by_language.setdefault(sample.language, []).append(sample)
    return [
        _pool(language, own[end - POOL : end])
        for language, own in by_language.items()
        for end in range(POOL, len(own) + 1, POOL)[:most]
    ]


def _samples_of(root: Path) -> list[Sample]:
    """A seeded sample of the repository's functions, at most one pool of them."""
    repository = Repository(root)
    repository.scan(graph=False)
    texts = [(path, repository.text(path)) for path in repository.paths() if is_own_code(path)]
    found = distinct([s for path, text in texts if text for s in samples_in(root.name, path, text)])
    return random.Random(0).sample(found, min(POOL, len(found)))


def _pool(language: str, samples: Sequence[Sample]) -> Pool:
    rng = random.Random(0)
    names = [name for sample in samples for name in sample.variables]
    fragments = [truncated(renamed(sample, names, rng), rng).code for sample in samples]
    return Pool(language, samples, [sample.description for sample in samples], fragments)
