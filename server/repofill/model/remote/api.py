"""What the engine asks of a server, whichever kind it is."""

import re
from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

# Whatever defaults the server was started with, the answer is the likeliest one.
GREEDY = {"temperature": 0, "presence_penalty": 0, "frequency_penalty": 0, "stream": True}
# No server lists its added tokens. Training never joins letters to the bracket after them, so a
# token of this shape was added by hand.
_LOOKS_SPECIAL = re.compile(r"\s*(?P<spelling>[<\[].*[A-Za-z].*[>\]])\s*")
# Gemma adds HTML tags as tokens, and a suggestion may well need one.
_HTML_TAG = re.compile(r"</?(?!(?:s|unk|pad|eos|bos|filename)>)[a-z]+[1-6]?>")


@dataclass(frozen=True, slots=True)
class Token:
    number: int
    piece: bytes


@dataclass(frozen=True, slots=True)
class Chunk:
    """What the server wrote in one go: whole characters, and usually one token."""

    text: str
    probability: float
    top_tokens: Mapping[str, float]
    """The likeliest tokens for its start, with their probabilities."""
    evaluated: int
    """Prompt tokens that the server had not cached."""
    ended: bool = False
    """The model ended the text."""
    last: bool = False


class Api(Protocol):
    name: str
    kind: str
    window: int
    max_top_tokens: int

    def tokenize(
        self, text: str, *, parse_special: bool = False, add_special: bool = False
    ) -> list[Token]:
        """Blocks. Special tokens may be found in the text even without `parse_special`."""
        ...

    def complete(
        self, prompt: Sequence[int], max_tokens: int, top_tokens: int, reading_seconds: float
    ) -> AsyncGenerator[Chunk, None]: ...


def special_spelling(piece: bytes) -> str | None:
    found = _LOOKS_SPECIAL.fullmatch(piece.decode(errors="replace"))
    return found["spelling"] if found else None


def ends_answer(token: str) -> bool:
    return bool(_LOOKS_SPECIAL.fullmatch(token)) and not _HTML_TAG.fullmatch(token)
