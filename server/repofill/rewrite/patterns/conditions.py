"""Conditions that rule out coincidental matches. The validator checks scope and syntax."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from repofill.rewrite.patterns.matching import PatternMatch
from repofill.rewrite.patterns.pattern import EditPattern, Shape
from repofill.rewrite.replacement import words_in
from repofill_index.api.history import without_comments
from repofill_index.api.languages import vocabulary
from repofill_index.api.syntax import NAME_ROLES, CodeTokens, TokenRole, margin_of

# A shorter literal, quotes included, is no evidence: `200` and `"w"` mean many things.
_MIN_TELLING_LITERAL_CHARS = 10
# How far a block is read to see whether a fix is made already. Few functions are longer.
_MAX_BLOCK_CHARS = 3_000


def anchors_of(match: PatternMatch) -> list[int]:
    """The positions of the example's words that tie it to this match, or none if none do.

    Punctuation and variables are alike everywhere, so the words near the change must agree.
    """
    pattern, old = match.pattern, match.pattern.old
    if dropped := [at for at in pattern.change if _is_telling(pattern, at)]:
        return dropped
    same = {step.past[0] for step in match.steps if step.is_same}
    words = [at for at in pattern.own if _is_word(pattern, at, at in same)]
    if not words:
        covered = {at for step in match.steps for at in range(*step.past)}
        return [pattern.change.start] if pattern.own and covered.issuperset(pattern.own) else []
    nearest = min(words, key=pattern.distance_from_change)
    names = [at for at in words if old.roles[at] in NAME_ROLES]
    is_anchored = (nearest in same or pattern.adds_lines) and not same.isdisjoint(names or words)
    return [nearest] * is_anchored


def _is_telling(pattern: EditPattern, place: int) -> bool:
    text = pattern.old.texts[place]
    role = pattern.dropped.get(text)
    is_long = role is TokenRole.LITERAL and len(text) >= _MIN_TELLING_LITERAL_CHARS
    return is_long or role in NAME_ROLES


def _is_word(pattern: EditPattern, place: int, is_same: bool) -> bool:
    """Whether a token must agree. A field that is read, or a name being defined, need not."""
    old, role = pattern.old, pattern.old.roles[place]
    is_field = role is TokenRole.MEMBER and old.text_at(place + 1) != "("
    if is_field or old.text_at(place - 1) in vocabulary.FUNCTION_KEYWORDS:
        return is_same or place == pattern.change.stop
    return role is TokenRole.KEYWORD or role in NAME_ROLES - {TokenRole.VARIABLE}


def _is_hinted(match: PatternMatch) -> bool:
    """Whether a match has an anchor, or else weak evidence, which may add up with others'."""
    pattern, (left, right) = match.pattern, match.sides
    agreeing = sum(any(step.is_same for step in side) for side in (left, right))
    is_hinted = agreeing + bool(pattern.dropped) > 1
    is_free = pattern.adds_lines or pattern.swaps(TokenRole.LITERAL)
    return (is_hinted and not is_free) or bool(anchors_of(match))


def _has_same_owners(match: PatternMatch) -> bool:
    """Whether a method's receiver agrees: `json.load` is not `yaml.load`. Variables may differ."""
    old, code, anchors = match.pattern.old, match.target.code, anchors_of(match)
    owners = (
        (step.past[0] - 2, step.here[0] - 2)
        for step in match.steps
        if step.past[0] in anchors and old.roles[step.past[0]] is TokenRole.MEMBER
    )
    return all(
        old.texts[past] == code.texts[here]
        or TokenRole.NAME not in (old.roles[past], code.roles[here])
        for past, here in owners
        if min(past, here) >= 0
    )


def _has_same_slot(match: PatternMatch) -> bool:
    """Whether an operand that the fix wraps, as in `await`, is used in the same way here."""
    pattern, core = match.pattern, (match.pattern.core.start, match.pattern.core.stop)
    is_wrapped = pattern.shape is Shape.OPERAND and core in pattern.holes
    return not is_wrapped or pattern.old.operands[core] is match.target.code.operands[match.site]


def _has_same_disorder(match: PatternMatch) -> bool:
    """For a swap, whether the literals stand where they did, which shows the order is wrong."""
    pattern, literal = match.pattern, TokenRole.LITERAL
    return not pattern.is_reordering or all(
        (pattern.old.roles[past[0]] is literal) == (match.target.code.roles[here[0]] is literal)
        for past, here, _, _ in match.steps
        if past[0] in pattern.core
    )


def _has_same_blocks(match: PatternMatch) -> bool:
    """Whether replaced lines nest as the example's did, and none goes above a docstring."""
    pattern, code, end = match.pattern, match.target.code, match.site[1]
    if pattern.shape is not Shape.LINES:
        return True
    if pattern.new_core and code.text_at(end).startswith(('"""', "'''")):
        return False
    return _nesting(pattern.old, pattern.core) == _nesting(code, range(*match.site))


def _nesting(code: CodeTokens, places: range) -> list[bool]:
    """For each change of indentation, whether it gets deeper."""
    widths = (len(code.margins[place]) for place in places if place in code.margins)
    return [after > before for before, after in pairwise(widths) if after != before]


def _is_not_made_yet(match: PatternMatch) -> bool:
    """Whether the fix is still missing. Code that it only added to matches even once fixed."""
    pattern, code, (start, end) = match.pattern, match.target.code, match.site
    if code.texts[start:end] == pattern.new_texts:
        return False
    if not set(pattern.dropped).issubset(pattern.new_texts):
        return True
    bound = (span for key, span in match.bindings.items() if key[-1] in pattern.new_texts)
    names = {code.texts[last - 1] for _, last in bound}
    if pattern.adds_guard:
        row = code.lines.index(code.line_at(start))
        near = (
            code.texts[line.first : line.last] for line in code.lines[max(0, row - 3) : row + 1]
        )
        return not any(
            line[0] in vocabulary.GUARD_KEYWORDS and names.intersection(line) for line in near
        )
    own = pattern.old.texts[pattern.own.start : pattern.own.stop]
    words = (text for text, role in pattern.added.items() if role is not TokenRole.VARIABLE)
    word = next((text for text in words if text.isidentifier() and text not in own), None)
    if pattern.shape is Shape.LINES:
        return not any(word in line and names.issubset(line) for line in _rest_of_block(match))
    if word in code.texts[code.line_at(start).first : code.line_at(end - 1).last]:
        return False
    # The fix may also be made later in the block, as when the result is awaited there.
    assigned = code.text_at(start - 2) if code.text_at(start - 1) == "=" else None
    return not (assigned and any(line[-2:] == [word, assigned] for line in _rest_of_block(match)))


def _rest_of_block(match: PatternMatch) -> Sequence[list[str]]:
    """The words of each line, from the line before the site to the end of its block."""
    target = match.target
    start = target.code.line_at(match.site[0] - 1).start
    text = without_comments(target.path, target.text[start : start + _MAX_BLOCK_CHARS])
    lines = list(filter(None, text.split("\n")))
    margin = margin_of(lines[0]) if lines else ""
    return [words_in(line) for line in takewhile(lambda line: line.startswith(margin), lines)]


CONDITIONS = [
    _is_hinted,
    _has_same_owners,
    _has_same_slot,
    _has_same_disorder,
    _has_same_blocks,
    _is_not_made_yet,
]
