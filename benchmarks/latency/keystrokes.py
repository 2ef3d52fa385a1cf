"""What one keystroke costs: every key waits for an answer of a fixed length."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import click
import httpx2
import numpy as np

from benchmarks.editor import Editor
from benchmarks.latency.peer import infill_request, llama_server
from benchmarks.latency.typist import Typist
from benchmarks.options import EXISTING
from repofill_index.files.text import read_text

_ANSWER_TOKENS = 10
_FAST_TYPING_SECONDS = 0.1
_SETTLED_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class Cost:
    seconds: float
    evaluated: int
    generated: int
    prompt: int = 0


@click.command()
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
    """Retype some lines of PATH, a file in the repository at ROOT."""
    lines = read_text(root / path).split("\n")
    target = "\n".join(lines[first_line - 1 : last_line])
    indent = target[: len(target) - len(target.lstrip())]
    before = "\n".join([*lines[: first_line - 1], indent])
    passage = (before, target.lstrip(), "\n".join(["", *lines[last_line:]]), 0)
    settings = {"model": str(model), "threads": threads, "context_tokens": 512}
    settings |= {"max_tokens": _ANSWER_TOKENS, "min_confidence": 0}

    ours = list(_our_costs(root, path, settings, Typist(*passage)))
    starved = _seconds_to_first_answer_while_typing(root, path, settings, Typist(*passage))
    theirs = list(_peer_costs(peer, model, threads, Typist(*passage)))
    print(f"{len(ours) - 1} keystrokes, {model.name}, {threads} threads\n")
    print("| | Prompt tokens, median | p95 | Answer tokens, median | Time, median | p95 |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, costs in (("repofill", ours[1:]), ("llama-server", theirs[1:])):
        tokens = np.percentile([cost.evaluated for cost in costs], [50, 95])
        seconds = np.percentile([cost.seconds for cost in costs], [50, 95])
        answer = median(cost.generated for cost in costs)
        cells = [f"{n:.0f}" for n in (*tokens, answer)] + [f"{n:.2f} s" for n in seconds]
        print(f"| {name} | {' | '.join(cells)} |")
    ratio = median(c.seconds for c in theirs[1:]) / median(c.seconds for c in ours[1:])
    print(f"\nMedian time: {ratio:.1f} times shorter.")
    print(f"repofill's last prompt had {ours[-1].prompt} tokens.")
    print(f"From cold, the first answer takes {ours[0].seconds:.1f} s at rest.")
    print(f"With a key every {_FAST_TYPING_SECONDS} s, it takes {starved:.1f} s.")


def _our_costs(
    root: Path, path: str, settings: dict[str, object], typist: Typist
) -> Iterator[Cost]:
    with Editor([root], settings) as editor:
        editor.settle()
        uri = editor.open(root / path, typist.text)
        while True:
            started = time.perf_counter()
            editor.suggest(uri, typist.cursor)
            seconds = time.perf_counter() - started
            last = editor.status()["last"]
            yield Cost(
                seconds, last["evaluated_tokens"], last["generated_tokens"], last["prompt_tokens"]
            )
            if not typist.remaining:
                return
            if not typist.keys:
                _wait_for_the_full_prompt(editor)
            edit = typist.press()
            editor.replace(uri, edit.start, edit.end, edit.text)


def _wait_for_the_full_prompt(editor: Editor) -> None:
    """The first answer came from a short one, which would make every later token cheaper."""
    before = None
    while (now := editor.status()["model"]["evaluated_tokens"]) != before:
        before = now
        time.sleep(_SETTLED_SECONDS)


def _peer_costs(program: Path, model: Path, threads: int, typist: Typist) -> Iterator[Cost]:
    with llama_server(program, model, threads) as peer, httpx2.Client(trust_env=False) as client:
        while True:
            request = infill_request(typist.text, typist.cursor)
            request |= {"n_predict": _ANSWER_TOKENS, "ignore_eos": True}
            started = time.perf_counter()
            reply = client.post(f"{peer.url}/infill", json=request, timeout=None)
            timings = reply.raise_for_status().json()["timings"]
            yield Cost(time.perf_counter() - started, timings["prompt_n"], timings["predicted_n"])
            if not typist.remaining:
                return
            typist.press()


def _seconds_to_first_answer_while_typing(
    root: Path, path: str, settings: dict[str, object], typist: Typist
) -> float:
    """Types without a break until the prompt has been read, then waits for the answer."""
    with Editor([root], settings) as editor:
        editor.settle()
        uri = editor.open(root / path, typist.text)
        started = time.perf_counter()
        while typist.remaining:
            editor.ask("textDocument/inlineCompletion", editor.place(uri, typist.cursor))
            time.sleep(_FAST_TYPING_SECONDS)
            if editor.status()["last"]["generated_tokens"]:
                break
            edit = typist.press()
            editor.replace(uri, edit.start, edit.end, edit.text)
        editor.suggest(uri, typist.cursor)
        return time.perf_counter() - started
