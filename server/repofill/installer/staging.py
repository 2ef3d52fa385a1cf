"""Replaces llama.cpp safely: the new one is unpacked aside, and moved in only if it works."""

import importlib.metadata
import shutil
import sys
import sysconfig
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from repofill.errors import UserError
from repofill.installer.check import EngineFault, check_engine
from repofill.installer.lock import install_lock
from repofill.installer.pip import pip_install

# The folders of llama.cpp's wheel that are installed. The rest are headers and duplicate libraries.
_PARTS = ("llama_cpp", "llama_cpp_python.libs", "llama_cpp_python-*.dist-info")


def install_wheel(wheel: Path) -> None:
    """Installs a llama.cpp wheel. If it fails, raises `EngineFault` and keeps the old one."""
    _replace(lambda staged: pip_install("--no-deps", f"--target={staged}", str(wheel)))


def copy_engine(site_packages: Path) -> bool:
    """Like `install_wheel`, but copies llama.cpp from another environment. False on a fault."""

    def copy(staged: Path) -> None:
        for part in _parts(site_packages):
            shutil.copytree(part, staged / part.name, symlinks=True)

    try:
        _replace(copy)
    except EngineFault:
        return False
    return True


def _replace(unpack: Callable[[Path], None]) -> None:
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
            # Remove the folders that won't be installed, so the check can't depend on them.
            for other in set(staged.iterdir()) - set(_parts(staged)):
                shutil.rmtree(other, ignore_errors=True)
            for distribution in importlib.metadata.distributions(path=[str(staged)]):
                if distribution.requires:
                    pip_install(*distribution.requires)
            if check_engine(sys.executable, staged) != staged:
                raise EngineFault("It has no `llama_cpp` module.")
            _rename_all(
                [(part, retired / part.name) for part in _parts(site_packages)]
                + [(part, site_packages / part.name) for part in _parts(staged)]
            )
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
