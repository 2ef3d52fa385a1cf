"""Times a first index and a restart of each folder, on Linux."""

import tempfile
from pathlib import Path

import click

from benchmarks.report import percentile, table_of_columns
from benchmarks.scale.corpus import Corpus, cursors, parse_once
from benchmarks.scale.serving import Elapsed, ServerRun, serve


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False))
@click.option("--cursors", "cursor_count", default=60, help="How many times to choose context.")
def main(folders: tuple[str, ...], cursor_count: int) -> None:
    corpora = [parse_once(Path(folder).resolve()) for folder in folders]
    columns = {}
    for folder, corpus in zip(folders, corpora, strict=True):
        with tempfile.TemporaryDirectory() as scratch:
            cache = Path(scratch)
            first = serve(corpus.root, cache, cursors(corpus, corpora, cursor_count))
            restart = serve(corpus.root, cache, ())
            cache_bytes = sum(entry.stat().st_size for entry in cache.rglob("*"))
        columns[folder] = _figures(corpus, first, restart) | {"Cache, MB": cache_bytes / 1e6}
    base = columns[folders[0]]
    print(table_of_columns({folder: _cells(each, base) for folder, each in columns.items()}))


def _figures(corpus: Corpus, first: ServerRun, restart: ServerRun) -> dict[str, float]:
    def times(name: str, moment: Elapsed) -> dict[str, float]:
        return {
            f"{name}, s": moment.seconds,
            f"{name}, in bare parses": moment.seconds / corpus.parse_seconds,
            f"{name}, processor s on all threads": moment.cpu_seconds,
        }

    return {
        "Source files": corpus.files,
        "Lines": corpus.lines,
        "Bare parse, processor s": corpus.parse_seconds,
        **times("Similar code ready", first.searchable),
        **times("Graph ready", first.ready),
        **times("Restart", restart.ready),
        "Peak memory, MB": max(first.peak_bytes, restart.peak_bytes) / 1e6,
        "Status while indexing, p95, ms": 1000 * percentile(first.status_seconds, 95),
        "Status while indexing, slowest, ms": 1000 * percentile(first.status_seconds, 100),
        "Context, median, ms": 1000 * percentile(first.context_seconds, 50),
        "Context, p95, ms": 1000 * percentile(first.context_seconds, 95),
        "First search, s": first.search_seconds[0],
        "First search after a restart, s": restart.search_seconds[0],
        "Later searches, median, ms": 1000 * percentile(first.search_seconds[1:], 50),
        "Peak memory with search, MB": first.peak_bytes_with_search / 1e6,
    }


def _cells(figures: dict[str, float], base: dict[str, float]) -> dict[str, str]:
    """Each figure, and how many times that of the first folder it is."""
    return {
        name: format(value, ",.0f" if value >= 100 else ".3g")
        + ("" if figures is base else f" (×{value / base[name]:.1f})")
        for name, value in figures.items()
    }
