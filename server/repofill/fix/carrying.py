"""Writes a past fix's new code at a match, in the names and the indentation of that place."""

import re
from collections.abc import Iterator, Sequence

from repofill.fix.code import SEPARATORS, Code
from repofill.fix.fixed import is_fixed
from repofill.fix.matching import PatternMatch, binding_key
from repofill.fix.target import Target
from repofill_index.api.files import LineEdit
from repofill_index.api.history import (
    CLOSERS,
    IMPORT,
    LINE_BREAK,
    OPENERS,
    is_declared,
    is_free_name,
    is_literal,
    is_name,
    tokenize,
)

_TAB_COLUMNS = 8
_DELIMITERS = SEPARATORS | CLOSERS | OPENERS.keys()
_EMBEDDED_NAME = re.compile(r"(?<=\{)[A-Za-z_]\w*")


class _Unfit(Exception):
    """The fix can't be written here."""


def carry(matches: Sequence[PatternMatch], target: Target) -> LineEdit | None:
    """An edit of the target's code at all of the matches, which come in order.

    Of those that overlap, the last is taken.
    """
    code = target.window
    edited, free = code.tokens.source, len(code.texts)
    for match in reversed(matches):
        start, end = match.site
        try:
            pieces = list(_new_core(match, target))
        except _Unfit:
            continue
        new = tokenize("".join(map("".join, pieces)).split("\n")).texts[1:-1]
        if end > free or is_fixed(match, target, new) or not _has_same_blocks(match, code):
            continue
        left, right = _gaps(match, code)
        head, tail = edited[: code.tokens.ends[start - 1]], edited[code.tokens.starts[end] :]
        middle = "".join(gap + text for gap, text in pieces)
        edited, free = _joined(_joined(head, left + middle), right + tail), start - 1
    old, new = (text.split("\n")[1:-1] for text in (code.tokens.source, edited))
    return target.edit_from(target.window_start, old, new)


def _new_core(match: PatternMatch, target: Target) -> Iterator[tuple[str, str]]:
    """Each piece of it, after the white space that parts it from the last."""
    pattern, code = match.pattern, target.window
    new, place = pattern.new, pattern.start
    keys = sorted(match.bindings, key=len, reverse=True)
    while place < pattern.new_end:
        gap = new.tokens.gap_before(place) if place > pattern.start else ""
        text = new.texts[place]
        key = next((key for key in keys if _stands_at(key, match, code, place)), None)
        if key is not None:
            span, end = match.bindings[key], place + len(key) - 1
            is_whole = new.texts[place - 1] in _DELIMITERS and new.texts[end] in _DELIMITERS
            is_call = new.texts[end] in ("(", "[")
            if not (key[0] or span in code.operands or (is_whole and not is_call)):
                # `a + b` would need brackets where `x` had none.
                raise _Unfit
            yield gap, code.tokens.spelling(*span)
            place = end
            continue
        if text == LINE_BREAK:
            gap, text = "", LINE_BREAK + _indentation(match, target, place)
        elif is_literal(text):
            text = _with_own_names(text, match, target)
        elif is_free_name(new.texts, place) and not _exists(match, target, place):
            raise _Unfit
        yield gap, text
        place += 1


def _stands_at(key: tuple[str, ...], match: PatternMatch, code: Code, place: int) -> bool:
    """A label is not the variable of the same name."""
    new, limit, end = match.pattern.new, match.pattern.new_end, place + len(key) - 1
    if key[1] != new.texts[place] or end > limit or binding_key(new, place, end) != key:
        return False
    is_label = len(key) == 2 and is_name(key[1]) and not (key[0] or is_free_name(new.texts, place))
    return not (is_label and is_free_name(code.texts, match.bindings[key][0]))


def _exists(match: PatternMatch, target: Target, place: int) -> bool:
    """For a name that nothing here stands for."""
    pattern = match.pattern
    new, name, line = pattern.new, pattern.new.texts[place], target.line_at(match.site[0])
    if all(IMPORT.match(text) for text in pattern.fix.hunk.after):
        return True
    for at in range(pattern.start, place + 1):
        if new.texts[at] == name and is_declared(new.texts, at):
            return True
    if place in new.variables:
        return target.sees(name, line)
    is_foreign = name not in pattern.fix.needs and name not in pattern.own_texts
    return is_foreign or target.mentions(name)


def _with_own_names(literal: str, match: PatternMatch, target: Target) -> str:
    """For a string with code in it."""

    def own(found: re.Match[str]) -> str:
        if span := match.bindings.get(("", found[0])):
            return target.window.tokens.spelling(*span)
        if literal[0] in "fF$" and not target.sees(found[0], target.line_at(match.site[0])):
            raise _Unfit
        return found[0]

    return _EMBEDDED_NAME.sub(own, literal)


def _indentation(match: PatternMatch, target: Target, place: int) -> str:
    """As many levels from the line where the core starts as it was in the past."""
    pattern = match.pattern
    if pattern.new.texts[place + 1] == LINE_BREAK:
        return ""
    past = pattern.new.tokens.indentation_at(place)
    past_base = pattern.old.tokens.indentation_at(pattern.start - 1)
    base = target.window.tokens.indentation_at(match.site[0] - 1)
    past_step = pattern.fix.step or target.step or "    "
    step = target.step or past_step
    if step == past_step and past.startswith(past_base):
        return base + past[len(past_base) :]
    levels = round((_width(past) - _width(past_base)) / _width(past_step))
    if len(base) + levels * len(step) < 0:
        raise _Unfit
    return base + step * levels if levels >= 0 else base[: len(base) + levels * len(step)]


def _width(indentation: str) -> int:
    return len(indentation.expandtabs(_TAB_COLUMNS))


def _has_same_blocks(match: PatternMatch, code: Code) -> bool:
    """Where lines are added or replaced, those around them must nest as they did in the past."""
    pattern = match.pattern
    breaks = [step for step in match.core if pattern.old.texts[step.past[0]] == LINE_BREAK]
    if LINE_BREAK in pattern.new.texts[pattern.start : pattern.new_end] and not pattern.adds_lines:
        after = (step for step in match.right if pattern.old.texts[step.past[0]] == LINE_BREAK)
        if (step := next(after, None)) and _opens(code, step.here[0]) > 0:
            breaks.append(step)
    return all(_opens(pattern.old, step.past[0]) == _opens(code, step.here[0]) for step in breaks)


def _opens(code: Code, place: int) -> int:
    """Whether a line break leads into a block (1), out of one (-1), or neither."""
    if place == 0 or code.texts[place + 1 : place + 2] in ([], [LINE_BREAK]):
        return 0
    before, after = (_width(code.tokens.indentation_at(at)) for at in (place - 1, place))
    return (after > before) - (after < before)


def _gaps(match: PatternMatch, code: Code) -> tuple[str, str]:
    """The white space on both sides of the new core: this place's own, unless the fix set it."""
    pattern, (start, end) = match.pattern, match.site
    old, new, here = pattern.old.tokens, pattern.new.tokens, code.tokens
    left, right = new.gap_before(pattern.start), new.gap_before(pattern.new_end)
    own_left = here.gap_before(start) if left == old.gap_before(pattern.start) else left
    own_right = here.gap_before(end) if right == old.gap_before(pattern.old_end) else right
    if pattern.new_end == pattern.start:
        return (own_left if left == old.gap_before(pattern.start) else own_right), ""
    if start == end:
        # There is one gap for two sides, and the new code goes with the side that agrees more.
        clings_right = bool(right) if left != right else len(match.right) >= len(match.left)
        return (own_left, right) if clings_right else (left, own_right)
    return own_left, own_right


def _joined(head: str, tail: str) -> str:
    """Two words must not become one."""
    return f"{head} {tail}" if re.fullmatch(r"\w\w", head[-1:] + tail[:1]) else head + tail
