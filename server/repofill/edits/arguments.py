"""Rewrites a call for a function whose parameters have changed, where the result is certain."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise

from repofill.fix.code import Code
from repofill.fix.target import Target
from repofill_index.api.files import LineEdit
from repofill_index.api.history import LINE_BREAK, without_comments

_MAX_CALL_LINES = 12
# A new argument is filled in only by a variable of its name from so many lines above.
_SCOPE_LINES = 25
_LABEL = re.compile(r"(\w+)(?=\s*(?:=(?![=>])|:(?!:)))")
_MAX_HEAD_CHARS = 600
_BRACKETS = re.compile(r"[()]")
# A body, a result's type or an arrow follows the parameters, or else a type stands before the name.
_AFTER_PARAMETERS = re.compile(r"[ \t]*(?:[\w:(\[*]|->|=>)|\s*\{")
_BEFORE_PARAMETERS = re.compile(r"(?:([\w>\]*&?]+)[ \t]+[*&]*)?([\w$]*)[ \t]*$")
_CONTROL = frozenset({"if", "elif", "while", "for", "switch", "catch", "return", "await", "new"})


def name_before_parameters(text: str, offset: int) -> str | None:
    """The function's name, perhaps empty, if the offset seems to lie among its parameters.

    It goes by the text alone, and so spares most edits a parse.
    """
    opener = opener_before(text, offset)
    closer = _unmatched(_BRACKETS.finditer(text, offset, offset + _MAX_HEAD_CHARS), ")")
    if opener is None or closer is None:
        return None
    lead = _BEFORE_PARAMETERS.search(text[max(0, opener - 80) : opener])
    assert lead is not None
    is_head = lead[1] or _AFTER_PARAMETERS.match(text, closer + 1)
    return lead[2] if is_head and _CONTROL.isdisjoint(lead.groups()) else None


def opener_before(text: str, offset: int) -> int | None:
    brackets = [*_BRACKETS.finditer(text, max(0, offset - _MAX_HEAD_CHARS), offset)]
    return _unmatched(reversed(brackets), "(")


def _unmatched(brackets: Iterable[re.Match[str]], wanted: str) -> int | None:
    depth = 0
    for bracket in brackets:
        depth += -1 if bracket[0] == wanted else 1
        if depth < 0:
            return bracket.start()
    return None


def rewrite_call(
    path: str, lines: list[str], row: int, column: int, old: Sequence[str], new: Sequence[str]
) -> LineEdit | None:
    """The callee's name ends at that column. `old` and `new` are the parameters' names."""
    head, rest = lines[row][:column], [lines[row][column:], *lines[row + 1 : row + _MAX_CALL_LINES]]
    if not rest[0].startswith("("):
        return None
    code = Code.of(rest)
    if 1 not in code.closers:
        return None
    source, close = code.tokens.source, code.tokens.starts[code.closers[1]]
    spans = _argument_spans(code)
    given = [source[start:end] for start, end in spans]
    wanted = _rearranged(given, old, new, partial(_is_in_scope, path, lines, row))
    has_comment = without_comments(path, source[: close + 1]).split() != source[: close + 1].split()
    if wanted is None or wanted == given or has_comment:
        return None
    start, end = (spans[0][0], spans[-1][1]) if spans else (close, close)
    gap = next((source[left[1] : right[0]] for left, right in pairwise(spans)), ", ")
    if not wanted:
        start, end = code.tokens.ends[1], close
    line_end = source.index("\n", close)
    edited = head + source[1:start] + gap.join(wanted) + source[end:line_end]
    return LineEdit(row, source.count("\n", 0, line_end), tuple(edited.split("\n")))


def _is_in_scope(path: str, lines: list[str], row: int, name: str) -> bool:
    near = "\n".join(lines[max(0, row - _SCOPE_LINES) : row])
    if not re.search(rf"(?<![\w.]){re.escape(name)}\b(?!\()", near):
        return False
    target = Target(path, "\n".join(lines), row + 1, row + 1)
    return target.sees(name, target.span.start + 1)


def _argument_spans(code: Code) -> list[tuple[int, int]]:
    """Offsets in the source, for the brackets that open at the first token."""
    arguments: list[list[int]] = [[]]
    place = 2
    while place < code.closers[1]:
        last = code.closers.get(place, place)
        if code.texts[place] == ",":
            arguments.append([])
        elif code.texts[place] != LINE_BREAK:
            arguments[-1] += [place, last]
        place = last + 1
    starts, ends = code.tokens.starts, code.tokens.ends
    return [(starts[places[0]], ends[places[-1]]) for places in arguments if places]


def _rearranged(
    given: list[str], old: Sequence[str], new: Sequence[str], is_in_scope: Callable[[str], bool]
) -> list[str] | None:
    """A call's arguments as the new parameters need them. None if that is not certain."""
    labels = [found[1] if (found := _LABEL.match(text)) else "" for text in given]
    count = labels.count("")
    # Such a call is of another overload, or has its own order.
    if count > len(old) or not all(label and label in old for label in labels[count:]):
        return None
    gone = [name for name in old if name not in new]
    added = [name for name in new if name not in old]
    if any(text.startswith(("*", "...")) or text in added for text in given):
        return None
    renamed = {}
    if gone and added:
        if len(gone) > 1 or len(added) > 1 or old.index(gone[0]) != new.index(added[0]):
            return None
        renamed, added = {gone[0]: added[0]}, []
    values = {renamed.get(name, name): text for name, text in zip(old, given[:count], strict=False)}
    # Parameters such as `_` share a name, and their arguments can't be told apart.
    if len(values) != count:
        return None
    for name in added:
        # After the last argument of a call that leaves some out, it must have a default too.
        if count == len(old) or not values.keys().isdisjoint(new[new.index(name) :]):
            if not is_in_scope(name):
                return None
            values[name] = name
    positional = [values[name] for name in new if name in values]
    if any(name not in values for name in new[: len(positional)]):
        return None
    return positional + [
        renamed.get(label, label) + text.removeprefix(label)
        for text, label in zip(given[count:], labels[count:], strict=True)
        if renamed.get(label, label) in new
    ]
