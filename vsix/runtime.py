"""A Python with the server in it, which runs from any folder and needs nothing outside it."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from repofill.remedies import PLATFORM_PACKAGE
from vsix.programs import run
from vsix.targets import Target, wheel_options

_VERSION = "3.13"
_WINDOWS = sys.platform == "win32"
_PYTHON = "python.exe" if _WINDOWS else f"bin/python{_VERSION}"
_STANDARD_LIBRARY = "Lib" if _WINDOWS else f"lib/python{_VERSION}"
_EXTENSION_MODULES = "DLLs" if _WINDOWS else f"{_STANDARD_LIBRARY}/lib-dynload"
SITE_PACKAGES = f"{_STANDARD_LIBRARY}/site-packages"
_LIBRARY_FOLDERS = (".", "Library/bin") if _WINDOWS else ("lib",)
_SHARED_LIBRARY = re.compile(r"\.(so(\.\d+)*|dylib|dll|pyd)$", re.IGNORECASE)
# OpenSSL loads its configuration from under the prefix that it was installed for. Any user could
# create the build's temporary folder on their machine, but not this one.
_NOMINAL_PREFIX = r"C:\Program Files\repofill" if _WINDOWS else "/opt/repofill"
# The server uses none of these. Without `readline`, no GPL library is needed.
_UNUSED = shutil.ignore_patterns(
    *("__pycache__", "site-packages", "config-3*", "ensurepip", "idlelib", "test", "turtledemo"),
    *("tkinter", "_tkinter*", "curses", "_curses*", "readline*", "_test*"),
)
_LAUNCHER = f"""#!/bin/sh
exec "${{0%/*}}/python{_VERSION}" -m repofill "$@"
"""


def create_environment(environment: Path) -> None:
    """Installs conda-forge's Python, which finds its libraries relative to itself."""
    options = ["--yes", "--quiet", "--no-pyc", "--relocate-prefix", _NOMINAL_PREFIX]
    options += ["--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", *options, "--prefix", environment, f"python={_VERSION}", "pip")


def build_runtime(
    runtime: Path, environment: Path, clone: Path, llama_wheel: Path, target: Target
) -> None:
    """Builds a runtime whose program is bin/repofill. It has no links, as a package can't."""
    for folder in {_STANDARD_LIBRARY, _EXTENSION_MODULES}:
        shutil.copytree(environment / folder, runtime / folder, ignore=_UNUSED, dirs_exist_ok=True)
    (runtime / "bin").mkdir()
    shutil.copy(environment / _PYTHON, runtime / _PYTHON)
    _install_server(runtime / SITE_PACKAGES, environment, clone, llama_wheel, target)
    _write_launcher(runtime)
    """Builds a runtime whose program is bin/repofill, without the links that a vsix can't hold."""
    for folder in ("bin", "include", "lib", "lib64"):
        shutil.rmtree(runtime / SITE_PACKAGES / folder, ignore_errors=True)
    # pip's record of a package's origin would reveal the builder's folders.
    for origin in (runtime / SITE_PACKAGES).glob("*.dist-info/direct_url.json"):
        origin.unlink()
    # The server must know that it has no pip, so as to recommend another remedy.
    (metadata,) = (runtime / SITE_PACKAGES).glob("repofill-*.dist-info")
    (metadata / "INSTALLER").write_text(PLATFORM_PACKAGE)
    _copy_needed_libraries(runtime, environment)
    _fix_search_path(runtime)


def _install_server(
    site_packages: Path, environment: Path, clone: Path, llama_wheel: Path, target: Target
) -> None:
    # The last part of a wheel's name lists its platforms.
    tags = [*target.wheel_tags, *llama_wheel.stem.rpartition("-")[2].split(".")]
    command = ["-I", "-m", "pip", "install", "--no-compile", *wheel_options(tags)]
    run(environment / _PYTHON, *command, "--target", site_packages, llama_wheel, clone)


def _write_launcher(runtime: Path) -> None:
    if _WINDOWS:
        # pip's launcher is a program followed by a `#!` line, in which this prefix is its folder.
        made_by_pip = (runtime / SITE_PACKAGES / "bin" / "repofill.exe").read_bytes()
        line = re.findall(rb"#![^\n#]*python\.exe\"?", made_by_pip)[-1]
        relative = made_by_pip.replace(line, rb"#!<launcher_dir>\..\python.exe")
        (runtime / "bin" / "repofill.exe").write_bytes(relative)
    else:
        (runtime / "bin" / "repofill").write_text(_LAUNCHER)
        (runtime / "bin" / "repofill").chmod(0o755)


def _copy_needed_libraries(runtime: Path, environment: Path) -> None:
    """Copies the libraries that the runtime links to. Any binary has their file names as text."""
    unused = {
        library for folder in _LIBRARY_FOLDERS for library in _libraries(environment / folder, "*")
    }
    unread = [runtime / _PYTHON, *_libraries(runtime, "**/*")]
    while unread:
        # Windows ignores case.
        content = unread.pop().read_bytes().lower()
        needed = {each for each in unused if each.name.lower().encode() + b"\0" in content}
        for library in needed:
            # Beside python.exe is where Windows looks first.
            shutil.copy(library, runtime / _LIBRARY_FOLDERS[0] / library.name)
        unused -= needed
        unread += needed


def _libraries(folder: Path, pattern: str) -> Iterable[Path]:
    return (file for file in folder.glob(pattern) if _SHARED_LIBRARY.search(file.name))


def _fix_search_path(runtime: Path) -> None:
    """Isolates `sys.path` by files, which unlike a flag also apply to the server's worker."""
    # `pyvenv.cfg` keeps out the user's own packages, and `._pth` keeps out PYTHONPATH and the like.
    (runtime / "pyvenv.cfg").write_text("include-system-site-packages = false\n")
    python = runtime / _PYTHON
    folders = (_STANDARD_LIBRARY, _EXTENSION_MODULES, SITE_PACKAGES)
    lines = [os.path.relpath(runtime / folder, python.parent) for folder in folders]
    file = python.with_name(f"{python.name.removesuffix('.exe')}._pth")
    file.write_text("\n".join([*lines, "import site", ""]))
