"""Path helpers for the file rules. Paths are absolute and POSIX; folders end in a slash."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

_State = TypeVar("_State")
# The longest chain of links that Windows follows.
_MAX_LINKS = 63


class PerFolderState(Generic[_State]):
    """Caches a value for each folder, computed by `enter` from its parent's value. Thread-safe."""

    def __init__(self, initial: _State, enter: Callable[[_State, str], _State]) -> None:
        self._initial = initial
        self._enter = enter
        self._known: dict[str, _State] = {}

    def at(self, folder: str) -> _State:
        # `forget` replaces the dictionary, so a result computed during that call is not cached.
        known, missing = self._known, []
        while folder and folder not in known:
            missing.append(folder)
            parent = folder_prefix(Path(folder).parent)
            folder = "" if parent == folder else parent
        state = known.get(folder, self._initial)
        for folder in reversed(missing):
            state = known[folder] = self._enter(state, folder)
        return state

    def forget(self) -> None:
        self._known = {}


class FolderEntries:
    """Answers `name in entries` without listing the folder."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def __contains__(self, name: object) -> bool:
        return os.path.lexists(f"{self._folder}{name}")


def folder_prefix(folder: Path) -> str:
    return folder.as_posix().removesuffix("/") + "/"


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def leading_folders(path: str) -> list[str]:
    """The parent folders of a relative path: `a` and `a/b` for `a/b/c`."""
    return [path[:end] for end, char in enumerate(path) if char == "/"]


def real_path(path: Path | str, links_left: int = _MAX_LINKS) -> Path:
    """Resolves links. Unlike `Path.resolve`, it never fails, as on a loop of links."""
    try:
        return Path(os.path.realpath(path))
    except OSError:
        # Windows may refuse to name a file, as on a virtual drive. It is resolved step by step.
        given = Path(os.path.abspath(path))  # noqa: PTH100
    if given == given.parent:
        return given
    found = real_path(given.parent, links_left) / given.name
    if links_left and is_link(str(found)):
        return real_path(found.parent / found.readlink(), links_left - 1)
    return found


def is_link(path: str) -> bool:
    """Whether a path is a symbolic link or a Windows junction, which `is_symlink` misses."""
    try:
        os.readlink(path)  # noqa: PTH115
    except (OSError, ValueError):
        return False
    return True


def path_aliases(path: str) -> list[str]:
    """The path as given, then its form after resolving each link in it. The real path is last."""
    if (real := real_path(path).as_posix()) == path:
        return [path]
    file = Path(path)
    followed = (real_path(folder) / file.relative_to(folder) for folder in file.parents)
    return list(dict.fromkeys([path, *(name.as_posix() for name in followed), real]))
