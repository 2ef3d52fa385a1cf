"""Reads a definition's name and parameters from the syntax tree, without the graph."""

from itertools import islice

from tree_sitter import Node

from repofill_index.languages import node_types
from repofill_index.languages.nodes import ancestors
from repofill_index.syntax.lists import (
    ItemList,
    is_parameter_list,
    parameter_list_after,
    read_parameters,
)
from repofill_index.syntax.trees import ParsedText, Span, is_name

# How many tree levels above a parameter list its function's name is looked for.
_MAX_NESTING = 2


def name_at(parsed: ParsedText, offset: int) -> str:
    """The name that starts at the offset. Empty for a keyword, or inside a syntax error."""
    node = parsed.node_after(offset)
    is_sound = node.parent is not None and not node.parent.is_error
    starts_here = is_name(node) and parsed.span(node)[0] == offset
    return parsed.text_of(node) if starts_here and is_sound else ""


def parameters_at(parsed: ParsedText, bracket: int) -> ItemList | None:
    """The parameter list that opens at the offset, if there is one without errors."""
    listed = parsed.node_at(bracket, bracket + 1).parent
    if listed is None or not is_parameter_list(listed) or listed.has_error:
        return None
    return read_parameters(parsed, listed)


def parameter_type_at(parsed: ParsedText, offset: int) -> str:
    """The type of the parameter at the offset, as it is written."""
    listed = _enclosing_parameter_list(parsed.node_at(offset, offset + 1))
    items = read_parameters(parsed, listed).items if listed else ()
    return next((item.type for item in items if item.start <= offset < item.end), "")


def declared_type(parsed: ParsedText, start: int, end: int) -> Span | None:
    """The span of the written type of a variable, field or parameter, or of a variant's values."""
    name = parsed.node_at(start, end)
    for node in islice(ancestors(name), _MAX_NESTING + 1):
        if node_types.HOLDERS.search(node.type):
            break
        field = "body" if node.type == node_types.VARIANT else "type"
        if written := node.child_by_field_name(field):
            return bare_type(parsed, written)
    return None


def bare_type(parsed: ParsedText, written: Node) -> Span:
    """The span of a type, without the colon that some grammars count as part of it."""
    has_colon = written.child_count > 1 and written.children[0].type == ":"
    return parsed.span(written.children[-1] if has_colon else written)


def function_around_parameter(parsed: ParsedText, start: int, end: int) -> Span | None:
    """If the span lies in a function's parameters, the span of that function's name."""
    around = parsed.node_at(max(0, start - 1), min(end + 1, len(parsed.text)))
    node = listed = _enclosing_parameter_list(around)
    for _ in range(_MAX_NESTING):
        if node is None or listed is None:
            break
        name = node.prev_named_sibling
        while name:
            last = name
            while last.named_child_count:
                last = last.named_children[-1]
            is_own = is_name(last) and node_types.TYPE_PARAMETER not in name.type
            if is_own and parameter_list_after(last) == listed:
                return parsed.span(last)
            name = name.prev_named_sibling
        node = node.parent
    return None


def _enclosing_parameter_list(node: Node) -> Node | None:
    return next(filter(is_parameter_list, (node, *ancestors(node))), None)
