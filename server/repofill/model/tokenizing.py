"""Tokenizer workarounds that the engines share, and an estimate for when there is no tokenizer."""

import re
from collections.abc import Iterable

BLANKS = (b" ", b"\t")
# Roughly where a code tokenizer cuts: parts of words, digits, short runs of signs, line ends.
ROUGH_TOKEN = re.compile(r" ?[A-Z]?[a-z]{1,8}| ?[A-Z]{1,4}|\n\s*|\s+|\w|_| ?[^\w\s]{1,2}")


def without_last_blank(typed: bytes) -> bytes:
    """Drops a final space or tab, which tokenizers attach to the word that follows."""
    return typed[:-1] if typed.endswith(BLANKS) else typed


def cuts_inside(spellings: Iterable[str]) -> re.Pattern[str]:
    """A pattern that splits text inside these tokens, so a tokenizer can't recognize them."""
    cuts = [f"(?<={re.escape(each[0])})(?={re.escape(each[1:])})" for each in spellings]
    return re.compile("|".join(cuts) or "(?!)")


def estimate_tokens(text: str) -> int:
    """A rough token count, for planning and for where no tokenizer is at hand."""
    return len(ROUGH_TOKEN.findall(text))
