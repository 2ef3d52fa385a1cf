"""Fits the weights that score a quick fix, for `quick_fix/evidence.py`.

A patch's features are those of its best match, and the support and rivals that it has among the
others. These depend on the weights, so the fit starts from zero and is repeated several times.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import mul
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.fixes.cases import Case, draw_cases
from benchmarks.options import EXISTING
from benchmarks.training.regression import Row, comparison, fit, log_loss
from repofill.quick_fix import evidence
from repofill.quick_fix.patches import best_patches, history_patches
from repofill.quick_fix.retrieval import retrieve
from repofill.rewrite.patterns.apply_pattern import edits_like
from repofill_index.files.policy import Policy
from repofill_index.graph.graph import Graph
from repofill_index.search.encoder import load_encoder

_NAMES = evidence.MatchFeatures._fields + evidence.PatchFeatures._fields
_PACKAGED = (*evidence.WEIGHTS, *evidence.PATCH_WEIGHTS)
_ROUNDS = 10


class Candidate(NamedTuple):
    """One patch for a case."""

    matches: list[tuple[evidence.MatchFeatures, float]]
    """The features and the bonus of each match that gives it."""
    is_valid: bool
    is_right: bool


@click.command(help=__doc__)
@click.argument("repositories", type=EXISTING, nargs=-1, required=True)
@click.option("--commits", default=400, help="From each repository.")
def main(repositories: tuple[Path, ...], commits: int) -> None:
    cases = [
        candidates_for(case)
        for repository in repositories
        for case in draw_cases(repository, load_encoder("auto"), commits)
        if case.is_among_few and case.target.is_fixable
    ]
    weights = fit_in_rounds(cases)
    rows, packaged_rows = list(rows_of(cases, weights)), list(rows_of(cases, _PACKAGED))
    losses = log_loss(packaged_rows, _PACKAGED), log_loss(rows, weights)
    print(comparison(rows, _NAMES, _PACKAGED, weights, losses))


def candidates_for(case: Case) -> list[Candidate]:
    target, retrieved = case.target, retrieve(case.memory, case.target)
    # As for `repofill fix`, the validator knows only the file at hand.
    names, matches = Graph(Policy(None), lambda path: None).names, defaultdict(list)
    for past in retrieved:
        for match, edit in edits_like(past.fix, target):
            matches[edit].append(evidence.features_and_bonus(match, edit, past))
    return [
        Candidate(
            matches[patch.edit],
            is_valid=bool(best_patches(names, target, [patch], 0.0)),
            is_right=case.is_fixed_by(patch.edit),
        )
        for patch in history_patches(target, retrieved)
    ]


def fit_in_rounds(cases: Sequence[list[Candidate]]) -> list[float]:
    weights = [0.0] * len(_NAMES)
    for _ in range(_ROUNDS):
        weights = fit(list(rows_of(cases, weights)))
    return weights


def rows_of(cases: Sequence[list[Candidate]], weights: Sequence[float]) -> Iterator[Row]:
    """An invalid patch counts as a rival, but gets no row, since it is never offered."""
    for candidates in cases:
        votes = [
            [sum(map(mul, features, weights)) + bonus for features, bonus in each.matches]
            for each in candidates
        ]
        for each, own, more in zip(candidates, votes, evidence.patch_features(votes), strict=True):
            features, bonus = each.matches[own.index(max(own))]
            if each.is_valid:
                yield Row((*features, *more), each.is_right, offset=bonus)
