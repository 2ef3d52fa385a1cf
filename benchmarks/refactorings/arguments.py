"""Which parameter each argument of a call reaches."""

import re

from tree_sitter import Node

from benchmarks.refactorings.definitions import CallOrHead, text_of

_SPREAD = ("list_splat", "spread_element", "variadic_argument")


def spelling(listed: CallOrHead) -> list[list[str]]:
    """Each item's words, sorted, so that a swap in a call within it makes no difference."""
    return [_words(*item) for item in listed.items]


def bound_arguments(call: CallOrHead, head: CallOrHead) -> dict[str, list[str]] | None:
    """The call's arguments by parameter name. None if it has too few or too many."""
    parameters, items = head.parameters, call.items
    if head.has_receiver and _gives_receiver(call):
        items = items[1:]
    found: dict[str, list[str]] = {}
    for place, item in enumerate(items):
        name, value = (item[0].child_by_field_name(field) for field in ("name", "value"))
        if item[0].type == "keyword_argument" and name and value:
            found[text_of(name)] = found.get(text_of(name), []) + _words(value)
        elif item[0].type in _SPREAD:
            # A spread argument fills the parameters that are left, in their order.
            return found | {"*": [each.name for each in parameters[place:]]}
        elif item[0].type == "dictionary_splat":
            return found
        elif place < len(parameters):
            found[parameters[place].name or str(place)] = _words(*item)
        elif all(each.name for each in parameters):
            return None
    is_complete = all(
        each.name in found for each in parameters if each.name and not each.is_optional
    )
    return found if is_complete else None


def _gives_receiver(call: CallOrHead) -> bool:
    """Whether the receiver is an argument, as in `Stack::push(stack, 1)` in Rust."""
    before = call.name.prev_sibling
    if before is None or not call.items:
        return False
    owner = text_of(before.prev_sibling or before)
    is_on_class = re.fullmatch(r"[\w.]*\b_?[A-Z]\w*", owner) and text_of(call.items[0][0]) == "self"
    return before.type == "::" or bool(is_on_class)


def _words(*nodes: Node) -> list[str]:
    return sorted(re.findall(r"\w+|\S", " ".join(map(text_of, nodes))))
