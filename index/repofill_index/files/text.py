"""The one place where a file's bytes become the product's text, and an edit becomes bytes."""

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

from repofill_index.files.rules import MAX_FILE_BYTES, SkipReason
from repofill_index.redaction.secrets import FILLER

NOT_UNICODE = "not UTF-8, nor UTF-16 with a byte order mark"

# As in the language server protocol: not form feed, and not U+2028.
LINE_END = re.compile(r"\r\n|\r|\n")

_BOM = "\ufeff"
_WORD = re.compile(r"[\w\x80-\xff]+")


class UnreadableFile(Exception):
    def __init__(self, reason: SkipReason, message: str = "") -> None:
        super().__init__(message or f"the file is skipped: {reason}")
        self.reason = reason


class UnwritableFile(Exception):
    """The text is one line for the user."""


@dataclass(frozen=True, slots=True)
class Source:
    text: str
    """With `\\n` line ends and no BOM."""
    is_unicode: bool
    """If not, the encoding is anyone's guess, and each word that isn't ASCII has been blanked."""


@dataclass(frozen=True, slots=True)
class LineEdit:
    """Whole lines, without their ends, in the place of others."""

    start: int
    """How many lines come before it."""
    removed: int
    lines: tuple[str, ...]

    @staticmethod
    def between(start: int, old: list[str], new: list[str]) -> "LineEdit":
        """The smallest one that turns the lines after `start` from old to new."""
        below = _count_equal(reversed(old), reversed(new))
        old, new = old[: len(old) - below], new[: len(new) - below]
        above = _count_equal(old, new)
        return LineEdit(start + above, len(old) - above, tuple(new[above:]))

    def applied_to(self, text: str) -> str:
        start, end, new = self.spliced_into(text)
        return text[:start] + new + text[end:]

    def spliced_into(self, raw: str) -> tuple[int, int, str]:
        """The offsets to replace in a text as it was saved, and what goes there.

        Each line ends as the one did whose place it takes, and a BOM stays.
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
        # The last line has no end, and gains none.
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
    """With its own line ends, and without a BOM. Raises `UnreadableFile`."""
    raw, encoding = _decode_raw(read_bytes(path))
    return raw if encoding else _blanked(raw)


def read_text(path: Path) -> str:
    return read_source(path).text


def decode(data: bytes) -> Source:
    raw, encoding = _decode_raw(data)
    is_unicode = encoding is not None
    return Source(normalise_line_ends(raw if is_unicode else _blanked(raw)), is_unicode)


def edit_file(path: Path, text: str, edit: LineEdit) -> None:
    """Changes those lines and no other byte, provided that the file still reads as `text`.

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
        _replace(path.resolve(), mark + (raw[:start] + new + raw[end:]).encode(codec))
    except OSError as error:
        raise UnwritableFile(f"cannot write {path}: {error.strerror}") from error


def normalise_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _count_equal(old: Iterable[str], new: Iterable[str]) -> int:
    """Up to the first lines that differ."""
    return sum(takewhile(bool, map(operator.eq, old, new)))


def _replace(path: Path, data: bytes) -> None:
    """Wholly or not at all. The mode stays, and the owner too where that is allowed."""
    # Renaming alone would also replace a file that is read-only.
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
            # A rename would leave the file's other names with the old text.
            shutil.copyfile(draft, path)
        else:
            draft.replace(path)


def _decode_raw(data: bytes) -> tuple[str, str | None]:
    """Without its BOM, and its encoding. If it isn't Unicode, one character for each byte."""
    try:
        text, encoding = webencodings.decode(data, "utf-8", errors="strict")
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("latin-1"), None
    return text, encoding.name


def _blanked(raw: str) -> str:
    """Whole words, since half a name is a wrong one, and a character's last byte may be ASCII."""
    return _WORD.sub(lambda word: word[0] if word[0].isascii() else FILLER * len(word[0]), raw)


def _with_original_bytes(path: Path, old: str, new: str) -> str:
    """`new`, with the bytes of `old` wherever it has kept what was blanked there."""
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
