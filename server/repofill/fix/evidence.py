"""How likely a match's patch is to be the right one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from repofill.fix.anchors import anchors_of
from repofill.fix.matching import MatchStep, PatternMatch
from repofill.fix.precedents import RetrievedFix
from repofill.fix.target import Target
from repofill_index.api.files import LineEdit
from repofill_index.api.history import MAX_REMOVED_LINES, is_literal, squeezed


class MatchFeatures(NamedTuple):
    """What is known of a match, or how much each of those things counts."""

    agreement: float
    """Of the changed lines with those here."""
    lesser_side: float
    """The same, before or after the change, whichever is less."""
    is_same_line: float
    rank: float
    added_tokens: float
    """Small edits come again, and what brings much that is new belongs to its own place."""
    adds_lines: float
    drops_literal: float
    swaps_variable: float
    """One for another, which is seldom right in a second place."""
    misses_selection: float
    """Changes fewer lines than the few that were selected, or more."""
    is_focused: float
    age: float


# In log-odds, from a logistic regression on other repositories than the benchmark reports.
WEIGHTS = MatchFeatures(
    agreement=0.8,
    lesser_side=0.45,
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
# Further matches that give the same patch, those that give others, and the intercept.
SUPPORT, RIVALS, PRIOR = 0.65, -0.6, -0.5
# These are set and not fitted. The replayed commits have too few added checks and releases, and no
# young history, in which a match has had few chances to be a coincidence. And all their lines need
# a change, whereas a match without an anchor is often at one that doesn't.
STOCK_LINE, YOUNG_HISTORY, UNANCHORED = 1.0, 1.4, -0.5
# A fix that was made for its own sake counts more, for this many commits with fixes.
# Most others belong to some work that is soon over.
DELIBERATE, MAX_DELIBERATE_AGE = 0.3, 300


def log_odds(match: PatternMatch, edit: LineEdit, precedent: RetrievedFix, target: Target) -> float:
    features = _features_of(match, edit, precedent, target)
    is_unanchored = anchors_of(match) is None
    is_sound = not (is_unanchored or features.swaps_variable)
    is_young = is_sound and precedent.is_among_few
    is_deliberate = is_sound and not is_young and _is_deliberate(match, precedent, target)
    if is_young or is_deliberate:
        features = features._replace(age=0, misses_selection=0)
    return (
        sum(feature * weight for feature, weight in zip(features, WEIGHTS, strict=True))
        + STOCK_LINE * _adds_stock_line(match)
        + YOUNG_HISTORY * is_young
        + DELIBERATE * is_deliberate
        + UNANCHORED * is_unanchored
    )


def _features_of(
    match: PatternMatch, edit: LineEdit, precedent: RetrievedFix, target: Target
) -> MatchFeatures:
    pattern, before = match.pattern, match.pattern.fix.hunk.before
    old, new, selected = pattern.old_core, pattern.new_core, len(target.selected)
    left, right = _sides(match)
    added = 0 if _adds_stock_line(match) else sum(text not in old for text in new)
    return MatchFeatures(
        agreement=_agreement([*match.core, *left, *right]),
        lesser_side=min(_agreement(left), _agreement(right)),
        is_same_line=bool(before) and squeezed(before) == squeezed(target.selected),
        rank=math.log1p(precedent.rank),
        added_tokens=math.log1p(added),
        adds_lines=pattern.adds_lines,
        drops_literal=pattern.drops_literal,
        swaps_variable=pattern.swaps_variable,
        misses_selection=0 < edit.removed != selected <= MAX_REMOVED_LINES,
        is_focused=precedent.is_focused,
        age=math.log1p(precedent.age),
    )


def chances(patches: Sequence[Sequence[float]]) -> list[float]:
    """For each of the patches for one place, from the log-odds of the matches that give it."""
    masses = [sum(map(math.exp, votes)) for votes in patches]
    total = sum(masses)
    odds = (
        math.exp(PRIOR + (1 - SUPPORT) * max(votes)) * mass**SUPPORT * (total / mass) ** RIVALS
        for votes, mass in zip(patches, masses, strict=True)
    )
    return [each / (1 + each) for each in odds]


def _is_deliberate(match: PatternMatch, precedent: RetrievedFix, target: Target) -> bool:
    pattern, (left, right) = match.pattern, _sides(match)
    is_clean = all(step.weight > 0 for step in (*match.core, *left, *right))
    # A new name, or something more in a line, is due whatever the arguments around it are.
    is_general = pattern.is_plain_replacement or not (pattern.old_core or pattern.adds_lines)
    return (
        precedent.is_focused
        and precedent.rank <= 1
        and precedent.age <= MAX_DELIBERATE_AGE
        and pattern.fix.path != target.path
        and (is_clean or is_general or pattern.adds_guard)
        and not (pattern.removes_lines or pattern.drops_literal)
    )


def _adds_stock_line(match: PatternMatch) -> bool:
    """A check, or one call on nothing but what the match has found, such as `free(text)`."""
    pattern, new = match.pattern, match.pattern.new
    if not pattern.adds_lines or pattern.adds_guard:
        return pattern.adds_guard
    used = {new.texts[at] for at in range(pattern.start, pattern.new_end) if at in new.variables}
    is_one_call = len(pattern.fix.hunk.after) == 1 and "(" in pattern.new_core
    is_bound = bool(used) and all(("", name) in match.bindings for name in used)
    return is_one_call and is_bound and not any(map(is_literal, pattern.new_core))


def _sides(match: PatternMatch) -> tuple[list[MatchStep], list[MatchStep]]:
    """As far as the past fix's own lines go."""
    own = range(*match.pattern.own)
    left, right = ([s for s in side if s.past[0] in own] for side in (match.left, match.right))
    return left, right


def _agreement(steps: Sequence[MatchStep]) -> float:
    return math.log1p(sum(step.weight for step in steps if step.is_same))
