"""Separates a file's code from its comments, in any language."""

import re
from typing import NamedTuple

from repofill_index.languages.registry import detect_language
from repofill_index.languages.scanner import comments

# Two characters that would be read as one word or one operator if nothing separated them.
_ONE_TOKEN = re.compile(r"\w\w|[-+*/%&|^<>=!]{2}")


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


def source_lines(path: str, text: str) -> list[SourceLine]:
    lines: list[SourceLine] = []
    # The first row and the parts of the line that is being collected.
    start, parts = 0, []
    copied = 0
    for begin, end in [*comments(detect_language(path), text), (len(text), len(text))]:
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


def code_lines(path: str, text: str) -> list[SourceLine]:
    return [line for line in source_lines(path, text) if not line.is_comment]


def without_comments(path: str, text: str) -> str:
    return "\n".join(line.code for line in code_lines(path, text))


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
