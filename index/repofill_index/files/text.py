"""Decodes files into normalized text, and writes line edits back in the original encoding."""

import codecs
import operator
import os
import re
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import webencodings

from repofill_index.files.folders import real_path
from repofill_index.files.rules import MAX_FILE_BYTES, SkipReason
from repofill_index.redaction.secrets import FILLER

NOT_UNICODE = "not UTF-8, nor UTF-16 with a byte order mark"

# Line ends as LSP defines them. Form feed and U+2028 are not line ends.
LINE_END = re.compile(r"\r\n|\r|\n")

_BOM = "\ufeff"
_WORD = re.compile(r"[\w\x80-\xff]+")


class UnreadableFile(Exception):
    def __init__(self, reason: SkipReason, message: str = "") -> None:
        super().__init__(message or f"the file is skipped: {reason}")
        self.reason = reason


class UnwritableFile(Exception):
    """A file could not be edited. The message is one line for the user."""


@dataclass(frozen=True, slots=True)
class Source:
    text: str
    """The decoded text, with `\\n` line ends and no BOM."""
    is_unicode: bool
    """False if the encoding is unknown. Non-ASCII words are then replaced by `FILLER`."""


@dataclass(frozen=True, slots=True)
class LineEdit:
    """Replaces `removed` whole lines with `lines`, which have no line ends."""

    start: int
    """The 0-based index of the first replaced line."""
    removed: int
    lines: tuple[str, ...]

    @staticmethod
    def between(start: int, old: list[str], new: list[str]) -> "LineEdit":
        """The smallest edit that turns the `old` lines at index `start` into the `new` ones."""
        below = _count_equal(reversed(old), reversed(new))
        old, new = old[: len(old) - below], new[: len(new) - below]
        above = _count_equal(old, new)
        return LineEdit(start + above, len(old) - above, tuple(new[above:]))

    def applied_to(self, text: str) -> str:
        start, end, new = self.spliced_into(text)
        return text[:start] + new + text[end:]

    def spliced_into(self, raw: str) -> tuple[int, int, str]:
        """This edit as (start, end, replacement) in a text with its original line ends.

        Each new line gets the line end of the line that it replaces, and a BOM is kept.
        """
        ends = list(islice(LINE_END.finditer(raw), self.start + self.removed + 1))
        starts = [int(raw.startswith(_BOM)), *(end.end() for end in ends), len(raw)]
        spellings = [end[0] for end in ends] or ["\n"]
        last = min(self.start + max(0, self.removed - 1), len(spellings) - 1)
        lines = enumerate(self.lines, self.start)
        new = "".join(line + spellings[min(number, last)] for number, line in lines)
        start, end = starts[self.start], starts[self.start + self.removed]
        if self.start + self.removed <= len(ends):
            return start, end, new
        # The edit reaches a last line with no line end, so the result must have none either.
        new = new.removesuffix(spellings[last])
        if self.start > len(ends):
            return start, end, spellings[last] + new
        return (start if self.lines or not self.start else ends[self.start - 1].start()), end, new


def read_source(path: Path) -> Source:
    """Raises `UnreadableFile`."""
    source = decode(read_bytes(path))
    if "\0" in source.text:
        message = f"{path} holds NUL bytes: it is binary, or UTF-16 without a byte order mark"
        raise UnreadableFile(SkipReason.BINARY, message)
    return source


def read_as_saved(path: Path) -> str:
    """Reads a file, keeping its line ends but not its BOM. Raises `UnreadableFile`."""
    raw, encoding = _decode_raw(read_bytes(path))
    return raw if encoding else _blanked(raw)


def read_text(path: Path) -> str:
    return read_source(path).text


def decode(data: bytes) -> Source:
    raw, encoding = _decode_raw(data)
    is_unicode = encoding is not None
    return Source(normalise_line_ends(raw if is_unicode else _blanked(raw)), is_unicode)


def edit_file(path: Path, text: str, edit: LineEdit) -> None:
    """Applies an edit and changes no other byte, provided that the file still reads as `text`.

    Raises `UnreadableFile` or `UnwritableFile`.
    """
    data = read_bytes(path)
    if decode(data).text != text:
        raise UnwritableFile(f"{path} has changed meanwhile, so it was left alone")
    raw, encoding = _decode_raw(data)
    start, end, new = edit.spliced_into(raw)
    if encoding is None:
        new = _with_original_bytes(path, raw[start:end], new)
    codec = encoding or "latin-1"
    mark = data[: len(data) - len(raw.encode(codec))]
    try:
        _replace(real_path(path), mark + (raw[:start] + new + raw[end:]).encode(codec))
    except OSError as error:
        raise UnwritableFile(f"cannot write {path}: {error.strerror}") from error


def normalise_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _count_equal(old: Iterable[str], new: Iterable[str]) -> int:
    """The number of leading lines that are equal."""
    return sum(takewhile(bool, map(operator.eq, old, new)))


def _replace(path: Path, data: bytes) -> None:
    """Replaces a file's content atomically, keeping its mode and, if permitted, its owner."""
    # Opening for writing fails on a read-only file, which a rename would silently replace.
    with path.open("r+b") as original:
        status = os.fstat(original.fileno())
    with TemporaryDirectory(prefix=".repofill-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if hasattr(os, "chown"):
            with suppress(PermissionError):
                os.chown(draft, status.st_uid, status.st_gid)
        draft.chmod(stat.S_IMODE(status.st_mode))
        if status.st_nlink > 1:
            # The file has hard links, which a rename would leave with the old content.
            shutil.copyfile(draft, path)
        else:
            draft.replace(path)


def _decode_raw(data: bytes) -> tuple[str, str | None]:
    """The text without a BOM, and its encoding. Non-Unicode is read as Latin-1, with None."""
    try:
        text, encoding = webencodings.decode(data, "utf-8", errors="strict")
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("latin-1"), None
    return text, encoding.name


def _blanked(raw: str) -> str:
    """Blanks each word with a non-ASCII byte. A multibyte character's last byte may be ASCII."""
    return _WORD.sub(lambda word: word[0] if word[0].isascii() else FILLER * len(word[0]), raw)


def _with_original_bytes(path: Path, old: str, new: str) -> str:
    """Restores the original bytes of `old` in `new`, wherever `new` kept their `FILLER`."""
    pieces = []
    matcher = SequenceMatcher(None, _blanked(old), new, autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal" and not (old[start:end] + new[new_start:new_end]).isascii():
            raise UnwritableFile(
                f"{path} is {NOT_UNICODE}, so only ASCII text can be changed in it. "
                "Save it as UTF-8, or make this fix in an editor."
            )
        pieces.append(old[start:end] if kind == "equal" else new[new_start:new_end])
    return "".join(pieces)


def read_bytes(path: Path) -> bytes:
    """Raises `UnreadableFile`."""
    try:
        status = path.stat()
        # Opening a named pipe would block until someone writes to it.
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFile(SkipReason.NOT_A_FILE, f"{path} is not a regular file")
        if status.st_size > MAX_FILE_BYTES:
            message = f"{path} is too large: {status.st_size:,} bytes, over {MAX_FILE_BYTES:,}"
            raise UnreadableFile(SkipReason.TOO_LARGE, message)
        return path.read_bytes()
    except OSError as error:
        message = f"cannot read {path}: {error.strerror}"
        raise UnreadableFile(SkipReason.UNREADABLE, message) from error
