"""How a language writes its imports, so that a missing one can be added."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar

from repofill_index.languages.expressions import Expression, Imported
from repofill_index.languages.facts import Definition
from repofill_index.languages.locating import ImportContext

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

    @property
    def item(self) -> str:
        """As it stands in a list of imported names."""
        return self.name if self.name == self.member else f"{self.member} as {self.name}"


class ImportStyle(ABC):
    builtins: ClassVar[frozenset[str]]
    """These need no import, so none is added, whoever else defines them."""
    standard: ClassVar[Mapping[str, str]] = MappingProxyType({})
    """Well-known names of the standard library that can mean little else, with their modules."""
    header: ClassVar[re.Pattern[str]]
    """Matches what comes before a file's first import."""
    separator: ClassVar[str] = "."
    separates_groups: ClassVar[bool] = True
    imports_modules_alone: ClassVar[bool] = False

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

    def merged(self, old: Import, new: Import) -> str | None:
        """The old one's statement with the new one in it, where it can be."""
        return None

    def sort_keys(self, each: Import) -> Sequence[Any]:
        """One for each way in which statements may be sorted."""
        return each.module, each.module.casefold()

    def form_of(self, specifier: str) -> object:
        """Equal for specifiers of one style, such as relative ones."""
        return None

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
