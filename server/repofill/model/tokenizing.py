"""Tokenizer workarounds shared by the local and the remote engine."""

import re
from collections.abc import Iterable

BLANKS = (b" ", b"\t")


def without_last_blank(typed: bytes) -> bytes:
    """Drops a final space or tab, which tokenizers attach to the word that follows."""
    return typed[:-1] if typed.endswith(BLANKS) else typed


def cuts_inside(spellings: Iterable[str]) -> re.Pattern[str]:
    """A pattern that splits text inside these tokens, so a tokenizer can't recognize them."""
    cuts = [f"(?<={re.escape(each[0])})(?={re.escape(each[1:])})" for each in spellings]
    return re.compile("|".join(cuts) or "(?!)")
