"""Results as Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.report import difference, mean, share, table
from repofill.quick_fix.patches import MAX_PATCHES, MIN_SCORE

_ROWS = ("no retrieval", "random pair", "BM25", "dense", "hybrid", "hybrid, no model")
_OTHER_THRESHOLDS = (0.1, 0.15, 0.2, 0.3, 0.4)

Result = Mapping[str, Any]


def tables(results: Sequence[Result]) -> str:
    names = dict.fromkeys(result["repository"] for result in results)
    groups = {name: [each for each in results if each["repository"] == name] for name in names}
    groups["all"] = list(results)
    groups["all, one line for one"] = [each for each in results if each["one line"]]
    groups["all, few a commit"] = [each for each in results if each["few"]]
    groups = {name: group for name, group in groups.items() if group}
    rows = [row for row in _ROWS if row in results[0]["places"]]
    matches = [
        [name, len(group), *(_exact_matches(group, row) for row in rows)]
        for name, group in groups.items()
    ]
    offers = [[name, *_offers(group, MIN_SCORE)] for name, group in groups.items()]
    offers += [[f"all, from {least}", *_offers(results, least)] for least in _OTHER_THRESHOLDS]
    gain = difference(*(_hits(results, row, MAX_PATCHES) for row in ("hybrid", rows[0])))
    versus = f"Hybrid over {rows[0]}, at 5: {gain:+.1%}"
    return "\n\n".join([
        table(["Exact match at 1 / 5", "Cases", *rows], matches),
        *[versus] * (len(rows) > 1),
        table([f"From a score of {MIN_SCORE}", "Offered", "First is right", "Left alone"], offers),
    ])  # fmt: skip


def _hits(results: Sequence[Result], row: str, among: int) -> list[float]:
    return [float(0 < result["places"][row] <= among) for result in results]


def _exact_matches(results: Sequence[Result], row: str) -> str:
    shares = (share(sum(_hits(results, row, among)), len(results)) for among in (1, MAX_PATCHES))
    return " / ".join(shares)


def _offers(results: Sequence[Result], least: float) -> list[str]:
    right = [is_right for each in results for score, is_right in each["first"] if score >= least]
    untouched = [each["untouched"] >= least for each in results if "untouched" in each]
    return [
        f"{share(len(right), len(results))} ({len(right)})",
        f"{mean(right):.0%}" if right else "",
        f"{share(sum(untouched), len(untouched))} of {len(untouched)}" if untouched else "",
    ]
