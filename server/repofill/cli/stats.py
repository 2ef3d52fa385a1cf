"""`repofill stats`"""

from typing import Any

import click

from repofill.cli.options import json_flag
from repofill.cli.terminal import note, show, show_json
from repofill.stats import SuggestionCounts, load_stats, reset_stats, stats_file

_ROW = "{:<12}{:>9}{:>10}{:>7}{:>12}{:>13}{:>13}"


@click.command()
@json_flag
@click.option("--reset", is_flag=True, help="Set the counts to zero.")
def stats(as_json: bool, reset: bool) -> None:
    """Show how many suggestions and next edits were shown and accepted."""
    if reset:
        reset_stats()
        note("The counts are reset.")
    stored = load_stats()
    total = _summary(sum(stored.sources.values(), SuggestionCounts()))
    sources = {source: _summary(counts) for source, counts in sorted(stored.sources.items())}
    edits = stored.next_edits
    if as_json:
        since = stored.since.isoformat()
        show_json({"since": since, **total, "sources": sources, "next_edits": edits.model_dump()})
    elif sources or edits.offered:
        if sources:
            _show_table({**sources, "all": total})
        if edits.offered:
            share = _share(edits.accepted, edits.offered)
            show(f"Next edits: {edits.offered} offered, {edits.accepted} accepted ({share}).")
        show(f"Since {stored.since}, kept in {stats_file()}.", dim=True)
    elif not reset:
        show("Nothing is counted yet. A running editor adds its counts once a minute.")


def _show_table(rows: dict[str, dict[str, Any]]) -> None:
    titles = "Shown", "Accepted", "Share", "Keys saved", "Half within", "95% within"
    show(_ROW.format("Source", *titles))
    for source, row in rows.items():
        share = _share(row["accepted"], row["shown"])
        waits = [f"{row[key]} ms" if row[key] else "-" for key in ("p50_ms", "p95_ms")]
        show(_ROW.format(source, row["shown"], row["accepted"], share, row["keys_saved"], *waits))


def _share(accepted: int, shown: int) -> str:
    return f"{accepted / shown:.0%}" if shown else "-"


def _summary(counts: SuggestionCounts) -> dict[str, Any]:
    return {
        "shown": counts.shown,
        "accepted": counts.accepted,
        "keys_saved": counts.keys_saved,
        "p50_ms": counts.milliseconds_for(0.5),
        "p95_ms": counts.milliseconds_for(0.95),
    }
