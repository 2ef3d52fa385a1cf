"""Services with OpenAI's completions API or Codestral's, which take text and tell little."""

from collections.abc import AsyncGenerator, Iterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field, replace
from typing import Any

from repofill.model.formats import LEFT_TO_RIGHT, Format, Prompt
from repofill.model.remote.api import LOADING_SECONDS, Chunk, chunks_from
from repofill.model.remote.connection import DONE, Connection
from repofill.model.remote.text_encoder import INSIDE_ANY_SPECIAL, TextEncoder
from repofill.model.tokenizing import ROUGH_TOKEN

CODESTRAL_PATH = "/v1/fim/completions"
# The most that OpenAI's own API lists, and so what its imitations can be counted on for.
MAX_TOP_TOKENS = 5


@dataclass(slots=True)
class Service:
    connection: Connection
    path: str
    name: str
    format: Format = LEFT_TO_RIGHT
    max_top_tokens: int = 0
    window: int = 2_048
    """Few services report a context window. All have this one, which keeps a request cheap."""
    kind: str = field(init=False)
    encoder: TextEncoder = field(init=False)

    def __post_init__(self) -> None:
        self.kind = "Codestral's API" if self.path == CODESTRAL_PATH else "an OpenAI-style API"
        self.encoder = TextEncoder(self.format, INSIDE_ANY_SPECIAL)

    async def complete(
        self, prompt: Prompt, max_tokens: int, top_tokens: int, reading_seconds: float
    ) -> AsyncGenerator[Chunk, None]:
        # Some services refuse a field that they don't know, so none is sent without need.
        text, suffix = self.encoder.spell(prompt)
        body = {"model": self.name, "prompt": text, "max_tokens": max_tokens}
        body |= {"temperature": 0, "stream": True}
        if suffix is not None:
            # Without a suffix, some servers put the prompt in their chat template.
            body["suffix"] = suffix or "\n"
        if self.max_top_tokens:
            body["logprobs"] = top_tokens
        with self.connection.translating_errors():
            events = self.connection.events(self.path, body, reading_seconds + LOADING_SECONDS)
            async with aclosing(events):
                async for event in events:
                    for chunk in chunks_in(event):
                        yield chunk


def chunks_in(event: Mapping[str, Any]) -> Iterator[Chunk]:
    """The tokens in an event or a whole reply, and then the answer's end if it is there."""
    if event is DONE:
        yield Chunk("", 1.0, last=True)
        return
    [choice] = event["choices"][:1] or [{}]
    message = choice.get("delta") or choice.get("message") or {}
    text = choice.get("text") or message.get("content") or ""
    for chunk in chunks_from(text, _tokens_in(choice.get("logprobs") or {})):
        if chunk.probability is None:
            # The n-gram model is asked about each word, so text that comes at once is split.
            yield from (replace(chunk, text=word) for word in ROUGH_TOKEN.findall(chunk.text))
        else:
            yield chunk
    if finish := choice.get("finish_reason"):
        yield Chunk("", 1.0, ended=finish == "stop", last=True)


def _tokens_in(logprobs: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Probabilities come as a list of tokens, as for chats, or else as parallel lists."""
    if "content" in logprobs:
        return list(logprobs["content"] or ())
    tokens, values = logprobs.get("tokens") or (), logprobs.get("token_logprobs") or ()
    tops = logprobs.get("top_logprobs") or [None] * len(tokens)
    return [
        {
            "token": token,
            "logprob": logprob,
            "top_logprobs": [{"token": key, "logprob": top[key]} for key in top or ()],
        }
        for token, logprob, top in zip(tokens, values, tops, strict=True)
    ]
