"""Keeps a model available: downloads and loads it or connects to it, and retries on failure."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from repofill.model import ollama
from repofill.model.engine import Engine, EngineError, EngineUnavailable
from repofill.model.local import LocalEngine, default_threads
from repofill.model.process import Progress, WorkerEnded, WorkerProcess
from repofill.model.source import server_url, without_secrets
from repofill.settings import Settings

_FIRST_RETRY_SECONDS = 0.5
# The first retry after a failed load or download is late, since these rarely recover quickly.
_FIRST_LOAD_RETRY_SECONDS = 30.0
_MAX_RETRY_SECONDS = 900.0
# The backoff for a remote server stays short: a retry is cheap, and it is often only restarting.
_MAX_REMOTE_RETRY_SECONDS = 16.0
# Once the backoff exceeds this, a crashing model is restarted only when a request needs it.
_UNATTENDED_RETRY_SECONDS = 4.0
# A model that has run for this long is not in a crash loop, so its backoff is reset.
_STABLE_SECONDS = 60.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ModelStatus:
    state: Literal["off", "downloading", "loading", "ready", "failed"]
    name: str = ""
    detail: str = ""
    percent: int | None = None
    warning: str = ""
    """Something that went wrong without stopping the model, to tell the user once."""
    needs_engine: bool = False
    """Whether the failure is that llama.cpp is missing or can't run on this machine."""


@dataclass(frozen=True, slots=True)
class _ModelOptions:
    model: str
    threads: int | None = None
    offload: bool = True
    remote_model: str | None = None


@dataclass(frozen=True, slots=True)
class _Failure:
    error: EngineError
    on_gpu: bool = False


class ModelHost:
    """Runs the configured model and reports its status. Use it from one event loop only."""

    def __init__(self, on_status: Callable[[ModelStatus], None]) -> None:
        self.status = ModelStatus("off")
        self.engine: Engine | None = None
        self._on_status = on_status
        self._options = _ModelOptions("none")
        self._task: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()
        self._settled.set()
        self._needed = asyncio.Event()

    def configure(self, settings: Settings) -> None:
        """Starts loading the model that the settings describe, unless it is already in use."""
        offload = settings.offload == "auto"
        self._start(_ModelOptions(settings.model, settings.threads, offload, settings.remote_model))

    def use(
        self, model: str, threads: int | None = None, *, remote_model: str | None = None
    ) -> None:
        """Like `configure`, for a caller that has only the value of a `model` setting."""
        self._start(_ModelOptions(model, threads, remote_model=remote_model))

    def unload(self) -> None:
        """Frees a loaded model's memory, until the next `configure` or `use`."""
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

    def _start(self, options: _ModelOptions) -> None:
        if options == self._options:
            self._needed.set()
            return
        self._options = options
        if self._task is not None:
            self._task.cancel()
        self.engine = None
        if options.model == "none":
            self._report(ModelStatus("off"))
            return
        self._report(ModelStatus("loading", without_secrets(options.model)))
        self._task = asyncio.create_task(self._keep_running(options))
        self._task.add_done_callback(self._report_crash)

    async def _keep_running(self, options: _ModelOptions) -> None:
        delay = 0.0
        # Set once the model has failed on the GPU and worked on the CPU, where it then stays.
        gpu_error: EngineError | None = None
        url = server_url(options.model)
        remote = url is not None
        last = _MAX_REMOTE_RETRY_SECONDS if remote else _MAX_RETRY_SECONDS
        while True:
            started = time.monotonic()
            if url is not None:
                error = await self._connect_once(url, options.remote_model)
            else:
                failure = await self._run_once(options, gpu_error)
                if failure.on_gpu:
                    self.engine = None
                    self._report(ModelStatus("loading", self.status.name))
                    suspect = failure.error
                    failure = await self._run_once(options, suspect)
                    # What fails on the CPU too, such as a damaged file, is not the GPU's fault.
                    gpu_error = suspect if self.engine is not None else None
                error = failure.error
            was_ready = self.engine is not None
            self.engine = None
            needs_engine = isinstance(error, EngineUnavailable)
            failed = ModelStatus("failed", self.status.name, str(error), needs_engine=needs_engine)
            self._report(failed)
            if was_ready and time.monotonic() - started > _STABLE_SECONDS:
                delay = 0.0
            soon = was_ready or remote or isinstance(error, WorkerEnded)
            first = _FIRST_RETRY_SECONDS if soon else _FIRST_LOAD_RETRY_SECONDS
            # No backoff while llama.cpp is missing, so that installing it is noticed soon.
            delay = first if needs_engine and not was_ready else min(last, max(first, 2 * delay))
            self._needed.clear()
            await asyncio.sleep(max(delay, error.retry_seconds))
            if delay > _UNATTENDED_RETRY_SECONDS and (delay == last or not remote):
                # Wait for the next request, so that nothing is retried while the user is away.
                await self._needed.wait()

    async def _connect_once(self, url: str, remote_model: str | None) -> EngineError:
        # The HTTP library takes a tenth of a second to import, which a local model needn't pay.
        from repofill.model.remote.connection import Connection
        from repofill.model.remote.engine import connect

        try:
            connection = await asyncio.to_thread(Connection, url)
        except EngineError as error:
            return error
        try:
            engine = self.engine = await connect(connection, remote_model)
            detail = f"{engine.info.format.name} format, on {engine.kind} at {connection.address}"
            self._report(ModelStatus("ready", engine.info.name, detail))
            return await asyncio.shield(asyncio.wrap_future(connection.failed))
        except EngineError as error:
            return error
        finally:
            await connection.close()

    async def _run_once(self, options: _ModelOptions, gpu_error: EngineError | None) -> _Failure:
        """Runs a worker until it fails. Given a `gpu_error`, it uses the CPU and warns the user."""
        model, threads = options.model, options.threads or default_threads()
        loop = asyncio.get_running_loop()
        task = asyncio.current_task()
        warning = _fallback_warning(gpu_error) if gpu_error else ""

        def on_progress(progress: Progress) -> None:
            if self._task is task and self._options is options:
                self._report(replace(_downloading(progress), warning=warning))

        def relay(progress: Progress) -> None:
            loop.call_soon_threadsafe(on_progress, progress)

        try:
            process = WorkerProcess(relay, offload=options.offload and gpu_error is None)
        except EngineError as error:
            return _Failure(error)
        # Whether the stage that is under way depends on the GPU.
        on_gpu = False
        try:
            await asyncio.wrap_future(process.call("import_engine"))
            on_gpu = process.may_offload
            offloads = await asyncio.wrap_future(process.call("offloads"))
            on_gpu = False
            path = await asyncio.wrap_future(process.call("fetch", model))
            name = model if model.startswith(ollama.PREFIX) else path.name
            self._report(ModelStatus("loading", name))
            on_gpu = offloads
            info = await asyncio.wrap_future(process.call("load", path, threads))
            self.engine = LocalEngine(process, info, lambda: self._on_status(self.status))
            device = "the GPU" if info.offloaded else f"{threads} CPU threads"
            detail = f"{info.format.name} format, on {device}"
            if gpu_error:
                detail += ", because the GPU failed"
            self._report(ModelStatus("ready", name, detail, warning=warning))
            return _Failure(await asyncio.shield(asyncio.wrap_future(process.ended)), on_gpu)
        except EngineError as error:
            return _Failure(error, on_gpu)
        finally:
            process.kill()

    def _report_crash(self, task: asyncio.Task[None]) -> None:
        """Reports an unexpected exception, so that the status doesn't stay at "loading"."""
        if task is self._task and not task.cancelled():
            logger.error("The model could not be kept running", exc_info=task.exception())
            self.engine = None
            detail = "repofill failed while starting the model. Its log says where."
            self._report(ModelStatus("failed", self.status.name, detail))

    def _report(self, status: ModelStatus) -> None:
        if status.state in ("downloading", "loading"):
            self._settled.clear()
        else:
            self._settled.set()
        if status != self.status:
            self.status = status
            self._on_status(status)


def _fallback_warning(error: EngineError) -> str:
    # Keep only the error's first sentence. The rest is advice that doesn't apply after a fallback.
    what = str(error).partition(". ")[0].rstrip(".")
    return (
        f"The model runs on the CPU, because it failed on the GPU: {what}. "
        "Set `offload` to false to stop trying the GPU."
    )


def _downloading(progress: Progress) -> ModelStatus:
    if not progress.total:
        return ModelStatus("downloading", progress.name)
    percent = 100 * progress.done // progress.total
    detail = f"{percent}% of {progress.total / 1e6:.0f} MB"
    return ModelStatus("downloading", progress.name, detail, percent)
