"""The record that holds all that is known about one language."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Protocol, TypeVar

import tree_sitter

from repofill_index.languages.facts import Definition
from repofill_index.languages.lexicon import Lexicon
from repofill_index.languages.outline_style import BRACED, OutlineStyle
from repofill_index.languages.reader import Reader

Parsed = TypeVar("Parsed")

# A `Language.finished_line` where no semicolon is needed. A header without braces is not finished.
ENDS_WITH_VALUE = r"""[;}]$|^(?!\W*(?:if|else|elif|for|while|case|when|until)\b).*[\w)\]"'`]$"""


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


def locate_nothing(specifier: str, importer: str, project: ImportContext) -> None:
    return None


def declare_as_written(definition: Definition, head: str) -> tuple[str, str]:
    return head, head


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


@dataclass(frozen=True, eq=False)
class Language:
    """The first three fields are enough for suggestions and fixes.

    Definitions, search and the syntax check need `grammar_function` and the fields after it.
    """

    name: str
    """As editors call it."""
    suffixes: tuple[str, ...]
    """In lower case, the usual one first."""
    lexicon: Lexicon
    line_comment: str = "//"
    """Starts the notes in a prompt, also where the language has no such comment."""
    editor_ids: Mapping[str, str] = field(default_factory=dict)
    """For the suffixes that editors don't call `name`."""
    file_names: tuple[str, ...] = ()
    """Whole names, in lower case."""
    is_code: bool = True
    """False for prose and data, whose history holds no fixes."""
    is_prose: bool = False
    """It is suggested a line at a time, and its indentation is left alone."""
    block_opener: str = r"(?:[:{(\[]|=>|\b(?:do|then))$"
    """Found in a line that a body follows, besides those that open a block of the lexicon."""
    finished_line: str = r"[;}]$"
    """Found in a line that no further indented line can follow."""
    has_significant_tabs: bool = False
    has_offside_rule: bool = False
    """Indentation alone says where a block ends."""

    grammar_function: str = ""
    """`package.function`, imported on first use."""
    family: str = ""
    """Languages of one family can import each other."""
    reader: type[Reader] = Reader
    locate: Callable[[str, str, ImportContext], str | Guess | Namespace | None] = locate_nothing
    """From an import's specifier and the importing file, to the file or namespace meant."""
    declare: Callable[[Definition, str], tuple[str, str]] = declare_as_written
    """From a definition and its tidied head, to its whole and its brief declaration."""
    outline_style: OutlineStyle = BRACED
    preamble: bytes = rb"/[/*]|\*|@|#?\[|template\b"
    """Starts a line that belongs to the function below it, such as a comment or an annotation."""
    enclosures: tuple[tuple[str, str], ...] = (("class X {", "}"), ("void f() {", "}"))
    """What may stand around indented lines, so that they parse without the rest of their file."""
    compiles: Callable[[str], bool] | None = None
    """A stricter test of a whole file than the grammar's. It runs none of the code."""
    rewrite: Callable[[bytes], bytes] = bytes
    """Changes what would derail the grammar, keeping every line's number."""
    submodules: Callable[[str, ImportContext], Iterable[str]] = no_submodules
    """The modules that are members of a package by their place alone; `.name` locates one."""
    accessors: tuple[str, ...] = (".",)
    statement_ends: tuple[str, ...] = ("", ";", "();", " {}")
    """What may be missing after the cursor for a half-written line to parse."""
    this: str = "this"
    has_implicit_this: bool = False
    has_overloads: bool = True
    has_folder_packages: bool = False
    """The files of one folder, as a rule, see each other's names with no import."""
    types_are_values: bool = False
    """An annotation is an expression, perhaps quoted, of the scope around its definition."""
    objects_are_maps: bool = False
    """Indexing an object gives one of its members."""
    maps_iterate_keys: bool = False
    package_file: str = ""
    """The stem of the file that stands for its folder, where each file is a module by its name."""
    binary_suffixes: tuple[str, ...] = ()
    """Of modules that have no source."""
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

    @property
    def is_dynamic(self) -> bool:
        return self.reader.infers_types

    def editor_id(self, suffix: str) -> str:
        return self.editor_ids.get(suffix, self.name)

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        package, _, function = self.grammar_function.rpartition(".")
        return tree_sitter.Language(getattr(import_module(package), function)())

    def parsable(self, text: str) -> bytes:
        return self.rewrite(text.encode(errors="replace"))

    def parse(self, source: bytes, span: tuple[int, int] | None = None) -> tree_sitter.Tree:
        ranges = [tree_sitter.Range((0, 0), (1 << 30, 0), *span)] if span else None
        return tree_sitter.Parser(self.grammar, included_ranges=ranges).parse(source)
