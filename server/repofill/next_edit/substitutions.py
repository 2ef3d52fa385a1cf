"""A change as one text replacing another, which works in strings and comments as in code."""

import re
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from repofill.rewrite.replacement import words_in

_WORD = re.compile(r"\w")
# Punctuation alone matches everywhere, so its change includes a word within so many tokens.
_MAX_TOKENS_TO_A_WORD = 4
_CONTEXT_CHARS = 120


class Substitution(NamedTuple):
    old: str
    new: str

    def starts_in(self, text: str, first: int = 0, last: int = sys.maxsize) -> Iterator[int]:
        """The offsets of the old text as whole words, except where it has been changed already."""
        old, new, literal = self.old, self.new, re.escape(self.old)
        end = r"(?!\w)" * bool(_WORD.match(old[-1]))
        # A search is many times quicker for a pattern that starts with a literal.
        start = rf"(?<!\w{literal})" * bool(_WORD.match(old))
        for found in re.compile(literal + end + start).finditer(text, first, last):
            if not (old in new and text.startswith(new, max(0, found.start() - new.index(old)))):
                yield found.start()


class Neighbours(NamedTuple):
    """The tokens of the line on each side of a span, the nearest first."""

    left: tuple[str, ...]
    right: tuple[str, ...]

    @staticmethod
    def at(text: str, start: int, end: int) -> "Neighbours":
        head = text[max(0, start - _CONTEXT_CHARS) : start].rpartition("\n")[2]
        tail = text[end : end + _CONTEXT_CHARS].partition("\n")[0]
        return Neighbours((*reversed(words_in(head)), "\n"), (*words_in(tail), "\n"))

    @property
    def size(self) -> int:
        return len(self.left) + len(self.right)

    def shared_with(self, other: "Neighbours") -> "Neighbours":
        left, right = (a[: Prefix.similarity(a, b)] for a, b in zip(self, other, strict=True))
        return Neighbours(left, right)


def substitutions_in(
    above: str, before: Sequence[str], after: Sequence[str], below: str
) -> dict[Substitution, Neighbours]:
    """The substitutions that could explain a change of lines, each with its neighbours."""
    old, new = ("\n".join(["", *lines, ""]) for lines in (before, after))
    if not before:
        both = [(f"\n{above}\n", f"\n{above}{new}"), (f"\n{below}\n", f"{new}{below}\n")]
        return {Substitution(*pair): Neighbours((), ()) for pair in both if _WORD.search(pair[0])}
    if not after:
        return {Substitution(old, new): Neighbours((), ())} if _WORD.search(old) else {}
    was, now = words_in(old, with_blanks=True), words_in(new, with_blanks=True)
    found = {}
    for start, end, new_start, new_end in _readings(was, now):
        change = Substitution("".join(was[start:end]), "".join(now[new_start:new_end]))
        # A name copied from the rest of the line differs elsewhere, so only whole lines match.
        if any(map(str.isidentifier, set(now[new_start:new_end]) & set(was) - set(was[start:end]))):
            change, start = Substitution(old, new), 0
        offset = len("".join(was[:start]))
        found[change] = Neighbours.at(old, offset, offset + len(change.old))
    return found


def _readings(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    head, tail = _shared_ends(old, new)
    spans = [(head, len(old) - tail, head, len(new) - tail), *_first_of_several(old, new)]
    for start, end, new_start, new_end in spans:
        if any(map(_WORD.match, old[start:end])):
            yield start, end, new_start, new_end
            continue
        steps = range(1, _MAX_TOKENS_TO_A_WORD + 1)
        if back := next((n for n in steps if n <= start and _WORD.match(old[start - n])), 0):
            yield start - back, end, new_start - back, new_end
        if on := next((n for n in steps if _WORD.match("".join(old[end + n - 1 : end + n]))), 0):
            yield start, end + on, new_start, new_end + on


def _shared_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    head = Prefix.similarity(old, new)
    return head, Postfix.similarity(old[head:], new[head:])


def _first_of_several(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """The first of the differences, if a line has the same change more than once."""
    blocks = Indel.opcodes(old, new).as_matching_blocks()
    gaps = [
        (left.a + left.size, right.a, left.b + left.size, right.b)
        for left, right in pairwise(blocks[:-1])
    ]
    if len(gaps) > 1 and len({(*old[a:b], "", *new[c:d]) for a, b, c, d in gaps}) == 1:
        yield gaps[0]
