"""Which function a call runs, and whether its arguments fit that function's parameters."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tree_sitter import Node

from repofill_index.graph.arguments import constructors_or_field_owners
from repofill_index.graph.declarations import name_span
from repofill_index.graph.meanings import OUTSIDE, Meaning
from repofill_index.graph.overloads import best_overloads
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.symbols import family_of, has_distinct_overloads, has_same_shape
from repofill_index.graph.values import Value, Values
from repofill_index.languages.expressions import This
from repofill_index.languages.facts import CALLABLE_FORMS, Definition, Form
from repofill_index.syntax.lists import (
    ItemKind,
    ItemList,
    ListItem,
    bind_arguments,
    parameter_list_after,
    read_parameters,
)
from repofill_index.syntax.trees import ParsedText


@dataclass(frozen=True, slots=True)
class CallSite:
    arguments: ItemList
    callee: Meaning
    """The function or the constructor that runs."""
    gives_receiver: bool = False
    """The first argument is the object that a method runs on, as in `Dial.turn(dial, 1)`."""
    fits: bool | None = None
    """Whether the arguments fit the parameters. None if unknown or not checked."""
    filled: tuple[ListItem, ...] = ()
    """The parameters that the arguments surely fill. Empty unless `fits`."""


class _Fit(NamedTuple):
    """`CallSite`'s fields of these names, for one function."""

    fits: bool | None
    filled: tuple[ListItem, ...] = ()


class Callees:
    def __init__(self, resolver: Resolver, parse: Callable[[Definition], ParsedText]) -> None:
        """`parse` returns the syntax tree of a definition's file."""
        self._resolver = resolver
        self._parse = parse
        self._has_overloads = has_distinct_overloads(resolver.view.language)

    def call_site(
        self,
        callees: Sequence[Value],
        functions: Sequence[Definition],
        arguments: ItemList,
        *,
        is_exact: bool,
        checks_fit: bool,
    ) -> CallSite:
        """Describes a call. `functions` is the result of `chosen` for the same call."""
        is_exact &= all(each.is_exact for each in callees)
        if not functions:
            return CallSite(arguments, OUTSIDE if is_exact else Meaning())
        on_class = callees[0].receiver is not None and not callees[0].receiver.is_instance
        takes_class = any(each.value == This(False) for each in functions[0].parameters[:1])
        gives_receiver = on_class and callees[0].definition in functions and not takes_class
        options = tuple(family_of(each, self._resolver) for each in functions)
        checked = functions if checks_fit and is_exact else []
        fits = [self._fit(each, arguments, gives_receiver) for each in checked]
        is_known = bool(fits) and all(each.fits is not None for each in fits)
        fit = next((each for each in fits if each.fits), _Fit(False)) if is_known else _Fit(None)
        return CallSite(arguments, Meaning(options, is_exact), gives_receiver, *fit)

    def chosen(
        self, callees: Sequence[Value], arguments: ItemList, types: Callable[[], list[Values]]
    ) -> list[Definition]:
        """The functions that a call may run, judged by its arguments' count, names and types."""
        functions: dict[Definition, None] = {}
        for callee in callees:
            definition = callee.definition
            if definition and definition.form in (Form.FUNCTION, Form.CONSTRUCTOR):
                functions |= dict.fromkeys(self._overloads(callee, definition))
            elif definition and definition.form is Form.CLASS and not callee.is_instance:
                functions |= dict.fromkeys(constructors_or_field_owners(callee, self._resolver)[0])
        if len(functions) < 2 or not self._has_overloads:
            return list(functions)
        fitting = [
            each for each in functions if self._fit(each, arguments, False).fits is not False
        ]
        if len(fitting) > 1 and all(each.kind is ItemKind.PLAIN for each in arguments.items):
            return best_overloads(fitting, types(), self._resolver)
        return fitting or list(functions)

    def parameters(self, function: Definition, name: Node | None = None) -> ItemList | None:
        """A function's parameter list. Passing its name's node saves a search for it."""
        if function.form not in CALLABLE_FORMS:
            return None
        parsed = self._parse(function)
        name = name or parsed.root.descendant_for_byte_range(*name_span(function, parsed.root))
        if (listed := parameter_list_after(name) if name else None) is None:
            return None
        parameters = read_parameters(parsed, listed)
        is_method = any(isinstance(each.value, This) for each in function.parameters[:1])
        return parameters.with_receiver() if is_method else parameters

    def _overloads(self, callee: Value, function: Definition) -> list[Definition]:
        """All overloads of a method, including those inherited and not overridden."""
        if not (callee.receiver and self._has_overloads):
            return [function]
        holders = (holder.definition for holder, _ in self._resolver.names.lineage(callee.receiver))
        same_name = (each for holder in holders if holder for each in holder.named(function.name))
        found: list[Definition] = []
        for each in same_name:
            nearer = (other for other in found if other.parent is not each.parent)
            is_overridden = any(has_same_shape(other, each) for other in nearer)
            if each.form is function.form and not is_overridden:
                found.append(each)
        return found or [function]

    def _fit(self, function: Definition, arguments: ItemList, gives_receiver: bool) -> _Fit:
        if (parameters := self.parameters(function)) is None:
            return _Fit(None)
        given = [p for p in parameters.items if gives_receiver or p.kind is not ItemKind.RECEIVER]
        if (bound := bind_arguments(arguments.items, given)) is None:
            return _Fit(False)
        return _Fit(True, tuple(given[at] for at in bound if at is not None))
