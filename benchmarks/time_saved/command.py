"""Retypes what recent commits added, or plays recorded typing, and pays for reading.

Each source is a git repository, or a recording from josephg/editing-traces.
"""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import click

from benchmarks.options import EXISTING
from benchmarks.recordings import read_recording
from benchmarks.time_saved.costs import Costs, Tally
from benchmarks.time_saved.figures import table_for
from benchmarks.time_saved.running import Contender, run_commits, run_recording
from benchmarks.time_saved.tasks import draw_in_turn
from benchmarks.time_saved.variants import program_for

_USUAL = Costs()


@click.command(help=__doc__)
@click.argument("sources", type=EXISTING, nargs=-1, required=True)
@click.option("--model", "models", multiple=True, required=True, help="As the setting, or none.")
@click.option("--peer", help="The command of another repofill, which is run with each model too.")
@click.option("--plain-prompt", is_flag=True, help="Also run each model without the anchor.")
@click.option("--commits", default=6, help="From each repository, for about 250 keys each.")
@click.option("--changes", type=int, help="Play only so many of a recording's first changes.")
@click.option("--threads", type=int)
@click.option("--min-confidence", type=float)
@click.option("--key-seconds", default=_USUAL.key, show_default=True)
@click.option("--menu-seconds", default=_USUAL.menu, show_default=True)
@click.option("--reading-seconds", default=_USUAL.reading, show_default=True)
@click.option("--char-seconds", default=_USUAL.reading_char, show_default=True, help="Of reading.")
@click.option("--simulated", is_flag=True, help="Wait for each reply, and for nothing else.")
@click.option("--show", is_flag=True, help="Print each suggestion that is read.")
def main(
    sources: tuple[Path, ...],
    models: tuple[str, ...],
    peer: str | None,
    plain_prompt: bool,
    commits: int,
    changes: int | None,
    threads: int | None,
    min_confidence: float | None,
    key_seconds: float,
    menu_seconds: float,
    reading_seconds: float,
    char_seconds: float,
    simulated: bool,
    show: bool,
) -> None:
    costs, contenders = Costs(key_seconds, menu_seconds, reading_seconds, char_seconds), []
    for model in models:
        file = Path(model)
        name, path = (file.stem, str(file.resolve())) if file.is_file() else (model, model)
        settings = {"model": path, "threads": threads, "min_confidence": min_confidence}
        contenders.append(Contender(name, program_for(is_unhurried=simulated), settings))
        if plain_prompt:
            program = program_for(is_unhurried=simulated, has_plain_prompt=True)
            contenders.append(Contender(f"Plain prompt, {name}", program, settings))
        if peer:
            contenders.append(Contender(f"The peer, {name}", shlex.split(peer), settings))
    if repositories := [each for each in sources if each.is_dir()]:
        if not (sittings := draw_in_turn(repositories, commits)):
            raise click.ClickException("No commit there adds enough source.")
        _report("Commits", run_commits(sittings, contenders, costs, real_time=not simulated), show)
    for recording in (read_recording(each) for each in sources if each.is_file()):
        played = recording._replace(changes=recording.changes[:changes])
        tallies = run_recording(played, contenders, costs, real_time=not simulated)
        _report(recording.name, tallies, show)


def _report(title: str, tallies: Iterable[tuple[Contender, Tally]], show: bool) -> None:
    results: dict[str, list[Tally]] = defaultdict(list)
    with suppress(KeyboardInterrupt):
        for contender, tally in tallies:
            results[contender.name].append(tally)
            if show:
                seconds = f"{tally.seconds:.1f} s for {tally.seconds_by_hand:.1f} by hand"
                print(f"{tally.name}, {contender.name}: {seconds}")
                for head, text, tail, is_right in tally.shown:
                    print(f"  {'+' if is_right else '-'} {head.lstrip()}‸{text!r}   {tail}")
    if results:
        count = min(map(len, results.values()))
        print(f"{title}: {table_for({name: each[:count] for name, each in results.items()})}\n")
