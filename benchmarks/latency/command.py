"""Retypes functions of the repositories at ROOTS in real time, and times each pause's wait."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, get_args

import click

from benchmarks.editor import Editor, Json
from benchmarks.latency.llama_server import llama_server
from benchmarks.latency.llama_vim import LlamaVim
from benchmarks.latency.retyping import Moment, Pause, choose_tasks, retype
from benchmarks.options import EXISTING
from benchmarks.processes import cpu_seconds
from benchmarks.report import median_and_p95, percentile, share, table_of_rows
from benchmarks.tools import Repofill

# A suggestion that takes longer than this has missed its pause, though it is still waited for.
_MISSED_SECONDS = 2.0
_OUTCOMES = ("model", "repository", "withheld", "missed")


class Run(NamedTuple):
    pauses: list[tuple[Pause, Json]]
    """Each with the tool's account of its suggestion."""
    evaluated_tokens: int
    cpu_seconds: float


@click.command(help=__doc__)
@click.argument("roots", nargs=-1, required=True, type=EXISTING)
@click.option("--model", type=EXISTING, required=True)
@click.option("--peer", type=EXISTING, help="The llama-server program. It needs a FIM model.")
@click.option("--answer-tokens", type=int, help="A fixed length, for a model with random weights.")
@click.option("--min-confidence", default=0.0)
@click.option("--functions", default=2, help="From each repository.")
@click.option("--characters", default=120, help="Typed of each function, up to a line's end.")
@click.option("--threads", default=2)
@click.option("--seed", default=0)
def main(
    roots: Sequence[Path],
    model: Path,
    peer: Path | None,
    answer_tokens: int | None,
    min_confidence: float,
    functions: int,
    characters: int,
    threads: int,
    seed: int,
) -> None:
    tasks = choose_tasks(roots, functions, characters, seed)
    settings = {"model": str(model), "threads": threads, "context_tokens": 512}
    settings |= {"max_tokens": answer_tokens, "min_confidence": min_confidence}
    with Editor(roots, settings) as editor:
        editor.settle()
        idle = cpu_seconds(editor.process.pid, with_children=True)
        ours = [(each, editor.status()["last"]) for each in retype(Repofill(editor), tasks, seed)]
        used = cpu_seconds(editor.process.pid, with_children=True) - idle
        runs = {"repofill": Run(ours, editor.status()["model"]["evaluated_tokens"], used)}
    if peer is not None:
        with (
            llama_server(peer, model, threads) as server,
            closing(LlamaVim(server.http, answer_tokens)) as tool,
        ):
            idle = cpu_seconds(server.process_id)
            theirs = [(each, {"source": "model"}) for each in retype(tool, tasks, seed)]
            used = cpu_seconds(server.process_id) - idle
        runs["llama.vim"] = Run(theirs, tool.evaluated_tokens, used)
    typed = sum(len(task.text) for task in tasks.values())
    print(f"{len(tasks)} functions, {typed} characters, {model.name}, {threads} threads\n")
    print(table_of_rows("Pause", {kind: _times(runs, kind) for kind in ("all", *get_args(Moment))}))
    print("\n" + table_of_rows("", {name: _outcomes(run) for name, run in runs.items()}))
    if full := [pause.seconds for pause, last in ours if last["generated_tokens"] == answer_tokens]:
        print(f"\nrepofill generated all {answer_tokens} tokens in {len(full)} pauses,", end=" ")
        print(f"which waited {percentile(full, 50):.2f} s at the median.")


def _times(runs: dict[str, Run], moment: str) -> dict[str, object]:
    waits = [[p.seconds for p, _ in r.pauses if moment in ("all", p.moment)] for r in runs.values()]
    cells: dict[str, object] = {"Count": len(waits[0])}
    for name, seconds in zip(runs, waits, strict=True):
        cells[f"{name}: median, p95"] = median_and_p95(seconds, "s", digits=2)
    if len(waits) > 1 and all(waits):
        ratios = (percentile(waits[1], rank) / percentile(waits[0], rank) for rank in (50, 95))
        cells["Ratio"] = "{:.1f}, {:.1f}".format(*ratios)
    return cells


def _outcomes(run: Run) -> dict[str, object]:
    counts = Counter(_outcome(pause, last["source"]) for pause, last in run.pauses)
    shown = [pause for pause, _ in run.pauses if pause.suggestion]
    return {
        **{outcome: share(counts[outcome], len(run.pauses)) for outcome in _OUTCOMES},
        "prompt tokens": f"{run.evaluated_tokens:,}",
        "CPU time": f"{run.cpu_seconds:.0f} s",
        "precision": f"{sum(pause.is_right for pause in shown)} of {len(shown)}",
        "characters saved": sum(len(pause.suggestion) for pause in shown if pause.is_right),
    }


def _outcome(pause: Pause, source: str) -> str:
    if pause.seconds > _MISSED_SECONDS:
        return "missed"
    return source if pause.suggestion else "withheld"
