"""What every benchmark reports with: Markdown tables, shares, percentiles and intervals.

Intervals are from a seeded bootstrap. Two series are paired: item i of each is the same case.
Cases are resampled as if independent. Those of one repository are not quite, so an interval
holds for these repositories, not for repositories at large.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

CONFIDENCE = 0.95
# Enough to hold the ends of an interval steady to about a hundredth of its width.
RESAMPLES = 10_000


def table(titles: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [titles, ["---"] * len(titles), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def table_of_rows(title: str, rows: Mapping[str, Mapping[str, object]]) -> str:
    """Each row is a name and its cells by column. `title` stands above the names."""
    columns = list(dict.fromkeys(column for cells in rows.values() for column in cells))
    lines = ([name, *(cells.get(column, "") for column in columns)] for name, cells in rows.items())
    return table([title, *columns], lines)


def table_of_columns(columns: Mapping[str, Mapping[str, object]]) -> str:
    """Each column is a title and its cells by row."""
    rows = next(iter(columns.values()))
    return table(["", *columns], ([row, *(each[row] for each in columns.values())] for row in rows))


def share(count: float, total: float) -> str:
    return f"{count / total:.1%}" if total else ""


def count_and_share(count: int, total: int) -> str:
    return f"{count:,} ({share(count, total)})" if total else f"{count:,}"


def percentile(values: Sequence[float], rank: float) -> float:
    """NaN if there are no values."""
    return float(np.percentile(values, rank)) if len(values) else math.nan


def median_and_p95(values: Sequence[float], unit: str = "", digits: int = 0) -> str:
    """As in `38, 154 ms`. Empty if there are no values."""
    both = ", ".join(f"{percentile(values, rank):.{digits}f}" for rank in (50, 95))
    return f"{both} {unit}".rstrip() if len(values) else ""


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its interval. `f"{estimate:.0%}"` gives `52% (47% to 56%)`."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def mean(values: Sequence[float], *, seed: int = 0) -> Estimate:
    resampled = _resampled_means(values, seed)
    return _estimate(float(np.mean(values)), resampled)


def difference(values: Sequence[float], baseline: Sequence[float], *, seed: int = 0) -> Estimate:
    """mean(values) - mean(baseline)."""
    _check_paired(values, baseline)
    return mean([float(a) - float(b) for a, b in zip(values, baseline, strict=True)], seed=seed)


def ratio(values: Sequence[float], baseline: Sequence[float], *, seed: int = 0) -> Estimate:
    """mean(values) / mean(baseline), of series that are not negative.

    A positive number over zero is infinite, and zero over zero is 1.
    """
    _check_paired(values, baseline)
    # The same seed draws the same cases from both series.
    resampled = map(_divide, _resampled_means(values, seed), _resampled_means(baseline, seed))
    return _estimate(_divide(float(np.mean(values)), float(np.mean(baseline))), list(resampled))


def pooled_share(counts: Sequence[float], totals: Sequence[float]) -> str:
    """sum(counts) / sum(totals) with its interval. Empty if there was nothing to count."""
    return f"{ratio(counts, totals):.1%}" if any(totals) else ""


def _check_paired(values: Sequence[float], baseline: Sequence[float]) -> None:
    if len(values) != len(baseline):
        raise ValueError(f"{len(values)} cases can't be paired with {len(baseline)}")


def _resampled_means(values: Sequence[float], seed: int) -> list[float]:
    if not (size := len(values)):
        raise ValueError("there are no cases to estimate from")
    series, rng = np.asarray(values, dtype=np.float64), np.random.default_rng(seed)
    return [float(series[rng.integers(size, size=size)].mean()) for _ in range(RESAMPLES)]


def _divide(numerator: float, denominator: float) -> float:
    if denominator == 0:
        return math.inf if numerator else 1.0
    return numerator / denominator


def _estimate(value: float, resampled: list[float]) -> Estimate:
    tail = (1 - CONFIDENCE) / 2
    # Interpolating towards an infinite ratio would give NaN.
    low, high = np.quantile(resampled, [tail, 1 - tail], method="nearest")
    return Estimate(value, float(low), float(high))
