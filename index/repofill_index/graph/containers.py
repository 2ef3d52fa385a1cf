"""The types that the methods of library containers return, inferred from the methods' names."""

from repofill_index.graph.values import UNKNOWN, Value, Values, external_instance, guessed, union
from repofill_index.languages import library_names
from repofill_index.languages.expressions import LIST, TUPLE


def member_of(container: Value, name: str) -> Values | None:
    """The type that a library container's method or property returns; None if it is not known."""
    if not container.arguments:
        return None
    if name.isdecimal():
        return item_of(container, int(name[:3]))
    name = name.lower().replace("_", "")
    is_first = (
        name == library_names.PAIR_FIRST_MEMBER and container.label in library_names.PAIR_TYPES
    )
    if is_first or name in library_names.ENTRY_KEY_METHODS:
        return container.arguments[0]
    if name in library_names.ELEMENT_METHODS:
        return guessed(_element(container))
    if name in library_names.SAME_ELEMENTS_METHODS:
        return (container,)
    if name in library_names.MAP_VALUES_METHODS:
        return external_instance(LIST, container.arguments[-1])
    if name in library_names.MAP_KEYS_METHODS:
        return external_instance(LIST, container.arguments[0])
    if name in library_names.MAP_ENTRIES_METHODS:
        return external_instance(LIST, external_instance(TUPLE, *container.arguments))
    if name in library_names.ELEMENT_AND_FLAG_METHODS:
        return external_instance(TUPLE, _element(container), UNKNOWN)
    if name == library_names.ENUMERATE_METHOD:
        return external_instance(LIST, external_instance(TUPLE, UNKNOWN, _element(container)))
    return None


def keeps_value(name: str) -> bool:
    """Whether an inherited library member of this name returns its own receiver."""
    name = name.lower().replace("_", "")
    return name in library_names.SAME_ELEMENTS_METHODS or name in library_names.IDENTITY_METHODS


def item_of(container: Value, position: int | None) -> Values:
    if not container.arguments:
        return UNKNOWN
    if container.label not in library_names.PAIR_TYPES:
        return _element(container)
    if position is None:
        return union(container.arguments)
    return container.arguments[position] if position < len(container.arguments) else UNKNOWN


def each_of(container: Value, maps_give_keys: bool) -> Values:
    if not container.arguments:
        return UNKNOWN
    if container.label in library_names.PAIR_TYPES:
        return union(container.arguments)
    if _is_map(container) and not maps_give_keys:
        return external_instance(TUPLE, *container.arguments)
    return container.arguments[0]


def _element(container: Value) -> Values:
    is_keyed = _is_map(container) or container.label in library_names.PAIR_TYPES
    return (
        container.arguments[1] if is_keyed and container.arguments[1:] else container.arguments[0]
    )


def _is_map(container: Value) -> bool:
    return bool(library_names.MAP_TYPE.search(container.label))
