"""The types and functions that every language's import resolution uses."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from posixpath import dirname
from typing import Any, NamedTuple, Protocol, TypeVar

from rapidfuzz.distance import Prefix

Parsed = TypeVar("Parsed")


class ImportContext(Protocol):
    """The file system as import resolution sees it. Absolute paths are in installed packages."""

    def has_file(self, path: str) -> bool: ...

    def folder_entries(self, folder: str) -> Collection[str]:
        """The names of the files and folders in a folder. The root is the empty string."""

    def files_named(self, name: str) -> list[str]: ...

    def folders_named(self, name: str) -> list[str]: ...

    def config(self, path: str, parse: Callable[[str], Parsed]) -> Parsed | None:
        """A file's parsed text; None if it is missing or `parse` raises ValueError."""

    def installed_folders(self, folder: str, *patterns: str) -> list[str]:
        """The folders below `folder` that match any glob; without globs, itself if it exists."""

    @property
    def libraries(self) -> "Libraries": ...


class Libraries(NamedTuple):
    """The absolute folders of libraries. The user's environment sets them, never the repository."""

    standard: Sequence[str] = ()
    packages: Sequence[str] = ()

    @staticmethod
    def of(standard: Iterable[Path], packages: Iterable[Path]) -> "Libraries":
        """Resolves the folders' paths, and keeps those that exist."""

        def real(folders: Iterable[Path]) -> list[str]:
            found = (folder.expanduser().resolve() for folder in folders)
            return [folder.as_posix() for folder in found if folder.is_dir()]

        return Libraries(real(standard), real(packages))


@dataclass(frozen=True, slots=True)
class Namespace:
    name: str


@dataclass(frozen=True, slots=True)
class Guess:
    """A file that an import may mean, unless it means an outside module of the same name."""

    path: str


def is_installed(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


def first_file(paths: Iterable[str], project: ImportContext) -> str | None:
    return next(filter(project.has_file, paths), None)


def table_in(manifest: dict[str, Any], key: str) -> dict[str, Any]:
    """A manifest's table under a key. Empty if it is missing or is not a table."""
    value = manifest.get(key)
    return value if isinstance(value, dict) else {}


def folders_above(path: str) -> Iterator[str]:
    """The folders that contain a path, the nearest first. The root is the empty string."""
    while dirname(path) != path:
        yield (path := dirname(path))


def nearest_first(paths: Iterable[str], importer: str) -> list[str]:
    return sorted(paths, key=lambda path: (distance(path, importer), path))


def distance(path: str, other: str) -> tuple[int, int]:
    """Orders paths by how many leading parts they share with `other`, then by depth."""
    parts = path.split("/")
    return -Prefix.similarity(parts, other.split("/")), len(parts)
