"""Splits an edit into its separate changes, so an editor strikes out only what is removed."""

import re

from lsprotocol import types
from rapidfuzz.distance import Levenshtein

from repofill.lsp.buffer import Buffer, plain_text


def edit_parts(buffer: Buffer, edit: types.TextEdit) -> list[types.TextEdit]:
    """Word-level edits equivalent to `edit`. Changes with only spaces between are merged."""
    origin, end = buffer.offset(edit.range.start), buffer.offset(edit.range.end)
    texts = buffer.text[origin:end], plain_text(edit.new_text)
    old, new = (re.findall(r"\w+|\W", text) for text in texts)
    runs: list[tuple[int, int, int, int]] = []
    for tag, old_start, old_end, new_start, new_end in Levenshtein.opcodes(old, new).as_list():
        if tag != "equal":
            if runs and not "".join(old[runs[-1][1] : old_start]).strip(" "):
                old_start, _, new_start, _ = runs.pop()
            runs.append((old_start, old_end, new_start, new_end))

    def position(words_before: int) -> types.Position:
        offset = origin + sum(map(len, old[:words_before]))
        return buffer.same_text(offset, offset).range.start

    return [
        types.TextEdit(
            types.Range(position(old_start), position(old_end)),
            buffer.with_own_line_ends("".join(new[new_start:new_end])),
        )
        for old_start, old_end, new_start, new_end in runs
    ]
