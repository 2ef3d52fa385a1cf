"""Reads the syntax around a cursor, and decides how much a suggestion there may cover."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise, takewhile

from repofill.workspace.cursor import Cursor
from repofill_index.api.languages import (
    Frame,
    Language,
    RegionKind,
    Scanner,
    Stack,
    SyntaxSnapshot,
    literal_in,
    opens_block,
)
from repofill_index.api.syntax import margin_of

# How far brackets are followed on each side, so that the cost doesn't grow with the file.
_NEARBY_CHARS = 2_000
# The most open brackets kept. It is well below the scanner's limit, to leave room for a
# suggestion's.
_NEARBY_DEPTH = 50
_LINE = re.compile(r"^.*\S.*", re.MULTILINE)


class Extent(Enum):
    PART_OF_LINE = auto()
    """Part of one line, because text follows the cursor."""
    LINE = auto()
    """The rest of the line, and further lines until the brackets that it opens are closed."""
    LINES = auto()
    """Like `LINE`, plus the following lines of the same block and paragraph."""
    STATEMENT = auto()
    """One statement with its whole body, for the comment above the cursor."""
    BODY = auto()
    """The whole body of a block that is still empty."""


@dataclass(frozen=True, slots=True)
class Position:
    cursor: Cursor
    file_language: Language
    language: Language
    """The language at the cursor, which differs from the file's in a page's script."""
    open_above: Stack
    """The regions open at the start of the cursor's line, except brackets from far above."""
    following: str
    """The text after the cursor's line, far enough to close the brackets of `open_above`."""
    literal: Frame | None
    """The string or comment that the cursor is in."""
    extent: Extent
    outer_indent: int
    """The indentation of the block's header. A line indented no further is outside the block."""
    indent_unit: str
    """One level of indentation. Empty if the nearby lines don't show it, or mix tabs and spaces."""
    code_above: str
    """The nearest line of code above the cursor, without any comment or docstring."""
    line_above: str
    line_below: str
    """`line_above` and `line_below` are the nearest lines that aren't blank."""

    @property
    def is_in_code(self) -> bool:
        return not (self.literal or self.language.is_prose)


def read_position(cursor: Cursor, syntax: SyntaxSnapshot) -> Position:
    """Analyzes the code around the cursor. `syntax` must be a snapshot of the cursor's text."""
    text, head, line_start, line_end = cursor.text, cursor.head, cursor.line_start, cursor.line_end
    first = text.rfind("\n", 0, max(0, line_start - _NEARBY_CHARS)) + 1
    above = list(_LINE.finditer(text, first, line_start))
    below = list(_LINE.finditer(text, line_end, line_end + _NEARBY_CHARS))
    start, end = _balanced_span(cursor, above, below)

    scanner = Scanner(syntax.language, syntax.open_at(start))
    open_above = scanner.advance(text, start, line_start)[-_NEARBY_DEPTH:]
    literal = literal_in(scanner.advance(text, line_start, cursor.offset))
    language = scanner.mode.language
    code_above, is_described = _code_above(syntax, first, line_start)
    line_above, line_below = above[-1][0] if above else "", below[0][0] if below else ""

    header = head if head.strip() else code_above
    extent, outer_indent = Extent.LINE, 0
    if cursor.tail.strip():
        extent = Extent.PART_OF_LINE
    elif not (literal or language.is_prose):
        if opens_block(language, header) and indent_of(line_below) <= indent_of(header):
            extent, outer_indent = Extent.BODY, indent_of(header)
        elif is_described and not head.strip():
            # Round down, since the `*` lines of a block comment are indented one column further.
            extent, outer_indent = Extent.STATEMENT, indent_of(line_above) // 2 * 2
    return Position(
        cursor=cursor,
        file_language=syntax.language,
        language=language,
        open_above=open_above,
        following=text[line_end:end],
        literal=literal,
        extent=extent,
        outer_indent=outer_indent,
        indent_unit=_indent_unit([*(line[0] for line in above), head + "x", line_below]),
        code_above=code_above,
        line_above=line_above,
        line_below=line_below,
    )


def with_further_lines(position: Position) -> Position:
    """Lets a suggestion run past its line, for a gate that will cut it where it gets unsure."""
    goes_on = position.extent is Extent.LINE and position.is_in_code
    return replace(position, extent=Extent.LINES) if goes_on else position


def indent_of(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip(" "))


def _balanced_span(
    cursor: Cursor, above: list[re.Match[str]], below: list[re.Match[str]]
) -> tuple[int, int]:
    """A span of whole statements around the cursor, at the least indentation on both sides."""
    ends_file = len(cursor.text) - cursor.line_end <= _NEARBY_CHARS
    sides = ((above, cursor.line_start <= _NEARBY_CHARS), (below, ends_file))
    level = max(
        0 if is_whole else min((indent_of(line[0]) for line in lines), default=0)
        for lines, is_whole in sides
    )
    if (own := cursor.head + cursor.tail).strip():
        level = min(level, indent_of(own))

    def furthest(lines: list[re.Match[str]]) -> list[re.Match[str]]:
        inside = takewhile(lambda line: indent_of(line[0]) >= level, lines)
        return [line for line in inside if indent_of(line[0]) == level][-1:]

    start = next((line.start() for line in furthest(above[::-1])), cursor.line_start)
    end = next((line.end() for line in furthest(below)), cursor.line_end)
    return (0, len(cursor.text)) if all(is_whole for _, is_whole in sides) else (start, end)


def _code_above(syntax: SyntaxSnapshot, first: int, end: int) -> tuple[str, bool]:
    """The nearest line of code above `end`, and whether a comment line comes just before `end`."""
    text, is_described = syntax.text, None
    marks = Scanner(syntax.language, syntax.open_at(first), brackets=False).scan(text, first, end)
    closed = [(m.frame, m.end) for m in marks if m.frame and m.kind == "close"]
    for frame, frame_end in reversed(closed):
        if frame_end > end:
            continue
        before = text[text.rfind("\n", 0, frame.start) + 1 : frame.start]
        is_comment = frame.region.kind is RegionKind.COMMENT
        is_long_literal = frame.region.is_literal and frame.region.multiline
        is_docstring = is_long_literal and len(before.strip()) < 2
        if text[frame_end:end].strip() or not (is_comment or is_docstring):
            break
        if is_described is None:
            is_described = is_comment and not before.strip()
        end = frame.start - len(before) * is_docstring
    return text[first:end].rstrip().rpartition("\n")[2], bool(is_described)


def _indent_unit(lines: list[str]) -> str:
    margins = list(map(margin_of, lines))
    if any("\t" in margin for margin in margins):
        return "" if any("  " in margin for margin in margins) else "\t"
    steps = Counter(len(inner) - len(outer) for outer, inner in pairwise(margins))
    return " " * max((2, 4), key=steps.__getitem__) if steps[2] or steps[4] else ""
