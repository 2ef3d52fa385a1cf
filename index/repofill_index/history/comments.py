"""Separates a file's code from its comments, in any language."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from repofill_index.languages.language import Language
from repofill_index.languages.registry import detect_language
from repofill_index.languages.scanner import Scanner, comments

# Two characters that would be read as one word or one operator if nothing separated them.
_ONE_TOKEN = re.compile(r"\w\w|[-+*/%&|^<>=!]{2}")
# The line break before a blank line, where an outer block such as a function seems to start next.
_SECTION_BREAK = re.compile(r"\n(?=\n[ \t]{0,4}(?:[@/]|\w.*+(?<=[:{(,)])))")
# Some 100,000 lines, or 10 MB: the files that the last few dozen commits changed.
_CACHED_SECTIONS = 4_096


class SourceLine(NamedTuple):
    """A logical line: a line break inside a comment doesn't end it."""

    start: int
    """The line's first row in the file, counted from 0."""
    parts: tuple[str, ...]
    """The line's text, split so that code and comments alternate. It starts and ends with code."""
    code: str
    """The line without its comments and trailing white space."""

    @property
    def end(self) -> int:
        return self.start + 1 + self.text.count("\n")

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def comments(self) -> tuple[str, ...]:
        return self.parts[1::2]

    @property
    def is_comment(self) -> bool:
        """Whether the line has only comments. A blank line counts as code."""
        return not self.code and len(self.parts) > 1


class _Section(NamedTuple):
    code: str
    """Its lines without comments, each with a line end."""
    starts: Sequence[int]
    ends: Sequence[int]
    """`SourceLine.start` and `end` for each of those lines, counted from the section's start."""
    line_count: int
    is_closed: bool
    """Whether it ends outside all strings and comments, so the next can be scanned by itself."""


class CodeLines:
    """A text's lines without comments. Its versions share most sections, which are scanned once."""

    def __init__(self, path: str, text: str) -> None:
        self._sections = list(_sections(detect_language(path), text))
        self.code = "".join(section.code for section in self._sections).split("\n")[:-1]

    def source_rows(self, row: int) -> range:
        """The 0-based lines of the text that `code[row]` comes from."""
        index, first_row = self._locate(row)
        section, own_row = self._sections[index], row - first_row
        above = sum(each.line_count for each in self._sections[:index])
        return range(above + section.starts[own_row], above + section.ends[own_row])

    def section_start(self, row: int) -> int:
        """A row at or above this one that starts outside all strings."""
        return self._locate(row)[1]

    def _locate(self, row: int) -> tuple[int, int]:
        """The index of the row's section, and that section's first row."""
        index = bisect_right(self._first_rows, row) - 1
        return index, self._first_rows[index]

    @cached_property
    def _first_rows(self) -> list[int]:
        return [0, *accumulate(len(section.starts) for section in self._sections[:-1])]


def source_lines(path: str, text: str) -> list[SourceLine]:
    lines: list[SourceLine] = []
    for line, plain in _line_runs(text, comments(detect_language(path), text)):
        lines.append(line)
        lines += [SourceLine(n, (each,), each.rstrip()) for n, each in enumerate(plain, line.end)]
    return lines


def code_lines(path: str, text: str) -> list[SourceLine]:
    return [line for line in source_lines(path, text) if not line.is_comment]


def without_comments(path: str, text: str) -> str:
    return "\n".join(line.code for line in code_lines(path, text))


def _sections(language: Language, text: str) -> Iterator[_Section]:
    pieces, start = _SECTION_BREAK.split(text), 0
    while start < len(pieces):
        # Doubling keeps the time linear in a long string or comment.
        count, section = 1, _read_section(language, pieces[start])
        while not section.is_closed and start + count < len(pieces):
            count *= 2
            section = _read_section(language, "\n".join(pieces[start : start + count]))
        yield section
        start += count


@lru_cache(_CACHED_SECTIONS)
def _read_section(language: Language, text: str) -> _Section:
    scanner, code, starts, ends = Scanner(language, brackets=False), [], array("I"), array("I")
    for line, plain in _line_runs(text, comments(language, text, scanner)):
        end = line.end
        if not line.is_comment:
            code.append(line.code)
            starts.append(line.start)
            ends.append(end)
        code += map(str.rstrip, plain)
        starts.extend(range(end, end + len(plain)))
        ends.extend(range(end + 1, end + 1 + len(plain)))
    is_closed = not scanner.advance(f"{text}\n", len(text))
    return _Section("\n".join([*code, ""]), starts, ends, text.count("\n") + 1, is_closed)


def _line_runs(
    text: str, comment_spans: Sequence[tuple[int, int]]
) -> Iterator[tuple[SourceLine, list[str]]]:
    """Each line that may have comments, with the lines after it that have none."""
    # The number and the parts of the line that is not yet complete.
    start, parts = 0, []
    copied = 0
    for begin, end in [*comment_spans, (len(text), len(text))]:
        first, *others = text[copied:begin].split("\n")
        parts.append(first)
        if others:
            line = SourceLine(start, tuple(parts), _code(parts))
            yield line, others[:-1]
            start, parts = line.end + len(others) - 1, others[-1:]
        parts.append(text[begin:end])
        copied = end
    # The last part stood for the end of the text, and is no comment.
    parts.pop()
    yield SourceLine(start, tuple(parts), _code(parts)), []


def _code(parts: list[str]) -> str:
    """Joins a line's code parts, spaced as if its comments had never been written."""
    code = parts[0]
    for part in filter(str.strip, parts[2::2]):
        head, tail = code.rstrip(), part.lstrip()
        if not head:
            code += tail
            continue
        gap = min(code[len(head) :], part.removesuffix(tail), key=len)
        code = head + (gap or " " * bool(_ONE_TOKEN.fullmatch(head[-1] + tail[0]))) + tail
    return code.rstrip()
