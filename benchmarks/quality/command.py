"""Measures the context and the suggestions, on cases cut from real repositories."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import click

from benchmarks.options import EXISTING, NEW_FILE, over_cases
from benchmarks.quality.cases import Case, Kind, write_cases
from benchmarks.quality.invented_names import defined_names
from benchmarks.quality.making import checkout_commit, make_cases
from benchmarks.quality.rows import ROWS
from benchmarks.quality.running import Trial, run_trial
from benchmarks.quality.setting_up import loaded_engine, prepared_cases, sampled_cases
from benchmarks.quality.speed import time_both
from benchmarks.quality.tables import plot_recall, read_results, report
from benchmarks.report import percentile

main = click.Group(help=__doc__)


@main.command()
@click.argument("repositories", nargs=-1, required=True, type=EXISTING)
@click.option("--out", type=NEW_FILE, required=True)
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), default="cross-file")
@click.option("--count", default=60, help="For each repository.")
@click.option("--language", default="")
@click.option("--seed", default=0)
def make(
    repositories: Sequence[Path], out: Path, kind: str, count: int, language: str, seed: int
) -> None:
    """Make cases from your own repositories."""
    roots = {root.resolve().name.replace("__", "/"): root.resolve() for root in repositories}
    cases = [
        case
        for name, root in roots.items()
        for case in make_cases(root, name, Kind(kind), count, seed=seed, language=language)
    ]
    write_cases(out, cases, {name: checkout_commit(root) for name, root in roots.items()})
    click.echo(f"Wrote {len(cases)} cases.", err=True)


@main.command()
@over_cases
@click.option("--out", type=NEW_FILE, required=True, help="What it holds already is not run again.")
@click.option("--rows", default="in-file,bm25,graph,both,steered,oracle", help=", ".join(ROWS))
@click.option("--tokens", default=[512], multiple=True, help="A snippet budget; may be repeated.")
@click.option("--generate/--recall-only", default=True)
def run(
    cases: Path,
    checkouts: Path,
    out: Path,
    model: str,
    rows: str,
    tokens: Sequence[int],
    generate: bool,
    sample: int | None,
    threads: int | None,
) -> None:
    """Run CASES, whose repositories are in the folder CHECKOUTS, and print the tables."""
    if unknown := set(rows.split(",")) - ROWS.keys():
        raise click.BadParameter(f"there is no row {min(unknown)}", param_hint="--rows")
    trials = [Trial(row, budget, generate) for budget in tokens for row in rows.split(",")]
    asyncio.run(_run(sampled_cases(cases, checkouts, sample), trials, out, model, threads))
    click.echo("\n".join(report(read_results(out))))


@main.command()
@click.argument("results", nargs=-1, required=True, type=EXISTING)
@click.option("--plot", type=NEW_FILE, help="Also draw recall against the budget.")
def show(results: Sequence[Path], plot: Path | None) -> None:
    """Print the tables of earlier runs."""
    found = [result for file in results for result in read_results(file)]
    click.echo("\n".join(report(found)))
    if plot:
        plot_recall(found, plot)


@main.command()
@over_cases
def speed(
    cases: Path, checkouts: Path, model: str, sample: int | None, threads: int | None
) -> None:
    """Time the choice of context beside jedi, on Python cases."""

    async def measure() -> list[tuple[float, float]]:
        async with loaded_engine(model, threads) as engine:
            prepared = prepared_cases(sampled_cases(cases, checkouts, sample))
            return [await time_both(engine, *each) for each in prepared]

    times = list(zip(*asyncio.run(measure()), strict=True))
    for name, rank in (("Median", 50), ("p95", 95)):
        ours, theirs = (1000 * percentile(seconds, rank) for seconds in times)
        click.echo(f"{name}: {ours:.0f} ms against jedi's {theirs:.0f} ms: {ours / theirs:.2f}")


async def _run(
    cases: list[Case], trials: list[Trial], out: Path, model: str, threads: int | None
) -> None:
    defined = cache(defined_names)
    async with loaded_engine(model, threads) as engine:
        done = {
            (result.case, Trial(result.row, result.tokens, generates))
            for result in read_results(out)
            for generates in (False, result.prediction is not None)
            if result.model == engine.info.name
        }
        left = [case for case in cases if any((case.id, t) not in done for t in trials)]
        with out.open("a", encoding="utf-8") as results:
            for repository, case, cursor in prepared_cases(left):
                for trial in (trial for trial in trials if (case.id, trial) not in done):
                    names = defined(case.root) if trial.generates else frozenset[str]()
                    result = await run_trial(engine, repository, case, cursor, trial, names)
                    print("\n" + json.dumps(asdict(result)), end="", file=results, flush=True)
