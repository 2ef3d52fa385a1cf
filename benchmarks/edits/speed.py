"""Times next edits in a large folder of Python."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import click

from benchmarks.editor import Editor
from benchmarks.options import EXISTING, server_program
from benchmarks.report import median_and_p95, table_of_rows

# For each kind of change: where to make it, the text to insert, and at how many matches of a name.
_CHANGES = {
    "rename": (r"(?<=def )([a-z]\w+)()\(", "_now", 1),
    "signature": (r"(?<=def )([a-z]\w+)\(\w+()[,)]", ", extra", 1),
    "repeat": (r"\.([a-z]\w+)\(\w+()\)", ", fresh=True", 2),
    "field": (r"(?m)^ {8}self\.(\w+) = \1()$", "\n        self.extra = None", 1),
    "parameter": (r"def __init__\(self, \w+, (\w+)()[,)]", ", extra", 1),
    "async": (r"(?m)^(?=.*?def ([a-z]\w+)\() *()(?=def )", "async ", 1),
    "import": (r"(?m)^ +(\w+) = .*\w()$", " or Decimal(0)", 1),
    "other": (r"(?m)^ +(\w+) = .*\w()$", " or 0", 1),
}
_TAKEN_OFFERS = 3


class Wait(NamedTuple):
    """In milliseconds, from the first request after an edit."""

    first_answer: float
    last_answer: float
    """The final answer. While the server searches in steps, the editors ask again at once."""
    has_offer: bool


@click.command(help=__doc__)
@click.argument("folder", type=EXISTING)
@click.option("--files", default=60, help="For each kind of change.")
@server_program
def main(folder: Path, files: int, program: Sequence[str]) -> None:
    rng, sources = Random(0), sorted(folder.resolve().rglob("*.py"))
    waits: dict[str, list[Wait]] = defaultdict(list)
    with Editor([folder], {"model": "none"}, program=program) as editor:
        editor.settle()
        for kind, (pattern, added, times) in _CHANGES.items():
            for file in rng.sample(sources, files):
                text = file.read_text(errors="replace")
                if found := list(re.finditer(pattern, text)):
                    name = rng.choice(found)[1]
                    offsets = [each.start(2) for each in found if each[1] == name][:times]
                    waits[kind] += _waits(editor, editor.open(file, text), offsets, added)
                    editor.close(file.as_uri())
    waits["all"] = [wait for each in waits.values() for wait in each]
    print(table_of_rows("Median, p95", {kind: _cells(each) for kind, each in waits.items()}))


def _cells(waits: list[Wait]) -> dict[str, object]:
    columns = {
        "First answer": [wait.first_answer for wait in waits],
        "Until an offer": [wait.last_answer for wait in waits if wait.has_offer],
        "Until there is none": [wait.last_answer for wait in waits if not wait.has_offer],
    }
    return {"Edits": len(waits), **{name: median_and_p95(ms, "ms") for name, ms in columns.items()}}


def _waits(editor: Editor, uri: str, offsets: list[int], added: str) -> Iterator[Wait]:
    """Inserts the text at each offset, and then accepts a few offers in the same file."""
    edits = [(at + n * len(added), at + n * len(added), added) for n, at in enumerate(offsets)]
    command = None
    for _ in range(len(edits) + _TAKEN_OFFERS):
        if not edits:
            return
        start, end, text = edits.pop(0)
        editor.replace(uri, start, end, text)
        if command:
            editor.call("workspace/executeCommand", command)
        params, times = editor.place(uri, start + len(text)) | {"inSteps": True}, []
        started, answer = time.perf_counter(), dict[str, Any](inSteps=True)
        while answer.get("inSteps"):
            answer = editor.call("repofill/nextEdit", params)
            times.append(1000 * (time.perf_counter() - started))
        yield Wait(times[0], times[-1], bool(offers := answer["edits"]))
        for offer in offers if not edits else ():
            if offer["textDocument"]["uri"] == uri:
                start, end = (editor.offset(uri, offer["range"][at]) for at in ("start", "end"))
                edits, command = [(start, end, offer["text"])], offer["command"]
