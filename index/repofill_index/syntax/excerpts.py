"""Finds the text that an excerpt of a file needs around it to parse as it does in the file."""

from collections.abc import Sequence

from repofill_index.languages.language import Language
from repofill_index.languages.scanner import Scanner
from repofill_index.languages.vocabulary import CONTINUATION_KEYWORDS
from repofill_index.syntax.words import WORD_OR_SIGN, margin_of

_MAX_HEADS = 8


def heads_above(lines: Sequence[str], row: int) -> list[str]:
    """The lines that open the blocks around a row, by indentation. `lines` have no comments."""
    heads: list[str] = []
    limit = _header_indent_limit(next(filter(None, lines[row:]), ""))
    for line in reversed(lines[:row]):
        if not limit or len(heads) == _MAX_HEADS:
            break
        if line[:limit].strip():
            heads.append(line)
            limit = _header_indent_limit(line)
    return heads[::-1]


def closers_after(language: Language, text: str) -> str:
    """The closers for the strings and brackets that the text leaves open."""
    stack = Scanner(language).advance(text)
    return " ".join(frame.closer for frame in reversed(stack) if not frame.region.is_optional)


def _header_indent_limit(line: str) -> int:
    """A line's header is indented less than this. A closer's or an `else`'s is level with it."""
    first = "".join(WORD_OR_SIGN.findall(line)[:1])
    return len(margin_of(line)) + (first in CONTINUATION_KEYWORDS or first in (")", "]", "}", "{"))
