"""The table of a run. Intervals resample whole passages."""

from collections.abc import Mapping, Sequence

from benchmarks.keys.retyping import EARLY_SECONDS, Tally
from benchmarks.report import Estimate, median_and_p95, pooled_share, ratio, table_of_columns


def saved(tallies: Sequence[Tally]) -> Estimate:
    return ratio([t.keys - t.pressed for t in tallies], [t.keys for t in tallies])


def precision(tallies: Sequence[Tally]) -> Estimate:
    return ratio([t.right for t in tallies], [t.shown for t in tallies])


def print_table(results: Mapping[str, Sequence[Tally]]) -> None:
    """The tallies of all contenders are for the same passages, in one order."""
    first = next(iter(results.values()))
    print(f"{len(first)} passages, {sum(t.keys for t in first):,} keys\n")
    print(table_of_columns({name: _figures(each, first) for name, each in results.items()}))


def _figures(tallies: Sequence[Tally], first: Sequence[Tally]) -> dict[str, str]:
    right, shown = [t.right for t in tallies], [t.shown for t in tallies]
    gains = [t.keys - t.pressed for t in tallies]
    early = [t.early_keys - t.early_pressed for t in tallies]
    later = [gain - part for gain, part in zip(gains, early, strict=True)]
    replies = [t.shown + t.shown_again for t in tallies]
    in_time = [len(t.milliseconds) for t in tallies]
    early_keys = [t.early_keys for t in tallies]
    later_keys = [t.keys - t.early_keys for t in tallies]
    advantage = ratio([t.keys - t.pressed for t in first], gains)
    return {
        "Keys saved": f"{saved(tallies):.1%}",
        "Suggestions right": pooled_share(right, shown),
        "The same, counting each reply": pooled_share(right, replies),
        "Keys saved for each suggestion": f"{ratio(gains, shown):.2f}",
        "Answers in time": pooled_share(in_time, [t.pressed for t in tallies]),
        "Wait: median, p95": median_and_p95([ms for t in tallies for ms in t.milliseconds], "ms"),
        f"Saved in the first {EARLY_SECONDS:.0f} s": pooled_share(early, early_keys),
        "Saved afterwards": pooled_share(later, later_keys),
        "The first column saves this many times as much": f"{advantage:.2f}",
    }
