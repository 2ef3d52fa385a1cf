"""One occurrence of a name in a file, and what it refers to."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from repofill_index.graph.callees import CallSite
from repofill_index.graph.meanings import Meaning
from repofill_index.graph.symbols import SymbolId
from repofill_index.languages.facts import Form
from repofill_index.syntax.lists import ItemList


class UseKind(Enum):
    VARIABLE = auto()
    """Any name that is looked up in its scope, including a function's or a type's."""
    MEMBER = auto()
    KEY = auto()
    """A key in a literal or a pattern, or the name of a keyword argument."""
    IMPORT = auto()
    """A name in an import or an export."""
    DOCUMENTATION = auto()


@dataclass(frozen=True, slots=True)
class Declared:
    """Details of the declaration that a name makes."""

    id: SymbolId
    form: Form
    siblings: frozenset[str]
    """The other names declared in the same scope. In a function, only the parameters."""
    repeats: int
    """How many declarations or assignments of the same symbol come before this one."""
    is_copy: bool
    """Another declaration of the symbol has the same head, but for its parameters' names."""
    other_lines: tuple[tuple[int, int], ...]
    """The first and last line of each of the symbol's other declarations."""
    is_unique: bool
    """No other scope of the repository declares this name, outside functions."""
    scope_lines: tuple[int, int]
    parameters: ItemList | None


@dataclass(frozen=True, slots=True)
class NameUse:
    name: str
    start: int
    kind: UseKind
    meaning: Meaning
    binding: SymbolId | None = None
    """The symbol that the name is certainly bound to, before any import is followed."""
    binding_type: str = ""
    """The variable's type: as written for a parameter, inferred for a local. Empty for any type."""
    is_local: bool = False
    is_early: bool = False
    """The use comes before the end of the name's declaration."""
    is_missing: bool = False
    """The name is not defined in its scope, its owner or the module that it is imported from."""
    is_shorthand: bool = False
    """The name is both a key and a variable, as in `{a}`. Each role has its own `NameUse`."""
    owner: str = ""
    """The last name of a member's receiver, or of a keyword argument's callee."""
    declared: Declared | None = None
    call: CallSite | None = None
    other_names: tuple[str, ...] = ()
    """More names that lead to the same symbol: an alias, a subclass, or an enum's constants."""

    @property
    def end(self) -> int:
        return self.start + len(self.name)


def word_pattern(name: str) -> str:
    """A pattern for the name as a whole word. It starts with a literal, which `re` finds fast."""
    return rf"{re.escape(name)}(?![\w$])(?<![\w$]{re.escape(name)})"
