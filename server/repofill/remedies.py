"""Formats the commands that error messages recommend, so that they run as written."""

import filecmp
import importlib.metadata
import shlex
import shutil
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

PLATFORM_PACKAGE = "repofill-vsix"
"""The `INSTALLER` in the metadata of the server inside a VS Code package."""

_WINDOWS = sys.platform == "win32"


def command(*arguments: str) -> str:
    """A shell command in backticks that runs this installation, even if it is not on PATH."""
    words = [*_program(), *arguments]
    if not _WINDOWS:
        return f"`{shlex.join(words)}`"
    line = subprocess.list2cmdline(words)
    # PowerShell takes a quoted program for a string, unless the call operator comes first.
    return f"`& {line}`" if line.startswith('"') else f"`{line}`"


def engine_remedy(*flags: str) -> str:
    """A sentence on how to get a working llama.cpp. `flags` are passed to `engine install`."""
    if is_platform_package():
        return (
            "The llama.cpp inside this package can't be replaced. "
            "Run `repofill: Install the Server` in VS Code."
        )
    return f"Run {command('engine', 'install', *flags)}."


def is_platform_package() -> bool:
    installers = (
        each.read_text("INSTALLER") for each in importlib.metadata.distributions(name="repofill")
    )
    return next(installers, None) == PLATFORM_PACKAGE


def is_own_launcher(program: str | Path) -> bool:
    """Whether `program` is this installation's `repofill`, a link to it, or a copy of it."""
    with suppress(OSError):
        return filecmp.cmp(program, _launcher(), shallow=False)
    return False


def _program() -> list[str]:
    on_path = shutil.which("repofill")
    if on_path and is_own_launcher(on_path):
        return ["repofill"]
    # -P keeps the current folder off sys.path: it may be a repository with a `repofill.py`.
    return [str(_launcher())] if _launcher().is_file() else [sys.executable, "-P", "-m", "repofill"]


def _launcher() -> Path:
    return Path(sysconfig.get_path("scripts"), "repofill.exe" if _WINDOWS else "repofill")
