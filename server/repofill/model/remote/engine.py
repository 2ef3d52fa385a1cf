"""The engine that generates on a remote llama-server or vLLM."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from rapidfuzz.distance import Prefix

from repofill.model.engine import EngineError, Generation, ModelInfo, Piece, Step
from repofill.model.formats import Prompt
from repofill.model.remote.api import Api, Chunk
from repofill.model.remote.connection import Connection, UnknownServer
from repofill.model.remote.healing import choose, heal, still_pending
from repofill.model.remote.llama_server import LlamaServer
from repofill.model.remote.tokenizer import Tokenizer
from repofill.model.remote.vllm import Vllm
from repofill.remedies import command

# Prompt sizes for measuring speed. The longer is used if the shorter is too fast to measure.
_CALIBRATION_TOKENS = (64, 1_024)
_MIN_MEASURABLE_SECONDS = 0.1
_CALIBRATION_SECONDS = 30.0
# The fastest speed that is believed. Anything faster is network noise.
_MIN_SECONDS_PER_TOKEN = 1e-5
# Timeouts allow a shared server to be this many times slower than it was measured.
_SLOWDOWN = 4
# The fewest uncached tokens worth a request that only fills the server's KV cache.
_MIN_WARMED_TOKENS = 64


async def connect(connection: Connection) -> "RemoteEngine":
    api, tokenizer = await asyncio.to_thread(_identify, connection)
    info = ModelInfo(
        api.name,
        tokenizer.format,
        api.window,
        offloaded=False,
        seconds_per_token=await _measure_prompt_speed(api, tokenizer),
        steers=False,
        remote=True,
    )
    return RemoteEngine(connection, api, tokenizer, info)


class RemoteEngine:
    def __init__(
        self, connection: Connection, api: Api, tokenizer: Tokenizer, info: ModelInfo
    ) -> None:
        self.info = info
        self.kind = api.kind
        self._connection = connection
        self._api = api
        self._tokenizer = tokenizer
        self._last_read: Sequence[int] = ()

    def count_tokens(self, prompts: Sequence[Prompt]) -> list[int]:
        return self._tokenizer.count(prompts)

    async def generate(self, generation: Generation) -> AsyncGenerator[Step, None]:
        tokens = await asyncio.to_thread(self._tokenizer.tokenize, generation.prompt)
        size = len(self._tokenizer.bos_tokens) + len(tokens)
        kept, pending = heal(tokens)
        prompt = self._tokenizer.bos_tokens + kept
        if size >= self.info.window:
            return
        if not generation.max_tokens:
            if len(prompt) - Prefix.similarity(prompt, self._last_read) >= _MIN_WARMED_TOKENS:
                yield Step(size, (await self._next_token(prompt, 1)).evaluated)
            return

        avoid, left = generation.avoid, generation.max_tokens
        while pending or avoid is not None:
            chunk = await self._next_token(prompt, self._api.max_top_tokens)
            choice = choose(chunk.top_tokens, pending, avoid)
            if choice is None:
                return
            added = choice.text[len("".join(pending)) :]
            yield Step(size, chunk.evaluated, Piece(added, choice.probability))
            chosen = await asyncio.to_thread(self._tokenizer.tokenize, (choice.text,))
            prompt = prompt + [token.number for token in chosen]
            pending = still_pending(pending, choice.text)
            if added:
                avoid, left = None, left - 1

        left = min(left, self.info.window - len(prompt))
        if left <= 0:
            return
        counted = 0
        async with aclosing(self._complete(prompt, left, 1)) as chunks:
            async for chunk in chunks:
                piece = Piece(chunk.text, chunk.probability)
                yield Step(size, max(0, chunk.evaluated - counted), piece, chunk.ended)
                counted = max(counted, chunk.evaluated)
                if chunk.ended:
                    return

    async def _next_token(self, prompt: Sequence[int], top_tokens: int) -> Chunk:
        """Generates one token, and awaits the stream's end so that the server's slot is free."""
        chunks = [chunk async for chunk in self._complete(prompt, 1, top_tokens)]
        return chunks[0]

    async def _complete(
        self, prompt: Sequence[int], max_tokens: int, top_tokens: int
    ) -> AsyncGenerator[Chunk, None]:
        seconds = _SLOWDOWN * self.info.seconds_per_token * len(prompt)
        whole = False
        async with aclosing(self._api.complete(prompt, max_tokens, top_tokens, seconds)) as chunks:
            async for chunk in chunks:
                self._last_read, whole = prompt, chunk.last
                yield chunk
        if not whole:
            raise self._connection.cut_off()


def _identify(connection: Connection) -> tuple[Api, Tokenizer]:
    """Detects the kind of server. If it has several models, the first is used."""
    try:
        with connection.translating_errors():
            model = connection.request_json("/v1/models")["data"][0]
            kind = LlamaServer if model["owned_by"] == "llamacpp" else Vllm
            api: Api = kind(connection, model)
            return api, Tokenizer(api)
    except UnknownServer:
        if (program := connection.other_program()) is None:
            raise
    value = "ollama:NAME[:TAG]" if program == "Ollama" else "the path of one"
    raise EngineError(
        f"{connection.address} is {program}'s server, which repofill can't use. It can load the "
        f"models that {program} keeps on this machine: set `model` to {value}. "
        f"{command('model')} lists them."
    )


async def _measure_prompt_speed(api: Api, tokenizer: Tokenizer) -> float:
    """Measures the server's seconds per prompt token."""
    sample = await asyncio.to_thread(tokenizer.tokenize, ("for x in range(10): y = f(x) + 2\n",))

    async def seconds_for(count: int) -> float:
        # The tokens are in random order, so that the server has not cached them.
        prompt = tokenizer.bos_tokens + [token.number for token in random.choices(sample, k=count)]
        started = time.perf_counter()
        async for _ in api.complete(prompt, 1, 1, _CALIBRATION_SECONDS):
            pass
        return time.perf_counter() - started

    # The first request also opens the connection, and may wake the model.
    round_trip = min([await seconds_for(1), await seconds_for(1)])
    for most in _CALIBRATION_TOKENS:
        count = min(most, max(1, api.window // 2))
        seconds = await seconds_for(count) - round_trip
        if seconds > _MIN_MEASURABLE_SECONDS:
            break
    return max(_MIN_SECONDS_PER_TOKEN, seconds / count)
