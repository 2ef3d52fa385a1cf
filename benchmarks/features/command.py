"""Times every feature beside a peer, in git repositories of Python code, on Linux."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from benchmarks.editor import Editor, private_folders
from benchmarks.features import through_commands, through_lsp
from benchmarks.features.cases import Cases
from benchmarks.features.timing import Sample
from benchmarks.options import EXISTING, server_program
from benchmarks.report import table

_HEADER = ("Feature", "Peer", "Cases", "repofill", "The peer", "Ratio", "CPU ratio", "Peak MB")


@click.command(help=__doc__)
@click.argument("repositories", nargs=-1, required=True, type=EXISTING)
@click.option("--cases", "count", default=20, help="How many places to try each request at.")
@click.option("--rounds", default=1, help="How many times to repeat everything.")
@server_program
def main(repositories: Sequence[Path], count: int, rounds: int, program: Sequence[str]) -> None:
    for root in repositories:
        cases, by_feature = Cases(root), defaultdict[str, list[Sample]](list)
        for _ in range(rounds):
            for sample in _one_round(root, cases, count, program):
                by_feature[sample.feature].append(sample)
        click.echo(f"{root.name}\n\n{table(_HEADER, map(_row, by_feature.values()))}\n")


def _one_round(root: Path, cases: Cases, count: int, program: Sequence[str]) -> Iterator[Sample]:
    with TemporaryDirectory() as home:
        # An installed program has its bytecode compiled, so an unmeasured start writes that.
        environment = private_folders(home) | {"PYTHONDONTWRITEBYTECODE": ""}
        with Editor([], {"model": "none"}, environment=environment, program=program):
            pass
        yield from through_lsp.samples(root, cases, count, program, environment)
        yield from through_commands.samples(root, cases, program, environment)


def _row(samples: Sequence[Sample]) -> list[str]:
    def medians(measure: str) -> list[float]:
        sides = (attrgetter(f"{side}.{measure}") for side in ("own_cost", "peer_cost"))
        return [median(map(side, samples)) for side in sides]

    first, seconds, cpu_seconds = samples[0], medians("seconds"), medians("cpu_seconds")
    memory = " / ".join(f"{size / 1e6:.0f}" for size in medians("peak_bytes"))
    return [
        first.feature,
        first.peer,
        str(len(samples)),
        *map(_duration, seconds),
        *(f"{own / peer:.2f}" for own, peer in (seconds, cpu_seconds)),
        memory if first.shows_memory else "",
    ]


def _duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"
