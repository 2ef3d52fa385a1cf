"""The markup of prompts, which models sometimes spell out as ordinary text."""

import re

from repofill.completion.postprocess.position import Position

_NAMED = (
    *("<fim_", "<fim-", "<[fim-", "<file_sep>", "<filename>", "<repo_name>"),
    *("<CURSOR>", "<EOT>"),
)
# A bar before a letter starts a marker, whether or not the model closes it. `<| x` is an operator.
_MARKER = re.compile("|".join([r"<[|｜][^\W\d][^\s<>]{0,40}>?", "‸", *map(re.escape, _NAMED)]))
_STARTS = {name[:size] for name in (*_NAMED, "<|", "<｜") for size in range(1, len(name) + 1)}
_BEGUN_MARKER = re.compile(f"(?:{'|'.join(map(re.escape, sorted(_STARTS)))})\\Z")
# So much of the line may be the start of a marker that the answer finishes.
_TYPED_CHARS = max(map(len, _NAMED))


def find_marker(position: Position, text: str) -> int | None:
    """Where the first one starts. A file that spells a marker itself may need it again."""
    typed = position.cursor.head[-_TYPED_CHARS:]
    for found in _MARKER.finditer(typed + text):
        if found.end() > len(typed) and found[0] not in position.cursor.text:
            return max(0, found.start() - len(typed))
    return None


def find_begun_marker(position: Position, text: str) -> int | None:
    """Where the end of an unfinished text may be on its way to a marker or a snippet's header."""
    head = position.cursor.head
    header = rf"(?m)^{re.escape(position.file_language.line_comment)} [\w.@-]+/[\w.@/-]*\Z"
    found = _BEGUN_MARKER.search(head[-_TYPED_CHARS:] + text) or re.search(header, head + text)
    return max(0, len(text) - len(found[0])) if found and text else None
