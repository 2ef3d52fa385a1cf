"""Finds which imports run when a TypeScript or JavaScript module loads, and which are erased."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from repofill_index.languages.import_style import Load
from repofill_index.languages.nodes import (
    ancestors,
    child_of_type,
    descendants,
    first,
    last,
    nodes_with_text,
    parts,
    text_of,
)

_FUNCTION = re.compile("function|method_definition")
_TYPE_CONTEXTS = ("type_query", "nested_type_identifier", "export_specifier")
_ASSET = re.compile(r"""\.(?:css|s[ac]ss|less|styl)["']""")
_SETUP_CODE = re.compile(
    r"require\(|(?:process\.env|global|globalThis|module\.paths)\b.*(?:[^=!<>]=[^=>]|\.push\()"
    r"|dotenv\w*\.config\(|(?:jest|vi)\.(?:doM|m)ock\("
)


def loads(root: Node, source: bytes) -> Iterator[Load]:
    for node in root.named_children:
        module = node.child_by_field_name("source")
        if node.type == "import_statement" or module:
            if not _is_erased(node, root, source):
                yield Load(text_of(module or last(first(node)))[1:-1], (), node.start_byte)
        elif b"require(" in (node.text or b""):
            for each in descendants(node, lambda outer: not _FUNCTION.search(outer.type)):
                if each.type == "call_expression" and text_of(first(each)) == "require":
                    yield Load(text_of(first(last(each)))[1:-1], (), node.start_byte)


def is_marked_as_type(node: Node) -> bool:
    """Whether an import or export statement, or one item of its list, has the `type` keyword."""
    return any(each.text == b"type" and not each.is_named for each in node.children) or (
        text_of(child_of_type(node, "ERROR")) == "type"
    )


def is_evaluated(use: Node) -> bool:
    is_value = use.type in ("identifier", "shorthand_property_identifier")
    return is_value and not any(each.type in _TYPE_CONTEXTS for each in ancestors(use))


def setup_statements(statements: Sequence[Node], use: int) -> Iterator[Node]:
    """The statements that a new import must follow: side-effect imports and setup for `require`."""
    above = [each for each in statements if each.end_byte <= use]
    is_hoisted = any(each.type == "import_statement" for each in statements)
    for each in above:
        if each.type == "import_statement":
            binds_nothing = first(each) == each.child_by_field_name("source")
            if binds_nothing and not _ASSET.search(text_of(each)):
                yield each
        elif _FUNCTION.search(each.type) or each.type in ("class_declaration", "export_statement"):
            return
        elif not is_hoisted and each.type in ("expression_statement", "if_statement"):
            inner = descendants(each, lambda outer: outer.type != "expression_statement")
            texts = (text_of(node) for node in inner if node.type == "expression_statement")
            if any(map(_SETUP_CODE.match, texts)):
                yield each


def _is_erased(statement: Node, root: Node, source: bytes) -> bool:
    """Whether the compiler drops an import: it is marked `type`, or is used only for types."""
    clause = child_of_type(statement, "import_clause")
    listed = child_of_type(clause or statement, "named_imports", "export_clause")
    items = [*parts(listed), *(each for each in parts(clause) if each != listed)]

    def is_type(item: Node) -> bool:
        name = (last(item) or item).text or b""
        uses = nodes_with_text(name, root, source, statement.end_byte)
        is_used = False
        for use in uses if clause else ():
            if is_evaluated(use) or (use.parent and use.parent.type == "export_specifier"):
                return False
            is_used = True
        return is_used

    return is_marked_as_type(statement) or (
        bool(items) and all(is_marked_as_type(item) or is_type(item) for item in items)
    )
