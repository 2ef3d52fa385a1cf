"""Answers the server's calls, which arrive on standard input, until that closes."""

import ctypes
import importlib
import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NoReturn

from repofill.engine_faults import ILLEGAL_INSTRUCTION_CODE, missing_runtime
from repofill.errors import UserError
from repofill.logs import start_logging
from repofill.model.engine import EngineError, EngineUnavailable, Generation, Hint, ModelInfo, Step
from repofill.model.formats import Prompt
from repofill.model.process import (
    OUT_OF_MEMORY_CODE,
    Heartbeat,
    Progress,
    Reply,
    Report,
    WorkerCall,
)
from repofill.model.source import HubModel, locate
from repofill.remedies import engine_remedy
from repofill.stdio import print_any_character, take_stdio

# Modules that import llama.cpp are imported late, since finding and downloading work without it.
if TYPE_CHECKING:
    from repofill.model.worker.decoding import Decoder
    from repofill.model.worker.vocabulary import Vocabulary

_IMMEDIATE_CALLS = ("count_tokens", "preempt")
_REASON_CHARS = 200


class Worker:
    """The worker's state. `WorkerProcess.call` invokes its public methods by name."""

    _vocabulary: "Vocabulary"
    _decoder: "Decoder"

    def __init__(self, send: Callable[[Report], None], *, offload: bool) -> None:
        self._may_offload = offload
        self._send = send
        self._newest = 0
        self._steps: Iterator[Step] = iter(())

    def import_engine(self) -> None:
        """Imports llama.cpp, without touching a GPU. Must precede any call that uses it."""
        try:
            importlib.import_module("repofill.model.worker.decoding")
        except MemoryError:
            raise
        # A broken build may raise anything: a library is missing, or a function in it.
        except Exception as error:
            if advice := missing_runtime(str(error)):
                raise EngineUnavailable(f"llama.cpp won't load. {advice}") from error
            is_missing = isinstance(error, ModuleNotFoundError) and error.name == "llama_cpp"
            reason = " ".join(str(error).split())[-_REASON_CHARS:].rstrip(".")
            what = "is not installed" if is_missing else f"won't load ({reason})"
            raise EngineUnavailable(f"llama.cpp {what}. {engine_remedy()}") from error

    def offloads(self) -> bool:
        """Whether a model would run on a GPU. The first call starts the GPU's driver."""
        if not self._may_offload:
            return False
        from repofill.model.worker.native import can_offload

        return can_offload()

    def cpu_features(self) -> list[str]:
        """The CPU features, such as AVX2, that this build of llama.cpp uses."""
        from repofill.model.worker.native import cpu_features

        return cpu_features()

    def find(self, setting: str) -> Path | HubModel:
        """The model's file on this machine, or else the Hugging Face model to download."""
        source = locate(setting, offloaded=self.offloads())
        if not isinstance(source, HubModel):
            return source
        # Imported late: huggingface_hub takes longer to import than a small model to load.
        from repofill.model.worker.download import cached_file

        return cached_file(source) or source

    def fetch(self, setting: str) -> Path:
        source = self.find(setting)
        return self._download(source) if isinstance(source, HubModel) else source

    def load(self, path: Path, threads: int) -> ModelInfo:
        from repofill.model.worker.decoding import Decoder
        from repofill.model.worker.kv_cache import KVCache
        from repofill.model.worker.native import NativeModel
        from repofill.model.worker.vocabulary import Vocabulary

        def on_progress() -> None:
            self._send(Heartbeat())

        model = NativeModel(path, offload=self.offloads(), on_progress=on_progress)
        self._vocabulary = Vocabulary(model)
        cache = KVCache(model, threads)
        on_progress()
        self._decoder = Decoder(self._vocabulary, cache)
        self._decoder.calibrate(on_progress)
        return ModelInfo(
            model.name,
            self._vocabulary.format,
            cache.window,
            self.offloads(),
            self._decoder.seconds_per_token,
            reuses_cache=cache.is_reusable,
        )

    def seconds_per_token(self) -> float:
        return self._decoder.seconds_per_token

    def count_tokens(self, prompts: Sequence[Prompt]) -> list[int]:
        return [len(self._vocabulary.tokenize(prompt)) for prompt in prompts]

    def preempt(self, number: int, generation: Generation) -> None:
        self._newest = number
        self._decoder.preempt(generation)

    def start(self, number: int, generation: Generation, hint: Hint | None) -> Step | None:
        """Starts a generation unless a newer one is waiting, so fast typing can't queue up."""
        self._steps = self._decoder.run(generation) if number == self._newest else iter(())
        return self.step(hint)

    def step(self, hint: Hint | None) -> Step | None:
        self._decoder.hint = hint
        return next(self._steps, None)

    def _download(self, model: HubModel) -> Path:
        from repofill.model.worker.download import download

        self._send(Progress(model.repository, 0, 0))
        return download(
            model, lambda done, total: self._send(Progress(model.repository, done, total))
        )


def main() -> None:
    calls, replies = take_stdio()
    # Ctrl-C is handled by the server, which then ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "win32":
        # DLLs are then sought there in place of the current folder, which may be a repository.
        ctypes.windll.kernel32.SetDllDirectoryW(sys.base_prefix)
    print_any_character()
    start_logging()
    sending = threading.Lock()

    def send(message: Report) -> None:
        with sending:
            replies.write(pickle.dumps(message))
            replies.flush()

    worker = Worker(send, offload=sys.argv[1] == "auto")

    def answer(call: WorkerCall) -> None:
        result: Any
        try:
            result = getattr(worker, call.method)(*call.arguments)
        except EngineError as error:
            result = error
        except UserError as error:
            result = EngineError(str(error))
        send(Reply(call.number, result))

    waiting: queue.SimpleQueue[WorkerCall] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls, answer, waiting.put)).start()
    try:
        while True:
            answer(waiting.get())
    except BaseException as error:
        _fail(error)


def _listen(
    calls: BinaryIO, now: Callable[[WorkerCall], None], later: Callable[[WorkerCall], None]
) -> None:
    try:
        while True:
            call: WorkerCall = pickle.load(calls)
            (now if call.method in _IMMEDIATE_CALLS else later)(call)
    except (EOFError, pickle.UnpicklingError):
        # The server is gone. Don't wait for a download or a batch to finish.
        os._exit(0)
    except BaseException as error:
        _fail(error)


def _fail(error: BaseException) -> NoReturn:
    if isinstance(error, MemoryError):
        os._exit(OUT_OF_MEMORY_CODE)
    # On Windows, ctypes turns an illegal instruction into an exception with a signed code.
    if (code := getattr(error, "winerror", None)) and code % 2**32 == ILLEGAL_INSTRUCTION_CODE:
        os._exit(code)
    try:
        # A broken pipe only says that the server is gone.
        if not isinstance(error, BrokenPipeError):
            sys.excepthook(type(error), error, error.__traceback__)
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
