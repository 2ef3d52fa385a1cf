"""What tokenizers do to code, which the local and the remote engine both must allow for."""

import re
from collections.abc import Iterable

BLANKS = (b" ", b"\t")


def without_last_blank(typed: bytes) -> bytes:
    """Once a word follows, the last blank of an indentation belongs to that word's token."""
    return typed[:-1] if typed.endswith(BLANKS) else typed


def cuts_inside(spellings: Iterable[str]) -> re.Pattern[str]:
    """Tokenizers find added tokens in any text, unless it is split by this first."""
    cuts = [f"(?<={re.escape(each[0])})(?={re.escape(each[1:])})" for each in spellings]
    return re.compile("|".join(cuts) or "(?!)")
