"""Starts the worker process that runs llama.cpp, and calls it over pipes."""

import itertools
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from repofill.engine_faults import ILLEGAL_INSTRUCTION_CODE
from repofill.model import watchdog
from repofill.model.engine import EngineError, EngineUnavailable
from repofill.model.offload import HIDDEN_GPUS, is_intel_mac
from repofill.remedies import command, engine_remedy

OUT_OF_MEMORY_CODE = 12
_ENVIRONMENT = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_VERBOSITY": "error",
    # Otherwise a crash in llama.cpp starts a debugger, which prints what was in memory.
    "GGML_NO_BACKTRACE": "1",
}
_MEMORY_ADVICE = "If this goes on, close other programs or choose a smaller `model`."


@dataclass(frozen=True, slots=True)
class WorkerCall:
    number: int
    method: str
    arguments: tuple[Any, ...]


@dataclass(frozen=True, slots=True)
class Reply:
    number: int
    result: Any


@dataclass(frozen=True, slots=True)
class Progress:
    """A download's progress, in bytes. The total is 0 until it is known."""

    name: str
    done: int
    total: int


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """Sent while a model loads, to tell the watchdog that the worker is not hung."""


Report = Reply | Progress | Heartbeat


class WorkerEnded(EngineError):
    """The process died or hung, as opposed to refusing a call."""


class WorkerProcess:
    """One worker process. Thread-safe and non-blocking. `on_progress` runs on its own thread."""

    def __init__(self, on_progress: Callable[[Progress], None], *, offload: bool = True) -> None:
        """With `offload`, the worker uses a GPU if it finds one that can be trusted."""
        self.may_offload = offload and not is_intel_mac()
        device = "auto" if self.may_offload else "cpu"
        try:
            self._process = subprocess.Popen(
                # -P keeps the current folder, which may be an untrusted repository, off sys.path.
                [sys.executable, "-P", "-m", "repofill.model.worker", device],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, **_ENVIRONMENT, **({} if self.may_offload else HIDDEN_GPUS)},
            )
        except OSError as error:
            raise EngineError(
                f"The model's process could not start ({error.strerror}). {_doctor_advice()}"
            ) from error
        self.ended: Future[EngineError] = Future()
        self._cause: EngineError | None = None
        self._numbers = itertools.count()
        self._waiting: dict[int, tuple[str, Future[Any]]] = {}
        self._unsent: queue.SimpleQueue[WorkerCall | None] = queue.SimpleQueue()
        self._changed = threading.Condition()
        self._watchdog = watchdog.Watchdog()
        threading.Thread(target=self._listen, args=(on_progress,), daemon=True).start()
        threading.Thread(target=self._send, daemon=True).start()
        threading.Thread(target=self._watch, daemon=True).start()

    def call(self, method: str, *arguments: Any) -> Future[Any]:
        """Calls a method of the worker. The future fails only with `EngineError`, also if hung."""
        future: Future[Any] = Future()
        with self._changed:
            if self.ended.done():
                error = self.ended.result()
                raise type(error)(str(error))
            number = next(self._numbers)
            self._waiting[number] = method, future
            self._unsent.put(WorkerCall(number, method, arguments))
            self._changed.notify()
        return future

    def kill(self, cause: EngineError | None = None) -> None:
        self._cause = self._cause or cause
        # In a virtual environment on Windows, the process is a launcher and its child the worker.
        children = []
        if self._process.poll() is None:
            with suppress(psutil.Error):
                children = psutil.Process(self._process.pid).children(recursive=True)
        self._process.kill()
        for child in children:
            with suppress(psutil.Error):
                child.kill()
        # A child that was only just starting ends when it finds its input closed.
        self._unsent.put(None)

    def _send(self) -> None:
        """Writes calls to the worker, on a thread because a hung worker blocks the write."""
        assert self._process.stdin is not None
        # If the pipe is broken, the listener is about to fail every call.
        with suppress(OSError), self._process.stdin as calls:
            while call := self._unsent.get():
                calls.write(pickle.dumps(call))
                calls.flush()

    def _listen(self, on_progress: Callable[[Progress], None]) -> None:
        assert self._process.stdout is not None
        with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as replies:
            while True:
                message = pickle.load(replies)
                if isinstance(message, Reply):
                    with self._changed:
                        _, future = self._waiting.pop(message.number)
                    _resolve(future, message.result)
                else:
                    self._watchdog.note_progress()
                if isinstance(message, Progress):
                    on_progress(message)
        self.kill()
        code = self._process.wait()
        error = self._cause or _explain(code)
        with self._changed:
            self.ended.set_result(error)
            for _, future in self._waiting.values():
                _resolve(future, error)
            self._changed.notify()

    def _watch(self) -> None:
        """Kills the worker if a call hangs. Sleeps while no call is pending."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self.ended.done())
                if self.ended.done():
                    return
                number, (method, _) = next(iter(self._waiting.items()))
            if self._watchdog.finds_hung(number, method):
                what = "The model's download" if method == "fetch" else "The model"
                self.kill(WorkerEnded(f"{what} stopped answering. {_doctor_advice()}"))
            time.sleep(watchdog.TICK_SECONDS)


def _explain(code: int) -> EngineError:
    if code == ILLEGAL_INSTRUCTION_CODE:
        return EngineUnavailable(
            f"This build of llama.cpp uses instructions that this CPU lacks. {engine_remedy()}"
        )
    if code == OUT_OF_MEMORY_CODE:
        return WorkerEnded(f"The model ran out of memory. {_MEMORY_ADVICE}")
    if sys.platform != "win32" and code == -signal.SIGKILL:
        return WorkerEnded(
            f"The model's process was killed, perhaps for lack of memory. {_MEMORY_ADVICE}"
        )
    return WorkerEnded(f"The model's process stopped (exit code {code}). {_doctor_advice()}")


def _doctor_advice() -> str:
    return f"If this goes on, run {command('doctor')}."


def _resolve(future: Future[Any], result: Any) -> None:
    # The caller may have cancelled the future.
    with suppress(InvalidStateError):
        if isinstance(result, EngineError):
            future.set_exception(result)
        else:
            future.set_result(result)
