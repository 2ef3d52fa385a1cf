"""llama-server's native API, which reports more than its OpenAI-style one."""

import math
import time
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from repofill.model.remote.api import GREEDY, Chunk, token_chunk
from repofill.model.remote.connection import Connection
from repofill.model.remote.tokenizer import Token

# A token with no probability counts as 0, so it is shown only for manual requests.
_UNKNOWN = {"logprob": -math.inf, "top_logprobs": []}
# A slot whose stream was dropped stays busy for a moment. A request within this time asks for the
# slot of the last whole answer, since any other would have to read the whole prompt.
_BUSY_SECONDS = 1.0


class LlamaServer:
    kind = "llama-server"
    # 400 candidates are some 40 kB of JSON, and include most half-typed words.
    max_top_tokens = 400

    def __init__(self, connection: Connection, model: Mapping[str, Any]) -> None:
        self._connection = connection
        self._model = str(model["id"])
        self.name = self._model.replace("\\", "/").rpartition("/")[2]
        properties = connection.request_json(f"/props?{urlencode({'model': self._model})}")
        self.window = int(properties["default_generation_settings"]["n_ctx"])
        self._may_draft = True
        self._slot, self._busy_until = -1, -math.inf

    def tokenize(
        self, text: str, *, parse_special: bool = False, add_special: bool = False
    ) -> list[Token]:
        body = {"model": self._model, "content": text, "with_pieces": True}
        body |= {"parse_special": parse_special, "add_special": add_special}
        with self._connection.translating_errors():
            reply = self._connection.request_json("/tokenize", body)
            return [Token(token["id"], _bytes_of(token["piece"])) for token in reply["tokens"]]

    async def complete(
        self, prompt: Sequence[int], max_tokens: int, top_tokens: int, reading_seconds: float
    ) -> AsyncGenerator[Chunk, None]:
        body = GREEDY | {
            "model": self._model,
            "prompt": list(prompt),
            "n_predict": max_tokens,
            "n_probs": top_tokens,
            "repeat_penalty": 1,
            "cache_prompt": True,
            "timings_per_token": True,
            # Without this list of fields, the last event would repeat the whole prompt.
            "response_fields": ["content", "stop", "stop_type", "timings", "id_slot"],
            "id_slot": self._slot if time.monotonic() < self._busy_until else -1,
        }
        if not self._may_draft:
            body["speculative.n_max"] = 0
        is_finished = False
        try:
            with self._connection.translating_errors():
                events = self._connection.events("/completion", body, reading_seconds)
                async with aclosing(events):
                    async for event in events:
                        # Some releases give no probability for a token that they drafted.
                        if not (event["stop"] or "completion_probabilities" in event):
                            self._may_draft = False
                        if is_finished := event["stop"]:
                            self._slot = event.get("id_slot", -1)
                        yield _chunk_of(event)
        finally:
            self._busy_until = time.monotonic() + _BUSY_SECONDS * (not is_finished)


def _bytes_of(piece: str | list[int]) -> bytes:
    return piece.encode() if isinstance(piece, str) else bytes(piece)


def _chunk_of(event: Mapping[str, Any]) -> Chunk:
    evaluated = max(0, event.get("timings", {}).get("prompt_n", 0))
    if event["stop"]:
        return Chunk("", 1.0, {}, evaluated, ended=event["stop_type"] == "eos", last=True)
    [chosen] = event.get("completion_probabilities", [_UNKNOWN])
    # `token` leaves out the bytes of an unfinished character, and is empty for a control token.
    whole = [o for o in chosen["top_logprobs"] if o["token"].encode() == bytes(o["bytes"])]
    return replace(token_chunk(event["content"], chosen["logprob"], whole), evaluated=evaluated)
