"""The engine that runs llama.cpp on this machine."""

import asyncio
import itertools
import time
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import replace
from typing import Any

import psutil

from repofill.model.engine import EngineError, Generation, ModelInfo, Step
from repofill.model.formats import Prompt
from repofill.model.process import WorkerProcess

# The model's speed is updated only after changing by this factor, as when a laptop goes on battery.
# Each update changes the token budgets, so the whole prompt must be read again.
_SPEED_CHANGE = 1.6
_SPEED_CHECK_SECONDS = 20.0
# Decoding is limited by memory bandwidth, so more threads than this don't help.
_MAX_DEFAULT_THREADS = 8


class LocalEngine:
    def __init__(
        self, process: WorkerProcess, info: ModelInfo, on_change: Callable[[], None]
    ) -> None:
        self._process = process
        self._numbers = itertools.count()
        self.info = info
        self.evaluated_tokens = 0
        """Prompt tokens evaluated since loading, including those of abandoned requests."""
        self._on_change = on_change
        self._speed_checked = time.monotonic()

    def count_tokens(self, prompts: Sequence[Prompt]) -> list[int]:
        counts: list[int] = self._process.call("count_tokens", prompts).result()
        return counts

    async def generate(self, generation: Generation) -> AsyncGenerator[Step, None]:
        """Only one generation runs at a time: starting another ends the previous one."""
        number = next(self._numbers)
        # `hint_for` can't be sent to the worker, so each step's call carries its result instead.
        hint_for, generation, written = generation.hint_for, replace(generation, hint_for=None), ""
        self._process.call("preempt", number, generation)
        if time.monotonic() > self._speed_checked + _SPEED_CHECK_SECONDS:
            self._speed_checked = time.monotonic()
            self._update_speed(await self._call("seconds_per_token"))
        step = await self._call("start", number, generation, hint_for and await hint_for(written))
        while step is not None:
            yield step
            written += step.piece.text if step.piece else ""
            step = await self._call("step", hint_for and await hint_for(written))

    def _update_speed(self, measured: float) -> None:
        if not 1 / _SPEED_CHANGE < measured / self.info.seconds_per_token < _SPEED_CHANGE:
            self.info = replace(self.info, seconds_per_token=measured)
            self._on_change()

    async def _call(self, method: str, *arguments: Any) -> Any:
        reply = asyncio.wrap_future(self._process.call(method, *arguments))
        reply.add_done_callback(self._on_reply)
        return await asyncio.shield(reply)

    def _on_reply(self, reply: asyncio.Future[Any]) -> None:
        if isinstance(error := reply.exception(), EngineError):
            # After a failed step, as when memory is short, only a new process can be trusted.
            self._process.kill(error)
        elif isinstance(step := reply.result(), Step):
            self.evaluated_tokens += step.evaluated


def default_threads() -> int:
    """The number of physical cores less one for the editor, but at least 2 and at most 8."""
    process = psutil.Process()
    usable = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    usable = usable or 1
    cores = min(usable, psutil.cpu_count(logical=False) or usable)
    return max(min(usable, 2), min(cores - 1, _MAX_DEFAULT_THREADS))
