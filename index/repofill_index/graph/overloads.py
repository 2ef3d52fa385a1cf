"""Chooses among overloads by the types of a call's arguments."""

from collections.abc import Sequence
from enum import Enum, auto

from repofill_index.graph.arguments import explicit_parameters
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.values import Found, Value, Values
from repofill_index.languages.expressions import LIST
from repofill_index.languages.facts import Definition


class _Fit(Enum):
    SAME = auto()
    POSSIBLE = auto()
    NEVER = auto()


def best_overloads(
    functions: Sequence[Definition], arguments: Sequence[Values], resolver: Resolver
) -> list[Definition]:
    """The overloads that the argument types allow. All `functions` accept this many arguments."""
    wanted = {
        function: [resolver.value_of(Found(each)) for each in explicit_parameters(function)]
        for function in functions
        if len(explicit_parameters(function)) == len(arguments) and "..." not in function.head
    }
    fits = {
        function: [_fit(*pair, resolver) for pair in zip(arguments, types, strict=True)]
        for function, types in wanted.items()
    }
    possible = [each for each in functions if _Fit.NEVER not in fits.get(each, ())]
    comparable = [each for each in possible if each in wanted]
    for function in comparable:
        # An overload wins if it has the argument's exact type wherever the overloads differ.
        if all(
            fit is _Fit.SAME or (len(comparable) == len(possible) and _is_shared(types, others))
            for fit, types, *others in zip(
                fits[function], wanted[function], *map(wanted.__getitem__, comparable), strict=True
            )
        ):
            return [function]
    return possible or list(functions)


def _is_shared(types: Values, others: Sequence[Values]) -> bool:
    return _exact_type(types) is not None and all(each == types for each in others)


def _fit(given: Values, wanted: Values, resolver: Resolver) -> _Fit:
    argument, parameter = _exact_type(given), _exact_type(wanted)
    if argument is None or parameter is None:
        return _Fit.POSSIBLE
    if (argument.definition, argument.label) == (parameter.definition, parameter.label):
        is_same = argument.label != LIST or (
            _fit(argument.arguments[0], parameter.arguments[0], resolver) is _Fit.SAME
        )
        return _Fit.SAME if is_same else _Fit.POSSIBLE
    conversions = resolver.view.language.name_rules.conversions
    if parameter.definition and conversions:
        bases = (each.definition for each, _ in resolver.names.lineage(argument))
        return _Fit.POSSIBLE if parameter.definition in bases else _Fit.NEVER
    is_refused = argument.label not in conversions.get(parameter.label, (argument.label,))
    return _Fit.NEVER if is_refused else _Fit.POSSIBLE


def _exact_type(values: Values) -> Value | None:
    """The one type that the values have, or None if it is not certain."""
    is_known = len(set(values)) == 1 and values[0].is_exact and values[0].is_instance
    return values[0] if is_known else None
