"""Queries about one place in a syntax tree. Offsets count characters."""

from repofill_index.languages import node_types, vocabulary
from repofill_index.languages.reader import ancestors
from repofill_index.syntax.trees import ParsedText, is_comment


def is_commented_out(parsed: ParsedText, offset: int) -> bool:
    return is_comment(parsed.node_at(offset, min(offset + 1, len(parsed.text))))


def is_in_string(parsed: ParsedText, start: int, end: int) -> bool:
    """Whether the span is in a string's text, as opposed to code that the string embeds."""
    return "string" in parsed.node_at(start, end).type


def may_await(parsed: ParsedText, offset: int) -> bool:
    """Whether `await` is allowed at the offset. The grammars accept it anywhere."""
    around = ancestors(parsed.node_at(offset, offset))
    function = next((each for each in around if each.type in node_types.FUNCTION_SCOPES), None)
    return function is None or any(
        vocabulary.ASYNC in (c.text or b"").split()[:3] for c in function.children[:3]
    )


def top_level_span(parsed: ParsedText, start: int, end: int) -> tuple[int, int]:
    """Extends a span to the top-level statements that it touches, and the one before them."""
    first, last = parsed.position(max(0, start - 1)), parsed.position(end) + 1
    nodes = parsed.root.children
    touched = [
        n for n, node in enumerate(nodes) if node.end_byte >= first and node.start_byte <= last
    ]
    if not touched:
        return start, end
    return parsed.span(nodes[max(0, touched[0] - 1)])[0], parsed.span(nodes[touched[-1]])[1]
