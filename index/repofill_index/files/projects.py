"""Which folders can be projects, and which repository a folder belongs to."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from repofill_index.files.config import REPOSITORY_FILE
from repofill_index.files.folders import real_path

_REPOSITORY_MARKERS = (".git", ".hg", ".jj", REPOSITORY_FILE)
_TEMPORARY_FOLDERS = ("/tmp", "/var/tmp", "/usr/tmp", "/dev/shm", "/run/shm")
_TEMPORARY_VARIABLES = ("TMPDIR", "TEMP", "TMP", "XDG_RUNTIME_DIR")
# Where Linux, WSL and macOS mount drives. Other mounts are often a container's project folder.
_DRIVE_MOUNT_POINT = re.compile(r"/mnt/[a-z]|/Volumes/[^/]+|(?:/run)?/media(?:/[^/]+){1,2}")


def why_no_project(folder: Path) -> str:
    """Why a folder can't be a project, as in "/home/ada is the home folder". Empty if it can.

    Such folders hold unrelated files, so opening one is no consent to index or send them. `folder`
    must have its links resolved.
    """
    is_mounted_drive = _DRIVE_MOUNT_POINT.fullmatch(folder.as_posix()) and os.path.ismount(folder)
    if folder == folder.parent or is_mounted_drive:
        return f"{folder} is the root of a drive"
    reasons = (f"{folder} {what}" for place, what in _special_folders() if _is_same(folder, place))
    return next(reasons, "")


def enclosing_repository(start: Path) -> Path | None:
    """The nearest repository around `start`. None if it can't be a project, like a home folder."""
    for folder in (start, *start.parents):
        if any(os.path.lexists(folder / mark) for mark in _REPOSITORY_MARKERS):
            return None if why_no_project(folder) else folder
    return None


def _special_folders() -> Iterator[tuple[Path, str]]:
    # Under sudo, `~` is root's home, so the invoking user's home is included too.
    names = {"~", "~" + os.environ.get("SUDO_USER", "")}
    homes = [real_path(home) for home in map(os.path.expanduser, names) if Path(home).is_absolute()]
    usual = [real_path(name) for name in _TEMPORARY_FOLDERS if Path(name).is_absolute()]
    named = [Path(os.environ.get(variable, "")) for variable in _TEMPORARY_VARIABLES]
    yield from ((home, "is the home folder") for home in homes)
    yield from ((each, "is a temporary folder") for each in usual + named if each.is_absolute())
    yield from ((above, "holds the home folder") for home in homes for above in home.parents)
    yield from ((above, "holds a temporary folder") for each in usual for above in each.parents)


def _is_same(folder: Path, other: Path) -> bool:
    """Whether two paths are the same folder, also on a case-insensitive file system."""
    try:
        return folder.samefile(other)
    except (OSError, ValueError):
        return False
