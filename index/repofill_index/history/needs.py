"""What a fix relies on outside its own lines: its file's names and imports, and other changes."""

import re
from collections.abc import Sequence
from itertools import pairwise

from repofill_index.history.comments import without_comments
from repofill_index.history.hunks import IMPORT, MAX_LINE_CHARS, Hunk
from repofill_index.history.tokens import is_free_name, is_variable, tokenize

# A function's head and its first statement, with a docstring between them.
_MAX_LINES_BETWEEN_HALVES = 40

_IMPORT_SOURCE = re.compile(r"\bfrom\s+\S+|require\(.*|(?:#|//|/\*).*")
# The end of a path, or the start of one in Python's `import os.path`.
_IMPORTED = re.compile(r"\b\w+\b(?![./:-])|(?<=^import )\w+(?=[\w.]*$)")
_DEFINING = re.compile(
    r"\b(?:class|const|def|define|enum|fn|func|function|interface|struct|type)\s$|^static .*\s\*?$"
)


def names_needed(path: str, hunk: Hunk, text: str) -> list[str]:
    """`text` is the fixed file. A variable is always needed; a function or type, if it is bound."""
    old, new = (tokenize(lines).texts for lines in (hunk.before, hunk.after))
    added = [
        (name, is_variable(new, place))
        for place, name in enumerate(new)
        if is_free_name(new, place) and name not in old
    ]
    code = "" if all(variable for _, variable in added) else without_comments(path, text)
    return sorted({name for name, variable in added if variable or _is_bound(name, code)})


def imported_names(text: str) -> frozenset[str]:
    lines = (line for line in text.split("\n") if len(line) <= MAX_LINE_CHARS)
    imports = (_IMPORT_SOURCE.sub("", line).strip() for line in lines if IMPORT.match(line))
    return frozenset(name for line in imports for name in _IMPORTED.findall(line))


def halves_among(hunks: Sequence[Hunk]) -> set[Hunk]:
    """Pairs of which one changes a variable's first value, and the next adds lines that set it."""
    return {
        hunk
        for first, second in pairwise(hunks)
        if not second.before
        and second.line - first.line <= _MAX_LINES_BETWEEN_HALVES
        and _assigned(first.before) & _assigned(second.after)
        for hunk in (first, second)
    }


def _assigned(lines: Sequence[str]) -> set[str]:
    return {name for name, after in pairwise(tokenize(lines).texts) if after == "="}


def _is_bound(name: str, text: str) -> bool:
    """Otherwise it is built in, or comes from a header or the file's package."""
    end = 0
    while (start := text.find(name, end)) >= 0:
        end = start + len(name)
        head = text[max(0, start - MAX_LINE_CHARS) : start].rpartition("\n")[2]
        tail = "".join(text[end : end + MAX_LINE_CHARS].partition("\n")[:2])
        if re.match(r"\w", tail) or re.match(r"\w", head[-1:]):
            continue
        if IMPORT.match(head + name + tail) or _DEFINING.search(head):
            return True
        # An assignment, or a line in a list of imports.
        if re.match(r"\s*:?=[^=]", tail) or (not head.strip() and tail.startswith(",\n")):
            return True
    return False
