"""The chance that a patch is the right fix, by logistic regression over its matches."""

import math
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from repofill.quick_fix.retrieval import RetrievedFix
from repofill.rewrite.patterns.conditions import anchors_of
from repofill.rewrite.patterns.matching import MatchStep, PatternMatch
from repofill_index.api.files import LineEdit
from repofill_index.api.history import MAX_REMOVED_LINES, without_whitespace
from repofill_index.api.syntax import TokenRole


class MatchFeatures(NamedTuple):
    """The features of one match of a past fix, or their weights."""

    agreement: float
    """How well the tokens of the past fix's changed lines agree with those here."""
    weaker_side: float
    """The agreement of the tokens before the change or of those after it, whichever is less."""
    is_same_line: float
    rank: float
    added_tokens: float
    """Log of the number of new tokens. Small edits recur, and large ones seldom do."""
    adds_lines: float
    drops_literal: float
    swaps_variable: float
    """The fix replaces one variable by another, which is seldom right in a second place."""
    misses_selection: float
    """A few lines were selected, and the patch changes a different number of lines."""
    is_focused: float
    age: float


class PatchFeatures(NamedTuple):
    """A patch's features beyond those of its best match, or their weights."""

    prior: float
    support: float
    """Log of how much its other matches add to the odds of its best one."""
    rivals: float
    """Log of how much the matches of other patches add to the odds of its own."""


# In log-odds, fitted by `python -m benchmarks train fixes`.
WEIGHTS = MatchFeatures(
    agreement=0.8,
    weaker_side=0.45,
    is_same_line=0.7,
    rank=-0.3,
    added_tokens=-0.8,
    adds_lines=-1.9,
    drops_literal=1.15,
    swaps_variable=-1.1,
    misses_selection=-1.85,
    is_focused=0.3,
    age=-0.43,
)
PATCH_WEIGHTS = PatchFeatures(prior=-0.5, support=0.65, rivals=-0.6)
# These bonuses are set by hand. In a short history a match is less likely to be a coincidence, and
# the replayed commits have no short history to fit that on.
SHORT_HISTORY_BONUS = 1.4
# A fix with a commit of its own gets a bonus, until this many later commits have had fixes.
# Most other small changes are part of some larger work, and don't recur.
DELIBERATE_BONUS, MAX_DELIBERATE_AGE = 0.3, 300


def log_odds(match: PatternMatch, edit: LineEdit, precedent: RetrievedFix) -> float:
    features, bonus = features_and_bonus(match, edit, precedent)
    return sum(map(mul, features, WEIGHTS)) + bonus


def features_and_bonus(
    match: PatternMatch, edit: LineEdit, precedent: RetrievedFix
) -> tuple[MatchFeatures, float]:
    """The bonus is the part of a match's log-odds that is set by hand."""
    features = _features_of(match, edit, precedent)
    is_sound = bool(anchors_of(match)) and not features.swaps_variable
    is_short = is_sound and precedent.is_among_few
    is_deliberate = is_sound and not is_short and _is_deliberate(match, precedent)
    if is_short or is_deliberate:
        features = features._replace(age=0, misses_selection=0)
    return features, SHORT_HISTORY_BONUS * is_short + DELIBERATE_BONUS * is_deliberate


def _features_of(match: PatternMatch, edit: LineEdit, precedent: RetrievedFix) -> MatchFeatures:
    pattern, target, before = match.pattern, match.target, match.pattern.fix.hunk.before
    return MatchFeatures(
        agreement=_agreement([step for step in match.steps if step.past[0] in pattern.own]),
        weaker_side=min(map(_agreement, match.sides)),
        is_same_line=bool(before)
        and without_whitespace(before) == without_whitespace(target.selected),
        rank=math.log1p(precedent.rank),
        added_tokens=0 if _adds_boilerplate(match) else math.log1p(len(pattern.added)),
        adds_lines=pattern.adds_lines,
        drops_literal=TokenRole.LITERAL in pattern.dropped.values(),
        swaps_variable=pattern.swaps(TokenRole.VARIABLE),
        misses_selection=0 < edit.removed != len(target.selected) <= MAX_REMOVED_LINES,
        is_focused=precedent.is_focused,
        age=math.log1p(precedent.age),
    )


def chances(patches: Sequence[Sequence[float]]) -> list[float]:
    """The chance of each patch for one place, given the log-odds of each one's matches."""
    odds = (
        math.exp(max(votes) + sum(map(mul, features, PATCH_WEIGHTS)))
        for votes, features in zip(patches, patch_features(patches), strict=True)
    )
    return [each / (1 + each) for each in odds]


def patch_features(patches: Sequence[Sequence[float]]) -> list[PatchFeatures]:
    masses = [sum(map(math.exp, votes)) for votes in patches]
    total = sum(masses)
    return [
        PatchFeatures(prior=1, support=math.log(mass) - max(votes), rivals=math.log(total / mass))
        for votes, mass in zip(patches, masses, strict=True)
    ]


def _is_deliberate(match: PatternMatch, precedent: RetrievedFix) -> bool:
    pattern = match.pattern
    is_clean = all(step.weight > 0 for step in match.steps if step.past[0] in pattern.own)
    # A rename, or an addition within a line, applies whatever the surrounding arguments are.
    is_general = pattern.replaces_name or not (pattern.change or pattern.adds_lines)
    return (
        precedent.is_focused
        and precedent.rank <= 1
        and precedent.age <= MAX_DELIBERATE_AGE
        and pattern.fix.path != match.target.path
        and (is_clean or is_general or _adds_boilerplate(match))
        and bool(pattern.fix.hunk.after)
        and TokenRole.LITERAL not in pattern.dropped.values()
    )


def _adds_boilerplate(match: PatternMatch) -> bool:
    """Whether the fix adds a guard, or one call on matched variables, such as `free(text)`."""
    pattern = match.pattern
    if not pattern.adds_lines or pattern.adds_guard:
        return pattern.adds_lines
    used = [text for text, role in pattern.added.items() if role is TokenRole.VARIABLE]
    is_one_call = len(pattern.fix.hunk.after) == 1 and "(" in pattern.new_texts
    is_bound = bool(used) and all(("", name) in match.bindings for name in used)
    return is_one_call and is_bound and TokenRole.LITERAL not in pattern.added.values()


def _agreement(steps: Sequence[MatchStep]) -> float:
    return math.log1p(sum(step.weight for step in steps if step.is_same))
