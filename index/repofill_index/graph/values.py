"""What an expression may be. These are tuples because the resolver hashes them at every step."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from repofill_index.languages.facts import Definition

# A wider union says little about any of its members, and multiplies the work.
MAX_ALTERNATIVES = 6


class Value(NamedTuple):
    """A module, class or function, or an instance of a class.

    Without a definition it is an instance of an outside type, known only by its `label`. A
    standard library's container has both.
    """

    definition: Definition | None
    is_instance: bool = False
    arguments: tuple[Values, ...] = ()
    label: str = ""
    is_exact: bool = True
    """False for a guess."""
    holder: Value | None = None
    """For a method, the class that declares it, with its type arguments."""
    receiver: Value | None = None
    strings: tuple[str, ...] = ()
    """All that it can be. `holder` is then the definition that lists them."""

    @property
    def is_opaque(self) -> bool:
        """What it holds is told by its label and its arguments, and not by any source."""
        return self.definition is None or bool(self.label)


Values = tuple[Value, ...]
Bindings = tuple[tuple[str, Values], ...]
"""Type parameters, each with what it stands for."""
UNKNOWN: Values = (Value(None, is_exact=False),)


class Found(NamedTuple):
    """A definition that a name stands for, with the object that it was reached through."""

    definition: Definition
    holder: Value | None = None
    receiver: Value | None = None
    is_exact: bool = True


class Environment(NamedTuple):
    """Where an expression is written, and what `this` and the type parameters are there."""

    scope: Definition
    position: int
    receiver: Value | None = None
    bindings: Bindings = ()


def external_instance(label: str, *arguments: Values) -> Values:
    return (Value(None, True, arguments, label),)


def union(groups: Iterable[Values]) -> Values:
    values = tuple(dict.fromkeys(value for group in groups for value in group))
    if len(values) <= MAX_ALTERNATIVES:
        return values
    resolvable = [value for value in values if value.definition or value.arguments or value.strings]
    return (*resolvable[: MAX_ALTERNATIVES - 1], *UNKNOWN)


def leads_to_definition(values: Values) -> bool:
    """Whether any of them can lead to a definition."""
    return any(value.definition or value.arguments for value in values)


def guessed(values: Values) -> Values:
    return tuple(value._replace(is_exact=False) for value in values)
