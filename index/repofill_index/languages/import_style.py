"""How a language writes its imports, so that a missing one can be added."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

from tree_sitter import Node

from repofill_index.languages.expressions import Expression, Imported
from repofill_index.languages.facts import Definition, FileFacts
from repofill_index.languages.locating import ImportContext, Namespace


@dataclass(frozen=True, slots=True)
class Import:
    module: str
    member: str
    """The name imported from the module. Empty if the module itself is imported."""
    name: str
    """The name that the import binds."""
    text: str = ""
    """The full lines of a statement with this import, in this file or another."""
    is_own: bool = False
    """Whether the module is one of the repository's."""
    is_type: bool = False
    must_be_marked: bool = False
    """The import has to be written as type-only, even if the file marks no other so."""

    @property
    def item(self) -> str:
        """The import as it is written in a list of imported names."""
        return self.name if self.name == self.member else f"{self.member} as {self.name}"


class Load(NamedTuple):
    """An import that runs while its file is loaded."""

    specifier: str
    members: Sequence[str] = ()
    start: int = 0


class Loaded(NamedTuple):
    """One of the repository's files or packages that a `Load` runs."""

    unit: str | Namespace
    members: Sequence[str] = ()
    """The names that the file or package must have bound when the import runs."""


ModuleOf = Callable[[str], Definition | None]
"""Gives the module that a specifier names, if it is the repository's."""
TreeOf = Callable[[str], Node | None]
"""Gives the syntax tree of the module that a specifier names, if it is the repository's."""


class ImportStyle(ABC):
    builtins: ClassVar[frozenset[str]]
    """Names that need no import, so none is added even if another module defines them."""
    standard: ClassVar[Mapping[str, str]] = MappingProxyType({})
    """Well-known and unambiguous names of the standard library, each with its module."""
    standard_members: ClassVar[Mapping[str, frozenset[str]]] = MappingProxyType({})
    """The members of some standard modules, for when their source can't be read."""
    fixed_modules: ClassVar[frozenset[str]] = frozenset()
    """Modules whose import statements are never merged with, or used to place, a new one."""
    separator: ClassVar[str] = "."
    own_module: ClassVar[str] = "self"
    parent_module: ClassVar[str] = "super"
    """How a path names the module that it is written in, and the module around that one."""
    separates_groups: ClassVar[bool] = True
    """A blank line usually stands between two groups of imports."""
    imports_modules_alone: ClassVar[bool] = False
    """An import always binds a whole module, as in Go, and never one of its members."""
    nests_statements: ClassVar[bool] = False
    """Import statements may be the items of one list."""
    erases_types: ClassVar[bool] = False
    """Importing only a type doesn't load its module at run time."""
    has_live_bindings: ClassVar[bool] = False
    """An imported name need not have its value until it is used."""

    @abstractmethod
    def must_come_first(self, node: Node) -> bool:
        """Whether imports have to stay below this statement or comment at the top of a module."""

    @abstractmethod
    def specifiers(
        self, module: Definition, importer: str, project: ImportContext, examples: Sequence[str]
    ) -> Iterable[str]:
        """Candidate specifiers for a module, the usual one first. The caller drops wrong ones."""

    @abstractmethod
    def statement(self, new: Import, others: Sequence[Import], text: str) -> str:
        """The unindented statement for a new import, in the style of the file's others."""

    @abstractmethod
    def group_of(self, each: Import) -> int:
        """The number of the import's group. Lower groups come first in a file."""

    def belongs_to_next(self, node: Node) -> bool:
        """Whether the node applies to the statement below it, so that nothing may come between."""
        return False

    def required_setup(
        self, new: Import, statements: Sequence[Node], use: int, tree_of: TreeOf
    ) -> Iterable[Node]:
        """The statements that must run before a new import. `use` is the first use's offset."""
        return ()

    def loads(self, root: Node, source: bytes) -> Iterable[Load]:
        """The imports that run when a file is loaded. Empty where cycles do no harm."""
        return ()

    def other_specifiers(self, text: str) -> Iterable[str]:
        """The specifiers of imports that bind no name and may not run on loading."""
        return ()

    def loaded_by(self, load: Load, importer: str, project: ImportContext) -> Iterable[Loaded]:
        return ()

    def loaded_for_tests(self, load: Load, importer: str, project: ImportContext) -> Iterable[str]:
        """Further files, loaded only for tests, that must not lead back to the importer."""
        return ()

    def started_before(self, path: str, project: ImportContext) -> Sequence[str]:
        """The files that have always started to run by the time this file is loaded."""
        return ()

    def is_evaluated(self, use: Node, file: FileFacts) -> bool:
        """Whether a use of a name needs its value at run time, and not only its type."""
        return True

    def is_only_a_type(self, definition: Definition) -> bool:
        return False

    def is_marked_as_type(self, found: Import) -> bool:
        """Whether the import's statement says that the name is only a type."""
        return False

    def declares_module(self, imported: Definition) -> bool:
        """Whether the import also defines the module that it binds, as Rust's `mod a;` does."""
        return False

    def must_mark_types(self, importer: str, project: ImportContext) -> bool:
        return False

    def as_value(self, old: Import) -> str | None:
        """Rewrites a type-only import's statement so that it imports the value, if possible."""
        return None

    def without(self, old: Import) -> str:
        """An import's statement without this name. Empty if it imports no other."""
        return old.text

    def is_needed_unnamed(self, name: str, path: str, last_use: str) -> bool:
        """Whether a file may need an import that it doesn't name, given the line that last did."""
        return False

    def passes_on(self, name: str, path: str, other_path: str, other_text: str) -> bool:
        """Whether another file's text may get the name through this file's import."""
        return False

    def removed_with(self, statement: Node) -> Node | None:
        """The node to delete when an import statement is removed. None if it has to stay."""
        return statement

    def may_change_specifier(self, found: Import) -> bool:
        """Whether the import may use another specifier for the same module."""
        return True

    def may_see(
        self, found: Import, module: Definition | None, importer: str, project: ImportContext
    ) -> bool:
        """Whether the visibility rules allow an import. `module` is None for libraries."""
        return True

    def merged(self, old: Import, new: Import) -> str | None:
        """The old import's statement with the new import added, or None if they can't be merged."""
        return None

    def sort_keys(self, each: Import) -> Sequence[Any]:
        """An import's sort key for each order in which the language's statements may be sorted."""
        return each.module, each.module.casefold()

    def form_of(self, specifier: str) -> object:
        """A key that is equal for specifiers of the same style, such as relative ones."""
        return None

    def canonical(self, specifier: str) -> str:
        """A name that is equal for library modules that export the same things."""
        return specifier

    def is_relative(self, specifier: str) -> bool:
        """Whether the specifier's meaning depends on where the importing file is."""
        return specifier.startswith(".")

    def may_use(self, specifier: str, importer: str, project: ImportContext) -> bool:
        """Whether a library that another file imports is available to this importer too."""
        return True

    def package_of(self, module: Definition, importer: str, project: ImportContext) -> str:
        """The specifier of the top module of a module's package, which may re-export its names."""
        specifier = next(iter(self.specifiers(module, importer, project, ())), "")
        return specifier.partition(self.separator)[0]

    def may_name(
        self, specifier: str, importer: str, project: ImportContext, named: ModuleOf
    ) -> bool:
        """Whether the importer may use this specifier."""
        return True

    def module_named(self, specifier: str, scope: Definition) -> Expression:
        return Imported(specifier)

    def standard_modules(self, name: str) -> Sequence[str]:
        """The standard modules that a name may stand for when a member access follows it."""
        return ()

    def refined(self, found: Import, chains: Sequence[str]) -> Import | None:
        """Adapts another file's import to the dotted chains used here. None if it doesn't suit."""
        return found

    def is_exported(self, definition: Definition) -> bool:
        return not definition.is_private


def table_of(rows: str) -> Mapping[str, str]:
    """Maps each name to its module, from lines that each hold a module and then its names."""
    split = (row.split() for row in rows.strip().split("\n"))
    return MappingProxyType({name: module for module, *names in split for name in names})
