"""Ollama's own API, which takes raw text and lists the model's vocabulary."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from repofill.model.engine import EngineError
from repofill.model.formats import Prompt, choose_format
from repofill.model.remote.api import LOADING_SECONDS, Chunk, chunks_from, special_spelling
from repofill.model.remote.connection import Connection
from repofill.model.remote.text_encoder import TextEncoder
from repofill.model.tokenizing import cuts_inside

# Three quarters of Ollama's smallest default, since token counts are estimates. Asking for another
# size would load the model again, for everyone who uses it.
_WINDOW = 3_072
# The kinds of token in a GGUF vocabulary that the tokenizer finds by their spelling.
_UNKNOWN, _CONTROL, _USER_DEFINED = 2, 3, 4
_GREEDY = {"temperature": 0, "repeat_penalty": 1, "presence_penalty": 0, "frequency_penalty": 0}


class Ollama:
    kind = "Ollama"
    max_top_tokens = 20

    def __init__(self, connection: Connection, model: str) -> None:
        self._connection, self.name = connection, model
        shown = connection.request_json("/api/show", {"model": model, "verbose": True})
        metadata = shown.get("model_info") or {}
        tokens = metadata.get("tokenizer.ggml.tokens")
        if shown.get("remote_host") or not tokens:
            raise EngineError(
                f"{model} doesn't run on {connection.address} itself, or has no vocabulary. "
                "Set `remote_model` to another."
            )
        special = [
            token
            for token, kind in zip(tokens, metadata["tokenizer.ggml.token_type"], strict=True)
            if kind in (_UNKNOWN, _CONTROL)
            or (kind == _USER_DEFINED and special_spelling(token.encode(errors="replace")))
        ]
        ids = [
            metadata.get(f"tokenizer.ggml.fim_{role}_token_id") for role in ("pre", "suf", "mid")
        ]
        infill = None if None in ids else (tokens[ids[0]], tokens[ids[1]], tokens[ids[2]])
        prompt_format = choose_format(model, special, infill)
        spellings = {*special, *prompt_format.markers}
        self.encoder = TextEncoder(prompt_format, cuts_inside(s for s in spellings if len(s) > 1))
        longest = metadata.get(f"{metadata['general.architecture']}.context_length", _WINDOW)
        self.window = min(_WINDOW, longest * 3 // 4)

    async def complete(
        self, prompt: Prompt, max_tokens: int, top_tokens: int, reading_seconds: float
    ) -> AsyncGenerator[Chunk, None]:
        body = {
            "model": self.name,
            "prompt": self.encoder.spell(prompt).prompt,
            "raw": True,
            "think": False,
            "logprobs": True,
            "top_logprobs": top_tokens,
            "options": _GREEDY | {"num_predict": max_tokens},
        }
        with self._connection.translating_errors():
            seconds = reading_seconds + LOADING_SECONDS
            async with aclosing(self._connection.events("/api/generate", body, seconds)) as events:
                async for event in events:
                    for chunk in chunks_from(event["response"], event.get("logprobs") or ()):
                        yield chunk
                    if event["done"]:
                        yield Chunk("", 1.0, ended=event["done_reason"] == "stop", last=True)
