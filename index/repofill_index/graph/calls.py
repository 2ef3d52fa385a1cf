"""Infers the type that a call returns, and the types that it passes to a callback."""

from repofill_index.graph import containers
from repofill_index.graph.arguments import call_targets
from repofill_index.graph.elements import as_container
from repofill_index.graph.evaluator import Evaluator
from repofill_index.graph.values import (
    UNKNOWN,
    Bindings,
    Environment,
    Found,
    Value,
    Values,
    guessed,
    leads_to_definition,
    union,
)
from repofill_index.languages import library_names
from repofill_index.languages.expressions import (
    Attribute,
    Call,
    CallbackParameter,
    Expression,
    Instance,
    last_name,
)
from repofill_index.languages.facts import CALLABLE_FORMS, Definition, Form


def result_of_call(call: Call, place: Environment, resolver: Evaluator) -> Values:
    callee = call.callee
    if isinstance(callee, Attribute):
        bases = resolver.evaluate(callee.base, place) or UNKNOWN
        results = union(_call_method(base, callee.name, call, place, resolver) for base in bases)
    else:
        callees = resolver.evaluate(callee, place) or UNKNOWN
        results = union(_apply(value, call, place, resolver) for value in callees)
    if call.type_arguments and not leads_to_definition(results):
        # Calls such as `GetComponent<T>()` and `make_shared<T>()` usually return a `T`.
        return guessed(resolver.evaluate(call.type_arguments[0], place))
    if call.arguments and not any(v.definition or v.label or v.arguments for v in results):
        # `session.get(Item, 1)`, `mock(Item.class)` and `inject(Item)` usually return an `Item`.
        return guessed(_classes_named(call.arguments[0], place, resolver)) or results
    return results


def _classes_named(argument: Expression, place: Environment, resolver: Evaluator) -> Values:
    """An instance of each class that the argument names, as `Item` or `Item.class` does."""
    if isinstance(argument, Instance) and last_name(argument) == "<class>":
        return resolver.evaluate(argument.arguments[0], place)
    if isinstance(argument, Instance | Call) or not last_name(argument)[:1].isupper():
        return ()
    return tuple(
        value._replace(is_instance=True)
        for value in resolver.evaluate(argument, place)
        if value.definition and value.definition.form is Form.CLASS and not value.is_instance
    )


def callback_argument(
    parameter: CallbackParameter, place: Environment, resolver: Evaluator
) -> Values:
    outer = place._replace(scope=place.scope.parent or place.scope)
    found = resolver.evaluate(parameter.callee, outer)
    callees = [v for v in found if v.definition and not (v.receiver and v.receiver.is_opaque)]
    for callee in callees:
        for kind in _parameter_type(callee, parameter.position, resolver):
            if given := _argument_of(kind, parameter.index, callee, resolver):
                return given
    if callees or not isinstance(parameter.callee, Attribute):
        return ()
    # Library methods such as `map`, `forEach` and `then` pass the elements to their callback.
    bases = resolver.evaluate(parameter.callee.base, outer)
    return union(containers.item_of(as_container(base, resolver), None) for base in bases)


def _argument_of(kind: Value, index: int, callee: Value, resolver: Evaluator) -> Values:
    """The type of parameter `index` of the function type `kind`. Empty for any other type."""
    function, holder = kind.definition, callee.holder
    if function is None:
        is_function = kind.label.endswith(library_names.CALLBACK_TYPES) and kind.arguments[index:]
        return kind.arguments[index] if is_function else ()
    if function.form is Form.CLASS:
        # An interface with a single method counts as a function type.
        methods = [each for each in function.first_members() if each.form is Form.FUNCTION]
        function, holder = methods[0] if len(methods) == 1 else function, kind
    declared = function.parameters[index:]
    return resolver.value_of(Found(declared[0], holder)) if declared else ()


def _parameter_type(callee: Value, position: int, resolver: Evaluator) -> Values:
    function, holder = callee.definition, callee.holder
    if function is None:
        return ()
    # A C# extension method takes the receiver as its first parameter, which shifts the others.
    listed_in = holder.definition if holder else None
    if listed_in and listed_in.form is Form.EXTENSION and function.parent is not listed_in:
        position += 1
    declared = function.parameters[position:]
    return resolver.unwrap(resolver.value_of(Found(declared[0], holder))) if declared else ()


def _call_method(
    base: Value, name: str, call: Call, place: Environment, resolver: Evaluator
) -> Values:
    if base.is_opaque and (known := containers.member_of(base, name)):
        return known
    if found := resolver.members(resolver.unwrap((base,)), name):
        # Prefer the method where a field has the same name, as is common in builders.
        methods = [each for each in found if each.definition.form is Form.FUNCTION] or found
        return union(_apply(each, call, place, resolver) for each in resolver.values_of(methods))
    if base.definition is None or base.definition.form is not Form.CLASS:
        return UNKNOWN
    if not base.is_instance or containers.keeps_value(name):
        # Assume that an unknown class method is a constructor, and so returns an instance.
        return guessed((base._replace(is_instance=True),))
    return containers.member_of(as_container(base, resolver), name) or UNKNOWN


def _apply(callee: Value, call: Call, place: Environment, resolver: Evaluator) -> Values:
    definition = callee.definition
    if definition is None:
        is_function = callee.label in library_names.FUNCTION_TYPES and callee.arguments
        return callee.arguments[-1] if is_function else UNKNOWN
    if definition.form in CALLABLE_FORMS:
        return resolver.result_of(callee, _infer_bindings(definition, call, place, resolver))
    if definition.form is Form.CLASS and not callee.is_instance:
        arguments = tuple(resolver.evaluate(each, place) for each in call.type_arguments)
        return (callee._replace(is_instance=True, arguments=arguments),)
    functions = call_targets(callee, resolver)
    return union(_apply(each, call, place, resolver) for each in functions) or UNKNOWN


def _infer_bindings(
    function: Definition, call: Call, place: Environment, resolver: Evaluator
) -> Bindings:
    """Binds a function's type parameters, from the call's type arguments or its arguments."""
    if not function.type_parameters:
        return ()
    written = zip(function.type_parameters, call.type_arguments, strict=False)
    bound = {name: resolver.evaluate(argument, place) for name, argument in written}
    for parameter, argument in zip(function.parameters, call.arguments, strict=False):
        kind = parameter.value
        if not isinstance(kind, Instance):
            continue
        name = last_name(kind.arguments[0] if kind.arguments else kind)
        if name not in function.type_parameters or name in bound:
            continue
        values = resolver.evaluate(argument, place)
        if kind.arguments:
            values = union(value.arguments[0] if value.arguments else (value,) for value in values)
        if leads_to_definition(values):
            bound[name] = tuple(v._replace(is_instance=True, is_exact=False) for v in values)
    return tuple(bound.items())
