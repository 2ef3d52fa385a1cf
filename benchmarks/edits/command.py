"""Replays commits over LSP."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.commits import ParentTree
from benchmarks.editor import JUMPS, Editor, private_folders
from benchmarks.edits.commits import SMALL_EDITS, draw_commits
from benchmarks.edits.replaying import Outcomes, ask_baseline, replay, server_asker
from benchmarks.options import EXISTING, server_program
from benchmarks.report import percentile, pooled_share, table, table_of_rows


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--commits", default=60, help="From each repository.")
@click.option("--show", is_flag=True, help="Print each offer that is none of the commit's edits.")
@server_program
def main(repositories: tuple[Path, ...], commits: int, show: bool, program: Sequence[str]) -> None:
    results: dict[str, list[Outcomes]] = defaultdict(list)
    for repository in repositories:
        with TemporaryDirectory() as scratch:
            root, home = Path(scratch, "tree").resolve(), private_folders(scratch)
            tree = ParentTree(root)
            for commit in draw_commits(repository, commits):
                tree.check_out(commit)
                with Editor(
                    [root], {"model": "none"}, environment=home, program=program, abilities=JUMPS
                ) as editor:
                    editor.settle()
                    ask = server_asker(editor, root, commit)
                    results["repofill"].append(replay(commit, ask, shows_wrong=show))
                results["A simple matcher"].append(replay(commit, ask_baseline))
    _print_table(results)
    print(f"Those with up to {SMALL_EDITS} edits:", end=" ")
    _print_table(
        {n: [e for e in found if e.edits.total() <= SMALL_EDITS] for n, found in results.items()}
    )


def _print_table(results: dict[str, list[Outcomes]]) -> None:
    edits = sum(each.edits.total() for each in results["repofill"])
    print(f"{len(results['repofill'])} commits, {edits:,} edits\n")
    print(table_of_rows("", {name: _cells(found) for name, found in results.items()}) + "\n")
    offers = [offer for each in results["repofill"] for offer in each.offers]
    jumps = [jump for each in results["repofill"] for jump in each.jumps]
    rows = []
    for kind in sorted({each.kind for each in offers + jumps}):
        own, pointed = ([each for each in found if each.kind == kind] for found in (offers, jumps))
        exact, steps = sum(each.is_exact for each in own), sum(each.is_step for each in own)
        rows.append([kind, len(own), exact, steps, len(pointed), sum(e.is_exact for e in pointed)])
    print(table(["Kind", "Offers", "Right", "Or a step", "Jumps", "To an edit"], rows))
    print()


def _cells(found: list[Outcomes]) -> dict[str, str]:
    right = [each.predicted.total() for each in found]
    offers = [len(each.offers) for each in found]
    cells = {
        "Predicted": pooled_share(right, [each.edits.total() for each in found]),
        "Offers right": pooled_share(right, offers),
        "Or a step": pooled_share([sum(o.is_step for o in each.offers) for each in found], offers),
    }
    pointed = [sum(jump.is_exact for jump in each.jumps) for each in found]
    cells["Pointed at"] = pooled_share(pointed, [each.edits.total() for each in found])
    for kind, title in (("rename", "renames"), ("signature", "signatures"), ("other", "the rest")):
        predicted = [each.predicted[kind] for each in found]
        cells[f"Of {title}"] = pooled_share(predicted, [each.edits[kind] for each in found])
    slow = percentile([wait for each in found for wait in each.milliseconds], 95)
    return cells | {"Time, p95": f"{slow:.0f} ms"}
