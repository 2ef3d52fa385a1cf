"""Assignments and other places that pair a name with a value, and the expressions in a tree."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from repofill_index.languages import node_types
from repofill_index.languages.nodes import ancestors, child_by_fields, descendants, parts
from repofill_index.syntax.trees import ParsedText, Span

# How many tree levels above a target its assignment may be.
_MAX_NESTING = 4


class Assignment(NamedTuple):
    span: Span
    target: Span
    value: Span | None
    """None if there is no value, as in `count++`."""
    is_update: bool


def assignment_to(parsed: ParsedText, start: int, end: int) -> Assignment | None:
    """The assignment, declaration or key whose only target ends with the name in that span."""
    name = parsed.node_at(start, end)
    for node in islice(ancestors(name), _MAX_NESTING):
        is_update = node.type in node_types.UPDATES
        if is_update or node.type in node_types.ASSIGNMENTS:
            value = child_by_fields(node, node_types.VALUE_FIELDS)
            target = next((each for each in parts(node) if each.end_byte >= name.end_byte), name)
            is_list = target.type in node_types.TARGET_LISTS and len(parts(target)) > 1
            if target == value or is_list or target.end_byte != name.end_byte:
                return None
            signs = {each.type for each in node.children if not each.is_named}
            is_update |= any(len(sign) > 1 and sign[-1] == "=" and sign != ":=" for sign in signs)
            spans = parsed.span(node), parsed.span(target), value and parsed.span(value)
            return Assignment(*spans, is_update)
    return None


def is_expression(parsed: ParsedText, start: int, end: int) -> bool:
    """Whether a span is exactly one node of several parts, and so not a piece of a larger one."""
    node = parsed.node_at(start, end)
    return parsed.span(node) == (start, end) and node.named_child_count > 0


def calls_in(parsed: ParsedText, start: int, end: int) -> Iterator[Span]:
    """The calls within an expression or a statement."""
    nodes = descendants(parsed.node_at(start, end), lambda _: True)
    spans = (parsed.span(each) for each in nodes if node_types.CALLS.search(each.type))
    return (span for span in spans if start <= span[0] and span[1] <= end)


def call_span(parsed: ParsedText, name_start: int, arguments_end: int) -> Span:
    """A whole call with its receiver, given the callee's name and its closing bracket."""
    return parsed.span(parsed.node_at(name_start, arguments_end))
