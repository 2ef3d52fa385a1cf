"""Part of a file as tokens, with the spans that are operands and argument lists."""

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
    """The name of a function, type, constant or module, which means the same elsewhere."""
    MEMBER = auto()
    KEY = auto()
    """A key in a literal, or the label of an argument."""
    LITERAL = auto()
    """A string is one token, with any code that it embeds."""
    SIGN = auto()


NAME_ROLES = frozenset({TokenRole.VARIABLE, TokenRole.NAME, TokenRole.MEMBER, TokenRole.KEY})


class Slot(Enum):
    """How an operand is used by the code around it."""

    PART = auto()
    """The operand is part of a larger expression."""
    ARGUMENT = auto()
    WHOLE = auto()


class TokenLine(NamedTuple):
    """A logical line: a line break inside a comment or a string doesn't end it."""

    first: int
    last: int
    """The index after the line's last token."""
    start: int
    end: int
    """`start` and `end` are text offsets. They include comments but not the line break."""


@dataclass(frozen=True)
class CodeTokens:
    """Tokens without comments. A "place" is a token's index, and a span is a range of them."""

    text: str
    texts: list[str]
    roles: list[TokenRole]
    offsets: list[Span]
    lines: list[TokenLine]
    operands: Mapping[Span, Slot]
    """The span of each expression and type, with how it is used."""
    lists: frozenset[Span]
    """The spans of the argument lists, with their brackets."""
    parsed: ParsedText | None

    @cached_property
    def margins(self) -> dict[int, str]:
        """Each line's indentation, by the index of its first token."""
        return {line.first: margin_of(self.text[line.start : line.end]) for line in self.lines}

    @cached_property
    def reaches(self) -> dict[tuple[int, int], list[int]]:
        """For a token boundary and a direction, the far ends of its operands, nearest first."""
        reaches = defaultdict(list)
        for start, end in sorted(self.operands, key=lambda span: span[1] - span[0]):
            reaches[start, 1].append(end)
            reaches[end, -1].append(start)
        return dict(reaches)

    def text_at(self, place: int) -> str:
        """The text of a token. Empty for an index that is out of range."""
        return self.texts[place] if 0 <= place < len(self.texts) else ""

    def gap_before(self, place: int) -> str:
        """The white space and comments between a token and the one before it."""
        return self.text[self.offsets[place - 1][1] : self.offsets[place][0]] if place else ""

    def starts_line(self, place: int) -> bool:
        return place in self.margins or place == len(self.texts)

    def line_at(self, place: int) -> TokenLine:
        """The line of a token, or the nearest line for an index that is out of range."""
        return next((line for line in self.lines if place < line.last), self.lines[-1])

    def margin_at(self, place: int) -> str:
        return self.margins[self.line_at(place).first]

    def places_within(self, start: int, end: int) -> Span:
        """The span of the tokens that start between two text offsets."""
        first, last = (sum(each < limit for each, _ in self.offsets) for limit in (start, end))
        return first, last
