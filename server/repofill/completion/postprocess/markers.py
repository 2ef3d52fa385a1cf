"""Finds the special markers of prompts, which models sometimes generate as ordinary text."""

import re

from repofill.completion.postprocess.position import Position

_NAMED = (
    *("<fim_", "<fim-", "<[fim-", "<file_sep>", "<filename>", "<repo_name>"),
    *("<CURSOR>", "<EOT>"),
)
# `<|` before a letter starts a marker, even if it is never closed. `<| x` is an operator.
_MARKER = re.compile("|".join([r"<[|｜][^\W\d][^\s<>]{0,40}>?", "‸", *map(re.escape, _NAMED)]))
_STARTS = {name[:size] for name in (*_NAMED, "<|", "<｜") for size in range(1, len(name) + 1)}
_BEGUN_MARKER = re.compile(f"(?:{'|'.join(map(re.escape, sorted(_STARTS)))})\\Z")
# How much text before the cursor is checked, since the suggestion may finish a marker begun there.
_TYPED_CHARS = max(map(len, _NAMED))


def find_marker(position: Position, text: str) -> int | None:
    """The offset of the first marker in a suggestion, ignoring markers that the file contains."""
    typed = position.cursor.head[-_TYPED_CHARS:]
    for found in _MARKER.finditer(typed + text):
        if found.end() > len(typed) and found[0] not in position.cursor.text:
            return max(0, found.start() - len(typed))
    return None


def find_begun_marker(position: Position, text: str) -> int | None:
    """The offset of a partial marker or snippet header at the end of an unfinished text."""
    head = position.cursor.head
    header = rf"(?m)^{re.escape(position.file_language.line_comment)} [\w.@-]+/[\w.@/-]*\Z"
    found = _BEGUN_MARKER.search(head[-_TYPED_CHARS:] + text) or re.search(header, head + text)
    return max(0, len(text) - len(found[0])) if found and text else None
