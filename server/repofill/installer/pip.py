"""Running pip quietly: its output is shown only if it fails."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from repofill.errors import UserError

_POLL_SECONDS = 1
_PROGRESS_SECONDS = 15
_SHOWN_LINES = 40
_PIP_OPTIONS = ("--no-input", "--disable-pip-version-check")
_PIP_VARIABLES = {"PIP_QUIET": "0", "PYTHONIOENCODING": "utf-8"}

ProgressWatcher = Callable[[str, float], str]
"""Turns pip's output and the elapsed seconds into a progress note. Raising stops pip."""


class PipError(UserError):
    def __init__(self, output: str) -> None:
        super().__init__("\n".join(["pip failed:", *output.splitlines()[-_SHOWN_LINES:]]))
        self.output = output


def say(message: str) -> None:
    print(f"repofill: {message}", file=sys.stderr, flush=True)


def succeeds(*command: str) -> bool:
    try:
        return not subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).returncode
    except OSError:
        return False


def ensure_pip(python: str = sys.executable) -> None:
    """uv's environments have no pip, and Debian's Python may have no ensurepip."""
    uv = shutil.which("uv")
    if not (
        succeeds(python, "-P", "-c", "import pip")
        or succeeds(python, "-P", "-m", "ensurepip")
        or (uv and succeeds(uv, "pip", "install", "--no-config", "--python", python, "pip"))
    ):
        raise UserError("This Python has no pip. Install uv, or python3-venv on Debian and Ubuntu.")


def pip(
    *arguments: str,
    python: str = sys.executable,
    program: Sequence[str] = ("-m", "pip"),
    variables: Mapping[str, str] | None = None,
    watch: ProgressWatcher = lambda _output, _seconds: "",
) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        output = Path(folder, "output")
        with output.open("wb") as sink:
            process = subprocess.Popen(
                [python, "-P", *program, *_PIP_OPTIONS, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
                env={**os.environ, **_PIP_VARIABLES, **(variables or {})},
            )
        try:
            _wait(process, output, watch)
        finally:
            process.kill()
            process.wait()
        if process.returncode:
            raise PipError(_read(output))


def pip_install(*arguments: str, python: str = sys.executable) -> None:
    # Skipping bytecode compilation is faster, since few of the modules are ever imported.
    pip("install", "--no-compile", *arguments, python=python)


def _wait(process: subprocess.Popen[bytes], output: Path, watch: ProgressWatcher) -> None:
    start = time.monotonic()
    last_report = 0.0
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
            return
        seconds = time.monotonic() - start
        progress = watch(_read(output), seconds)
        if seconds - last_report >= _PROGRESS_SECONDS:
            last_report = seconds
            say(f"  {progress or 'still working'} after {seconds:.0f} s")


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
