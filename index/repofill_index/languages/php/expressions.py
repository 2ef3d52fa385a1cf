"""PHP's expressions and types, including those given only in PHPDoc comments."""

import re

from tree_sitter import Node

from repofill_index.languages.expressions import (
    GLOBAL_NAMESPACE,
    LITERAL,
    Attribute,
    Call,
    Either,
    Expression,
    Instance,
    Super,
    This,
    dotted,
    dotted_name,
    list_of,
)
from repofill_index.languages.reader import MAX_ARGUMENTS, Reader, first, last, parts

_DOCUMENTED = re.compile(r"@(?:\w+-)?(param|return|var) +((?:[^\s<*]|<[^>\n]*>+)+) *(\$\w+)?")
_ELEMENT = re.compile(r"(.+)\[\]|(?:array|list|iterable|\\?Generator)<(?:.*, *)?(.+)>")
_OWN_CLASS = ("self", "static", "$this")


class PhpExpressions(Reader):
    express_parenthesized_expression = express_clone_expression = Reader.first_expression
    express_assignment_expression = express_argument = Reader.last_expression
    express_array_element_initializer = Reader.last_expression
    express_null = Reader.nothing
    express_string = express_encapsed_string = express_integer = Reader.literal
    express_conditional_expression = Reader.either_branch
    express_subscript_expression = Reader.item_of_first
    express_array_creation_expression = Reader.list_expression
    express_binary_expression = Reader.coalescing_expression

    def express_name(self, node: Node) -> Expression:
        return class_named(self.text(node))

    express_qualified_name = express_relative_scope = express_name

    def express_variable_name(self, node: Node) -> Expression:
        return This() if self.text(node) == "$this" else self.name(node)

    def express_member_access_expression(self, node: Node) -> Expression:
        base = self.expression(first(node))
        name = (self.field_text(node, "name") or self.text(last(node))).lstrip("$")
        return base if name == "class" else Attribute(base, name)

    express_nullsafe_member_access_expression = express_member_access_expression
    express_scoped_property_access_expression = express_member_access_expression
    express_class_constant_access_expression = express_member_access_expression

    def express_member_call_expression(self, node: Node) -> Expression:
        return Call(self.express_member_access_expression(node), self.expressions(last(node)))

    express_nullsafe_member_call_expression = express_member_call_expression
    express_scoped_call_expression = express_member_call_expression

    def express_function_call_expression(self, node: Node) -> Expression:
        return Call(self.expression(first(node)), self.expressions(last(node)))

    def express_object_creation_expression(self, node: Node) -> Expression:
        return Instance(self.expression(first(node)))

    type_name = type_qualified_name = Reader.named_instance
    type_named_type = type_optional_type = Reader.first_instance
    type_union_type = type_intersection_type = type_type_list = Reader.union_instance

    def type_primitive_type(self, node: Node) -> Expression:
        name = self.text(node)
        if name in _OWN_CLASS:
            return This()
        return None if name in ("array", "iterable", "mixed", "object") else LITERAL

    def documented_types(self, node: Node) -> dict[str, Expression]:
        """The PHPDoc types by variable. The empty name is for the result or the declaration."""
        tags = _DOCUMENTED.findall(self.comment_before(node.start_byte))
        return {name if tag != "return" else "": _documented(text) for tag, text, name in tags}

    def declared_type(self, node: Node | None, documented: Expression) -> Expression:
        """The written type or, if that is missing or as vague as `array`, the documented one."""
        written = self.instance(node) if node and parts(node) else None
        return written or documented or self.instance(node)


def class_named(written: str) -> Expression:
    if written in _OWN_CLASS:
        return This(instance=False)
    if written == "parent":
        return Super()
    names = written.split("\\")[:MAX_ARGUMENTS]
    return dotted_name(names) if names[0] else dotted(GLOBAL_NAMESPACE, names[1:])


def _documented(written: str) -> Expression:
    options = []
    for option in re.split(r"\|(?![^<]*>)", written)[:MAX_ARGUMENTS]:
        listed = _ELEMENT.fullmatch(option)
        name = ((listed[1] or listed[2]) if listed else option).partition("<")[0].lstrip("?")
        if name in _OWN_CLASS or name.lstrip("\\")[:1].isupper():
            instance = Instance(class_named(name))
            options.append(list_of(instance) if listed else instance)
    return Either(tuple(options)) if options else None
