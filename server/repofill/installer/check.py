"""Tells whether a llama.cpp works on this machine, by running `probe.py` in another process."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from repofill.engine_faults import ILLEGAL_INSTRUCTION_CODE, missing_runtime

_PROBE = Path(__file__).with_name("probe.py")


class EngineFault(Exception):
    """llama.cpp doesn't work on this machine. The message says why, in whole sentences."""


def check_engine(python: str | Path = sys.executable, *search_first: Path) -> Path:
    """The folder that this Python loads a working llama.cpp from. Raises `EngineFault`."""
    # The folder is for the probe's model. Windows also looks for libraries in the current one.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            done = subprocess.run(
                [python, "-P", _PROBE, *search_first],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                cwd=folder,
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            )
        except OSError as error:
            raise EngineFault(f"{python} did not start ({error.strerror}).") from error
    if done.returncode:
        raise EngineFault(_explain(done.returncode, done.stderr.decode(errors="replace")))
    return Path(os.fsdecode(done.stdout.rpartition(b"\0")[2])).parent.parent


def working_engine(python: str | Path = sys.executable) -> Path | None:
    """As `check_engine`, but None if llama.cpp doesn't work."""
    with suppress(EngineFault):
        return check_engine(python)
    return None


def _explain(code: int, output: str) -> str:
    last_line = output.strip().rpartition("\n")[2].rstrip(".")
    # On Windows, ctypes turns an illegal instruction on the calling thread into an exception.
    if code == ILLEGAL_INSTRUCTION_CODE or "0xc000001d" in last_line:
        return "It uses instructions that this CPU lacks."
    return missing_runtime(last_line) or f"Its check ended with exit code {code}: {last_line}."
