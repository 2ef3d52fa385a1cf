"""Whether a match is more than a coincidence."""

from repofill.fix.code import Code
from repofill.fix.matching import PatternMatch
from repofill.fix.pattern import EditPattern
from repofill_index.api.history import ACCESSORS, is_literal, is_name

# With its quotes. `3`, `200` and `"w"` mean something else in each place.
MIN_TELLING_LITERAL_CHARS = 10

_DEFINERS = ("def", "fn", "func", "function")


def is_plausible(match: PatternMatch) -> bool:
    """Without an anchor it is weak evidence, but many such matches may agree on one patch."""
    pattern = match.pattern
    agreeing = sum(map(bool, (match.left, pattern.dropped, match.right)))
    is_hinted = agreeing > 1 or pattern.drops_literal
    needs_anchor = pattern.adds_lines or pattern.swaps_literal or not is_hinted
    return not needs_anchor or anchors_of(match) is not None


def anchors_of(match: PatternMatch) -> frozenset[int] | None:
    """Punctuation and variables are alike everywhere, so the words near the change must agree.

    Gives their places in the past code, or None if they don't.
    """
    pattern, old = match.pattern, match.pattern.old
    core = range(pattern.start, pattern.old_end)
    if dropped := [at for at in core if old.texts[at] in pattern.dropped and _is_telling(old, at)]:
        return frozenset(dropped)
    if not (match.left or match.right):
        return None
    same = {step.past[0] for step in match.steps if step.is_same}
    words = [at for at in range(*pattern.own) if _is_word(pattern, at, at in same)]
    if not words:
        return frozenset() if match.is_whole else None
    nearest = min(words, key=pattern.distance_from_core)
    names = [at for at in words if is_name(old.texts[at])]
    if (nearest in same or pattern.adds_lines) and not same.isdisjoint(names or words):
        return frozenset({nearest})
    return None


def _is_telling(code: Code, place: int) -> bool:
    text = code.texts[place]
    return is_name(text) or (is_literal(text) and len(text) >= MIN_TELLING_LITERAL_CHARS)


def _is_word(pattern: EditPattern, place: int, is_same: bool) -> bool:
    """A field that is only read, or a name that is being defined, may be any other."""
    code = pattern.old
    before, text, after = code.texts[place - 1 : place + 2]
    is_about_members = not ACCESSORS.isdisjoint(code.texts[pattern.start : pattern.old_end + 1])
    is_field = before in ACCESSORS and after != "(" and not is_about_members
    is_parameter = after == "=" and (place, place + 1) in pattern.kept
    is_free = is_field or is_parameter or (before in _DEFINERS and place < pattern.start)
    return text.isidentifier() and place not in code.variables and (is_same or not is_free)
