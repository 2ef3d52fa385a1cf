"""Writes an example's new code at a match, with the names and the indentation of that place."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from repofill.rewrite.patterns.comments import SpacedToken, joined, with_comments
from repofill.rewrite.patterns.conditions import CONDITIONS
from repofill.rewrite.patterns.matching import PatternMatch, find_matches
from repofill.rewrite.patterns.pattern import Shape, operand_key, pattern_of
from repofill.rewrite.patterns.target import Target
from repofill.rewrite.replacement import Span
from repofill_index.api.files import LineEdit
from repofill_index.api.history import PastFix
from repofill_index.api.syntax import CodeTokens, TokenRole, needs_brackets

_NO_VARIABLE = re.compile(r"""(?<=\w\.)\w+|\b\w+(?=\()|\b[A-Z0-9]\w*|(?<=["'])\w+(?=["'])""")
_EMBEDDED_NAME = re.compile(r"(?<=\{)[A-Za-z_]\w*")


def edits_like(fix: PastFix, target: Target) -> Iterator[tuple[PatternMatch, LineEdit]]:
    """The edits that repeat a fix in a fixable target, with their matches. Not yet validated."""
    pattern = pattern_of(fix) if _may_match(fix, target) else None
    if pattern is None or not set(pattern.dropped).issubset(target.code.texts):
        return
    found = find_matches(pattern, target)
    matches = [match for match in found if all(holds(match) for holds in CONDITIONS)]
    for match in matches:
        if pattern.shape is Shape.LINES:
            edit = _edit_of_lines(match)
        else:
            edit = _edit_within_lines(matches if pattern.replaces_name else [match])
        # An edit that changes no line means that the fix has been made here already.
        if edit.removed or pattern.adds_lines:
            yield match, edit


def _may_match(fix: PastFix, target: Target) -> bool:
    """A quick test that saves parsing most examples: the words they removed must be here."""
    before, after = "\n".join(fix.hunk.before), "\n".join(fix.hunk.after)
    start, end = target.code.lines[0].start, target.code.lines[-1].end
    words = (word for word in _NO_VARIABLE.findall(before) if word not in after)
    return all(target.text.find(word, start, end) >= 0 for word in words)


def _edit_within_lines(matches: Sequence[PatternMatch]) -> LineEdit:
    """The edit for matches, given in order. Of overlapping matches, the last is taken."""
    code, first, last = matches[0].target.code, matches[0].site[0], max(m.site[1] for m in matches)
    # An insertion between two lines may belong to either of them.
    reach = range(first - (first == last), last + (first == last))
    lines = [line for line in code.lines if line.first < reach.stop and reach.start < line.last]
    base, free = lines[0].first, last
    tokens = _tokens_of(code, (base, lines[-1].last))
    for match in reversed(matches):
        start, end = (place - base for place in match.site)
        if match.site[1] > free:
            continue
        left, right = _edges(match)
        new = [t._replace(gap=t.gap if at else left) for at, t in enumerate(_new_core(match))]
        tokens[start : end + 1] = new + [t._replace(gap=right) for t in tokens[end : end + 1]]
        free = match.site[0]
    return with_comments(code, lines, tokens)


def _edges(match: PatternMatch) -> Iterator[str]:
    """The white space on each side of the new core: this place's own, unless the example set it."""
    pattern = match.pattern
    core, new_core = pattern.core, pattern.new_core
    sides = (core.start, new_core.start), (core.stop, new_core.stop)
    for here, (past, place) in zip(match.site, sides, strict=True):
        was, now = _gap(pattern.old, past), _gap(pattern.new, place)
        own = _gap(match.target.code, here)
        if pattern.core or "\n" not in was + own:
            yield own if was == now or "\n" in own + now else now
        else:
            # An insertion between two lines is joined to one of them.
            yield own if "\n" in now else now


def _edit_of_lines(match: PatternMatch) -> LineEdit:
    """The edit that adds or replaces whole lines, with the example's blank lines."""
    code, hunk, (start, end) = match.target.code, match.pattern.fix.hunk, match.site
    rows, new = code.text.split("\n"), _new_core(match)
    if start < end:
        edit = with_comments(code, [line for line in code.lines if start <= line.first < end], new)
        row, stop = edit.start, edit.start + edit.removed
        if not (new or edit.lines):
            row -= not hunk.before[0] and rows[row - 1 : row] == [""]
            stop += not hunk.before[-1] and rows[stop : stop + 1] == [""]
        return LineEdit(row, stop - row, edit.lines)
    # A comment on a line of its own belongs to the code below it.
    row = code.text.count(
        "\n", 0, code.line_at(start - 1).end + 1 if start else code.lines[0].start
    )
    row += start == len(code.texts) and code.lines[-1].end == len(code.text)
    row += min(_count_blank(hunk.above[::-1]), _count_blank(rows[row:-1]))
    head, tail = (("",) * _count_blank(side) for side in (hunk.after, hunk.after[::-1]))
    return LineEdit(row, 0, (*head, *joined(new).split("\n")[1:], *tail))


def _count_blank(lines: Sequence[str]) -> int:
    return len(list(takewhile(lambda line: not line.strip(), lines)))


def _new_core(match: PatternMatch) -> list[SpacedToken]:
    pattern, code, new = match.pattern, match.target.code, match.pattern.new
    tokens: list[SpacedToken] = []
    operands: list[Span] = []
    place = pattern.new_core.start
    while place < pattern.new_core.stop:
        gap, text = _gap(new, place), new.texts[place]
        if place in new.margins:
            blanks = new.gap_before(place).count("\n") if tokens else 1
            gap = "\n" * blanks + _margin(match, new.margins[place])
        ends = (end for end in new.reaches.get((place, 1), ()) if end <= pattern.new_core.stop)
        end = max((e for e in ends if operand_key(new, (place, e)) in match.bindings), default=0)
        if end:
            first, *rest = _tokens_of(code, match.bindings[operand_key(new, (place, end))])
            if rest:
                operands.append((len(tokens), len(tokens) + 1 + len(rest)))
            tokens += [first._replace(gap=gap), *rest]
        else:
            is_literal = new.roles[place] is TokenRole.LITERAL
            tokens.append(SpacedToken(gap, _with_own_names(text, match) if is_literal else text))
        place = end or place + 1
    if pattern.shape is Shape.OPERAND and len(tokens) > 1:
        operands.append((0, len(tokens)))
    for span in operands:
        _add_brackets(match, tokens, span)
    return tokens


def _add_brackets(match: PatternMatch, tokens: list[SpacedToken], span: Span) -> None:
    """Puts brackets around an operand, if precedence would split it among its new neighbours."""
    code, (first, last), (start, end) = match.target.code, match.site, span
    following = "" if code.starts_line(last) and code.parsed is None else code.text_at(last)
    texts = [code.text_at(first - 1), *(token.text for token in tokens), following]
    if texts[start] in "(,=" and texts[end + 1] in "),;":
        return
    head = code.text[: code.offsets[first - 1][1]] if first else ""
    tail = code.text[code.offsets[last - 1][1] :] if last else "\n" + code.text
    if match.pattern.shape is not Shape.LINES:
        tokens[0] = tokens[0]._replace(gap=_gap(code, first))
    stop = len(head + joined(tokens[:end]))
    offsets = stop - len(joined(tokens[start:end]).lstrip()), stop
    if needs_brackets(code.parsed, head + joined(tokens) + tail, *offsets):
        tokens[start] = tokens[start]._replace(text=f"({tokens[start].text}")
        tokens[end - 1] = tokens[end - 1]._replace(text=f"{tokens[end - 1].text})")


def _tokens_of(code: CodeTokens, span: Span) -> list[SpacedToken]:
    return [SpacedToken(_gap(code, place), code.texts[place]) for place in range(*span)]


def _gap(code: CodeTokens, place: int) -> str:
    """The white space before a token, without comments or blank lines."""
    if code.starts_line(place):
        return "\n" + code.margins.get(place, "")
    gap = code.gap_before(place)
    return gap[len(gap.rstrip()) :]


def _with_own_names(literal: str, match: PatternMatch) -> str:
    """Replaces the example's variables inside a format string with this place's own."""

    def own(found: re.Match[str]) -> str:
        span = match.bindings.get(("", found[0]))
        return joined(_tokens_of(match.target.code, span)).strip() if span else found[0]

    return _EMBEDDED_NAME.sub(own, literal)


def _margin(match: PatternMatch, past: str) -> str:
    """A new line's indentation: as many levels from the core's first line as in the example."""
    pattern, code, old = match.pattern, match.target.code, match.pattern.old
    start, back = pattern.core.start, int(pattern.adds_lines)
    # Added lines go with the line above, unless only the one below is indented as they are.
    if back and old.margin_at(start - 1) != pattern.new.margin_at(start) == old.margin_at(start):
        back = 0
    past_base, base = old.margin_at(start - back), code.margin_at(match.site[0] - back)
    past_step = pattern.fix.step or match.target.step or "    "
    step = match.target.step or past_step
    if step == past_step and past.startswith(past_base):
        return base + past[len(past_base) :]
    width, base_width, step_width = (
        len(each.expandtabs()) for each in (past, past_base, past_step)
    )
    levels = round((width - base_width) / step_width)
    return base + step * levels if levels >= 0 else base[: max(0, len(base) + levels * len(step))]
