"""Separates a file's code from its comments, in any language."""

import re
from typing import NamedTuple

from repofill_index.languages.registry import detect_language
from repofill_index.languages.scanner import comments

# Two characters that would be read as one word or one operator if nothing parted them.
_ONE_TOKEN = re.compile(r"\w\w|[-+*/%&|^<>=!]{2}")


class SourceLine(NamedTuple):
    """As in C, a line break inside a comment doesn't end the line."""

    start: int
    """How many of the file's lines come before it."""
    parts: tuple[str, ...]
    """Its text, cut so that code and comments alternate. The first and last parts are code."""
    code: str
    """Without comments, and without white space at its end."""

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
        """Whether it has comments alone. A blank line is code."""
        return not self.code and len(self.parts) > 1


def source_lines(path: str, text: str) -> list[SourceLine]:
    lines: list[SourceLine] = []
    # Of the line that is not yet complete.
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
    # The last part stood for the end of the text, and is no comment.
    parts.pop()
    return [*lines, SourceLine(start, tuple(parts), _code(parts))]


def code_lines(path: str, text: str) -> list[SourceLine]:
    return [line for line in source_lines(path, text) if not line.is_comment]


def without_comments(path: str, text: str) -> str:
    return "\n".join(line.code for line in code_lines(path, text))


def _code(parts: list[str]) -> str:
    """Spaced as it would be if the comments had never been written."""
    code = parts[0]
    for part in filter(str.strip, parts[2::2]):
        head, tail = code.rstrip(), part.lstrip()
        if not head:
            code += tail
            continue
        gap = min(code[len(head) :], part.removesuffix(tail), key=len)
        code = head + (gap or " " * bool(_ONE_TOKEN.fullmatch(head[-1] + tail[0]))) + tail
    return code.rstrip()
