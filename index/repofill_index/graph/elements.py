"""Infers the types that result from indexing a value, looping over it and unwrapping it."""

from repofill_index.graph import containers
from repofill_index.graph.evaluator import Evaluator
from repofill_index.graph.values import MAX_ALTERNATIVES, Found, Value, Values, guessed, union


def item(base: Value, position: int | None, resolver: Evaluator) -> Values:
    if base.definition is None or base.is_opaque:
        return containers.item_of(base, position)
    if own := _result_of_first(base, resolver, resolver.view.language.index_methods):
        return own
    container, language = as_container(base, resolver), resolver.view.language
    if container.arguments:
        return guessed(containers.item_of(container, position))
    if language.objects_are_maps:
        members = base.definition.first_members()[:MAX_ALTERNATIVES]
        found = [Found(member, base, base) for member in members]
        return guessed(resolver.values_of([each for f in found for each in resolver.follow(f)]))
    # Assume a pointer used as an array, or a generic class with arguments: the type stays.
    return guessed((base,))


def each(base: Value, resolver: Evaluator) -> Values:
    if base.definition and not base.is_instance:
        return guessed((base._replace(is_instance=True),))
    language = resolver.view.language
    if own := _result_of_first(base, resolver, language.next_methods):
        return own
    iterators = _result_of_first(base, resolver, language.iterator_methods)
    sources = iterators or (as_container(base, resolver),)
    return union(containers.each_of(source, language.maps_iterate_keys) for source in sources)


def unwrapped(base: Value, methods: tuple[str, ...], resolver: Evaluator) -> Values:
    if base.is_opaque:
        is_wrapper = methods or base.label in resolver.view.language.wrappers
        return base.arguments[0] if is_wrapper and base.arguments else (base,)
    if not methods:
        return (base,)
    entered = _result_of_first(base, resolver, methods)
    return entered if any(value.definition for value in entered) else guessed((base,))


def as_container(value: Value, resolver: Evaluator) -> Value:
    """The library container that a class derives from, or else the value itself."""
    line = resolver.names.lineage(value) if not value.is_opaque else []
    return next((base for base, _ in line if base.is_opaque and base.arguments), value)


def _result_of_first(base: Value, resolver: Evaluator, methods: tuple[str, ...]) -> Values:
    """The return type of the first of these methods that the value's class has."""
    for method in () if base.is_opaque else methods:
        if found := resolver.members((base,), method):
            return union(resolver.result_of(each) for each in resolver.values_of(found[:1]))
    return ()
