"""One place where a name is written, and what it stands for there."""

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
    """Any name that is looked up in its scope, a function's or a type's too."""
    MEMBER = auto()
    KEY = auto()
    """Of a literal or a pattern, or the name of an argument."""
    IMPORT = auto()
    """Or an export."""
    DOCUMENTATION = auto()


@dataclass(frozen=True, slots=True)
class Declared:
    """What a name declares."""

    id: SymbolId
    form: Form
    siblings: frozenset[str]
    """The other names that its scope declares. In a function, only the parameters."""
    repeats: int
    """How many declarations or assignments of the same symbol come before it."""
    is_copy: bool
    """Another of those starts with just the same line and parameters."""
    other_lines: tuple[tuple[int, int], ...]
    """The first and last of each of the symbol's other declarations."""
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
    """What it is surely looked up to, before any import is followed."""
    binding_type: str = ""
    """A parameter's as it is written, or the name of a local's. Empty if any type may do."""
    is_local: bool = False
    is_early: bool = False
    """It stands before the end of its declaration."""
    is_missing: bool = False
    """Its scope, its owner or the module that it is imported from has no such name."""
    is_shorthand: bool = False
    """It is both a key and a variable, and each of the two is a use of its own."""
    owner: str = ""
    """The last name of what a member is taken from, or an argument given to."""
    declared: Declared | None = None
    call: CallSite | None = None
    other_names: tuple[str, ...] = ()
    """Those by which it is called from here on: an alias, a subclass, or an enum's constants."""

    @property
    def end(self) -> int:
        return self.start + len(self.name)


def word_pattern(name: str) -> str:
    """It starts with the name itself, which makes a search many times quicker."""
    return rf"{re.escape(name)}(?![\w$])(?<![\w$]{re.escape(name)})"
