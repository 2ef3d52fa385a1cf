"""What a PHP file defines and imports. A local's name has its `$`, and a property's has none."""

import re

from tree_sitter import Node

from repofill_index.languages.expressions import (
    GLOBAL_NAMESPACE,
    LITERAL,
    Attribute,
    Call,
    Each,
    Either,
    Expression,
    Instance,
    Item,
    Name,
    Super,
    This,
    dotted,
    dotted_name,
    list_of,
)
from repofill_index.languages.facts import CALLABLE_FORMS, RETURNED, Form
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.reader import MAX_ARGUMENTS, Reader

_ASSIGNS_FIELD = re.compile(rb"\$this->(\w+) *=[^=]")
_DOCUMENTED = re.compile(r"@(?:\w+-)?(param|return|var) +((?:[^\s<*]|<[^>\n]*>+)+) *(\$\w+)?")
_ELEMENT = re.compile(r"(.+)\[\]|(?:array|list|iterable|\\?Generator)<(?:.*, *)?(.+)>")
_OWN_CLASS = ("self", "static", "$this")


class PhpReader(Reader):
    infers_types = True
    calls = frozenset(
        {"function_call_expression", "member_call_expression", "nullsafe_member_call_expression"}
        | {"scoped_call_expression", "object_creation_expression"}
    )
    references = frozenset({"name", "member_access_expression", "class_constant_access_expression"})

    def read(self, root: Node) -> None:
        declaration = child_of_type(root, "namespace_definition")
        module = self.file.module
        module.namespace = self._namespace(declaration) if declaration else ""
        # A function or constant that the namespace lacks is looked up in the global namespace.
        module.bases = (GLOBAL_NAMESPACE,) if module.namespace else ()
        self.search(root)

    def visit_namespace_definition(self, node: Node) -> None:
        body, namespace = node.child_by_field_name("body"), self._namespace(node)
        if body is not None and namespace != self.file.module.namespace:
            with self.inside(self.define(Form.NAMESPACE, "", node)):
                self.scope.namespace = namespace
                self.search(body)
        else:
            self.search(body)

    def visit_namespace_use_declaration(self, node: Node) -> None:
        group = node.child_by_field_name("body")
        prefix = self.text(child_of_type(node, "namespace_name"))
        for clause in parts(group or node):
            names = list(filter(None, f"{prefix}\\{self.text(first(clause))}".split("\\")))
            if clause.type == "namespace_use_clause" and names:
                name = self.field_text(clause, "alias") or names[-1]
                self.add_qualified_import(name, node, names)

    def visit_class_declaration(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        made = self.define_member(Form.CLASS, name, node, self.before(node, body))
        for clause in ("base_clause", "class_interface_clause"):
            made.bases += self.instances(child_of_type(node, clause))
        with self.inside(made):
            self.search(body)

    visit_interface_declaration = visit_trait_declaration = visit_class_declaration
    visit_enum_declaration = visit_anonymous_class = visit_class_declaration

    def visit_use_declaration(self, node: Node) -> None:
        self.scope.bases += tuple(filter(None, self.instances(node)))

    def visit_enum_case(self, node: Node) -> None:
        value = Instance(Name(self.scope.name))
        self.bind(self.field_text(node, "name"), node, value, self.text(node))

    def visit_const_declaration(self, node: Node) -> None:
        elements = [part for part in parts(node) if part.type.endswith("_element")]
        documented = next(iter(self._documented_types(node).values()), None)
        written = self._declared_type(node.child_by_field_name("type"), documented)
        for element in elements:
            head = self.before(node, elements[0]) + self.text(element)
            made = self.bind(self.text(first(element)).lstrip("$"), element, written, head)
            made.start, made.is_private = node.start_byte, self.is_private(node)

    visit_property_declaration = visit_const_declaration

    def visit_function_definition(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        if not (name or self.is_wanted(node)):
            return
        form = Form.CONSTRUCTOR if name == "__construct" else Form.FUNCTION
        function = self.define_member(form, name, node, self.before(node, body))
        documented = self._documented_types(node)
        function.borrows_this = not name
        returned = node.child_by_field_name("return_type")
        function.value = self._declared_type(returned, documented.get(""))
        with self.inside(function):
            for index, parameter in enumerate(parts(node.child_by_field_name("parameters"))):
                self._read_parameter(parameter, documented, self.callback_parameter(node, index))
            if body is not None and self._assigns_untyped_field(body):
                self.visit(body)
            else:
                self.read_body(body)

    visit_method_declaration = visit_function_definition
    visit_anonymous_function = visit_arrow_function = visit_function_definition

    def visit_assignment_expression(self, node: Node) -> None:
        left, value = first(node), self.expression(last(node))
        name = self.text(left)
        owner = None if self.is_deferred_read else self.scope.this_class()
        if left is not None and left.type == "variable_name":
            documented = self._documented_types(node)
            self.bind(name, node, documented.get(name) or documented.get("") or value)
        elif left is not None and left.type == "list_literal":
            for position, part in enumerate(parts(left)):
                self.bind(self.text(part), node, Item(value, position))
        elif owner and (field := re.fullmatch(r"\$this->(\w+)", name)):
            declared = owner.named(field[1])
            if not any(each.value for each in declared):
                head = "" if declared else f"public ${field[1]}"
                made = self.define(Form.VARIABLE, field[1], node, head, value, owner)
                made.written_in = self.scope
        self.search_if_wanted(node)

    def visit_foreach_statement(self, node: Node) -> None:
        source, target, *_ = [*parts(node), node, node]
        name = self.text(last(target) if target.type == "pair" else target).lstrip("&")
        value = self._documented_types(node).get(name) or Each(self.expression(source))
        self.bind(name, target, value)
        self.search(node)

    def visit_catch_clause(self, node: Node) -> None:
        if variable := node.child_by_field_name("name"):
            self.bind(self.text(variable), variable, self.written_type(node))
        self.search(node)

    def visit_binary_expression(self, node: Node) -> None:
        subject = first(node)
        is_test = self.field_text(node, "operator") == "instanceof"
        if is_test and subject is not None and subject.type == "variable_name":
            self.bind(self.text(subject), node, self.instance(last(node)))
        self.search_if_wanted(node)

    def visit_return_statement(self, node: Node) -> None:
        if self.scope.form in CALLABLE_FORMS and self.scope.value is None:
            self.bind(RETURNED, node, self.expression(first(node)))
        self.search_if_wanted(node)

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
        return _class_named(self.text(node))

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

    def _documented_types(self, node: Node) -> dict[str, Expression]:
        """The PHPDoc types by variable. The empty name is for the result or the declaration."""
        tags = _DOCUMENTED.findall(self.comment_before(node.start_byte))
        return {name if tag != "return" else "": _documented(text) for tag, text, name in tags}

    def _declared_type(self, node: Node | None, documented: Expression) -> Expression:
        """The written type or, if that is missing or as vague as `array`, the documented one."""
        written = self.instance(node) if node and parts(node) else None
        return written or documented or self.instance(node)

    def _namespace(self, declaration: Node) -> str:
        return self.field_text(declaration, "name").replace("\\", ".")

    def is_private(self, declaration: Node) -> bool:
        return self.text(child_of_type(declaration, "visibility_modifier")) == "private"

    def _assigns_untyped_field(self, body: Node) -> bool:
        owner = self.scope.this_class()
        names = _ASSIGNS_FIELD.findall(self.source, *body.byte_range)
        return owner is not None and not all(
            any(each.value for each in owner.named(name.decode())) for name in names
        )

    def _read_parameter(
        self, node: Node, documented: dict[str, Expression], passed: Expression
    ) -> None:
        name = self.field_text(node, "name").lstrip("&")
        written = self._declared_type(node.child_by_field_name("type"), documented.get(name))
        written = list_of(written) if node.type == "variadic_parameter" else written
        self.add_parameter(name, node, written or passed).is_open = written is None
        if node.type == "property_promotion_parameter":
            owner = self.scope.parent
            field = self.define(Form.VARIABLE, name[1:], node, self.text(node), written, owner)
            field.is_private = self.is_private(node)


def _class_named(written: str) -> Expression:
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
            instance = Instance(_class_named(name))
            options.append(list_of(instance) if listed else instance)
    return Either(tuple(options)) if options else None
