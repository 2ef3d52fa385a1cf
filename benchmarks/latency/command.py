"""Real typing in real time: how long each pause waits for its suggestion."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import click
import numpy as np
import psutil

from benchmarks.editor import Editor
from benchmarks.latency.llama_vim import LlamaVim
from benchmarks.latency.ours import Ours
from benchmarks.latency.peer import llama_server
from benchmarks.latency.script import MISSED_SECONDS, Moment, Pause, choose_passages, replay
from benchmarks.options import EXISTING
from benchmarks.quality.cases import Case


@dataclass(frozen=True, slots=True)
class Run:
    name: str
    pauses: list[Pause]
    evaluated_tokens: int
    cpu_seconds: float


@click.command()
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
    """Retype functions of the repositories at ROOTS."""
    passages = choose_passages(roots, functions, characters, seed)
    settings = {"model": str(model), "threads": threads, "context_tokens": 512}
    settings |= {"max_tokens": answer_tokens, "min_confidence": min_confidence}
    with Editor(roots, settings) as editor:
        editor.settle()
        idle = _cpu_seconds(editor.process.pid)
        ours = Ours(editor)
        pauses = [pause for passage in passages for pause in replay(ours, passage, seed)]
        used = _cpu_seconds(editor.process.pid) - idle
        runs = [Run("repofill", pauses, ours.evaluated_tokens, used)]
    if peer is not None:
        runs.append(_run_peer(peer, model, threads, answer_tokens, passages, seed))
    typed = sum(len(passage.answer) for passage in passages)
    print(f"{len(passages)} functions, {typed} characters, {model.name}, {threads} threads\n")
    _print_times(runs)
    _print_outcomes(runs)
    if full := [pause.seconds for pause in pauses if pause.reply.tokens == answer_tokens]:
        print(f"\nrepofill wrote all {answer_tokens} tokens in {len(full)} pauses,", end=" ")
        print(f"which waited {np.median(full):.2f} s at the median.")


def _run_peer(
    program: Path,
    model: Path,
    threads: int,
    answer_tokens: int | None,
    passages: list[Case],
    seed: int,
) -> Run:
    with llama_server(program, model, threads) as peer:
        idle = _cpu_seconds(peer.process.pid)
        tool = LlamaVim(peer.url, answer_tokens)
        try:
            pauses = [pause for passage in passages for pause in replay(tool, passage, seed)]
            used = _cpu_seconds(peer.process.pid) - idle
        finally:
            tool.close()
        return Run("llama.vim", pauses, tool.evaluated_tokens, used)


def _cpu_seconds(pid: int) -> float:
    process = psutil.Process(pid)
    return sum(sum(each.cpu_times()[:2]) for each in (process, *process.children(recursive=True)))


def _print_times(runs: list[Run]) -> None:
    print("| Pause | Count | " + " | ".join(f"{run.name}: p50, p95" for run in runs) + " | Ratio |")
    print("| --- " * (len(runs) + 3) + "|")
    for moment in ("all", *get_args(Moment)):
        groups = [[p.seconds for p in run.pauses if moment in ("all", p.moment)] for run in runs]
        if all(groups):
            times = [np.percentile(group, [50, 95]) for group in groups]
            cells = [f"{p50:.2f} s, {p95:.2f} s" for p50, p95 in times]
            ratios = "{:.1f}, {:.1f}".format(*times[1] / times[0]) if len(runs) > 1 else ""
            print(f"| {moment} | {len(groups[0])} | {' | '.join(cells)} | {ratios} |")


def _print_outcomes(runs: list[Run]) -> None:
    outcomes = ("model", "repository", "withheld", "missed")
    titles = [*outcomes, "prompt tokens", "CPU time", "precision", "characters saved"]
    print(f"\n| | {' | '.join(titles)} |\n" + "| --- " * (len(titles) + 1) + "|")
    for run in runs:
        counts = Counter(map(_outcome, run.pauses))
        shown = [pause for pause in run.pauses if pause.reply.text]
        cells = [f"{counts[outcome] / len(run.pauses):.0%}" for outcome in outcomes]
        cells += [f"{run.evaluated_tokens:,}", f"{run.cpu_seconds:.0f} s"]
        cells.append(f"{sum(pause.right for pause in shown)} of {len(shown)}")
        cells.append(str(sum(len(pause.reply.text) for pause in shown if pause.right)))
        print(f"| {run.name} | {' | '.join(cells)} |")


def _outcome(pause: Pause) -> str:
    if pause.seconds > MISSED_SECONDS:
        return "missed"
    return pause.reply.source if pause.reply.text else "withheld"
