"""Opening a GGUF file with llama.cpp."""

import ctypes
import logging
import re
from collections.abc import Callable
from pathlib import Path

import llama_cpp

from repofill.model.engine import EngineError
from repofill.model.ollama import is_blob

_LOG_LEVEL_ERROR = 4
# A list of devices ends with a null pointer.
_NO_DEVICES = (ctypes.c_void_p * 1)()

_logger = logging.getLogger(__name__)


class _ErrorLog:
    """Captures llama.cpp's log, which is global to the process, and keeps its first error."""

    def __init__(self) -> None:
        self.first = ""
        """The first error since this was last cleared. Later errors are only its consequences."""
        self._callback = llama_cpp.llama_log_callback(self._write)
        llama_cpp.llama_log_set(self._callback, ctypes.c_void_p())

    def _write(self, level: int, text: bytes, _: ctypes.c_void_p) -> None:
        if level == _LOG_LEVEL_ERROR and not self.first:
            self.first = text.decode(errors="replace").split(": ", 1)[-1].strip().split("\n")[0]


_errors = _ErrorLog()


class NativeModel:
    """A model loaded by llama.cpp. It is freed only when the process ends."""

    def __init__(
        self,
        path: Path,
        *,
        offload: bool = False,
        vocabulary_only: bool = False,
        on_progress: Callable[[], None] = lambda: None,
    ) -> None:
        def keep_loading(_share: float, _: ctypes.c_void_p) -> bool:
            on_progress()
            return True

        llama_cpp.llama_backend_init()
        _errors.first = ""
        parameters = llama_cpp.llama_model_default_params()
        parameters.vocab_only = vocabulary_only
        parameters.n_gpu_layers = -1 if offload else 0
        if not offload:
            # Hide all devices: even with no layers on it, a GPU would be given the large batches.
            parameters.devices = ctypes.addressof(_NO_DEVICES)
        parameters.progress_callback = llama_cpp.llama_progress_callback(keep_loading)
        pointer = llama_cpp.llama_model_load_from_file(bytes(path), parameters)
        if not pointer:
            cause = _errors.first or "unknown cause"
            if offload:
                raise EngineError(f"llama.cpp could not load it ({cause}).")
            if is_blob(path):
                raise EngineError(
                    f"llama.cpp can't load this Ollama model ({cause}). Ollama keeps some "
                    "models in a form that only it can read. Choose another `model`."
                )
            raise EngineError(
                f"{path} is not a model that llama.cpp can load ({cause}). "
                "Download it again, or set `model` to another GGUF file."
            )
        self.pointer = pointer
        name = ctypes.create_string_buffer(256)
        llama_cpp.llama_model_meta_val_str(pointer, b"general.name", name, len(name))
        self.name = name.value.decode(errors="replace") or path.stem


def cpu_features() -> list[str]:
    report = llama_cpp.llama_print_system_info().decode(errors="replace")
    return re.findall(r"(\w+) = 1\b", report.rpartition("CPU :")[2])


def can_offload() -> bool:
    """Whether this build of llama.cpp has found a GPU, Apple's included."""
    _errors.first = ""
    found = bool(llama_cpp.llama_supports_gpu_offload())
    if not found and _errors.first:
        _logger.warning("llama.cpp found no GPU: %s", _errors.first)
    return found
