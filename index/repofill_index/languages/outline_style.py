"""How a language shows declarations without their bodies. Most use C's style."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from repofill_index.languages.facts import Definition, Form

INDENT = "    "
# How far from a declaration its documentation is looked for.
MAX_DOC_BYTES = 2_000

_COMMENT_MARKS = re.compile(r"^\s*(?:/\*+|//[/!]?|\*+/?|#+)|\*+/\s*$|</?\w+[^>]*>")


@dataclass(frozen=True, slots=True)
class OutlineStyle:
    documentation: Callable[[Definition], str]
    """Returns the first line of a definition's documentation."""
    member: Callable[[Definition, str, str, str], tuple[str, str]]
    """Formats a member's full and brief declaration for display, given its documentation."""
    frame: Callable[[str, str], tuple[str, str]]
    """Returns the text before and after a class's members, given its head and documentation."""


def comment_above(definition: Definition, marks: tuple[str, ...] = ("//", "/*", "*")) -> str:
    start = definition.start
    text = definition.file.source[max(0, start - MAX_DOC_BYTES) : start].decode(errors="ignore")
    *lines, own_line = text.split("\n")
    if any(mark in own_line for mark in "{(,;"):
        return ""
    comment = []
    for line in map(str.strip, reversed(lines)):
        if line.startswith(marks):
            comment.append(line)
        elif comment or not line.startswith(("@", "#[", "[", "template")):
            break
    prose = (_COMMENT_MARKS.sub("", line).strip() for line in reversed(comment))
    return next((line for line in prose if line[:1].isalpha()), "")


def _member(definition: Definition, whole: str, brief: str, doc: str) -> tuple[str, str]:
    if definition.form is Form.CLASS and not whole.endswith(";"):
        whole, brief = f"{whole} {{}}", f"{brief} {{}}"
    return f"{whole} // {doc}" if doc else whole, brief


def _frame(head: str, doc: str) -> tuple[str, str]:
    if head.endswith(";"):
        return head, ""
    return f"{head} {{ // {doc}" if doc else f"{head} {{", "}"


BRACED = OutlineStyle(comment_above, _member, _frame)
