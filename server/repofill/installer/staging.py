"""Replaces llama.cpp safely: the new one is unpacked aside, and moved in only if it loads."""

import importlib.metadata
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from repofill.errors import UserError
from repofill.installer.lock import install_lock
from repofill.installer.pip import pip_install

# A load test. Printing the system info starts the CPU backend, which crashes on an unsuitable CPU.
_LOAD = """
import os, sys
sys.path[:0] = sys.argv[1:]
import llama_cpp
llama_cpp.llama_backend_init()
llama_cpp.llama_print_system_info()
sys.stdout.buffer.write(b"\\0" + os.fsencode(llama_cpp.__file__))
"""
# The folders of llama.cpp's wheel that are installed. The rest are headers and duplicate libraries.
_PARTS = ("llama_cpp", "llama_cpp_python.libs", "llama_cpp_python-*.dist-info")


def working_engine(python: str | Path = sys.executable, *search_first: Path) -> Path | None:
    """The folder that this Python loads llama.cpp from, or None if it can't."""
    command = [python, "-P", "-c", _LOAD, *search_first]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    file = done.stdout.rpartition(b"\0")[2].decode(errors="surrogateescape")
    return Path(file).parent.parent if file else None


def install_wheel(wheel: Path) -> bool:
    """Installs a llama.cpp wheel. If it doesn't load, returns False and keeps the old one."""
    return _replace(lambda staged: pip_install("--no-deps", f"--target={staged}", str(wheel)))


def copy_engine(site_packages: Path) -> bool:
    """Like `install_wheel`, but copies llama.cpp from another environment."""

    def copy(staged: Path) -> None:
        for part in _parts(site_packages):
            shutil.copytree(part, staged / part.name, symlinks=True)

    return _replace(copy)


def _replace(unpack: Callable[[Path], None]) -> bool:
    site_packages = _site_packages()
    # The scratch folder is on the same file system, so that the switch is a rename.
    scratch = site_packages / ".repofill-staging"
    try:
        with install_lock(site_packages), ExitStack() as cleanup:
            # A killed install may have left the scratch folder behind.
            shutil.rmtree(scratch, ignore_errors=True)
            cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
            staged, retired = scratch / "new", scratch / "old"
            retired.mkdir(parents=True)
            unpack(staged)
            # Remove the folders that won't be installed, so the load test can't depend on them.
            for other in set(staged.iterdir()) - set(_parts(staged)):
                shutil.rmtree(other, ignore_errors=True)
            for distribution in importlib.metadata.distributions(path=[str(staged)]):
                if distribution.requires:
                    pip_install(*distribution.requires)
            if working_engine(sys.executable, staged) != staged:
                return False
            _rename_all(
                [(part, retired / part.name) for part in _parts(site_packages)]
                + [(part, site_packages / part.name) for part in _parts(staged)]
            )
            return True
    except OSError as error:
        raise UserError(f"llama.cpp can't be replaced in {site_packages}: {error}") from error


def _rename_all(moves: list[tuple[Path, Path]]) -> None:
    """Does all the renames, or undoes them on failure. Windows can't move a library in use."""
    with ExitStack() as undo:
        for source, target in moves:
            source.rename(target)
            undo.callback(target.rename, source)
        undo.pop_all()


def _parts(site_packages: Path) -> list[Path]:
    return [part for pattern in _PARTS for part in site_packages.glob(pattern)]


def _site_packages() -> Path:
    if sys.prefix != sys.base_prefix:
        return Path(sysconfig.get_path("platlib"))
    # Outside a virtual environment, pip may have chosen the user's own folder.
    return Path(str(importlib.metadata.distribution("repofill").locate_file("")))
