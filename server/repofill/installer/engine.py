"""Installs llama.cpp into the running environment, from an upstream wheel or from source."""

import importlib.metadata
import os
import platform
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path

from repofill.errors import UserError
from repofill.installer.check import EngineFault, working_engine
from repofill.installer.pip import PipError, ensure_pip, pip, say, succeeds
from repofill.installer.staging import install_wheel
from repofill.remedies import command, engine_remedy, is_platform_package

PACKAGE = "llama-cpp-python"
INDEX_VARIABLE = "REPOFILL_WHEEL_INDEX"

_UPSTREAM_INDEXES = "https://abetlen.github.io/llama-cpp-python/whl"
_JOBS = "CMAKE_BUILD_PARALLEL_LEVEL"
_SOCKET_SECONDS = 6
# The total wait for the index. pip's own timeout is per address, and doesn't cover DNS.
_INDEX_SECONDS = 12
_UNREACHABLE = "The index of prebuilt wheels can't be reached."
_COMPILER_ADVICE = {
    "darwin": "Run `xcode-select --install`",
    "win32": 'Install the Visual Studio Build Tools with "Desktop development with C++"',
}


class _NoWheelError(Exception):
    """No prebuilt wheel can be used. The message says why."""


def upstream_index(system: str, machine: str) -> str:
    return f"{_UPSTREAM_INDEXES}/{'metal' if (system, machine) == ('darwin', 'arm64') else 'cpu'}"


def chosen_index() -> str:
    return os.environ.get(INDEX_VARIABLE) or upstream_index(sys.platform, platform.machine())


def index_options(index: str) -> list[str]:
    """pip options to look only in `index`. An extra index would be asked for every package."""
    return ["--no-index", f"--find-links={index.rstrip('/')}/{PACKAGE}/"]


def is_ready() -> bool:
    """Whether a version that repofill can use is installed, and works."""
    if not working_engine():
        return False
    try:
        pip("install", "--dry-run", "--no-index", _requirement())
    except PipError:
        return False
    return True


def install_engine(*, from_source: bool = False, use_cache: bool = False) -> None:
    """Installs llama.cpp, replacing the old one on success. `use_cache` allows pip's cache."""
    if is_platform_package():
        raise UserError(engine_remedy())
    ensure_pip()
    if os.environ.get("CMAKE_ARGS"):
        say("CMAKE_ARGS is set, so no prebuilt wheel can be used.")
        from_source, use_cache = True, False
    if not from_source:
        try:
            _install_prebuilt()
            return
        except _NoWheelError as reason:
            say(str(reason))
    _compile(use_cache)


def compile_wheel(folder: Path, *defines: str, use_cache: bool = False) -> Path:
    """Compiles llama.cpp into a wheel in an empty folder. `defines` are CMake's, as NAME=VALUE."""
    here = Path(__file__).parent
    short_build = f"CMAKE_PROJECT_INCLUDE={(here / 'short_build.cmake').as_posix()}"
    variables = {
        _JOBS: os.environ.get(_JOBS) or str(os.cpu_count() or 1),
        # Unlike CMAKE_ARGS, this variable can hold a path with spaces.
        "SKBUILD_CMAKE_DEFINE": ";".join([short_build, *defines]),
    }
    options = ["--no-deps", f"--no-binary={PACKAGE}", f"--wheel-dir={folder}"]
    options += [] if use_cache else ["--no-cache-dir"]
    pip(
        *("wheel", "-v", *options, _requirement()),
        program=[str(here / "short_paths.py")],
        variables=variables,
        watch=_compile_progress,
    )
    return _wheel_in(folder)


def _install_prebuilt() -> None:
    index = chosen_index()
    if index == "none":
        raise _NoWheelError(f"{INDEX_VARIABLE} is none, so no prebuilt wheel is looked for.")
    say("Fetching llama.cpp, prebuilt.")
    with tempfile.TemporaryDirectory() as folder:
        _download(index, folder)
        try:
            install_wheel(_wheel_in(folder))
        except EngineFault as fault:
            raise _NoWheelError(f"The prebuilt llama.cpp fails on this machine. {fault}") from fault


def _download(index: str, folder: str) -> None:
    def watch(output: str, seconds: float) -> str:
        if seconds > _INDEX_SECONDS and f"Collecting {PACKAGE}" not in output:
            raise _NoWheelError(_UNREACHABLE)
        return "downloading"

    options = [*index_options(index), "--retries=0", f"--timeout={_SOCKET_SECONDS}"]
    wanted = ["--no-deps", "--only-binary=:all:", _requirement()]
    try:
        pip("download", "-vv", *options, f"--dest={folder}", *wanted, watch=watch)
    except PipError as error:
        if f"Collecting {PACKAGE}" in error.output:
            raise _NoWheelError("The prebuilt wheel was only partly downloaded.") from error
        if re.search(r"Could not fetch URL \S+ (?!404)", error.output):
            raise _NoWheelError(_UNREACHABLE) from error
        raise _NoWheelError("The index has no prebuilt wheel for this machine.") from error
    if not all(map(_is_intact, Path(folder).iterdir())):
        raise _NoWheelError("The prebuilt wheel is damaged.")


def _is_intact(wheel: Path) -> bool:
    try:
        with zipfile.ZipFile(wheel) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error):
        return False


def _compile(use_cache: bool) -> None:
    if not _has_compiler():
        advice = _COMPILER_ADVICE.get(sys.platform, "Install g++")
        raise UserError(
            f"There is no C++ compiler to build llama.cpp with. {advice}, "
            f"then run {command('engine', 'install')}."
        )
    say("Compiling llama.cpp, which takes a few minutes.")
    with tempfile.TemporaryDirectory() as folder:
        try:
            install_wheel(compile_wheel(Path(folder), use_cache=use_cache))
        except EngineFault as fault:
            raise UserError(
                f"llama.cpp was compiled, but fails. {fault} "
                f"{command('engine', 'install', '--compile')} compiles it again."
            ) from fault


def _has_compiler() -> bool:
    if os.environ.get("CXX"):
        return True
    if sys.platform == "darwin":
        # Without Xcode's command line tools, `c++` exists but only offers to install them.
        return succeeds("xcode-select", "--print-path")
    # CMake finds Visual Studio's compiler, which is not on PATH.
    programs = os.environ.get("PROGRAMFILES(X86)")
    if programs and Path(programs, "Microsoft Visual Studio").is_dir():
        return True
    return any(map(shutil.which, ("c++", "g++", "clang++", "cl")))


def _compile_progress(output: str, _seconds: float) -> str:
    """The latest step count in Ninja's output. Empty for other build tools."""
    steps = re.findall(r"\[(\d+)/(\d+)\] ", output)
    return "step {} of {}".format(*steps[-1]) if steps else ""


def _wheel_in(folder: str | Path) -> Path:
    (wheel,) = Path(folder).glob("*.whl")
    return wheel


def _requirement() -> str:
    return next(r for r in importlib.metadata.requires("repofill") or () if r.startswith(PACKAGE))
