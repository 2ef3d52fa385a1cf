"""Whether code that matches a past fix has been fixed already, in that way or another."""

from itertools import dropwhile, takewhile

from repofill.fix.code import places_of
from repofill.fix.matching import PatternMatch
from repofill.fix.pattern import GUARDS
from repofill.fix.target import Target
from repofill_index.api.history import LINE_BREAK, is_name, is_variable, tokenize


def is_fixed(match: PatternMatch, target: Target, new: list[str]) -> bool:
    """`new` is the tokens that would take the place of the match's site."""
    pattern, code, (start, end) = match.pattern, target.window, match.site
    if code.texts[start:end] == pattern.new_core:
        return True
    # What the fix replaced is here what it would be replaced with, and only additions are left.
    was_replaced = pattern.old_core != pattern.new_core[: len(pattern.old_core)]
    if was_replaced and code.texts[start:end] == new[: end - start]:
        return True
    # Code that a fix only added to still matches once it is fixed.
    if len(new) <= end - start:
        return False
    if any(at <= start and end <= at + len(new) for at in places_of(new, code.texts)):
        return True
    if not set(code.texts[start:end]) <= set(new):
        return False
    if pattern.adds_lines:
        first = list(takewhile(LINE_BREAK.__ne__, dropwhile(LINE_BREAK.__eq__, new)))
        return bool(first) and _has_line(match, target, first)
    if new == ["await"] and code.texts[start - 1] == "=":
        rest = tokenize(target.rest_of_block(target.line_at(start))).texts
        return bool(places_of(["await", code.texts[start - 2], LINE_BREAK], rest))
    low = max(place for place in code.breaks if place < start)
    high = min(place for place in code.breaks if place >= end)
    words = [text for text in new if text.isidentifier() and text not in code.texts[start:end]]
    return bool(words) and words[0] in code.texts[low:high] and words[0] not in pattern.own_texts


def _has_line(match: PatternMatch, target: Target, added: list[str]) -> bool:
    """Or one to the same end: a check of the same variable, or the same call further down."""
    if places_of(added, target.window.texts):
        return True
    line = target.line_at(match.site[0] + 1)
    rest = target.rest_of_block(line)
    if not match.pattern.adds_guard:
        call = list(dropwhile(lambda text: not is_name(text), added))
        return "(" in call and bool(places_of(call, tokenize(rest).texts))
    texts = [*added, LINE_BREAK]
    checked = {text for place, text in enumerate(added) if is_variable(texts, place)}
    beside = (tokenize([text]).texts for text in rest[:1])
    return any(other[1] in GUARDS and not checked.isdisjoint(other) for other in beside)
