"""The layout of an installation's folder, shared by `install.py` and the VS Code extension.

Each install makes a virtual environment, `build-N`, beside the earlier ones. An environment can't
be moved, so `bin/repofill` is then pointed at it. Earlier releases made the folder itself an
environment, with the program at that same path.
"""

import os
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path

_WINDOWS = sys.platform == "win32"


def program_in(environment: Path, name: str) -> Path:
    return environment / (f"Scripts/{name}.exe" if _WINDOWS else f"bin/{name}")


def builds_in(root: Path) -> dict[int, Path]:
    matches = (re.fullmatch(r"build-(\d+)", entry.name) for entry in root.iterdir())
    return {int(match[1]): root / match[0] for match in matches if match}


def next_build(root: Path) -> Path:
    return root / f"build-{max(builds_in(root), default=0) + 1}"


def python_of(program: Path) -> Path | None:
    """The Python interpreter of a `repofill` program, or of a link to or copy of one."""
    if not program.is_file():
        return None
    if not _WINDOWS:
        return min(program.resolve().parent.glob("python*"), default=None)
    # On Windows, pip's launcher is an executable with a `#!` line appended.
    lines = re.findall(rb'#!"?([^\n#"]*python\.exe)', program.read_bytes())
    if not lines:
        return None
    return Path(os.fsdecode(lines[-1]).replace("<launcher_dir>", str(program.parent)))


def point_at(program: Path, pointer: Path) -> None:
    """Makes `pointer` run `program`. If that fails, it runs what it ran before."""
    pointer.parent.mkdir(parents=True, exist_ok=True)
    new = pointer.with_name(f"{pointer.name}.new")
    new.unlink(missing_ok=True)
    if _WINDOWS:
        # Symbolic links need a privilege on Windows. A copy works: it has its Python's full path.
        shutil.copy(program, new)
        for earlier in pointer.parent.glob(f"{pointer.name}.*.old"):
            with suppress(PermissionError):
                earlier.unlink()
        # A running program can be renamed, but not replaced.
        with suppress(FileNotFoundError):
            pointer.rename(f"{pointer}.{os.getpid()}.old")
    else:
        new.symlink_to(program)
    new.replace(pointer)
