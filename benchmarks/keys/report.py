"""The table of a run. Intervals resample whole passages."""

from collections.abc import Mapping, Sequence

import numpy as np

from benchmarks.keys.typist import EARLY_SECONDS, Tally
from benchmarks.report import Estimate, ratio


def saved(tallies: Sequence[Tally]) -> Estimate:
    return ratio([t.keys - t.pressed for t in tallies], [t.keys for t in tallies])


def precision(tallies: Sequence[Tally]) -> Estimate:
    return ratio([t.right for t in tallies], [t.shown for t in tallies])


def print_table(results: Mapping[str, Sequence[Tally]]) -> None:
    """The tallies of all contenders are for the same passages, in one order."""
    first = next(iter(results.values()))
    columns = [_figures(tallies, first) for tallies in results.values()]
    print(f"{len(first)} passages, {sum(t.keys for t in first):,} keys\n")
    print(f"| | {' | '.join(results)} |\n" + "| --- " * (len(columns) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(column[name] for column in columns)} |")


def _figures(tallies: Sequence[Tally], first: Sequence[Tally]) -> dict[str, str]:
    right, shown = [t.right for t in tallies], [t.shown for t in tallies]
    gains = [t.keys - t.pressed for t in tallies]
    early = [t.early_keys - t.early_pressed for t in tallies]
    later = [gain - part for gain, part in zip(gains, early, strict=True)]
    replies = [t.shown + t.shown_again for t in tallies]
    in_time = [len(t.milliseconds) for t in tallies]
    waits = np.percentile([each for t in tallies for each in t.milliseconds] or [0], [50, 95])
    return {
        "Keys saved": _share(saved(tallies)),
        "Suggestions right": _share(precision(tallies)),
        "The same, counting each reply": _share(ratio(right, replies)),
        "Keys saved for each suggestion": _number(ratio(gains, shown)),
        "Answers in time": _share(ratio(in_time, [t.pressed for t in tallies])),
        "Wait, median and p95": "{:.0f} and {:.0f} ms".format(*waits),
        f"Saved in the first {EARLY_SECONDS:.0f} s": _share(
            ratio(early, [t.early_keys for t in tallies])
        ),
        "Saved afterwards": _share(ratio(later, [t.keys - t.early_keys for t in tallies])),
        "The first column saves this many times as much": _number(
            ratio([t.keys - t.pressed for t in first], gains)
        ),
    }


def _share(estimate: Estimate) -> str:
    return f"{estimate.value:.1%} ({100 * estimate.low:.0f} to {100 * estimate.high:.0f})"


def _number(estimate: Estimate) -> str:
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"
