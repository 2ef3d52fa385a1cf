"""An editor's text exactly as it has it, and the one place where positions are converted."""

import re
import struct
from collections.abc import Sequence
from itertools import islice

from lsprotocol import types

from repofill_index.workspace.text import LINE_END, LineEdit, normalise_line_ends

_SURROGATE = re.compile("[\ud800-\udfff]")
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")
_MAX_TYPED_CHARS = 400
_BOM = "\ufeff"
# For each position encoding: its codec, and the bytes in one of its units.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Buffer:
    def __init__(self, raw: str, encoding: str, version: int = 0) -> None:
        self.raw = raw
        self.version = version
        self._codec, self._unit_bytes = _UNITS[encoding]

    @property
    def text(self) -> str:
        """As the rest of repofill takes it: `\\n` line ends, no BOM, and only real characters."""
        return plain_text(self.raw)

    def apply(self, change: types.TextDocumentContentChangeEvent) -> None:
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            self.raw = change.text
            return
        # Two emoji may differ in only one half of their surrogate pairs, and an editor's diff
        # then replaces that half. So pairs are taken apart here, and joined by decoding below.
        if self._codec == "utf-16-le" and not self.raw.isascii():
            self.raw = _TWO_UNITS.sub(_halves, self.raw)
        start, end = sorted(map(self._raw_offset, (change.range.start, change.range.end)))
        edited = self.raw[:start] + change.text + self.raw[end:]
        self.raw = self._encode(edited).decode(self._codec, "surrogatepass")

    def offset(self, position: types.Position) -> int:
        """In `text`. A position past the end of its line or of the file means that end."""
        return len(plain_text(self.raw[: self._raw_offset(position)]))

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
        """The position that many characters along its line."""
        start = self._line_start(position.line)
        end = max(start, self._raw_offset(position) + characters)
        return types.Position(
            position.line, len(self._encode(self.raw[start:end])) // self._unit_bytes
        )

    def with_own_line_ends(self, text: str) -> str:
        first = LINE_END.search(self.raw)
        return text.replace("\n", first[0]) if first else text

    def text_edit(self, edit: LineEdit) -> types.TextEdit:
        start, end, text = edit.spliced_into(self.raw)
        return types.TextEdit(types.Range(self._position(start), self._position(end)), text)

    def _position(self, raw_offset: int) -> types.Position:
        lines = LINE_END.split(self.raw[:raw_offset])
        return types.Position(len(lines) - 1, len(self._encode(lines[-1])) // self._unit_bytes)

    def _line_start(self, line: int) -> int:
        if line == 0:
            return 0
        end_before = next(islice(LINE_END.finditer(self.raw), line - 1, None), None)
        return end_before.end() if end_before else len(self.raw)

    def _raw_offset(self, position: types.Position) -> int:
        start = self._line_start(position.line)
        found = LINE_END.search(self.raw, start, start + position.character)
        # No character is shorter than one unit, so the position lies within this much.
        line = self.raw[start : found.start() if found else start + position.character]
        if line.isascii():
            return start + len(line)
        left = position.character * self._unit_bytes
        for index, character in enumerate(line):
            left -= len(self._encode(character))
            if left < 0:
                return start + index
        return start + len(line)

    def _encode(self, text: str) -> bytes:
        return text.encode(self._codec, "surrogatepass")


def _halves(character: re.Match[str]) -> str:
    return "".join(map(chr, struct.unpack("<2H", character[0].encode("utf-16-le"))))


def plain_text(raw: str) -> str:
    text = normalise_line_ends(raw.removeprefix(_BOM))
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
