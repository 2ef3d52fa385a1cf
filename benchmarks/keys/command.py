"""Retypes what recent commits added."""

import json
import shlex
from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

import click

from benchmarks.editor import THIS_PROGRAM
from benchmarks.keys.figures import print_table
from benchmarks.keys.passages import draw_in_turn
from benchmarks.keys.retyping import Tally
from benchmarks.keys.running import Contender, run
from benchmarks.keys.unhurried import NO_DEADLINE
from benchmarks.options import EXISTING


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--model", "models", multiple=True, required=True, help="A GGUF file, a URL or none.")
@click.option("--peer", help="The command of another repofill, which is given the first model.")
@click.option("--passages", default=6, help="From each repository, of about 110 keys each.")
@click.option("--threads", type=int)
@click.option("--min-confidence", type=float)
@click.option("--simulated", is_flag=True, help="Wait for each reply, and for nothing else.")
@click.option("--after-edits", is_flag=True, help="First make the commit's last few edits above.")
@click.option("--learning/--no-learning", default=True, help="From one passage for the next.")
@click.option("--out", type=click.File("w", lazy=False), help="For each passage's counts, as JSON.")
def main(
    repositories: tuple[Path, ...],
    models: tuple[str, ...],
    peer: str | None,
    passages: int,
    threads: int | None,
    min_confidence: float | None,
    simulated: bool,
    after_edits: bool,
    learning: bool,
    out: TextIO | None,
) -> None:
    ours = NO_DEADLINE if simulated else THIS_PROGRAM
    paths = [str(Path(model).resolve()) if Path(model).is_file() else model for model in models]
    shared = {"threads": threads, "min_confidence": min_confidence}
    contenders = [
        Contender(Path(path).stem, ours, {"model": path, **shared}, after_edits) for path in paths
    ]
    if peer:
        contenders.append(Contender("peer", shlex.split(peer), contenders[0].settings, after_edits))
    in_turn = draw_in_turn(repositories, passages)
    if not in_turn:
        raise click.ClickException("No commit there adds enough lines of source.")
    results: dict[str, list[Tally]] = defaultdict(list)
    for contender, tally in run(in_turn, contenders, real_time=not simulated, learning=learning):
        results[contender.name].append(tally)
        if out:
            print(json.dumps({"contender": contender.name, **asdict(tally)}), file=out, flush=True)
    print_table(results)
