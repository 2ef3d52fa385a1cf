"""The engine that generates on another program's server."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Any, Generic

from rapidfuzz.distance import Prefix

from repofill.model.engine import Generation, ModelInfo, Piece, Step
from repofill.model.formats import Prompt, spell
from repofill.model.remote.api import Api, Chunk, Encoded, Encoder, Healed
from repofill.model.remote.choice import Choice, choose, still_pending
from repofill.model.remote.connection import Connection
from repofill.model.remote.discovery import discover
from repofill.model.remote.service import Service
from repofill.model.remote.text_encoder import SEPARATOR

# Prompt sizes for measuring speed. The longer is used if the shorter is too fast to measure.
_CALIBRATION_TOKENS = (64, 1_024)
_CALIBRATION_WORDS = (" for", " x", " in", " range", " y", " if", " not", " self", " return")
_MIN_MEASURABLE_SECONDS = 0.1
_CALIBRATION_SECONDS = 30.0
# The fastest speed that is believed. Anything faster is network noise.
_MIN_SECONDS_PER_TOKEN = 1e-5
# A metered service isn't timed. At this speed it gets the whole context from the first request.
_METERED_SECONDS_PER_TOKEN = 1e-4
# Timeouts allow a shared server to be this many times slower than it was measured.
_SLOWDOWN = 4
# The least unread text that is worth a request which only fills the server's KV cache.
_MIN_WARMED_CHARS = 160
# The most candidates asked for with each token of a stream.
_STREAMED_TOP_TOKENS = 20


async def connect(connection: Connection, wanted: str | None) -> "RemoteEngine[Any]":
    """`wanted` is the `remote_model` setting."""
    api, encoder = await discover(connection, wanted)
    is_metered = isinstance(api, Service) and connection.may_charge
    speed = _METERED_SECONDS_PER_TOKEN if is_metered else await _measure_speed(api, encoder)
    info = ModelInfo(
        api.name,
        encoder.format,
        api.window,
        offloaded=False,
        seconds_per_token=speed,
        steers=False,
        remote=True,
        is_metered=is_metered,
    )
    connection.is_established = True
    return RemoteEngine(connection, api, encoder, info)


@dataclass(slots=True)
class _Answer:
    """How far one generation has come."""

    pending: Sequence[str]
    avoid: str | None
    left: int
    written: str = ""
    unsent: str = ""
    """The tokens that were chosen since the last request."""

    @property
    def is_constrained(self) -> bool:
        return bool(self.pending) or self.avoid is not None

    def add(self, choice: Choice) -> None:
        self.unsent += choice.token
        self.pending = still_pending(self.pending, choice.token)
        if choice.piece.text:
            self.avoid, self.left = None, self.left - 1
            self.written += choice.piece.text


class RemoteEngine(Generic[Encoded]):
    """Follows the server's greedy answer while that is also the best token after mixing.

    Where another token wins, it drops the stream, adds that token to the prompt, and asks again.
    A metered service is not asked again once the answer has begun.
    """

    def __init__(
        self, connection: Connection, api: Api[Encoded], encoder: Encoder[Encoded], info: ModelInfo
    ) -> None:
        self.info, self.kind = info, api.kind
        self._connection, self._api, self._encoder = connection, api, encoder
        self._last_read = ""

    def count_tokens(self, prompts: Sequence[Prompt]) -> list[int]:
        return self._encoder.count(prompts)

    async def generate(self, generation: Generation) -> AsyncGenerator[Step, None]:
        is_extra = not generation.max_tokens or generation.avoid is not None
        if is_extra and self.info.is_metered:
            return
        healed = await asyncio.to_thread(self._encoder.encode, generation.prompt)
        if healed.size >= self.info.window:
            return
        text = spell(generation.prompt)
        if generation.max_tokens:
            async with aclosing(self._decode(generation, healed)) as steps:
                async for step in steps:
                    self._last_read = text
                    yield step
        elif len(text) - Prefix.similarity(text, self._last_read) >= _MIN_WARMED_CHARS:
            chunks = [chunk async for chunk in self._complete(healed.kept, healed.size, 1)]
            self._last_read = text
            yield Step(healed.size, chunks[0].evaluated)

    async def _decode(
        self, generation: Generation, healed: Healed[Encoded]
    ) -> AsyncGenerator[Step, None]:
        prompt, size, hint_for = healed.kept, healed.size, generation.hint_for
        left = min(generation.max_tokens, self.info.window - size)
        answer = _Answer(healed.pending, generation.avoid, left)
        while answer.left and not (answer.written and self.info.is_metered):
            if answer.unsent:
                if not self._may_step:
                    # Asking again would give the same tokens, so the typed text goes as it is.
                    answer.unsent, answer.pending = answer.unsent + "".join(answer.pending), ()
                prompt = await asyncio.to_thread(self._encoder.extend, prompt, answer.unsent)
                answer.unsent = ""
            # A constrained token is often not the server's own, so it is asked for alone.
            is_single = answer.is_constrained and self._may_step
            most = 1 if is_single else answer.left + len(answer.pending)
            async with aclosing(self._complete(prompt, size, most)) as chunks:
                async for chunk in chunks:
                    if not (chunk.text or answer.is_constrained):
                        if chunk.ended:
                            end = Piece("", chunk.probability or 1.0)
                            yield Step(size, chunk.evaluated, end, ended=True)
                        return
                    hint = await hint_for(answer.written) if hint_for else None
                    infills = self.info.format.reads_suffix
                    choice = choose(chunk, answer.pending, answer.avoid, hint, infills=infills)
                    if choice is None:
                        return
                    yield Step(size, chunk.evaluated, choice.piece)
                    answer.add(choice)
                    if is_single or choice.token != chunk.text or not answer.left:
                        break

    @property
    def _may_step(self) -> bool:
        """Whether a request for just one token's candidates is of use, and costs no money."""
        return self._api.max_top_tokens > 0 and not self.info.is_metered

    async def _complete(
        self, prompt: Encoded, size: int, max_tokens: int
    ) -> AsyncGenerator[Chunk, None]:
        """A single token is held until its stream ends, so that the server's slot is free."""
        seconds = _SLOWDOWN * self.info.seconds_per_token * size
        top_tokens = self._api.max_top_tokens
        if max_tokens > 1:
            top_tokens = min(top_tokens, _STREAMED_TOP_TOKENS)
        held, counted = [], 0
        async with aclosing(self._api.complete(prompt, max_tokens, top_tokens, seconds)) as chunks:
            async for chunk in chunks:
                text = chunk.text.replace(SEPARATOR, "")
                evaluated = max(0, chunk.evaluated - counted)
                if text or chunk.ended or chunk.last:
                    top = chunk.top_tokens if text == chunk.text else {}
                    held.append(replace(chunk, text=text, top_tokens=top, evaluated=evaluated))
                    counted += evaluated
                while held and (chunk.last or max_tokens > 1):
                    yield held.pop(0)
                if chunk.last:
                    return
        raise self._connection.cut_off()


async def _measure_speed(api: Api[Encoded], encoder: Encoder[Encoded]) -> float:
    """Measures the server's seconds for each token of a prompt."""

    async def seconds_for(count: int) -> float:
        # The words are in random order, so that the server has not cached them.
        text = "x" + "".join(random.choices(_CALIBRATION_WORDS, k=count))
        healed = await asyncio.to_thread(encoder.encode, (text,))
        started = time.perf_counter()
        async for _ in api.complete(healed.kept, 1, 1, _CALIBRATION_SECONDS):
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
