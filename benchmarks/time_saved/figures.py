"""The table of a run. Intervals resample whole commits, or parts of a recording."""

from collections.abc import Mapping, Sequence

from benchmarks.report import median_and_p95, pooled_share, ratio, share, table_of_columns
from benchmarks.time_saved.costs import Tally
from repofill.completion.suggestion import keys_for


def table_for(results: Mapping[str, Sequence[Tally]]) -> str:
    """The tallies of all contenders are for the same text."""
    first = next(iter(results.values()))
    columns = table_of_columns({name: _figures(each) for name, each in results.items()})
    return f"{sum(t.keys for t in first):,} keys in {len(first)} parts\n\n{columns}"


def _figures(tallies: Sequence[Tally]) -> dict[str, str]:
    accepted = [[keys_for(each.text) for each in t.shown if each.is_right] for t in tallies]
    shown, right = [len(t.shown) for t in tallies], list(map(len, accepted))
    keys, lines = sum(t.keys for t in tallies), sum(t.lines for t in tallies)
    waits = [ms for t in tallies for ms in t.milliseconds]
    saved = ratio(
        [t.seconds_by_hand - t.seconds for t in tallies], [t.seconds_by_hand for t in tallies]
    )
    return {
        "Typing time saved": f"{saved:.1%}",
        "Suggestions for each line": f"{sum(shown) / max(1, lines):.2f}",
        "Suggestions right": pooled_share(right, shown),
        "Keys in an accepted one": f"{sum(map(sum, accepted)) / max(1, sum(right)):.1f}",
        "Replies before the next key": share(len(waits), sum(t.requests for t in tallies)),
        "Wait: median, p95": median_and_p95(waits, "ms"),
        "CPU time for each key": f"{1000 * sum(t.cpu_seconds for t in tallies) / keys:.0f} ms",
    }
