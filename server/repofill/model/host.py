"""Keeps a model available: fetches and loads it, or connects to it, and again when it fails."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from repofill.model.engine import Engine, EngineError
from repofill.model.local import LocalEngine, default_threads
from repofill.model.process import Progress, WorkerEnded, WorkerProcess
from repofill.model.source import is_remote, without_secrets

_FIRST_RETRY_SECONDS = 0.5
# A file that didn't load, or a download that was refused, rarely mends itself at once.
_FIRST_LOAD_RETRY_SECONDS = 30.0
_LAST_RETRY_SECONDS = 900.0
# Asking a server again costs next to nothing, and it is often only restarting.
_LAST_REMOTE_RETRY_SECONDS = 16.0
# Past this delay, a model that keeps crashing is started again only when it is needed.
_UNATTENDED_RETRY_SECONDS = 4.0
# A model that has run for this long is not in a loop of crashes.
_STABLE_SECONDS = 60.0


@dataclass(frozen=True, slots=True)
class ModelStatus:
    state: Literal["off", "downloading", "loading", "ready", "failed"]
    name: str = ""
    detail: str = ""
    percent: int | None = None
    warning: str = ""
    """Something that went wrong without stopping the model, to tell the user once."""


class ModelHost:
    """Belongs to one event loop."""

    def __init__(self, on_status: Callable[[ModelStatus], None]) -> None:
        self.status = ModelStatus("off")
        self.engine: Engine | None = None
        self._on_status = on_status
        self._choice: tuple[str, int | None, bool] = ("none", None, True)
        self._task: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()
        self._settled.set()
        self._needed = asyncio.Event()

    def use(self, model: str, threads: int | None = None, *, offload: bool = True) -> None:
        """Starts on the model that a `model` setting names, unless it is the one in use."""
        if (model, threads, offload) == self._choice:
            self._needed.set()
            return
        self._choice = (model, threads, offload)
        if self._task is not None:
            self._task.cancel()
        self.engine = None
        if model == "none":
            self._report(ModelStatus("off"))
            return
        self._report(ModelStatus("loading", without_secrets(model)))
        self._task = asyncio.create_task(self._keep_running(model, threads or default_threads()))

    def unload(self) -> None:
        """Gives a ready model's memory back, until the next `use`."""
        if self.engine is not None:
            name = self.status.name
            self.use("none")
            self._report(ModelStatus("off", name, "unloaded while you were away"))

    async def settled(self) -> ModelStatus:
        """Waits until the model is ready, off or has failed."""
        await self._settled.wait()
        return self.status

    async def close(self) -> None:
        self.use("none")
        if self._task is not None:
            await asyncio.wait([self._task])

    async def _keep_running(self, model: str, threads: int) -> None:
        delay = 0.0
        remote = is_remote(model)
        last = _LAST_REMOTE_RETRY_SECONDS if remote else _LAST_RETRY_SECONDS
        while True:
            started = time.monotonic()
            error = await (self._connect_once(model) if remote else self._run_once(model, threads))
            was_ready = self.engine is not None
            self.engine = None
            self._report(ModelStatus("failed", self.status.name, str(error)))
            if was_ready and time.monotonic() - started > _STABLE_SECONDS:
                delay = 0.0
            soon = was_ready or remote or isinstance(error, WorkerEnded)
            first = _FIRST_RETRY_SECONDS if soon else _FIRST_LOAD_RETRY_SECONDS
            delay = min(last, max(first, 2 * delay))
            self._needed.clear()
            await asyncio.sleep(delay)
            if delay > _UNATTENDED_RETRY_SECONDS and (delay == last or not remote):
                # Nothing is tried again while the user is away.
                await self._needed.wait()

    async def _connect_once(self, url: str) -> EngineError:
        # The HTTP library takes a tenth of a second to import, which a local model needn't pay.
        from repofill.model.remote.engine import connect
        from repofill.model.remote.link import Link

        try:
            link = await asyncio.to_thread(Link, url)
        except EngineError as error:
            return error
        try:
            engine = self.engine = await connect(link)
            detail = f"{engine.traits.format.name} format, on {engine.kind} at {link.address}"
            self._report(ModelStatus("ready", engine.traits.name, detail))
            return await asyncio.shield(asyncio.wrap_future(link.failed))
        except EngineError as error:
            return error
        finally:
            await link.close()

    async def _run_once(self, model: str, threads: int) -> EngineError:
        loop = asyncio.get_running_loop()
        task = asyncio.current_task()

        def on_progress(progress: Progress) -> None:
            if self._task is task and self._choice[0] == model:
                self._report(_downloading(progress))

        def relay(progress: Progress) -> None:
            loop.call_soon_threadsafe(on_progress, progress)

        try:
            process = WorkerProcess(relay, offload=self._choice[2])
        except EngineError as error:
            return error
        try:
            path = await asyncio.wrap_future(process.call("fetch", model))
            self._report(ModelStatus("loading", path.name))
            traits = await asyncio.wrap_future(process.call("load", path, threads))
            self.engine = LocalEngine(process, traits, lambda: self._on_status(self.status))
            device = "the GPU" if traits.offloaded else f"{threads} CPU threads"
            self._report(
                ModelStatus("ready", path.name, f"{traits.format.name} format, on {device}")
            )
            return await asyncio.shield(asyncio.wrap_future(process.ended))
        except EngineError as error:
            return error
        finally:
            process.kill()

    def _report(self, status: ModelStatus) -> None:
        if status.state in ("downloading", "loading"):
            self._settled.clear()
        else:
            self._settled.set()
        if status != self.status:
            self.status = status
            self._on_status(status)


def _downloading(progress: Progress) -> ModelStatus:
    if not progress.total:
        return ModelStatus("downloading", progress.name)
    percent = 100 * progress.done // progress.total
    return ModelStatus(
        "downloading", progress.name, f"{percent}% of {progress.total / 1e6:.0f} MB", percent
    )
