"""A long day in an editor, with faults: `python -m benchmarks soak --model MODEL.gguf`.

Exits with 1 unless every request is answered once, the text never diverges, nothing fails inside
the server, its memory levels off, and no process is left.
"""

import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click
import psutil

from benchmarks.editor import Editor, Json, framed, private_folders

_INLINE = "textDocument/inlineCompletion"
_PIECES = (
    *("cart", "cart.", "total", "order", " = ", "(", ")", ", ", "def ", "return ", ":", "    "),
    *("\n", "\n", "\r\n", "\r", "\f", "\u2028", "é", "🦊", "\ud83d", '"', "# "),
)
# All of a text this short is in the prompt, which is how it is compared with the editor's.
_MAX_TEXT_CHARS = 240
_OPEN_FILES = ("main.py", "lib/util.py", "app.ts", "notes.md")
_FILES_ON_DISK = 40
# In each round the model is loaded, used, killed, used again, and then switched off for the rest.
_ROUND_STEPS = 2_500
_KILL_STEP, _MODEL_STEPS = 100, 200
_SAMPLE_STEPS = 50
# From the run's second quarter to its last.
_MAX_GROWTH = 1.1
_PATIENCE_SECONDS = 60
_INTERNAL_ERROR = -32603


@dataclass(frozen=True, slots=True)
class Report:
    steps: Counter[str]
    requests: int
    megabytes: list[float]
    """The server's median in each quarter of the run."""
    failures: dict[str, int]


@click.command(help=__doc__)
@click.option("--model", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--steps", default=50_000, help="Edits and requests.")
@click.option("--seed", default=0)
def main(model: Path, steps: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        report = soak(Path(folder), model.absolute(), steps, seed)
    levels_off = report.megabytes[3] <= _MAX_GROWTH * report.megabytes[1]
    print(", ".join(f"{name} {count:,}" for name, count in report.steps.most_common()))
    print(f"requests: {report.requests:,}")
    for name, count in report.failures.items():
        print(f"{name}: {count}")
    print("MB in each quarter:", ", ".join(f"{size:.1f}" for size in report.megabytes))
    sys.exit(0 if levels_off and not any(report.failures.values()) else 1)


def soak(folder: Path, model: Path, steps: int, seed: int = 0) -> Report:
    root = folder / "shop"
    (root / "lib").mkdir(parents=True)
    private = private_folders(folder / "home")
    with (
        (folder / "log").open("wb") as log,
        Editor([root], {"model": "none"}, environment=private, log=log) as editor,
    ):
        day = _Day(editor, root, random.Random(seed))
        sizes = []
        for step in range(steps):
            day.drive_model(model, step % _ROUND_STEPS)
            day.take_step()
            if step % _SAMPLE_STEPS == 0:
                sizes.append(day.server.memory_info().rss / 1e6)
        failures = day.finish()
    failures["tracebacks in the log"] = (folder / "log").read_text().count(" ERROR ")
    quarters = [sizes[len(sizes) * n // 4 : len(sizes) * (n + 1) // 4] for n in range(4)]
    return Report(day.steps, len(day.replies), list(map(statistics.median, quarters)), failures)


class _Day:
    def __init__(self, editor: Editor, root: Path, chance: random.Random) -> None:
        self.server = psutil.Process(editor.process.pid)
        self.steps: Counter[str] = Counter()
        self.replies: list[Future[Json]] = []
        self._editor, self._root, self._chance = editor, root, chance
        self._uris = [editor.open(root / name, "") for name in _OPEN_FILES]
        self._uri, self._cursor = self._uris[0], 0
        self._model = "none"
        self._workers: set[psutil.Process] = set()
        self._diverged = 0

    def take_step(self) -> None:
        """One edit or request, and now and then a fault before it."""
        faults: dict[Callable[[], None], float] = {
            self._send_malformed: 3,
            self._change_file: 3,
            self._reopen: 1,
            self._change_settings: 0.5,
        }
        work: dict[Callable[[], None], float] = {
            self._edit: 55,
            self._ask: 25,
            self._ask_and_wait: 8,
            self._ask_and_cancel: 6,
            self._compare_text: 6,
        }
        for actions in [faults] * (self._chance.random() < 0.05) + [work]:
            [action] = self._chance.choices(list(actions), list(actions.values()))
            self.steps[action.__name__.strip("_").replace("_", " ")] += 1
            action()

    def drive_model(self, model: Path, step: int) -> None:
        if step in (0, _MODEL_STEPS):
            self._model = "none" if step else str(model)
            self._change_settings()
        if step == _KILL_STEP:
            self._ask()
            self.steps["kill worker"] += 1
            for worker in self._note_workers():
                worker.kill()
            self._editor.wait_until(lambda _: not set(self.server.children()) <= self._workers)
        if step in (0, _KILL_STEP):
            self._editor.wait_until(lambda status: status["model"]["state"] == "ready")
            self._note_workers()

    def finish(self) -> dict[str, int]:
        for uri in self._uris:
            self._uri = uri
            self._compare_text()
        self._note_workers()
        wait(self.replies, _PATIENCE_SECONDS)
        errors = [reply.result().get("error") or {} for reply in self.replies if reply.done()]
        self._editor.call("shutdown", None)
        self._editor.notify("exit", None)
        code = self._editor.process.wait(_PATIENCE_SECONDS)
        time.sleep(1)
        return {
            "unanswered": len(self.replies) - len(errors),
            # Text that is not JSON gets a reply without an id.
            "answered twice": sum(r["id"] is not None for r in self._editor.unexpected_replies),
            "internal errors": sum(error.get("code") == _INTERNAL_ERROR for error in errors),
            "texts diverged": self._diverged,
            "processes left": sum(map(_is_alive, self._workers)),
            "exit code": code,
        }

    def _edit(self) -> None:
        chance = self._chance
        if chance.random() < 0.05:
            self._uri = chance.choice(self._uris)
        text = self._editor.texts[self._uri]
        start = end = min(self._cursor, len(text))
        if len(text) > _MAX_TEXT_CHARS or chance.random() < 0.1:
            start, end = sorted(chance.choices(range(len(text) + 1), k=2))
        start, end = _outside_line_end(text, start), _outside_line_end(text, end)
        typed = chance.choice(_PIECES)
        self._editor.replace(self._uri, start, end, typed)
        self._cursor = start + len(typed)

    def _ask(self) -> None:
        self._request(_INLINE, self._place())

    def _ask_and_wait(self) -> None:
        self._ask()
        wait(self.replies[-1:], _PATIENCE_SECONDS)

    def _ask_and_cancel(self) -> None:
        self._editor.notify("$/cancelRequest", {"id": self._request(_INLINE, self._place())})

    def _compare_text(self) -> None:
        text = self._editor.texts[self._uri]
        self._request("repofill/context", self._editor.place(self._uri, len(text)))
        prompt = self.replies[-1].result(_PATIENCE_SECONDS)["result"]["prompt"]
        plain = re.sub("\r\n?", "\n", text).replace("\ud83d", "\ufffd")
        # The file comes last: a line with its name, and its text among the format's markers.
        name = self._uri.rpartition("/")[2]
        ending = rf"{re.escape(name)}.*\n{re.escape(plain)}\Z"
        self._diverged += not re.search(ending, re.sub(r"<[^<>\s]+>", "", prompt))

    def _send_malformed(self) -> None:
        junk: object = self._chance.choice(
            [None, 5, [], {"position": "here"}, {"textDocument": {}}]
        )
        self._request(self._chance.choice([_INLINE, "repofill/context", "no/such"]), junk)
        self._editor.notify("textDocument/didChange", junk)
        self._editor.write(self._chance.choice([framed(b"{"), b"Content-Length: x\r\n\r\n"]))

    def _change_file(self) -> None:
        file = self._root / f"lib/part_{self._chance.randrange(_FILES_ON_DISK)}.py"
        if file.exists() and self._chance.random() < 0.3:
            file.unlink()
        else:
            text = "".join(self._chance.choices(_PIECES, k=200))
            file.write_text(text, encoding="utf-8", errors="replace")

    def _reopen(self) -> None:
        self._compare_text()
        text = self._editor.texts[self._uri]
        self._editor.close(self._uri)
        self._editor.open(self._uri, text)

    def _change_settings(self) -> None:
        settings = {
            "model": self._model,
            "threads": 1,
            "context_tokens": self._chance.choice([0, 32]),
            "max_tokens": self._chance.choice([2, 4]),
            "min_confidence": self._chance.choice([0.7, 0.7, "a mistake"]),
            "exclude": self._chance.choice([[], [], ["part_1*"]]),
        }
        self._editor.notify("workspace/didChangeConfiguration", {"settings": settings})

    def _place(self) -> Json:
        text = self._editor.texts[self._uri]
        offset = _outside_line_end(text, min(self._cursor, len(text)))
        return self._editor.place(self._uri, offset, manual=self._chance.random() < 0.05)

    def _request(self, method: str, params: object) -> int:
        number, reply = self._editor.ask(method, params)
        self.replies.append(reply)
        return number

    def _note_workers(self) -> list[psutil.Process]:
        workers = self.server.children()
        self._workers.update(workers)
        return workers


def _outside_line_end(text: str, offset: int) -> int:
    """A position can't name the middle of a CRLF."""
    return offset - (offset > 0 and text[offset - 1 : offset + 1] == "\r\n")


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


if __name__ == "__main__":
    main()
