"""The values that expressions evaluate to. They are tuples, as the resolver hashes them often."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from repofill_index.languages.facts import Definition

# The most values in a union. A wider one says little about any of them, and multiplies the work.
MAX_ALTERNATIVES = 6


class Value(NamedTuple):
    """A module, class or function, or an instance of a class.

    Without a definition it is an instance of an external type, known only by its `label`. A
    standard library's container has both a definition and a label.
    """

    definition: Definition | None
    is_instance: bool = False
    arguments: tuple[Values, ...] = ()
    label: str = ""
    is_exact: bool = True
    """False if the value is a guess."""
    holder: Value | None = None
    """For a method, the class that declares it, with its type arguments."""
    receiver: Value | None = None
    strings: tuple[str, ...] = ()
    """The values of a string literal type. `holder` is then the definition that lists them."""

    @property
    def is_opaque(self) -> bool:
        """Whether its contents are inferred from its label and arguments, and not from source."""
        return self.definition is None or bool(self.label)


Values = tuple[Value, ...]
Bindings = tuple[tuple[str, Values], ...]
"""Pairs of a type parameter's name and the values that it is bound to."""
UNKNOWN: Values = (Value(None, is_exact=False),)


class Found(NamedTuple):
    """A definition that a name refers to, with the object that it was reached through."""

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
    """Whether any of the values has a definition, or type arguments that may have one."""
    return any(value.definition or value.arguments for value in values)


def guessed(values: Values) -> Values:
    return tuple(value._replace(is_exact=False) for value in values)
