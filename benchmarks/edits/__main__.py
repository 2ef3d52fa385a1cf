"""Replays commits over LSP: `python -m benchmarks.edits REPOSITORY...`."""

from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.commits import (
    parent_files,
    write_changes,
)
from benchmarks.editor import Editor, private_folders
from benchmarks.edits.commits import SMALL_EDITS, draw_commits
from benchmarks.edits.replaying import Outcomes, ask_baseline, replay, server_asker
from benchmarks.options import EXISTING
from benchmarks.quality.statistics import ratio


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--commits", default=60, help="From each repository.")
def main(repositories: tuple[Path, ...], commits: int) -> None:
    results: dict[str, list[Outcomes]] = defaultdict(list)
    for repository in repositories:
        with TemporaryDirectory() as scratch:
            root, files = Path(scratch, "tree").resolve(), dict[str, str]()
            home = private_folders(scratch)
            for commit in draw_commits(repository, commits):
                write_changes(root, files, commit)
                files = parent_files(commit)
                with Editor([root], {"model": "none"}, environment=home) as editor:
                    editor.settle()
                    results["repofill"].append(replay(commit, server_asker(editor, root, commit)))
                results["A simple matcher"].append(replay(commit, ask_baseline))
    _print_table(results)
    print(f"Those with up to {SMALL_EDITS} edits:", end=" ")
    _print_table(
        {n: [e for e in found if e.edits.total() <= SMALL_EDITS] for n, found in results.items()}
    )


def _print_table(results: dict[str, list[Outcomes]]) -> None:
    edits = sum(each.edits.total() for each in results["repofill"])
    print(f"{len(results['repofill'])} commits, {edits:,} edits\n")
    print("| | Predicted | Offers right | Of renames | Of signatures | Of the rest | Time, p95 |")
    print("| --- " * 7 + "|")
    for name, found in results.items():
        print(f"| {name} | {' | '.join(_cells(found))} |")
    print()


def _cells(found: list[Outcomes]) -> list[str]:
    right = [each.predicted.total() for each in found]
    shares = [
        ratio(right, [each.edits.total() for each in found]),
        ratio(right, [each.offers for each in found]),
        *(
            ratio([each.predicted[kind] for each in found], [each.edits[kind] for each in found])
            for kind in ("rename", "signature", "other")
        ),
    ]
    slow = np.percentile([wait for each in found for wait in each.milliseconds], 95)
    cells = [f"{s.value:.1%} ({100 * s.low:.0f} to {100 * s.high:.0f})" for s in shares]
    return [*cells, f"{slow:.0f} ms"]


if __name__ == "__main__":
    main()
