"""Replacing spans of a text, and finding a span again in a later version."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Postfix, Prefix

from repofill_index.api.files import LineEdit
from repofill_index.api.syntax import WORD_OR_SIGN

Span = tuple[int, int]

_WORD_SIGN_OR_BLANKS = re.compile(rf"{WORD_OR_SIGN.pattern}|\s+")
# Longer differences aren't aligned, since that takes quadratic time and memory.
_MAX_COMPARED = 12_000


class Replacement(NamedTuple):
    start: int
    end: int
    text: str

    @staticmethod
    def of(edit: LineEdit, text: str) -> "Replacement":
        return Replacement(*edit.spliced_into(text))

    def shifted(self, distance: int) -> "Replacement":
        return Replacement(self.start + distance, self.end + distance, self.text)


def replaced(text: str, replacements: Sequence[Replacement]) -> str:
    """The text with the replacements made. They must be in order, and not overlap."""
    pieces, copied = [], 0
    for start, end, new in replacements:
        pieces += [text[copied:start], new]
        copied = end
    return "".join(pieces) + text[copied:]


def spans_after(replacements: Sequence[Replacement]) -> list[Span]:
    """The span of each replacement's text, once all have been made."""
    growths = accumulate((len(r.text) - (r.end - r.start) for r in replacements), initial=0)
    pairs = zip(replacements, growths, strict=False)
    return [(r.start + growth, r.start + growth + len(r.text)) for r, growth in pairs]


def line_span(text: str, start: int, end: int) -> Span:
    """The span of the whole lines that a span touches, without the last line break."""
    return line_start(text, start), line_end(text, end)


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def line_head(text: str, offset: int) -> str:
    """The offset's line up to that offset."""
    return text[line_start(text, offset) : offset]


def line_tail(text: str, offset: int) -> str:
    """The offset's line from that offset on."""
    return text[offset : line_end(text, offset)]


def as_line_edit(text: str, replacements: Sequence[Replacement]) -> LineEdit:
    first, last = line_span(text, replacements[0].start, replacements[-1].end)
    new = replaced(text[first:last], [each.shifted(-first) for each in replacements])
    row, old = text.count("\n", 0, first), text[first:last]
    if old.count("\n") != new.count("\n"):
        return LineEdit.between(row, old.split("\n"), new.split("\n"))
    return LineEdit(row, old.count("\n") + 1, tuple(new.split("\n")))


def words_in(text: str, *, with_blanks: bool = False) -> list[str]:
    """A text's words and punctuation marks. With the blanks, they make up the whole text."""
    return (_WORD_SIGN_OR_BLANKS if with_blanks else WORD_OR_SIGN).findall(text)


def names_in(text: str) -> frozenset[str]:
    return frozenset(filter(str.isidentifier, words_in(text)))


def word_spans(text: str, start: int, end: int) -> list[Span]:
    """The spans of the words and punctuation marks in a part of a text."""
    return [found.span() for found in WORD_OR_SIGN.finditer(text, start, end)]


class _Block(NamedTuple):
    old: int
    new: int
    size: int


class Alignment:
    """What two versions of a text share: whole lines and, within changed lines, whole words."""

    def __init__(self, old: str, new: str) -> None:
        self._blocks = [_Block(0, 0, 0)]
        for block in (*_same_blocks(old, new), _Block(len(old), len(new), 0)):
            last = self._blocks[-1]
            between = old[last.old + last.size : block.old]
            if between == new[last.new + last.size : block.new]:
                self._blocks[-1] = last._replace(size=block.old + block.size - last.old)
            else:
                self._blocks.append(block)

    @property
    def changes(self) -> list[tuple[Span, Span]]:
        """The span of each difference, in the old text and in the new."""
        return [
            ((left.old + left.size, right.old), (left.new + left.size, right.new))
            for left, right in pairwise(self._blocks)
        ]

    def moved(self, start: int, end: int) -> int | None:
        """Where a span of the old text starts now, if it is still there whole."""
        block = self._blocks[bisect_right(self._blocks, start, key=lambda b: b.old) - 1]
        return block.new + start - block.old if end <= block.old + block.size else None


def _same_blocks(old: str, new: str) -> Iterator[_Block]:
    head = line_start(old, Prefix.similarity(old, new))
    same_end = Postfix.similarity(old[head:], new[head:])
    tail = len(old) - (old.find("\n", len(old) - same_end) + 1 or len(old))
    yield _Block(0, 0, head)
    lines = [text[head : len(text) - tail].splitlines(keepends=True) for text in (old, new)]
    starts, new_starts = (list(accumulate(map(len, each), initial=head)) for each in lines)
    at = new_at = head
    # If `f(a, b)` and `f(b, a)` have both been swapped, a diff would wrongly see moved lines.
    is_in_place = len(lines[0]) == len(lines[1]) and all(
        sorted(a) == sorted(b) for a, b in zip(*lines, strict=True) if a != b
    )
    same = [(row, row, a == b) for row, (a, b) in enumerate(zip(*lines, strict=False))]
    ends = (len(lines[0]), len(lines[1]), 0)
    for row, new_row, count in [*same, ends] if is_in_place else _matches(*lines):
        yield from _same_words(old, (at, starts[row]), new, (new_at, new_starts[new_row]))
        at, new_at = starts[row + count], new_starts[new_row + count]
        yield _Block(starts[row], new_starts[new_row], at - starts[row])
    yield _Block(len(old) - tail, len(new) - tail, tail)


def _same_words(old: str, span: Span, new: str, new_span: Span) -> Iterator[_Block]:
    before, after = [*WORD_OR_SIGN.finditer(old, *span)], [*WORD_OR_SIGN.finditer(new, *new_span)]
    for start, new_start, count in _matches([w[0] for w in before], [w[0] for w in after]):
        for word, same in zip(before[start : start + count], after[new_start:], strict=False):
            yield _Block(word.start(), same.start(), len(word[0]))


def _matches(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int]]:
    """The runs that two sequences share, as two starts and a size. The last marks both ends."""
    if max(len(old), len(new)) > _MAX_COMPARED:
        return [(len(old), len(new), 0)]
    return [(each.a, each.b, each.size) for each in LCSseq.editops(old, new).as_matching_blocks()]
