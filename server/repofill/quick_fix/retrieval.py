"""Retrieval: the past fixes whose buggy side is nearest to the code at hand."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from repofill.rewrite.patterns.target import Target
from repofill_index.api.history import FixTable, PastFix
from repofill_index.api.syntax import NAME_ROLES, CodeTokens, TokenRole, read_tokens

# So many fixes are retrieved. Retrieval ignores punctuation, so the right one is often not first.
RETRIEVED = 100
# The weight of a diagnostic's words beside the code's. They only reorder fixes for similar code.
MESSAGE_WEIGHT = 0.5
# The model's example is chosen among so many of the nearest fixes.
_SHOWN_AMONG = 10
# The share of equal tokens, all variables counting as equal, from which an example is shown.
MIN_LIKENESS = 0.7
# A commit with at most so many small changes is focused: say, a fix and its test.
_FOCUSED_FIXES = 2


@dataclass(frozen=True, slots=True)
class RetrievedFix:
    fix: PastFix
    rank: int
    """How many past fixes are nearer to the code at hand."""
    age: int
    """How many commits with fixes have come since."""
    is_focused: bool
    """Whether its commit made hardly any other small change."""
    is_among_few: bool
    """Whether the history has so few fixes that all are retrieved."""


@dataclass(frozen=True, slots=True)
class Example:
    """A past fix as it is shown to the model."""

    fix: PastFix
    before: tuple[str, ...]
    after: tuple[str, ...]
    likeness: float
    """The similarity of `before` and the target. 0 if they share no name, or the fix is made."""


def retrieve(table: FixTable, target: Target) -> list[RetrievedFix]:
    scores = table.scores("\n".join(target.selected)).hybrid
    if target.message and (rows := table.best_rows(target.path, scores, RETRIEVED)):
        told = table.scores_for_message(rows, target.message).hybrid
        scores[rows] += MESSAGE_WEIGHT * told.clip(min=0)
    return nearest(table, target, scores)


def nearest(table: FixTable, target: Target, scores: NDArray[np.float64]) -> list[RetrievedFix]:
    rows = table.rows_for(target.path)
    return [
        RetrievedFix(
            table.fixes[row],
            rank,
            table.ages[row],
            table.commit_sizes[table.ages[row]] <= _FOCUSED_FIXES,
            len(rows) < RETRIEVED,
        )
        for rank, row in enumerate(table.best_rows(target.path, scores, RETRIEVED))
    ]


def best_example(target: Target, precedents: Sequence[RetrievedFix]) -> Example | None:
    examples = (
        example for each in precedents[:_SHOWN_AMONG] for example in _examples(target, each.fix)
    )
    return max(examples, key=lambda example: example.likeness, default=None)


def _examples(target: Target, fix: PastFix) -> list[Example]:
    """The ways to show a fix to the model. An insertion is shown with either neighbouring line."""
    hunk, code, alike = fix.hunk, target.code, Indel.normalized_similarity
    above, below = hunk.above[-1:], hunk.below[:1]
    places = range(target.lines[0].first, target.lines[-1].last)
    own, names = (
        _shape(code, places),
        {code.texts[at] for at in places if code.roles[at] in NAME_ROLES},
    )

    def shape(lines: Sequence[str]) -> list[str]:
        past = read_tokens(fix.path, "\n".join(lines))
        return _shape(past, range(len(past.texts)))

    if hunk.before:
        sides = [(hunk.before, hunk.after)]
        is_fixed = alike(own, shape(hunk.after)) >= alike(own, shape(hunk.before))
    else:
        sides = [(above, above + hunk.after), (below, hunk.after + below)]
        added = shape([next(filter(str.strip, hunk.after))])
        lines = (_shape(code, range(line.first, line.last)) for line in code.lines)
        is_fixed = any(alike(added, line) >= MIN_LIKENESS for line in lines)

    def likeness(past: list[str]) -> float:
        return 0.0 if is_fixed or names.isdisjoint(past) else alike(own, past)

    return [
        Example(fix, before, after, likeness(shape(before))) for before, after in sides if after
    ]


def _shape(code: CodeTokens, places: range) -> list[str]:
    return ["" if code.roles[at] is TokenRole.VARIABLE else code.texts[at] for at in places]
