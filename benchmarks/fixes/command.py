"""Replays later commits as quick fixes, with only earlier ones to learn from."""

import asyncio
import json
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import click

from benchmarks.fixes.cases import draw_cases
from benchmarks.fixes.running import is_sampled, run_case
from benchmarks.fixes.tables import tables
from repofill.model.host import ModelHost
from repofill_index.search.encoder import load_encoder

main = click.Group(help=__doc__)


@main.command()
@click.argument("repositories", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=click.File("a"), required=True, help="Gains a line for each case.")
@click.option("--commits", default=400, show_default=True, help="How many to replay in each.")
@click.option("--model", default="none", help="As the setting.")
@click.option("--threads", type=int)
@click.option("--share", default=1.0, help="Of the cases, for a model that is slow.")
@click.option("--compare", is_flag=True, help="Also retrieve in other ways, which takes longer.")
def run(
    repositories: Sequence[Path],
    out: IO[str],
    commits: int,
    model: str,
    threads: int | None,
    share: float,
    compare: bool,
) -> None:
    """Run the cases of git repositories, which may be bare."""

    async def run_all() -> None:
        host = ModelHost(lambda _: None)
        host.use(model, threads)
        if (status := await host.settled()).state == "failed":
            raise click.ClickException(status.detail)
        for repository in repositories:
            for case in draw_cases(repository, load_encoder("auto"), commits):
                if is_sampled(case, share):
                    result = await run_case(case, host.engine, compare)
                    result["repository"] = str(repository)
                    print(json.dumps(result), file=out, flush=True)
        await host.close()

    asyncio.run(run_all())


@main.command()
@click.argument("results", type=click.File())
def report(results: IO[str]) -> None:
    """Print the tables for what `run` wrote."""
    click.echo(tables([json.loads(line) for line in results]))
