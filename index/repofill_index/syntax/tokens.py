"""Part of a file as tokens, and the runs of them that could stand for one another."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from repofill_index.syntax.trees import ParsedText
from repofill_index.syntax.words import margin_of

Span = tuple[int, int]


class TokenRole(Enum):
    KEYWORD = auto()
    VARIABLE = auto()
    NAME = auto()
    """Of a function, a type, a constant or a module, which means the same in other places."""
    MEMBER = auto()
    KEY = auto()
    """Of a literal, or the label of an argument."""
    LITERAL = auto()
    """A string is one token, with any code that it embeds."""
    SIGN = auto()


NAME_ROLES = frozenset({TokenRole.VARIABLE, TokenRole.NAME, TokenRole.MEMBER, TokenRole.KEY})


class Slot(Enum):
    """What an operand is to the code around it."""

    PART = auto()
    """Of a larger expression."""
    ARGUMENT = auto()
    WHOLE = auto()


class TokenLine(NamedTuple):
    """As in C, a line break inside a comment or a string doesn't end the line."""

    first: int
    last: int
    """The place after its last token."""
    start: int
    end: int
    """Offsets, which take in its comments but not its line break."""


@dataclass(frozen=True)
class CodeTokens:
    """A place is the index of a token, and a span a run of places. Comments are no tokens."""

    text: str
    texts: list[str]
    roles: list[TokenRole]
    offsets: list[Span]
    lines: list[TokenLine]
    operands: Mapping[Span, Slot]
    """The expressions and types."""
    lists: frozenset[Span]
    """Of arguments, with their brackets."""
    parsed: ParsedText | None

    @cached_property
    def margins(self) -> dict[int, str]:
        """By the place of each line's first token."""
        return {line.first: margin_of(self.text[line.start : line.end]) for line in self.lines}

    @cached_property
    def reaches(self) -> dict[tuple[int, int], list[int]]:
        """By a boundary between tokens and a direction: where operands end, nearest first."""
        reaches = defaultdict(list)
        for start, end in sorted(self.operands, key=lambda span: span[1] - span[0]):
            reaches[start, 1].append(end)
            reaches[end, -1].append(start)
        return dict(reaches)

    def text_at(self, place: int) -> str:
        """Empty outside the tokens."""
        return self.texts[place] if 0 <= place < len(self.texts) else ""

    def gap_before(self, place: int) -> str:
        """With any comments."""
        return self.text[self.offsets[place - 1][1] : self.offsets[place][0]] if place else ""

    def starts_line(self, place: int) -> bool:
        return place in self.margins or place == len(self.texts)

    def line_at(self, place: int) -> TokenLine:
        """The nearest one, outside the tokens."""
        return next((line for line in self.lines if place < line.last), self.lines[-1])

    def margin_at(self, place: int) -> str:
        return self.margins[self.line_at(place).first]

    def places_within(self, start: int, end: int) -> Span:
        """Of the tokens that start between two offsets."""
        first, last = (sum(each < limit for each, _ in self.offsets) for limit in (start, end))
        return first, last
