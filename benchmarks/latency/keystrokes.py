"""Retypes some lines of PATH under ROOT. Every key waits for an answer of a fixed length."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.editor import Editor, Json
from benchmarks.latency.llama_server import InfillClient, llama_server
from benchmarks.options import EXISTING
from benchmarks.report import median_and_p95, percentile, table_of_rows
from benchmarks.tools import Repofill, Tool
from benchmarks.typist import Task, Typist
from repofill_index.files.text import read_text

_ANSWER_TOKENS = 10
_FAST_TYPING_SECONDS = 0.1
_SETTLED_SECONDS = 2.0


class Cost(NamedTuple):
    seconds: float
    evaluated_tokens: int
    generated_tokens: int
    prompt_tokens: int = 0


@click.command(help=__doc__)
@click.argument("root", type=EXISTING)
@click.argument("path")
@click.argument("first_line", type=int)
@click.argument("last_line", type=int)
@click.option("--model", type=EXISTING, required=True)
@click.option("--peer", type=EXISTING, required=True, help="The llama-server program.")
@click.option("--threads", default=2)
def main(
    root: Path, path: str, first_line: int, last_line: int, model: Path, peer: Path, threads: int
) -> None:
    lines = read_text(root / path).split("\n")
    text = "\n".join(lines[first_line - 1 : last_line])
    before = "\n".join([*lines[: first_line - 1], text.removesuffix(text.lstrip())])
    task = Task(root / path, before, text.lstrip(), "\n".join(["", *lines[last_line:]]))
    settings = {"model": str(model), "threads": threads, "context_tokens": 512}
    settings |= {"max_tokens": _ANSWER_TOKENS, "min_confidence": 0}

    cold, *ours = _our_costs(root, settings, task)
    while_typing = _seconds_to_first_answer_while_typing(root, settings, task)
    _, *theirs = _peer_costs(peer, model, threads, task)
    print(f"{len(ours)} keystrokes, {model.name}, {threads} threads\n")
    print(table_of_rows("Median, p95", {"repofill": _cells(ours), "llama-server": _cells(theirs)}))
    our_time, their_time = (percentile([c.seconds for c in costs], 50) for costs in (ours, theirs))
    print(f"\nMedian time: {their_time / our_time:.1f} times shorter.")
    print(f"repofill's last prompt had {ours[-1].prompt_tokens} tokens.")
    print(f"From cold, the first answer takes {cold.seconds:.1f} s at rest.")
    print(f"With a key every {_FAST_TYPING_SECONDS} s, it takes {while_typing:.1f} s.")


def _cells(costs: list[Cost]) -> dict[str, str]:
    return {
        "Prompt tokens": median_and_p95([cost.evaluated_tokens for cost in costs]),
        "Answer tokens": median_and_p95([cost.generated_tokens for cost in costs]),
        "Time": median_and_p95([cost.seconds for cost in costs], "s", digits=2),
    }


def _waits(tool: Tool, task: Task) -> Iterator[float]:
    """Seconds for the answer before the first key, and for that after each key."""
    typist = Typist(tool, task)
    while True:
        typist.start_clock()
        typist.ask()
        typist.read()
        yield typist.seconds_since_key
        if not typist.remaining:
            return
        typist.press()


def _our_costs(root: Path, settings: Json, task: Task) -> Iterator[Cost]:
    with Editor([root], settings) as editor:
        editor.settle()
        for keys, seconds in enumerate(_waits(Repofill(editor), task)):
            last = editor.status()["last"]
            yield Cost(seconds, *(last[field] for field in Cost._fields[1:]))
            if not keys:
                _wait_for_the_full_prompt(editor)


def _wait_for_the_full_prompt(editor: Editor) -> None:
    """The first answer comes from a short prompt, which would make every later token cheaper."""
    before = None
    while (now := editor.status()["model"]["evaluated_tokens"]) != before:
        before = now
        time.sleep(_SETTLED_SECONDS)


def _peer_costs(program: Path, model: Path, threads: int, task: Task) -> Iterator[Cost]:
    with llama_server(program, model, threads) as server:
        client = InfillClient(server.http, _ANSWER_TOKENS)
        for seconds in _waits(client, task):
            yield Cost(seconds, client.timings["prompt_n"], client.timings["predicted_n"])


def _seconds_to_first_answer_while_typing(root: Path, settings: Json, task: Task) -> float:
    """Types without a break until the prompt has been read, then waits for the answer."""
    with Editor([root], settings) as editor:
        editor.settle()
        typist, started = Typist(Repofill(editor), task), time.perf_counter()
        while typist.remaining:
            typist.ask()
            typist.rest(_FAST_TYPING_SECONDS)
            if editor.status()["last"]["generated_tokens"]:
                break
            typist.press()
        typist.ask()
        typist.read()
        return time.perf_counter() - started
