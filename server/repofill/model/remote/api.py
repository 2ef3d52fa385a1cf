"""What the remote engine needs from each kind of server.

Some servers take a prompt as token numbers and others as text, so both interfaces are generic in
the type of an encoded prompt.
"""

import math
import re
from collections.abc import AsyncGenerator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from repofill.model.formats import Format, Prompt

# Request options for greedy decoding, overriding whatever defaults the server was started with.
GREEDY = {"temperature": 0, "presence_penalty": 0, "frequency_penalty": 0, "stream": True}
# Ollama and LM Studio drop a model that is idle, and load it again within the next request.
LOADING_SECONDS = 60.0
# Recognizes special tokens by their shape, since few servers list them. Tokenizer training never
# joins letters to a following bracket, so such a token was added by hand.
_LOOKS_SPECIAL = re.compile(r"\s*(?P<spelling>[<\[].*[A-Za-z].*[>\]])\s*")
# HTML tags are ordinary text, although Gemma's vocabulary has them as added tokens.
_HTML_TAG = re.compile(r"</?(?!(?:s|unk|pad|eos|bos|filename)>)[a-z]+[1-6]?>")

Encoded = TypeVar("Encoded")
_Taken = TypeVar("_Taken", contravariant=True)


@dataclass(frozen=True, slots=True)
class Chunk:
    """One streamed piece of the answer: whole characters, and usually one token."""

    text: str
    probability: float | None
    """None if the server gives none."""
    top_tokens: Mapping[str, float] = field(default_factory=dict)
    """The most likely tokens that could stand in its place, with their probabilities."""
    evaluated: int = 0
    """Prompt tokens that the server had not cached, if it tells."""
    ended: bool = False
    """The model ended the text."""
    last: bool = False


class Api(Protocol[_Taken]):
    kind: str
    name: str
    window: int
    max_top_tokens: int
    """The most candidates that the server lists for a token. 0 if it gives no probabilities."""

    def complete(
        self, prompt: _Taken, max_tokens: int, top_tokens: int, reading_seconds: float
    ) -> AsyncGenerator[Chunk, None]: ...


@dataclass(frozen=True, slots=True)
class Healed(Generic[Encoded]):
    """A prompt without its last tokens, which the answer must generate again.

    The cursor is often inside a token, and a model that has read `.t` and `ot` won't go on to
    generate `.total`.
    """

    kept: Encoded
    pending: Sequence[str]
    size: int
    """The tokens of the whole prompt."""


class Encoder(Protocol[Encoded]):
    """Puts prompts in the form that a server takes. Its methods may block, and are thread-safe."""

    format: Format

    def count(self, prompts: Sequence[Prompt]) -> list[int]: ...

    def encode(self, prompt: Prompt) -> Healed[Encoded]: ...

    def extend(self, prompt: Encoded, text: str) -> Encoded:
        """The prompt with more text at the cursor."""
        ...


def special_spelling(piece: bytes) -> str | None:
    found = _LOOKS_SPECIAL.fullmatch(piece.decode(errors="replace"))
    return found["spelling"] if found else None


def ends_answer(token: str) -> bool:
    return bool(_LOOKS_SPECIAL.fullmatch(token)) and not _HTML_TAG.fullmatch(token)


def chunks_from(text: str, tokens: Sequence[Mapping[str, Any]]) -> Iterable[Chunk]:
    """Splits one event's text by its tokens, each with `token`, `logprob` and `top_logprobs`."""
    if "".join(token["token"] for token in tokens) != text:
        end = next((n for n, token in enumerate(tokens) if ends_answer(token["token"])), None)
        # A character of several tokens can't be split, and neither can text with no probabilities.
        if end is None:
            probability = math.exp(sum(token["logprob"] for token in tokens)) if tokens else None
            return [Chunk(text, probability)] if text else []
        tokens = tokens[: end + 1]
    return (token_chunk(t["token"], t["logprob"], t.get("top_logprobs") or ()) for t in tokens)


def token_chunk(text: str, logprob: float, options: Sequence[Mapping[str, Any]]) -> Chunk:
    """One token's chunk. Its `options` have `token` and `logprob`, and the most likely is first."""
    # U+FFFD stands for a part of a character. Of options with the same text, the first is kept.
    whole = (option for option in reversed(options) if "\ufffd" not in option["token"])
    top_tokens = {option["token"]: math.exp(option["logprob"]) for option in whole}
    ended = not text or ends_answer(text)
    return Chunk("" if ended else text, math.exp(logprob), top_tokens, ended=ended)
