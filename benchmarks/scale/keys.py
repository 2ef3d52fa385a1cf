"""What a key costs in files of growing length."""

import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.editor import Editor
from benchmarks.options import EXISTING
from benchmarks.processes import cpu_seconds

_LENGTHS = (500, 5_000, 30_000)
_TYPED = "result = self.parser.parse_args(arguments, namespace=None)\n" * 3
_ROUNDS = 3


@click.command()
@click.argument("folder", type=EXISTING)
def main(folder: Path) -> None:
    """Types in the middle of files that are joined from FOLDER's Python, with no model."""
    lines = [
        line
        for file in sorted(folder.glob("*.py"))
        for line in file.read_text("utf-8", "replace").splitlines(keepends=True)
    ]
    costs = {}
    for length in _LENGTHS:
        middle = next(n for n in range(length // 2, length) if lines[n].startswith("def "))
        above, below = "".join(lines[:middle]), "\n" + "".join(lines[middle:length])
        costs[length] = statistics.median(_seconds_a_key(above, below) for _ in range(_ROUNDS))
        ratio = costs[length] / costs[_LENGTHS[0]]
        print(f"{length:,} lines: {1000 * costs[length]:.1f} ms of CPU a key, {ratio:.1f} times")


def _seconds_a_key(above: str, below: str) -> float:
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "long.py")
        file.write_text(above + below, "utf-8")
        with Editor([file.parent], {"model": "none"}) as editor:
            uri = editor.open(file, above + below)
            editor.settle()
            editor.suggest(uri, len(above))
            before = cpu_seconds(editor.process.pid)
            for offset, key in enumerate(_TYPED, len(above)):
                editor.replace(uri, offset, offset, key)
                editor.suggest(uri, offset + 1)
            return (cpu_seconds(editor.process.pid) - before) / len(_TYPED)
