"""Finding the places where a parse went wrong."""

from tree_sitter import Node

from repofill_index.languages.language import Language


def syntax_errors(root: Node) -> list[Node]:
    """The outermost nodes that are wrong or missing."""
    errors = []
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        pending += inner
        if not inner:
            errors.append(node)
    return errors


def count_syntax_errors(language: Language, text: str) -> int:
    """The language must have a grammar."""
    return len(syntax_errors(language.parse(language.parsable(text)).root_node))
