"""Times next edits in a large folder of Python: `python -m benchmarks.edits.speed FOLDER`."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random

import click
import numpy as np

from benchmarks.editor import Editor
from benchmarks.options import EXISTING

# Each is made at the first few matches of one name.
_CHANGES = {
    "rename": (r"(?<=def )([a-z]\w+)()\(", "_now", 1),
    "signature": (r"(?<=def )([a-z]\w+)\(\w+()[,)]", ", extra", 1),
    "repeat": (r"\.([a-z]\w+)\(\w+()\)", ", fresh=True", 2),
    "other": (r"(?m)^ +(\w+) = .*\w()$", " or 0", 1),
}
_TAKEN_OFFERS = 3


@click.command(help=__doc__)
@click.argument("folder", type=EXISTING)
@click.option("--files", default=60, help="For each kind of change.")
def main(folder: Path, files: int) -> None:
    chance, sources = Random(0), sorted(folder.resolve().rglob("*.py"))
    waits: dict[str, list[float]] = defaultdict(list)
    with Editor([folder], {"model": "none"}) as editor:
        editor.settle()
        for kind, (pattern, added, times) in _CHANGES.items():
            for file in chance.sample(sources, files):
                text = file.read_text(errors="replace")
                if found := list(re.finditer(pattern, text)):
                    name = chance.choice(found)[1]
                    offsets = [each.start(2) for each in found if each[1] == name][:times]
                    waits[kind] += _waits(editor, editor.open(file, text), offsets, added)
                    editor.close(file.as_uri())
    waits["all"] = [wait for each in waits.values() for wait in each]
    print("| Change | Answers | Median | p95 |\n" + "| --- " * 4 + "|")
    for kind, each in waits.items():
        median, slow = np.percentile(each, [50, 95])
        print(f"| {kind} | {len(each)} | {median:.0f} ms | {slow:.0f} ms |")


def _waits(editor: Editor, uri: str, offsets: list[int], added: str) -> Iterator[float]:
    """In milliseconds. It then takes a few offers in the same file."""
    edits = [(at + n * len(added), at + n * len(added), added) for n, at in enumerate(offsets)]
    command = None
    for _ in range(len(edits) + _TAKEN_OFFERS):
        if not edits:
            return
        start, end, text = edits.pop(0)
        editor.replace(uri, start, end, text)
        if command:
            editor.call("workspace/executeCommand", command)
        started = time.perf_counter()
        offers = editor.call("repofill/nextEdit", editor.place(uri, start + len(text)))["edits"]
        yield 1000 * (time.perf_counter() - started)
        for offer in offers if not edits else ():
            if offer["textDocument"]["uri"] == uri:
                start, end = (editor.offset(uri, offer["range"][at]) for at in ("start", "end"))
                edits, command = [(start, end, offer["text"])], offer["command"]


if __name__ == "__main__":
    main()
