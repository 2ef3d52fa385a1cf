"""The interface that the remote engine needs from llama-server and vLLM."""

import re
from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

# Request options for greedy decoding, overriding whatever defaults the server was started with.
GREEDY = {"temperature": 0, "presence_penalty": 0, "frequency_penalty": 0, "stream": True}
# Recognizes special tokens by their shape, since no server lists them. Tokenizer training never
# joins letters to a following bracket, so such a token was added by hand.
_LOOKS_SPECIAL = re.compile(r"\s*(?P<spelling>[<\[].*[A-Za-z].*[>\]])\s*")
# HTML tags are ordinary text, although Gemma's vocabulary has them as added tokens.
_HTML_TAG = re.compile(r"</?(?!(?:s|unk|pad|eos|bos|filename)>)[a-z]+[1-6]?>")


@dataclass(frozen=True, slots=True)
class Token:
    number: int
    piece: bytes


@dataclass(frozen=True, slots=True)
class Chunk:
    """One streamed piece of the answer: whole characters, and usually one token."""

    text: str
    probability: float
    top_tokens: Mapping[str, float]
    """The most likely candidates for the chunk's first token, with their probabilities."""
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
