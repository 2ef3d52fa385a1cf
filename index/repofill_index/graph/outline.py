"""What the graph says about a cursor, as plain data."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

Origin = Literal["project", "package", "standard library"]


class Role(Enum):
    """How a definition relates to the cursor, from the most direct relation to the least."""

    RECEIVER = "receiver"
    EXPECTED = "expected"
    """Lists what can be written at the cursor: fields, enum members, strings or exports."""
    CALLEE = "callee"
    COMPATIBLE = "compatible"
    """A type whose value is expected here, or an extension that may apply to the receiver."""
    OVERRIDDEN = "overridden"
    IN_SCOPE = "in scope"
    OWN = "own"
    """The file's own top level, with the names that it imports."""
    IMPORTED = "imported"
    NEARBY = "nearby"
    """A module that the file imports from, or that shares its package."""
    RELATED = "related"


@dataclass(frozen=True, slots=True)
class Entry:
    """One member of an outline, as indented source without a final line end."""

    name: str
    text: str
    """The whole signature, and the first line of its documentation."""
    brief: str
    """The shortest form that is still a declaration. For an import, this and `text` are empty."""
    uses: int
    """How often the repository refers to a member of this name."""


@dataclass(frozen=True, slots=True)
class Outline:
    """A definition without its bodies: `head`, any choice of `entries`, and `tail` read as code.

    A module has an empty head. A lone function or variable is a head with no entries.
    """

    name: str
    path: str
    source: str
    """The file's real path. For an installed package it is absolute, and must not be shown."""
    start_line: int
    end_line: int
    head: str
    entries: tuple[Entry, ...]
    tail: str
    role: Role
    reason: str
    """Why the outline was chosen, in words for the user, such as "the type of `cart`"."""
    via: tuple[str, ...]
    """The expressions that reach the definition from the cursor: `cart`, `self.cart`, `Cart`."""
    origin: Origin = "project"
    is_certain: bool = True
    """False where the type was guessed from a name."""
    depth: int = 0
    """Inheritance steps from the type that the role refers to: 1 for its base class, and so on."""


@dataclass(frozen=True, slots=True)
class Members:
    """The names that may follow the member access at the cursor, or that are expected there."""

    names: frozenset[str]
    complete: bool
    """True only if no name outside `names` can be valid here."""
    typed: str
    """The part of the name that stands before the cursor."""
