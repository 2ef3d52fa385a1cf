"""Finds where a definition's name is written, in its declaration and in its documentation."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from repofill_index.languages import code_patterns, node_types
from repofill_index.languages.facts import Definition, FileFacts, Form
from repofill_index.languages.language import Language
from repofill_index.languages.nodes import first

_LINE_START = re.compile(rb"""(?m)^[\s/*#!"'-]*\Z""")
_COMPOUND = re.compile(rb"\w+_\w+|\w*[a-z][A-Z]\w*")


def declarations_in(file: FileFacts) -> list[Definition]:
    members = (each for scope in (file.module, *file.scopes) for each in scope.all_members())
    return list(dict.fromkeys([*file.definitions, *members]))


def name_span(definition: Definition, root: Node) -> tuple[int, int]:
    """The byte span of a definition's name, or of the destructuring pattern that contains it."""
    node = root.descendant_for_byte_range(definition.start, definition.end) or root
    while node.parent and node.parent.byte_range == node.byte_range and not node.child_count:
        if _is_loop_source(node, definition):
            break
        node = node.parent
    # A loop variable's definition spans the iterated value, so its name is in the parent node.
    holder = node.parent if node.parent and _is_loop_source(node, definition) else node
    word = _whole_word(definition.name)
    for field in node_types.DECLARED_NAME_FIELDS:
        for part in holder.children_by_field_name(field):
            if found := word.search(definition.file.source, *part.byte_range):
                return part.byte_range if "pattern" in part.type + field else found.span()
    found = word.search(definition.file.source, definition.start, definition.end)
    return (node.byte_range if "pattern" in node.type else found.span()) if found else (0, 0)


def documented_at(definition: Definition, root: Node, language: Language) -> Iterator[int]:
    """The byte positions at which a definition's documentation mentions its name as code."""
    is_parameter = definition.form is Form.PARAMETER
    described = definition.parent if is_parameter and definition.parent else definition
    if described.is_local and described.form is Form.VARIABLE:
        return
    source, word = definition.file.source, _whole_word(definition.name)
    is_compound = _COMPOUND.fullmatch(definition.name.encode())
    for start, end in _documentation(described, root, language):
        for found in word.finditer(source, start, end):
            line = source[source.rfind(b"\n", 0, found.start()) + 1 : found.start()]
            after = source[found.end() : found.end() + 4]
            if is_parameter:
                is_subject = bool(_LINE_START.match(line) and re.match(rb" ?:| \(| --? ", after))
            else:
                is_first_word = not re.search(rb"\w", source[start : found.start()])
                is_subject = is_first_word or after.startswith(b"(")
            if is_subject or is_compound or code_patterns.BEFORE_DOCUMENTED_NAME.search(line):
                yield found.start()


def _whole_word(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"(?<![\w$])%s(?![\w$])" % re.escape(name.encode()))


def _is_loop_source(node: Node, definition: Definition) -> bool:
    holder = node.parent
    if holder is None or definition.form is not Form.VARIABLE:
        return False
    is_source = node in map(holder.child_by_field_name, node_types.VALUE_FIELDS)
    return is_source and bool(node_types.BINDS_FROM_VALUE.search(holder.type))


def _documentation(
    definition: Definition, root: Node, language: Language
) -> Iterator[tuple[int, int]]:
    """The byte spans of the comments just above a definition, and of its docstring."""
    source = definition.file.source
    start = end = source.rfind(b"\n", 0, definition.start) + 1
    while start:
        above = source.rfind(b"\n", 0, start - 1) + 1
        if not re.match(language.preamble, source[above:start].lstrip()):
            break
        start = above
    yield start, end
    node = root.descendant_for_byte_range(definition.start, definition.end)
    if node and language.name_rules.has_docstrings:
        string = first(first(node.child_by_field_name("body")))
        if string and string.type == "string":
            yield string.byte_range
