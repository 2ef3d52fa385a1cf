"""The part of an expression that decides its type, in the same form for every language.

`None` stands for an expression that says nothing. A written type is an `Instance`.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from repofill_index.languages.facts import Definition


@dataclass(frozen=True, slots=True)
class Name:
    name: str


@dataclass(frozen=True, slots=True)
class Attribute:
    base: Expression
    name: str


@dataclass(frozen=True, slots=True)
class Call:
    callee: Expression
    arguments: tuple[Expression, ...] = ()
    keywords: tuple[tuple[str, Expression], ...] = ()
    type_arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True, slots=True)
class Instance:
    """A value of the named type."""

    type: Expression
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True, slots=True)
class Item:
    """`base[...]`, or with a position, that part of a tuple."""

    base: Expression
    position: int | None = None


@dataclass(frozen=True, slots=True)
class Each:
    """What a loop over `base` gives."""

    base: Expression


@dataclass(frozen=True, slots=True)
class Unwrapped:
    """What a promise, an option or a context manager holds; `method` gives it, if there is one."""

    base: Expression
    method: str = ""


@dataclass(frozen=True, slots=True)
class Either:
    options: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Imported:
    """The module that the language's import rules find for `specifier`."""

    specifier: str


@dataclass(frozen=True, slots=True)
class This:
    """The object that a method runs on, or its class."""

    instance: bool = True


@dataclass(frozen=True, slots=True)
class Super:
    pass


@dataclass(frozen=True, slots=True)
class Inline:
    """A definition written in place: an object literal, an unnamed struct, a function type."""

    definition: Definition


@dataclass(frozen=True, slots=True)
class Fields:
    """The scope that holds the fields of the struct or enum variant that a pattern names."""

    path: Expression


@dataclass(frozen=True, slots=True)
class CallbackParameter:
    """Parameter `index` of a function that is passed to `callee` as argument `position`."""

    callee: Expression
    position: int
    index: int


Expression: TypeAlias = (
    Name
    | Attribute
    | Call
    | Instance
    | Item
    | Each
    | Unwrapped
    | Either
    | Imported
    | This
    | Super
    | Inline
    | Fields
    | CallbackParameter
    | None
)

# Null, which unlike an unknown expression adds no possibility to a union.
NOTHING = Either(())
# A number, a string or the like: known, and with no members in the repository.
LITERAL = Instance(Name("<literal>"))
# The names of built-in containers, spelled so that no definition can shadow them.
LIST, MAP, TUPLE = "<list>", "<map>", "<tuple>"


def list_of(element: Expression) -> Instance:
    return Instance(Name(LIST), (element,))


def map_of(key: Expression, value: Expression) -> Instance:
    return Instance(Name(MAP), (key, value))


def tuple_of(parts: tuple[Expression, ...]) -> Instance:
    return Instance(Name(TUPLE), parts)


def with_arguments(instance: Expression, arguments: tuple[Expression, ...]) -> Expression:
    return Instance(instance.type, arguments) if isinstance(instance, Instance) else instance


def dotted(base: Expression, names: list[str]) -> Expression:
    for name in names:
        base = Attribute(base, name)
    return base


def dotted_name(names: list[str]) -> Expression:
    return dotted(Name(names[0]), names[1:])


def last_name(expression: Expression) -> str:
    """`C` for `a.b.C`, `C<T>` and `C()`; empty where there is no such name."""
    while isinstance(expression, Instance | Call):
        expression = expression.type if isinstance(expression, Instance) else expression.callee
    return expression.name if isinstance(expression, Name | Attribute) else ""
