"""All that the graph needs to know about one language."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, TypeVar

import tree_sitter

from repofill_index.languages.facts import Definition

if TYPE_CHECKING:
    from repofill_index.languages.reader import Reader

Parsed = TypeVar("Parsed")

# Pieces of `Language.literals`. Each also matches when it is left open, as it is while typing.
SLASH_COMMENTS = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\[\s\S])*+"?'
SINGLE_QUOTED = r"'(?:[^'\\\n]|\\[\s\S])*+'?"
TRIPLE_QUOTED = r'"""(?:[^\\]|\\[\s\S])*?(?:"""|\\?\Z)'
CHARACTER = r"'(?:[^'\\\n]|\\[^\n][^'\n]{0,8})'"


class ImportContext(Protocol):
    """What import rules may ask. Absolute paths are those of installed packages."""

    def has_file(self, path: str) -> bool: ...

    def folder_entries(self, folder: str) -> Collection[str]:
        """The names of the files and folders in it; the root is the empty string."""

    def files_named(self, name: str) -> list[str]: ...

    def folders_named(self, name: str) -> list[str]: ...

    def config(self, path: str, parse: Callable[[str], Parsed]) -> Parsed | None:
        """A file's parsed text; None if it is missing or `parse` raises ValueError."""

    def installed_folders(self, pattern: str) -> list[str]:
        """The folders that match a glob, which is absolute or relative to the root."""


@dataclass(frozen=True, slots=True)
class Namespace:
    name: str


@dataclass(frozen=True, slots=True)
class Guess:
    """A file that an import may mean, unless it means an outside module of the same name."""

    path: str


def locate_namespace(specifier: str, importer: str, project: ImportContext) -> Namespace:
    return Namespace(specifier)


def no_submodules(path: str, project: ImportContext) -> Iterable[str]:
    return ()


def is_installed(path: str) -> bool:
    return path.startswith("/") or path[1:3] == ":/"


def first_file(paths: Iterable[str], project: ImportContext) -> str | None:
    return next(filter(project.has_file, paths), None)


def nearest_first(paths: Iterable[str], importer: str) -> list[str]:
    return sorted(paths, key=lambda path: (distance(path, importer), path))


def distance(path: str, other: str) -> tuple[int, int]:
    """Orders paths by how many leading parts they share with `other`, then by depth."""
    parts, shared = path.split("/"), 0
    for part, other_part in zip(parts, other.split("/"), strict=False):
        if part != other_part:
            break
        shared += 1
    return -shared, len(parts)


@dataclass(frozen=True)
class Language:
    name: str
    family: str
    """Languages of one family can import each other."""
    suffixes: tuple[str, ...]
    grammar_function: str
    """`package.function`, imported on first use."""
    reader: type[Reader]
    locate: Callable[[str, str, ImportContext], str | Guess | Namespace | None]
    """From an import's specifier and the importing file, to the file or namespace meant."""
    declare: Callable[[Definition, str], tuple[str, str]]
    """From a definition and its tidied head, to its whole and its brief declaration."""
    literals: re.Pattern[str]
    """Matches a comment or a string."""
    rewrite: Callable[[bytes], bytes] = bytes
    """Changes what would derail the grammar, keeping every line's number."""
    submodules: Callable[[str, ImportContext], Iterable[str]] = no_submodules
    """The modules that are members of a package by their place alone; `.name` locates one."""
    accessors: tuple[str, ...] = (".",)
    interpolation: re.Pattern[str] | None = None
    """Matches, from its prefix on, a string that is open up to the code it embeds (group 1)."""
    statement_ends: tuple[str, ...] = ("", ";", "();", " {}")
    """What may be missing after the cursor for a half-written line to parse."""
    line_comment: str = "//"
    uses_braces: bool = True
    this: str = "this"
    has_implicit_this: bool = False
    is_dynamic: bool = False
    """Types may go unwritten, so that they are inferred from bodies and calls."""
    has_bare_modules: bool = False
    """A module can be named without an import."""
    has_package_privacy: bool = False
    """A folder is a package: its files see each other's private names and add to its types."""
    wrappers: frozenset[str] = frozenset()
    """Generic library types that stand for their first argument."""
    object_members: frozenset[str] | None = None
    """The members that every object has; None where no list of them is ever complete."""
    class_members: frozenset[str] | None = None
    module_members: frozenset[str] | None = None

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        package, _, function = self.grammar_function.rpartition(".")
        return tree_sitter.Language(getattr(import_module(package), function)())

    def parsable(self, text: str) -> bytes:
        return self.rewrite(text.encode(errors="replace"))

    def parse(self, source: bytes, span: tuple[int, int] | None = None) -> tree_sitter.Tree:
        ranges = [tree_sitter.Range((0, 0), (1 << 30, 0), *span)] if span else None
        return tree_sitter.Parser(self.grammar, included_ranges=ranges).parse(source)
