"""What tables and a growing log cost."""

import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.editor import Editor, private_folders
from benchmarks.options import EXISTING
from benchmarks.processes import cpu_seconds, peak_bytes

_TABLES, _TABLE_BYTES = 100, 1_000_000
_REST_SECONDS = 30
_LOG_LINE = "2026-01-01 10:00:00 INFO customer 1234 signed in\n"


@click.command()
@click.argument("folder", type=EXISTING)
def main(folder: Path) -> None:
    """Serves a copy of FOLDER as it is, and then with 100 MB of tables and a log."""
    with TemporaryDirectory() as scratch:
        root = Path(scratch, "folder")
        shutil.copytree(folder, root, symlinks=True, ignore=shutil.ignore_patterns(".git*"))
        _serve("without data", root, Path(scratch, "first"), Path(scratch, "elsewhere.log"))
        rows = "".join(
            f"{n},Customer {n},{n} Elm Road,{n * 7}\n" for n in range(_TABLE_BYTES // 30)
        )
        for number in range(_TABLES):
            # Every tenth has the suffix `.txt`, so only its text shows that it is a table.
            file = root / f"table{number}.{'csv' if number % 10 else 'txt'}"
            file.write_text(rows[:_TABLE_BYTES])
        (root / "server.log").write_text(_LOG_LINE * (_TABLE_BYTES // len(_LOG_LINE)))
        _serve("with data", root, Path(scratch, "second"), root / "server.log")


def _serve(title: str, root: Path, cache: Path, log: Path) -> None:
    with Editor([root], {"model": "none"}, environment=private_folders(cache)) as editor:
        editor.settle()
        time.sleep(3)
        before = cpu_seconds(editor.process.pid)
        for _ in range(_REST_SECONDS):
            with log.open("a") as file:
                file.write(_LOG_LINE)
            time.sleep(1)
        resting = cpu_seconds(editor.process.pid) - before
        peak = peak_bytes(editor.process.pid) / 1e6
    print(f"{title}: {peak:.0f} MB at most, {resting:.2f} s of CPU in {_REST_SECONDS} s at rest")
