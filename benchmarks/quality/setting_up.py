"""What every run over cases needs: the cases, their repositories indexed, and a model."""

import random
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

import click
from rich.console import Console
from rich.progress import track

from benchmarks.quality.cases import BadCases, Case, read_cases
from benchmarks.quality.running import answer_hidden
from repofill.model.engine import Engine
from repofill.model.host import ModelHost
from repofill.workspace.cursor import Cursor
from repofill_index.repository import Repository


def sampled_cases(cases: Path, checkouts: Path, sample: int | None) -> list[Case]:
    try:
        found = read_cases(cases, checkouts)
    except BadCases as error:
        raise click.ClickException(str(error)) from error
    return found if sample is None else random.Random(0).sample(found, min(sample, len(found)))


def prepared_cases(cases: list[Case]) -> Iterator[tuple[Repository, Case, Cursor]]:
    repository = Repository(None)
    in_order = sorted(cases, key=lambda case: case.root)
    for case in track(in_order, "Cases", console=Console(stderr=True)):
        if repository.root != case.root.resolve():
            repository = Repository(case.root)
            repository.scan()
        if reason := repository.skip_reason(case.path):
            click.echo(f"{case.id} is in a file that isn't indexed ({reason}).", err=True)
        with answer_hidden(repository, case) as cursor:
            yield repository, case, cursor


@asynccontextmanager
async def loaded_engine(model: str, threads: int | None) -> AsyncIterator[Engine]:
    host = ModelHost(lambda _: None)
    host.use(model, threads)
    try:
        status = await host.settled()
        if host.engine is None:
            raise click.ClickException(status.detail or "The benchmark needs a model.")
        yield host.engine
    finally:
        await host.close()
