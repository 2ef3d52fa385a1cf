"""Finds the parameters that a function or a class takes when it is called."""

from collections.abc import Iterator

from repofill_index.graph.evaluator import Evaluator
from repofill_index.graph.values import UNKNOWN, Environment, Found, Value, Values, union
from repofill_index.languages import library_names
from repofill_index.languages.expressions import LIST, MAP, Argument, This, last_name
from repofill_index.languages.facts import (
    CALL_METHOD,
    CALLABLE_FORMS,
    DEFAULT_EXPORT,
    Definition,
    Form,
)
from repofill_index.languages.locating import is_installed


def expected_argument_types(argument: Argument, place: Environment, resolver: Evaluator) -> Values:
    found: list[Values] = []
    for callee in resolver.evaluate(argument.callee, place):
        if callee.definition is None:
            # A React component's type, such as `FC<Props>`, has its props as its type argument.
            is_component = callee.label in resolver.view.language.wrappers and callee.arguments
            found.append(callee.arguments[0] if is_component else UNKNOWN)
        for slots in signatures_of(callee, resolver):
            named = [each for each in slots if each.definition.name.lstrip("$") == argument.keyword]
            for slot in (named if argument.keyword else slots[argument.position :])[:1]:
                values = resolver.value_of(slot)
                is_many = _is_variadic(slot.definition) and values and values[0].arguments
                found.append(values[0].arguments[-1] if is_many else values)
    return resolver.unwrap(union(found)) or UNKNOWN


def signatures_of(callee: Value, resolver: Evaluator) -> Iterator[list[Found]]:
    """The parameters of each overload of the callee. A data class's fields count as one."""
    definition = callee.definition
    if definition is None:
        return
    if definition.form in CALLABLE_FORMS:
        yield [Found(each, callee.holder) for each in explicit_parameters(definition)]
    elif definition.form is Form.CLASS and not callee.is_instance:
        constructors, holders = constructors_or_field_owners(callee, resolver)
        for each in constructors:
            yield [Found(parameter) for parameter in explicit_parameters(each)]
        if holders:
            yield [Found(field, owner) for owner in reversed(holders) for field in fields_of(owner)]
    else:
        for function in call_targets(callee, resolver):
            yield from signatures_of(function, resolver)


def call_targets(callee: Value, resolver: Evaluator) -> list[Value]:
    """The functions that run when a module or an object is called."""
    is_module = callee.definition is not None and callee.definition.form is Form.MODULE
    found = resolver.members((callee,), DEFAULT_EXPORT if is_module else CALL_METHOD)
    values = resolver.values_of(found)
    return [each for each in values if each.definition and each.definition.form in CALLABLE_FORMS]


def constructors_or_field_owners(
    made: Value, resolver: Evaluator
) -> tuple[list[Definition], list[Value]]:
    """A class's constructors or, if it has none, the classes whose fields it takes as arguments.

    The classes come nearest first. The search stops at a library's base class, such as an ORM's
    model, because its constructor takes the fields that the subclasses declare.
    """
    holders: list[Value] = []
    for holder, _ in resolver.names.lineage(made):
        owner = holder.definition
        if owner is None or owner.form is not Form.CLASS:
            continue
        is_other_library = holders and is_installed(owner.file.path) != _is_library(holders[0])
        if is_other_library:
            break
        if constructors := [each for each in owner.all_members() if each.form is Form.CONSTRUCTOR]:
            return constructors, []
        if fields_of(holder):
            holders.append(holder)
    return [], holders


def fields_of(holder: Value) -> list[Definition]:
    declared = holder.definition.first_members() if holder.definition else []
    return [each for each in declared if each.form is Form.VARIABLE and _is_field(each)]


def explicit_parameters(function: Definition) -> list[Definition]:
    """The function's parameters without the receiver, such as `self`."""
    return [each for each in function.parameters if not isinstance(each.value, This)]


def accepts_arguments(function: Definition, position: int, keywords: frozenset[str]) -> bool:
    """Whether the function can take an argument at this position, with these keywords."""
    parameters = explicit_parameters(function)
    has_rest = any(map(_is_variadic, parameters))
    names = {each.name for each in parameters}
    return has_rest or (keywords <= names and position < max(1, len(parameters)))


def _is_field(member: Definition) -> bool:
    is_setting = member.name in library_names.MODEL_SETTINGS
    is_setting |= library_names.CLASS_VARIABLE_TYPE in member.head
    return not (is_setting or member.written_in or member.name.startswith("_"))


def _is_library(value: Value) -> bool:
    return value.definition is not None and is_installed(value.definition.file.path)


def _is_variadic(parameter: Definition) -> bool:
    written = parameter.file.source[parameter.start : parameter.end].partition(b"=")[0]
    is_list = last_name(parameter.value) in (LIST, MAP) or parameter.value is None
    return is_list and (written.startswith(b"*") or b"..." in written)
