"""Python's rules for names in strings, patterns and imports."""

from tree_sitter import Node

from repofill_index.languages.expressions import (
    NOTHING,
    Attribute,
    Expression,
    Instance,
    Name,
    This,
)
from repofill_index.languages.name_rules import NameRules
from repofill_index.languages.nodes import first
from repofill_index.languages.reader import Reader

_TYPING_CALLS = ("cast", "TypeVar", "ForwardRef")


class PythonNames(NameRules):
    has_docstrings = True

    def key(self, reader: Reader, name: Node) -> Expression:
        parent = name.parent
        holder = parent.parent if parent else None
        if parent is None or holder is None:
            return None
        if parent.type == "keyword_pattern" and name == first(parent) and holder.parent:
            return Attribute(Instance(reader.expression(first(holder.parent))), reader.text(name))
        statement = holder.parent if holder.type == "aliased_import" else holder
        module = statement.child_by_field_name("module_name") if statement else None
        is_path = holder.type == "relative_import" or (
            statement is not None and (statement.type == "import_statement" or parent == module)
        )
        return NOTHING if parent.type == "dotted_name" and is_path else None

    def quoted(self, reader: Reader, string: Node, start: int, end: int) -> Expression:
        """Resolves an item of `__all__` or `__slots__`, or a name in a quoted annotation."""
        name, is_whole = reader.between(start, end), string.byte_range == (start, end)
        if string.type != "string_content" or reader.source[start - 1] == ord("."):
            return None
        node: Node | None = string
        while node and not node.type.endswith(("statement", "definition", "block")):
            subject = reader.text(first(node)) if node.type != "string" else ""
            if subject.endswith(("Literal", "Annotated")):
                return None
            if node.type == "type" or (node.type == "call" and subject.endswith(_TYPING_CALLS)):
                return Name(name)
            if is_whole and subject.partition(".")[0] == "__all__":
                return Name(name)
            if is_whole and subject == "__slots__":
                return Attribute(This(), name)
            node = node.parent
        return None
