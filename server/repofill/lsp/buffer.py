"""An editor's exact text, and all conversion between LSP positions and offsets."""

import re
import struct
from collections.abc import Sequence
from time import monotonic

import numpy as np
from lsprotocol import types
from rapidfuzz.distance import Postfix, Prefix

from repofill_index.api.files import LINE_END, LineEdit, normalise_line_ends

_SURROGATE = re.compile("[\ud800-\udfff]")
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_LINE = re.compile(r"(?<![^\r\n])[^\r\n]*+(?:\r\n|\r|\n)")
_WORD = re.compile(r"\w+|\r\n|[\s\S]")
_MAX_TYPED_CHARS = 400
_BOM = "\ufeff"
# For each position encoding: its codec, and the bytes in one of its units.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Buffer:
    """An open document's text, stored by line so that edits touch only the lines concerned."""

    def __init__(self, raw: str, encoding: str, version: int = 0) -> None:
        self.created = monotonic()
        self.version = version
        self.text = ""
        """The normalized text for the rest of repofill: `\\n` line ends, no BOM, no surrogates."""
        self._codec, self._unit_bytes = _UNITS[encoding]
        self._lines = [""]
        """The editor's raw lines. All but the last include their line end."""
        self._starts = np.zeros(2, np.int64)
        """Each line's offset in `text`, and then the text's end."""
        self._replace_lines(0, 1, raw)

    @property
    def raw(self) -> str:
        return "".join(self._lines)

    def apply(self, change: types.TextDocumentContentChangeEvent) -> None:
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            self._replace_lines(0, len(self._lines), change.text)
            return
        start, end = sorted((change.range.start, change.range.end))
        first, last = (min(place.line, len(self._lines) - 1) for place in (start, end))
        top, bottom = self._lines[first], self._lines[last]
        # Two emoji may differ in only one half of their surrogate pairs, and an editor's diff
        # then replaces that half. So pairs are taken apart here, and joined by decoding below.
        if self._codec == "utf-16-le":
            top, bottom = (_TWO_UNITS.sub(_surrogate_pair, line) for line in (top, bottom))
        edited = top[: self._column(start, top)] + change.text + bottom[self._column(end, bottom) :]
        edited = self._encode(edited).decode(self._codec, "surrogatepass")
        # Include the line above, since a CR at its end and an inserted LF form one line end.
        above = max(0, first - 1)
        self._replace_lines(above, last + 1, "".join(self._lines[above:first]) + edited)

    def offset(self, position: types.Position) -> int:
        """A position's offset in `text`. One past the end of its line or file means that end."""
        number = min(position.line, len(self._lines) - 1)
        head = self._lines[number][: self._column(position, self._lines[number])]
        return int(self._starts[number]) + len(head if number else head.removeprefix(_BOM))

    def cursor_after(self, applied: Sequence[types.TextDocumentContentChangeEvent]) -> int | None:
        """Where changes have left the cursor, if they look like typing and not like a formatter."""
        change = applied[0] if len(applied) == 1 else None
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return None
        typed = plain_text(change.text)
        if len(typed) > _MAX_TYPED_CHARS:
            return None
        # The cursor stays between a pair that the editor has closed, also after Enter there.
        pair = re.fullmatch(r"""([(\[{"'`])[)\]}"'`]|(\n[ \t]*)\n[ \t]*""", typed)
        return self.offset(change.range.start) + len((pair[1] or pair[2]) if pair else typed)

    def moved(self, position: types.Position, characters: int) -> types.Position:
        """The position `characters` further along the same line."""
        line = self._lines[position.line] if position.line < len(self._lines) else ""
        head = line[: max(0, self._column(position, line) + characters)]
        return types.Position(position.line, len(self._encode(head)) // self._unit_bytes)

    def with_own_line_ends(self, text: str) -> str:
        first = LINE_END.search(self._lines[0])
        return text.replace("\n", first[0]) if first else text

    def text_edit(self, edit: LineEdit) -> types.TextEdit:
        start, end, text = edit.spliced_into(self.raw)
        return types.TextEdit(types.Range(self._position(start), self._position(end)), text)

    def smallest_edit(self, edit: LineEdit) -> types.TextEdit:
        """Like `text_edit`, but leaves out the unchanged words at either end."""
        raw = self.raw
        start, end, text = edit.spliced_into(raw)
        old, new = _WORD.findall(raw[start:end]), _WORD.findall(text)
        head = Prefix.similarity(old, new) if old and new else 0
        tail = Postfix.similarity(old[head:], new[head:])
        start, end = start + len("".join(old[:head])), end - len("".join(old[len(old) - tail :]))
        span = types.Range(self._position(start), self._position(end))
        return types.TextEdit(span, "".join(new[head : len(new) - tail]))

    def same_text(self, start: int, end: int) -> types.TextEdit:
        """An edit that changes nothing, for a span of `text` within one line."""
        line = int(self._starts.searchsorted(start, "right")) - 1
        line = min(line, len(self._lines) - 1)
        raw_start = sum(map(len, self._lines[:line])) + start - int(self._starts[line])
        raw_start += not line and self._lines[0].startswith(_BOM)
        span = types.Range(self._position(raw_start), self._position(raw_start + end - start))
        return types.TextEdit(span, self.text[start:end])

    def _position(self, raw_offset: int) -> types.Position:
        starts = np.cumsum([0, *map(len, self._lines[:-1])])
        line = int(starts.searchsorted(raw_offset, "right")) - 1
        head = self._lines[line][: raw_offset - starts[line]]
        return types.Position(line, len(self._encode(head)) // self._unit_bytes)

    def _replace_lines(self, first: int, stop: int, raw: str) -> None:
        lines = _LINE.findall(raw)
        if stop == len(self._lines):
            lines.append(raw[sum(map(len, lines)) :])
        plain = [_plain(line) for line in lines]
        if not first:
            plain[0] = plain[0].removeprefix(_BOM)
        start, end = self._starts[first], self._starts[stop]
        ends = start + np.cumsum(list(map(len, plain)))
        below = self._starts[stop + 1 :] + (ends[-1] - end)
        self._starts = np.concatenate([self._starts[: first + 1], ends, below])
        self._lines[first:stop] = lines
        self.text = "".join([self.text[:start], *plain, self.text[end:]])

    def _column(self, position: types.Position, line: str) -> int:
        """A position's column in code points, given the text of its line."""
        line = line.rstrip("\r\n")
        if position.line >= len(self._lines):
            return len(line)
        if line.isascii():
            return min(position.character, len(line))
        left = position.character * self._unit_bytes
        for index, character in enumerate(line):
            left -= len(self._encode(character))
            if left < 0:
                return index
        return len(line)

    def _encode(self, text: str) -> bytes:
        return text.encode(self._codec, "surrogatepass")


def _surrogate_pair(character: re.Match[str]) -> str:
    return "".join(map(chr, struct.unpack("<2H", character[0].encode("utf-16-le"))))


def plain_text(raw: str) -> str:
    return _plain(raw.removeprefix(_BOM))


def _plain(raw: str) -> str:
    text = normalise_line_ends(raw)
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
