"""Lexical rules for tags and elements, which HTML, XML, JSX and templates share."""

from collections.abc import Callable

from repofill_index.languages.lexicon import (
    BRACKET_CLOSER,
    TEXT_PAIRS,
    Lexeme,
    Lexicon,
    Region,
    RegionKind,
    block_comment,
    string,
)

NAME = r"[A-Za-z][\w.:-]*+"
END_TAG = Lexeme(rf"</(?:{NAME})?>", "<")
MARKUP_COMMENT = block_comment("<!--", "-->")
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def blank(source: bytes) -> bytes:
    """Replaces every byte but line breaks with a space."""
    return source.translate(_BLANKS)


def end_tag(opener: str) -> str:
    return f"</{opener[1:]}>"


def start_tag(opener: str, content: Callable[[str], Region | None], *embeds: Region) -> Region:
    """A start tag. `content` follows unless it self-closes; `embeds` are among attributes."""
    values = (string(q, rf"(?<==){q}", multiline=True, skip=None) for q in "\"'")
    inner = Lexicon(
        (*embeds, *values, *TEXT_PAIRS), (Lexeme(">", ">"), BRACKET_CLOSER), stop=Lexeme("<", "<")
    )
    return Region(RegionKind.BRACKET, opener, ">", "<", inner, then=content)


def markup(content: Callable[[str], Region | None], *embeds: Region) -> Lexicon:
    tag = start_tag(f"<{NAME}", content, *embeds)
    return Lexicon((MARKUP_COMMENT, tag, *embeds, *TEXT_PAIRS), (END_TAG, BRACKET_CLOSER))
