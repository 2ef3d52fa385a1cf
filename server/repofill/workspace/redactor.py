"""Keeping the current file's keys and tokens out of prompts, and any key out of suggestions."""

import re
import threading

from repofill.workspace.cursor import Cursor
from repofill_index.api.files import (
    FILLER,
    MIN_RANDOM_CHARS,
    RECORD_CHARS,
    has_filler,
    redact,
    redact_edited,
    unfinished_credential,
)

# A shorter word can't be told from a name, and reveals little of a key.
_MIN_TYPED_CHARS = 8
# So much of the line is read, which is enough to hold the name that a value is assigned to.
_LINE_CHARS = 200
_WORD = re.compile(r"[A-Za-z0-9_+/-]*")
# A password being typed in a URL. Digits after a host's name are a port, and don't match.
_URL_PASSWORD = re.compile(
    r"://(?!(?:localhost|[\w-]*\.[\w.-]*):\d+$)[^\s:/@\"']*:([^\s/@\"']+@?)$"
)


class Redactor:
    """Redacts one document. It remembers the last text, and rescans only what has changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last = "", ""

    def redacted(self, cursor: Cursor) -> Cursor:
        """Redacts the whole file, since a part may hold a secret without the name that marks it."""
        with self._lock:
            text = redact_edited(cursor.text, cursor.path, *self._last)
            self._last = cursor.text, text
        for start, end in filter(None, (_half_typed_value(cursor), _half_typed_word(cursor))):
            text = text[:start] + re.sub(".", FILLER, text[start:end]) + text[end:]
        return Cursor(cursor.path, text, cursor.offset)


def is_at_secret(cursor: Cursor) -> bool:
    """Whether a redacted cursor touches a blanked secret."""
    return has_filler(cursor.text[max(0, cursor.offset - 1) : cursor.offset + 1])


def spells_secret(cursor: Cursor, answer: str) -> bool:
    """Whether an answer copies the filler of a blanked secret, or makes up a key."""
    head = cursor.head[-_LINE_CHARS:]
    return has_filler(redact(head + answer, cursor.path)[len(head) :])


def _half_typed_value(cursor: Cursor) -> tuple[int, int] | None:
    """The span of the value being typed, if it is assigned to a credential's name."""
    # This reaches back over the credential's name, and as far again for that name's context.
    first = max(0, cursor.offset - 2 * RECORD_CHARS)
    around = cursor.text[first : cursor.offset + 2 * RECORD_CHARS]
    span = unfinished_credential(around, cursor.path, cursor.offset - first)
    return (first + span[0], first + span[1]) if span else None


def _half_typed_word(cursor: Cursor) -> tuple[int, int] | None:
    """The span of the word at the cursor, if it looks like the start of a secret."""
    offset, head = cursor.offset, cursor.head[-_LINE_CHARS:]
    before, after = _first_word(head[::-1])[::-1], _first_word(cursor.tail[:_LINE_CHARS])
    word, line = before + after, head + after
    if found := _URL_PASSWORD.search(line):
        size, endings = len(found[1]), ["@host"]
    elif _may_start_a_key(word) and not line.removesuffix(word).endswith("."):
        more = re.sub("[_+/-]", "", word[-_MIN_TYPED_CHARS:]) * MIN_RANDOM_CHARS
        # Some kinds of key are recognised only at their exact length, so that is tried too.
        size, endings = len(word), [more[: max(0, MIN_RANDOM_CHARS - len(word))], more]
    else:
        return None
    if any(redact(line + ending, cursor.path)[len(line) - 1] == FILLER for ending in endings):
        return offset + len(after) - size, offset + len(after)
    return None


def _may_start_a_key(word: str) -> bool:
    is_plain = word.startswith("0x") or not re.search("[A-Z0-9]", word)
    return len(word) >= _MIN_TYPED_CHARS and not is_plain


def _first_word(text: str) -> str:
    found = _WORD.match(text)
    return found[0] if found else ""
