"""Queries about one place in a syntax tree. Offsets count characters."""

from repofill_index.languages import node_types, vocabulary
from repofill_index.languages.nodes import ancestors, descendants
from repofill_index.syntax.functions import function_around
from repofill_index.syntax.trees import ParsedText, Span, is_comment
from repofill_index.syntax.words import WORD_OR_SIGN


def is_commented_out(parsed: ParsedText, offset: int) -> bool:
    return is_comment(parsed.node_after(offset))


def is_in_string(parsed: ParsedText, start: int, end: int) -> bool:
    """Whether the span is in a string's text, as opposed to code that the string embeds."""
    return "string" in parsed.node_at(start, end).type


def may_await(parsed: ParsedText, offset: int) -> bool:
    """Whether `await` is allowed at the offset. The grammars accept it anywhere."""
    function = function_around(parsed, offset)
    return function is None or function.is_async


def list_around(parsed: ParsedText, offset: int) -> int | None:
    """The offset of the bracket that opens the innermost argument list around an offset."""
    node = parsed.node_at(offset, offset)
    lists = (each for each in (node, *ancestors(node)) if each.type in node_types.ARGUMENT_LISTS)
    return next((parsed.span(each)[0] for each in lists), None)


def is_keyword_at(parsed: ParsedText, start: int, end: int) -> bool:
    node = parsed.node_at(start, end)
    return not node.is_named or (not node.child_count and node.type.endswith("_type"))


def is_caught(parsed: ParsedText, offset: int, error: str) -> bool:
    """Whether a `try` around the offset catches the error, or the function there declares it."""
    function, covering = function_around(parsed, offset), {error, *vocabulary.BASE_ERRORS}
    tries = (e for e in ancestors(parsed.node_at(offset, offset)) if node_types.TRY.match(e.type))
    nodes = (node for each in tries for node in descendants(each, lambda n: "block" not in n.type))
    caught = (parsed.text_of(each) for each in nodes if each.type == node_types.CATCH_TYPE)
    handled = {word for each in caught for word in WORD_OR_SIGN.findall(each)}
    return not covering.isdisjoint(handled | (function.thrown if function else set()))


def top_level_span(parsed: ParsedText, start: int, end: int) -> Span:
    """Extends a span to the top-level statements that it touches, and the one before them."""
    first, last = parsed.position(max(0, start - 1)), parsed.position(end) + 1
    nodes = parsed.root.children
    touched = [
        n for n, node in enumerate(nodes) if node.end_byte >= first and node.start_byte <= last
    ]
    if not touched:
        return start, end
    return parsed.span(nodes[max(0, touched[0] - 1)])[0], parsed.span(nodes[touched[-1]])[1]
