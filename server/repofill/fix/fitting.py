"""Whether the expression around a match is of the kind that the past fix was made in."""

from repofill.fix.anchors import anchors_of
from repofill.fix.code import SEPARATORS, Code, Span
from repofill.fix.matching import PatternMatch
from repofill.fix.target import Target
from repofill_index.api.history import (
    ACCESSORS,
    CLOSERS,
    LINE_BREAK,
    is_free_name,
    is_literal,
    is_name,
)

_ENDS_EXPRESSION = SEPARATORS | CLOSERS | {"?", "as", "else", "for"}
_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!=", "===", "!==", "is", "not"})


def fits(match: PatternMatch, target: Target) -> bool:
    return (
        _has_same_owners(match, target)
        and _has_same_operand(match, target.window)
        and _has_same_disorder(match, target.window)
        and _has_as_many_arguments(match, target.window)
        and not _displaces_docstring(match, target.window)
    )


def _has_same_owners(match: PatternMatch, target: Target) -> bool:
    """`json.load` is not `yaml.load`, whereas one variable may well hold what another did."""
    old, code, anchors = match.pattern.old, target.window, anchors_of(match) or ()
    for step in match.steps:
        past, here = step.past[0] - 2, step.here[0] - 2
        if not (step.is_same and step.past[0] in anchors and old.texts[past + 1] in ACCESSORS):
            continue
        if old.texts[past] != code.texts[here] and (
            _is_namespace(old, past, frozenset(match.pattern.fix.imported))
            or _is_namespace(code, here, target.imports)
        ):
            return False
    return True


def _is_namespace(code: Code, place: int, imports: frozenset[str]) -> bool:
    name = code.texts[place]
    return is_free_name(code.texts, place) and (name in imports or name[0].isupper())


def _has_same_operand(match: PatternMatch, code: Code) -> bool:
    """A prefix or a comparison acts on all that follows it."""
    pattern, old, (start, end) = match.pattern, match.pattern.old, match.site
    past, here = _operand_end(old, pattern.old_end), _operand_end(code, end)
    core = pattern.old_core
    if past is None or pattern.adds_lines or not _COMPARISONS.issuperset(core):
        return True
    if here is None:
        return False
    if (old.texts[past] in _ENDS_EXPRESSION) != (code.texts[here] in _ENDS_EXPRESSION):
        return False
    if core or old.texts[past - 1] != ")":
        return True
    # A call may be passed on just because it is not yet awaited.
    is_passed = code.texts[start - 1] in "(," and old.texts[pattern.start - 1] not in "(,"
    return not is_passed and _callee(old, past) == _callee(code, here)


def _operand_end(code: Code, start: int) -> int | None:
    ends = (end for end in code.reaches.get((start, 1), ()) if (start, end) in code.operands)
    return max(ends, default=None)


def _callee(code: Code, end: int) -> str | None:
    """Of the call that ends there."""
    opener = _opener(code, end - 1)
    return None if opener is None else code.texts[opener - 1]


def _opener(code: Code, closer: int) -> int | None:
    return next((opener for opener, place in code.closers.items() if place == closer), None)


def _has_same_disorder(match: PatternMatch, code: Code) -> bool:
    """Two things can be swapped either way round. Only what is constant shows which is wrong."""
    old = match.pattern.old
    return not match.pattern.is_reordering or all(
        step.is_same or _is_constant(old, step.past) == _is_constant(code, step.here)
        for step in match.core
    )


def _is_constant(code: Code, span: Span) -> bool:
    first, last = code.texts[span[0]], code.texts[span[1] - 1]
    return is_literal(first) or (last != ")" and (first[0].isupper() or not is_name(first)))


def _displaces_docstring(match: PatternMatch, code: Code) -> bool:
    """Three quotes start with the token for an empty string."""
    below = code.texts.index(LINE_BREAK, match.site[1] - 1) + 1
    return LINE_BREAK in match.pattern.new_core and code.texts[below : below + 1] == ['""']


def _has_as_many_arguments(match: PatternMatch, code: Code) -> bool:
    """What an appended argument means depends on how many come before it."""
    pattern = match.pattern
    is_appended = pattern.start == pattern.old_end and pattern.new.texts[pattern.start] == ","
    if not (is_appended and pattern.old.texts[pattern.start] == ")"):
        return True
    return _positional(pattern.old, pattern.start) == _positional(code, match.site[0])


def _positional(code: Code, closer: int) -> int | None:
    """How many arguments of the call that closes there have no keyword."""
    place = _opener(code, closer)
    if place is None:
        return None
    count = 1
    while (place := place + 1) < closer:
        count += (code.texts[place] == ",") - (code.texts[place] == "=")
        place = code.closers.get(place, place)
    return count
