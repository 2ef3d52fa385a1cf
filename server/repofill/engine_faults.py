"""Why a build of llama.cpp doesn't suit this machine, for the installer and the worker."""

import ctypes
import signal
import sys

ILLEGAL_INSTRUCTION_CODE = 0xC000001D if sys.platform == "win32" else -signal.SIGILL
"""The exit code of a process that ran an instruction which the CPU lacks."""

# llama.cpp's makers link their Windows wheel to these, and ship none of them.
_VISUAL_CPP_LIBRARIES = ("msvcp140.dll", "vcomp140.dll", "vcruntime140_1.dll")


def missing_runtime(error: str) -> str | None:
    """Advice if a failed load lacked the Visual C++ runtime. Windows' error doesn't name it."""
    if "or one of its dependencies" not in error:
        return None
    missing = [name for name in _VISUAL_CPP_LIBRARIES if not _loads(name)]
    if not missing:
        return None
    return (
        f"It needs the Microsoft Visual C++ Redistributable, for {', '.join(missing)}. "
        "Get that with `winget install Microsoft.VCRedist.2015+.x64`."
    )


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
