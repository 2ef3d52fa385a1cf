"""How a language writes its imports, so that a missing one can be added."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

from tree_sitter import Node

from repofill_index.languages.expressions import Expression, Imported
from repofill_index.languages.facts import Definition, FileFacts
from repofill_index.languages.locating import ImportContext, Namespace

_LIST_TOKEN = re.compile(r"#.*|//.*|/\*(?s:.*?)\*/|[{},]|[^\s{},#/]+")
# The ways in which people and formatters sort names: constants, classes and then the rest, as
# isort does; ignoring case; the other way round from isort, as rustfmt does; and by code point.
_ORDERS: tuple[Callable[[str], Any], ...] = (
    lambda name: (not name.isupper(), not name[:1].isupper(), name.casefold()),
    lambda name: name.removeprefix("type ").casefold(),
    lambda name: (name != "self", not name[:1].islower(), name.isupper(), name),
    str,
)


@dataclass(frozen=True, slots=True)
class Import:
    module: str
    member: str
    """Empty for the module itself."""
    name: str
    """The one that it binds."""
    text: str = ""
    """The whole lines of a statement that has it, in this file or another."""
    is_own: bool = False
    """It comes from the repository."""
    is_type: bool = False
    must_be_marked: bool = False
    """It is written as the import of a type, even in a file that marks no other so."""

    @property
    def item(self) -> str:
        """As it stands in a list of imported names."""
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
    """The names that it must have bound by then."""


TreeOf = Callable[[str], Node | None]
"""From a specifier to the syntax tree of that module, if it is the repository's."""


class ImportStyle(ABC):
    builtins: ClassVar[frozenset[str]]
    """These need no import, so none is added, whoever else defines them."""
    standard: ClassVar[Mapping[str, str]] = MappingProxyType({})
    """Well-known names of the standard library that can mean little else, with their modules."""
    standard_members: ClassVar[Mapping[str, frozenset[str]]] = MappingProxyType({})
    """Of some standard modules, for when their source can't be read."""
    fixed_modules: ClassVar[frozenset[str]] = frozenset()
    """Their imports stand alone, and no other is put with them."""
    separator: ClassVar[str] = "."
    own_module: ClassVar[str] = "self"
    parent_module: ClassVar[str] = "super"
    """How a path names the module that it is written in, and the module around that one."""
    separates_groups: ClassVar[bool] = True
    imports_modules_alone: ClassVar[bool] = False
    nests_statements: ClassVar[bool] = False
    """Import statements may be the items of one list."""
    erases_types: ClassVar[bool] = False
    """An import of a type loads nothing."""
    has_live_bindings: ClassVar[bool] = False
    """An imported name need not have its value until it is used."""

    @abstractmethod
    def must_come_first(self, node: Node) -> bool:
        """For a statement or comment at the top of a module: whether imports have to follow it."""

    @abstractmethod
    def specifiers(
        self, module: Definition, importer: str, project: ImportContext, examples: Sequence[str]
    ) -> Iterable[str]:
        """Ways to name it, the usual one first. Those that don't lead to it are dropped."""

    @abstractmethod
    def statement(self, new: Import, others: Sequence[Import], text: str) -> str:
        """Like the file's others, without a margin."""

    @abstractmethod
    def group_of(self, each: Import) -> int:
        """Lower groups come first."""

    def belongs_to_next(self, node: Node) -> bool:
        """Whether it applies to the statement below it, so that nothing may come between."""
        return False

    def required_setup(
        self, new: Import, statements: Sequence[Node], use: int, tree_of: TreeOf
    ) -> Iterable[Node]:
        """The module's statements that must run before it. `use` is the first use's offset."""
        return ()

    def loads(self, root: Node, source: bytes) -> Iterable[Load]:
        """None where cycles do no harm."""
        return ()

    def loaded_by(self, load: Load, importer: str, project: ImportContext) -> Iterable[Loaded]:
        return ()

    def loaded_for_tests(self, load: Load, importer: str, project: ImportContext) -> Iterable[str]:
        """Further files that must not lead back to the importer."""
        return ()

    def started_before(self, path: str, project: ImportContext) -> Sequence[str]:
        """The files that have always started to run when that one is loaded."""
        return ()

    def is_evaluated(self, use: Node, file: FileFacts) -> bool:
        """False where the name is used as a type alone."""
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
        """The statement of a type-only import, changed in place so that it gives the value."""
        return None

    def without(self, old: Import) -> str:
        """The statement of a type-only import without that name. Empty if it has no other."""
        return old.text

    def removed_with(self, statement: Node) -> Node | None:
        """What goes when the statement does. None if it has to stay."""
        return statement

    def may_change_specifier(self, found: Import) -> bool:
        """Whether another specifier of its module can take the place of its own."""
        return True

    def may_see(
        self, found: Import, module: Definition | None, importer: str, project: ImportContext
    ) -> bool:
        """Whether the language lets the importer have it. `module` is known if it is our own."""
        return True

    def merged(self, old: Import, new: Import) -> str | None:
        """The old one's statement with the new one in it, where it can be."""
        return None

    def sort_keys(self, each: Import) -> Sequence[Any]:
        """One for each way in which statements may be sorted."""
        return each.module, each.module.casefold()

    def form_of(self, specifier: str) -> object:
        """Equal for specifiers of one style, such as relative ones."""
        return None

    def canonical(self, specifier: str) -> str:
        """Equal for library modules that give the same things under the same names."""
        return specifier

    def is_relative(self, specifier: str) -> bool:
        """It means something else in a file elsewhere."""
        return specifier.startswith(".")

    def may_use(self, specifier: str, importer: str, project: ImportContext) -> bool:
        """Whether the importer has that library, as another file of the repository does."""
        return True

    def package_of(self, module: Definition, importer: str, project: ImportContext) -> str:
        """The specifier of the top module of its package, which may pass its names on."""
        specifier = next(iter(self.specifiers(module, importer, project, ())), "")
        return specifier.partition(self.separator)[0]

    def may_name(
        self,
        specifier: str,
        importer: str,
        project: ImportContext,
        named: Callable[[str], Definition | None],
    ) -> bool:
        """Whether the importer may go that way. `named` gives a specifier's module."""
        return True

    def module_named(self, specifier: str, scope: Definition) -> Expression:
        return Imported(specifier)

    def standard_modules(self, name: str) -> Sequence[str]:
        """Those that it may stand for, before a member access."""
        return ()

    def refined(self, found: Import, chains: Sequence[str]) -> Import | None:
        """For a file that uses the name in these dotted chains."""
        return found

    def is_exported(self, definition: Definition) -> bool:
        return not definition.is_private


def table_of(rows: str) -> Mapping[str, str]:
    """From rows of a module and its names."""
    split = (row.split() for row in rows.strip().split("\n"))
    return MappingProxyType({name: module for module, *names in split for name in names})


def with_item(text: str, start: int, end: int, item: str) -> str | None:
    """Adds to the list between those offsets, in its order and its layout."""
    spans, has_trailing_comma = _items(text, start, end)
    if not spans:
        return None
    names = [text[first:last] for first, last in spans]
    orders = (order for order in _ORDERS if names == sorted(names, key=order))
    key = next(orders, None)
    place = next((n for n, name in enumerate(names) if key and key(name) > key(item)), len(names))
    first = spans[min(place, len(spans) - 1)][0]
    margin = text[text.rfind("\n", 0, first) + 1 : first]
    is_column = all(not text[text.rfind("\n", 0, at) + 1 : at].strip() for at, _ in spans)
    gap = f"\n{margin}" if is_column else " "
    if place < len(spans):
        return f"{text[:first]}{item},{gap}{text[first:]}"
    last = spans[-1][1]
    if is_column and has_trailing_comma and (line_end := text.find("\n", last, end)) >= 0:
        return f"{text[:line_end]}{gap}{item},{text[line_end:]}"
    return f"{text[:last]},{gap}{item}{text[last:]}"


def without_item(text: str, start: int, end: int, name: str) -> str:
    """Takes the item that binds the name out of the list. Empty if it has no other."""
    spans, _ = _items(text, start, end)
    place = next((n for n, (a, b) in enumerate(spans) if text[a:b].split()[-1] == name), None)
    if place is None or len(spans) == 1:
        return text if place is None else ""
    first, last = spans[place]
    line_start, line_end = text.rfind("\n", 0, first) + 1, text.find("\n", last) + 1
    if line_end and _items(text, line_start, line_end)[0] == [spans[place]]:
        first, last = line_start, line_end
    elif place + 1 < len(spans):
        last = spans[place + 1][0]
    else:
        first = spans[place - 1][1]
    return text[:first] + text[last:]


def _items(text: str, start: int, end: int) -> tuple[list[tuple[int, int]], bool]:
    """Where a list's items are, without comments, and whether a comma follows the last."""
    spans: list[tuple[int, int]] = []
    depth, is_in_item = 0, False
    for token in _LIST_TOKEN.finditer(text, start, end):
        if token[0] == "," and not depth:
            is_in_item = False
        elif token[0][0] not in "#/":
            depth += (token[0] == "{") - (token[0] == "}")
            item_start = spans.pop()[0] if is_in_item else token.start()
            spans.append((item_start, token.end()))
            is_in_item = True
    return spans, not is_in_item
