"""Fits the weights that score a repeated edit, for `WEIGHTS` in `next_edit/features.py`."""

import asyncio
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import click

from benchmarks.commits import ParentTree
from benchmarks.edits.commits import SMALL_EDITS, Commit, CommitEdit, Replay, draw_commits
from benchmarks.edits.replaying import ReplayOffer, replay
from benchmarks.options import EXISTING
from benchmarks.training.regression import Row, comparison, fit, log_loss
from repofill.next_edit.features import WEIGHTS, RepeatFeatures
from repofill.next_edit.offer import NextEdit
from repofill.next_edit.predictor import EditPredictor, Moment
from repofill.next_edit.repeats import is_valid, repeats
from repofill.workspace.cursor import Cursor
from repofill.workspace.recent_edits import RecentEdits
from repofill.workspace.workspace import Workspace
from repofill_index.languages.registry import editor_id_of

# Validation is slow, so it is skipped for proposals too improbable ever to be offered.
_MIN_CHECKED_CHANCE = 0.2


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--commits", default=100, help="From each repository.")
def main(repositories: tuple[Path, ...], commits: int) -> None:
    rows = [row for repository in repositories for row in rows_from(repository, commits)]
    weights = fit(rows)
    losses = log_loss(rows, WEIGHTS), log_loss(rows, weights)
    print(comparison(rows, RepeatFeatures._fields, WEIGHTS, weights, losses))


def rows_from(repository: Path, count: int) -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        tree, workspace = ParentTree(root), Workspace("the benchmark", print)
        with closing(workspace.add_folder(root)) as project:
            for number, commit in enumerate(draw_commits(repository, count, SMALL_EDITS)):
                # People don't always start at the top, as a diff does.
                first = Random(number).randrange(len(commit.edits)) * (number % 3 == 0)
                edits = commit.edits[first:] + commit.edits[:first]
                tree.check_out(commit)
                project.edits = RecentEdits()
                project.repository.scan(graph=False)
                yield from _rows(workspace, root, replace(commit, edits=edits))
                for path in commit.texts:
                    workspace.close(path)


def _rows(workspace: Workspace, root: Path, commit: Commit) -> list[Row]:
    rows: list[Row] = []
    predictor = EditPredictor(workspace.projects[root].index)

    def ask(
        state: Replay, made: list[CommitEdit], change: tuple[int, int, str]
    ) -> ReplayOffer | None:
        path = made[-1].path
        if path not in workspace.documents:
            workspace.open(path, root / path, editor_id_of(path), commit.texts[path])
        document = workspace.change(path, state.texts[path])
        cursor = Cursor(path, document.text, max(change[0], change[0] + len(change[2]) - 1))
        moment = asyncio.run(Moment.at(document, cursor))
        prediction, search = predictor.predict(moment, jumps=False), predictor.search(moment)
        found = list(repeats(search))
        for each in found:
            if each.chance > _MIN_CHECKED_CHANCE and not is_valid(search, each.offer):
                continue
            is_right = state.pending_edit_giving(*_applied(each.offer, state)) is not None
            # The proposals after one edit are far from independent, so each counts less.
            rows.append(Row(each.features, is_right, weight=len(found) ** -0.5))
        return ReplayOffer(*_applied(prediction.offer, state)) if prediction else None

    replay(commit, ask)
    return rows


def _applied(offer: NextEdit, state: Replay) -> tuple[str, str]:
    return offer.path, offer.edit.applied_to(state.texts.get(offer.path, offer.text))
