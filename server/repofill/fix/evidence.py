"""Whether a match is more than a coincidence, and how likely its patch is to be the right one."""

import math
from collections.abc import Sequence

from repofill.fix.code import Code
from repofill.fix.matching import Match
from repofill.fix.pattern import Pattern
from repofill.fix.precedents import Precedent
from repofill.fix.target import Target
from repofill_index.history.tokens import ACCESSORS, is_literal, is_name

# Weights in log-odds, from a logistic regression on other repositories than the benchmark reports.
# How well the two places agree:
AGREEMENT, SAME_SHAPE, BARE_SIDE, RANK = 0.8, 0.3, -0.6, -0.5
# Small edits come again, and what brings much that is new belongs to its own place.
ADDED_TOKENS, NOVEL_NAMES, ADDS_LINES, REMOVES_LINES = -0.8, -0.4, -1.8, 0.4
# A literal seldom matches by chance. A name that the file is full of is hardly wrong.
DROPS_LITERAL, OTHER_USES = 1.4, -0.15
# The commit, and further matches that give the same patch:
FOCUSED_COMMIT, AGE, SUPPORT = 0.7, -0.55, 0.75
# These two are set and not fitted: the replayed commits have too few added checks, and no young
# history, in which a match has had few chances to be a coincidence.
GUARD, YOUNG_HISTORY = 0.5, 1.0
# A fix that was made for its own sake is a lesson, and stays one for this many commits with fixes.
# Most others belong to some work that is soon over.
LESSON_AGE = 300
# With its quotes. `3`, `200` and `"w"` mean something else in each place.
MIN_TELLING_LITERAL_CHARS = 10
_DEFINERS = ("def", "fn", "func", "function")


def anchors_of(match: Match) -> frozenset[int] | None:
    """Punctuation and variables are alike everywhere, so the words near the change must agree.

    Gives their places in the past code, or None if they don't.
    """
    pattern, old = match.pattern, match.pattern.old
    core = range(pattern.start, pattern.old_end)
    if dropped := [at for at in core if old.texts[at] in pattern.dropped and _is_telling(old, at)]:
        return frozenset(dropped)
    if not (match.left or match.right):
        return None
    same = {step.past[0] for step in match.core + match.left + match.right if step.is_same}
    words = [at for at in range(*pattern.own) if _is_word(pattern, at, at in same)]
    if not words:
        return frozenset() if _is_whole(match) else None
    nearest = min(words, key=lambda at: max(pattern.start - at, at + 1 - pattern.old_end))
    names = [at for at in words if is_name(old.texts[at])]
    if (nearest in same or pattern.adds_lines) and not same.isdisjoint(names or words):
        return frozenset({nearest})
    return None


def _is_telling(code: Code, place: int) -> bool:
    text = code.texts[place]
    return is_name(text) or (is_literal(text) and len(text) >= MIN_TELLING_LITERAL_CHARS)


def _is_word(pattern: Pattern, place: int, is_same: bool) -> bool:
    """A field that is only read, or a name that is being defined, may be any other."""
    code = pattern.old
    before, text, after = code.texts[place - 1 : place + 2]
    is_about_members = not ACCESSORS.isdisjoint(code.texts[pattern.start : pattern.old_end + 1])
    is_field = before in ACCESSORS and after != "(" and not is_about_members
    is_parameter = after == "=" and (place, place + 1) in pattern.kept
    is_free = is_field or is_parameter or (before in _DEFINERS and place < pattern.start)
    return text.isidentifier() and place not in code.variables and (is_same or not is_free)


def log_odds(match: Match, precedent: Precedent, target: Target) -> float:
    pattern, old = match.pattern, match.pattern.old
    near = [step for step in match.left + match.right if step.past[0] in range(*pattern.own)]
    steps = [*match.core, *near]
    old_core = old.texts[pattern.start : pattern.old_end]
    new_core = pattern.new.texts[pattern.start : pattern.new_end]
    is_guard = pattern.adds_guard
    added = [] if is_guard else [text for text in new_core if text not in old_core]
    novel = {text for text in added if is_name(text) or is_literal(text)} - set(old.texts)
    drops_literal = any(map(is_literal, pattern.dropped))
    is_clean = all(step.weight > 0 for step in steps)
    uses = min((target.text.count(text) for text in pattern.dropped if is_name(text)), default=0)
    is_lesson = (
        precedent.is_focused
        and precedent.rank <= 1
        and precedent.age <= LESSON_AGE
        and pattern.fix.path != target.path
        and (is_clean or is_guard)
        and not (drops_literal or pattern.removes_lines)
    )
    return (
        AGREEMENT * math.log1p(sum(step.weight for step in steps if step.is_same))
        + SAME_SHAPE * (is_clean and _is_whole(match))
        + BARE_SIDE * ((not match.left) + (not match.right))
        + RANK * math.log1p(precedent.rank)
        + ADDED_TOKENS * math.log1p(len(added))
        + NOVEL_NAMES * math.log1p(len(novel))
        + ADDS_LINES * pattern.adds_lines
        + REMOVES_LINES * pattern.removes_lines
        + DROPS_LITERAL * drops_literal
        + OTHER_USES * math.log1p(uses)
        + FOCUSED_COMMIT * precedent.is_focused
        + AGE * math.log1p(precedent.age) * (not is_lesson)
        + GUARD * is_guard
        + YOUNG_HISTORY * precedent.is_among_few
    )


def chance(votes: Sequence[float]) -> float:
    """Of a patch, from the log-odds of each match that gives it."""
    best = max(votes)
    support = sum(math.exp(vote - best) for vote in votes)
    return 1 / (1 + math.exp(-best - SUPPORT * math.log(support)))


def _is_whole(match: Match) -> bool:
    """Whether it reaches both ends of the past fix's own lines."""
    pattern = match.pattern
    start = match.left[-1].past[0] if match.left else pattern.start
    end = match.right[-1].past[1] if match.right else pattern.old_end
    return start <= pattern.own[0] and end >= pattern.own[1]
