"""The one place where a file's bytes become the product's text, and an edit becomes bytes."""

import codecs
import math
import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from charset_normalizer import CharsetMatch, from_bytes

from repofill_index.workspace.rules import MAX_FILE_BYTES, SkipReason

# In order of preference. UTF-16 needs its BOM; Latin-1 accepts any bytes, so one always fits.
ENCODINGS = ("utf_8", "utf_16", "cp1252", "latin_1")

# As in the language server protocol: not form feed, and not U+2028.
LINE_END = re.compile(r"\r\n|\r|\n")

_BOM = "\ufeff"


class UnreadableFile(Exception):
    def __init__(self, reason: SkipReason, message: str = "") -> None:
        super().__init__(message or f"the file is skipped: {reason}")
        self.reason = reason


class UnwritableFile(Exception):
    """The text is one line for the user."""


@dataclass(frozen=True, slots=True)
class LineEdit:
    """Whole lines, without their ends, in the place of others."""

    start: int
    """How many lines come before it."""
    removed: int
    lines: tuple[str, ...]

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


def read_text(path: Path) -> str:
    """The file's text, with `\\n` line ends and no BOM. Raises `UnreadableFile`."""
    text = decode(_read_bytes(path))
    if "\0" in text:
        message = f"{path} holds NUL bytes: it is binary, or UTF-16 without a byte order mark"
        raise UnreadableFile(SkipReason.BINARY, message)
    return text


def decode(data: bytes) -> str:
    """With `\\n` line ends and no BOM."""
    return normalise_line_ends(str(_decoding(data)))


def edit_file(path: Path, text: str, edit: LineEdit) -> None:
    """Changes those lines and no other byte, provided that the file still reads as `text`.

    Raises `UnreadableFile` or `UnwritableFile`.
    """
    data = _read_bytes(path)
    if decode(data) != text:
        raise UnwritableFile(f"{path} has changed meanwhile, so it was left alone")
    encoding = _decoding(data).encoding
    if encoding == "utf_16":
        encoding += "_be" if data.startswith(codecs.BOM_UTF16_BE) else "_le"
    try:
        _replace(path.resolve(), edit.applied_to(data.decode(encoding)).encode(encoding))
    except UnicodeError as error:
        raise UnwritableFile(f"{path} is in {encoding}, which can't hold the new text") from error
    except OSError as error:
        raise UnwritableFile(f"cannot write {path}: {error.strerror}") from error


def normalise_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
        draft.replace(path)


def _decoding(data: bytes) -> CharsetMatch:
    # How much a decoding looks like language says nothing about code, so that test is turned off.
    decodings = from_bytes(
        data,
        cp_isolation=list(ENCODINGS),
        preemptive_behaviour=False,
        threshold=math.inf,
        steps=1,
        chunk_size=1,
    )
    return min(decodings, key=lambda decoding: ENCODINGS.index(decoding.encoding))


def _read_bytes(path: Path) -> bytes:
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
