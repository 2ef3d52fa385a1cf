"""Plots keys saved against precision."""

from collections import defaultdict
from pathlib import Path

import click
from matplotlib.figure import Figure

from benchmarks.keys.figures import precision, saved
from benchmarks.keys.passages import draw_in_turn
from benchmarks.keys.retyping import Tally
from benchmarks.keys.running import Contender, run
from benchmarks.keys.unhurried import MODEL_ALONE, NO_DEADLINE
from benchmarks.options import EXISTING

_CONFIDENCES = (0.7, 0.82, 0.92)


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--model", type=EXISTING, required=True)
@click.option("--passages", default=2, help="From each repository.")
@click.option("--out", type=click.Path(path_type=Path), required=True, help="A PNG file.")
def main(repositories: tuple[Path, ...], model: Path, passages: int, out: Path) -> None:
    sources = {
        "Mixed": (NO_DEADLINE, str(model)),
        "The model alone": (MODEL_ALONE, str(model)),
        "The repository alone": (NO_DEADLINE, "none"),
    }
    contenders = [
        Contender(name, program, {"model": setting, "min_confidence": confidence})
        for name, (program, setting) in sources.items()
        for confidence in _CONFIDENCES
    ]
    results: dict[tuple[str, float], list[Tally]] = defaultdict(list)
    drawn = draw_in_turn(repositories, passages)
    for contender, tally in run(drawn, contenders, real_time=False, learning=True):
        results[contender.name, contender.settings["min_confidence"]].append(tally)
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for name in sources:
        runs = [results[name, confidence] for confidence in _CONFIDENCES]
        points = [(100 * precision(each).value, 100 * saved(each).value) for each in runs]
        axes.plot(*zip(*points, strict=True), marker="o", label=name)
        for confidence, (right, keys) in zip(_CONFIDENCES, points, strict=True):
            axes.annotate(str(confidence), (right, keys), (4, 4), textcoords="offset points")
            print(f"{name} at {confidence}: {keys:.1f}% saved, {right:.1f}% right")
    axes.set(xlabel="Suggestions right, %", ylabel="Keys saved, %", title=model.stem)
    axes.margins(0.12)
    axes.legend()
    figure.savefig(out, dpi=110)
