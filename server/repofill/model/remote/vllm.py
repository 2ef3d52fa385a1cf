"""vLLM's OpenAI-style completions API, and its tokenizer's endpoint."""

import re
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from rapidfuzz.distance import Prefix

from repofill.model.remote.api import GREEDY, Chunk
from repofill.model.remote.connection import Connection
from repofill.model.remote.service import chunks_in
from repofill.model.remote.tokenizer import Token

# Byte-level vocabularies write a printable byte as itself, and the others as U+0100 onwards.
_VISIBLE = (*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100))
_BYTE_OF = {chr(byte): byte for byte in _VISIBLE} | {
    chr(0x100 + place): byte for place, byte in enumerate(sorted({*range(256)} - {*_VISIBLE}))
}
_SENTENCEPIECE_BYTE = re.compile(r"<0x([0-9A-F]{2})>")


class Vllm:
    kind = "vLLM"
    # The default of vLLM's `--max-logprobs`.
    max_top_tokens = 20

    def __init__(self, connection: Connection, model: Mapping[str, Any]) -> None:
        self._connection = connection
        self._model = str(model["id"])
        self.name = str(model.get("root") or self._model).rstrip("/").rpartition("/")[2]
        self.window = int(model["max_model_len"])
        self._byte_level = "Ġ" in "".join(self._spell("a b", add_special=False)["token_strs"])
        self._previous: Sequence[int] = ()

    def tokenize(
        self, text: str, *, parse_special: bool = False, add_special: bool = False
    ) -> list[Token]:
        with self._connection.translating_errors():
            reply = self._spell(text, add_special)
            pairs = zip(reply["tokens"], reply["token_strs"], strict=True)
            return [Token(number, self._bytes_of(spelling)) for number, spelling in pairs]

    async def complete(
        self, prompt: Sequence[int], max_tokens: int, top_tokens: int, reading_seconds: float
    ) -> AsyncGenerator[Chunk, None]:
        body = GREEDY | {
            "model": self._model,
            "prompt": list(prompt),
            "max_tokens": max_tokens,
            "logprobs": top_tokens,
            "repetition_penalty": 1,
            "skip_special_tokens": False,
            "return_tokens_as_token_ids": False,
        }
        # Estimate the uncached tokens, since vLLM reports them only at the answer's very end.
        evaluated = len(prompt) - Prefix.similarity(prompt, self._previous)
        self._previous = prompt
        with self._connection.translating_errors():
            events = self._connection.events("/v1/completions", body, reading_seconds)
            async with aclosing(events):
                async for event in events:
                    for chunk in chunks_in(event):
                        yield replace(chunk, evaluated=evaluated)

    def _spell(self, text: str, add_special: bool) -> Any:
        body = {"model": self._model, "prompt": text, "return_token_strs": True}
        body["add_special_tokens"] = add_special
        return self._connection.request_json("/tokenize", body)

    def _bytes_of(self, spelling: str) -> bytes:
        if self._byte_level:
            # Added tokens are spelled as plain text.
            is_coded = all(character in _BYTE_OF for character in spelling)
            return bytes(map(_BYTE_OF.__getitem__, spelling)) if is_coded else spelling.encode()
        if byte := _SENTENCEPIECE_BYTE.fullmatch(spelling):
            return bytes.fromhex(byte[1])
        return spelling.replace("▁", " ").encode()
