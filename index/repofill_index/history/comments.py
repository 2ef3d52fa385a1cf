"""Separates a file's code from its comments, in any language."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from repofill_index.languages.language import Language
from repofill_index.languages.registry import detect_language
from repofill_index.languages.scanner import Scanner, comments

# Two characters that would be read as one word or one operator if nothing separated them.
_ONE_TOKEN = re.compile(r"\w\w|[-+*/%&|^<>=!]{2}")
# The line break before a blank line that a function, a method or the like follows.
_SECTION_BREAK = re.compile(r"\n(?=\n[ \t]{0,4}\S)")
# Some 30,000 lines: the files that the last few commits changed.
_CACHED_SECTIONS = 2_048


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
    lines: list[SourceLine]
    """Its lines of code, numbered from the section's start."""
    code: list[str]
    line_count: int
    is_closed: bool
    """Whether it ends outside all strings and comments, so the next can be scanned by itself."""


class CodeLines:
    """A text's lines without comments. Its versions share most sections, which are scanned once."""

    def __init__(self, path: str, text: str) -> None:
        self._sections = list(_sections(detect_language(path), text))
        self.code = list(chain.from_iterable(section.code for section in self._sections))

    def __getitem__(self, row: int) -> SourceLine:
        """The line that `code[row]` comes from."""
        section, first_row, lines_above = self._locate(row)
        line = section.lines[row - first_row]
        return line._replace(start=lines_above + line.start)

    def section_start(self, row: int) -> int:
        """A row at or above this one that starts outside all strings."""
        return self._locate(row)[1]

    def _locate(self, row: int) -> tuple[_Section, int, int]:
        """The row's section, that section's first row, and the number of lines above it."""
        first_row = lines_above = 0
        for section in self._sections:
            if row < first_row + len(section.code):
                return section, first_row, lines_above
            first_row += len(section.code)
            lines_above += section.line_count
        raise IndexError(row)


def source_lines(path: str, text: str) -> list[SourceLine]:
    return _split_lines(text, comments(detect_language(path), text))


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
    scanner = Scanner(language, brackets=False)
    every_line = _split_lines(text, comments(language, text, scanner))
    lines = [line for line in every_line if not line.is_comment]
    is_closed = not scanner.advance(f"{text}\n", len(text))
    return _Section(lines, [line.code for line in lines], every_line[-1].end, is_closed)


def _split_lines(text: str, comment_spans: Sequence[tuple[int, int]]) -> list[SourceLine]:
    lines: list[SourceLine] = []
    # The first row and the parts of the line that is being collected.
    start, parts = 0, []
    copied = 0
    for begin, end in [*comment_spans, (len(text), len(text))]:
        first, *others = text[copied:begin].split("\n")
        parts.append(first)
        if others:
            lines.append(SourceLine(start, tuple(parts), _code(parts)))
            plain = enumerate(others[:-1], lines[-1].end)
            lines += [SourceLine(number, (line,), line.rstrip()) for number, line in plain]
            start, parts = lines[-1].end, others[-1:]
        parts.append(text[begin:end])
        copied = end
    # Drop the empty "comment" that marked the end of the text.
    parts.pop()
    return [*lines, SourceLine(start, tuple(parts), _code(parts))]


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
