"""Which of the names that a fix brings in are its file's own, and which any file may use."""

import re

from repofill_index.history.hunks import IMPORT, MAX_LINE_CHARS, Hunk
from repofill_index.history.tokens import is_free_name, is_variable, tokenize

_DEFINING = re.compile(
    r"\b(?:class|const|def|define|enum|fn|func|function|interface|struct|type)\s$|^static .*\s\*?$"
)


def names_needed(path: str, hunk: Hunk, text: str) -> list[str]:
    """`text` is the fixed file. A variable is always needed; a function or type, if it is bound."""
    old, new = (tokenize(path, lines).texts for lines in (hunk.before, hunk.after))
    added = [
        (name, is_variable(new, place))
        for place, name in enumerate(new)
        if is_free_name(new, place) and name not in old
    ]
    return sorted({name for name, variable in added if variable or _is_bound(name, text)})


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
