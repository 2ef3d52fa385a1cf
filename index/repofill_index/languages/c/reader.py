"""What a C or C++ file defines and includes. Both sides of every `#if` are read."""

import re

from tree_sitter import Node

from repofill_index.languages.expressions import (
    Attribute,
    Call,
    Each,
    Expression,
    Imported,
    Instance,
    Name,
    Unwrapped,
    dotted_name,
    last_name,
)
from repofill_index.languages.facts import CALLABLE_FORMS, FRIEND, Definition, Form, Inline
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.reader import MAX_DEPTH, Reader, add_member

# A macro in place of a struct's member, which may declare any number of members.
_MEMBER_MACRO = re.compile(rb"(?m)^\s*(?:[A-Z][A-Z0-9_]{2,}\b\s*(?:\(|;|$)|#\s*include)")
_SHORT_NUMBER = re.compile(r"-?\w{1,10}")


class CReader(Reader):
    blocks = frozenset(
        {"compound_statement", "for_statement", "for_range_loop", "if_statement", "catch_clause"}
    )
    calls = frozenset({"call_expression", "new_expression"})
    references = frozenset(
        {"identifier", "type_identifier", "field_expression", "qualified_identifier"}
    )
    namespace_node = ""

    _in_private_section = False

    def visit_preproc_include(self, node: Node) -> None:
        self.file.includes.append(Imported(self.field_text(node, "path").strip('"<>')))

    def visit_preproc_def(self, node: Node) -> None:
        name, value = self.field_text(node, "name"), self.field_text(node, "value").strip()
        parameters = self.field_text(node, "parameters")
        if value:
            shown = value if _SHORT_NUMBER.fullmatch(value) else "..."
            form = Form.FUNCTION if parameters else Form.VARIABLE
            head = f"#define {name}{parameters} {shown}"
            self.define(form, name, node, head, parent=self.file.module)

    visit_preproc_function_def = visit_preproc_def

    def visit_namespace_definition(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        if not name or child_of_type(node, "inline"):
            self.search(body)
            return
        with self.inside(self.open_namespace(name.split("::"), node)):
            self.search(body)

    def visit_namespace_alias_definition(self, node: Node) -> None:
        target = dotted_name(self.text(last(node)).lstrip(":").split("::"))
        self.add_import(self.field_text(node, "name"), node, target)

    def visit_using_declaration(self, node: Node) -> None:
        target = self.expression(last(node))
        if child_of_type(node, "namespace"):
            self.scope.bases += (target,)
        elif self.scope.form is not Form.CLASS:
            self.add_import(last_name(target), node, target)

    def visit_alias_declaration(self, node: Node) -> None:
        name = self.field_text(node, "name")
        self.define(Form.ALIAS, name, node, self.text(node), self.instance(last(node)))

    def visit_access_specifier(self, node: Node) -> None:
        self._in_private_section = self.text(node).startswith("private")

    def visit_friend_declaration(self, node: Node) -> None:
        self.define(Form.VARIABLE, FRIEND + self.text(last(node)), node)

    visit_struct_specifier = visit_class_specifier = Reader.instance
    visit_union_specifier = visit_enum_specifier = Reader.instance

    def type_struct_specifier(self, node: Node) -> Expression:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if body is None:
            return self.instance(name)
        simple_name = last_name(self.expression(name))
        made = self.define(Form.CLASS, simple_name, node, self.before(node, body))
        made.is_open = node.has_error or bool(_MEMBER_MACRO.search(self.source, *body.byte_range))
        made.bases = tuple(filter(None, self.instances(child_of_type(node, "base_class_clause"))))
        made.is_private = self._in_private_section
        self._in_private_section = node.type == "class_specifier"
        with self.inside(made):
            self._read_template_parameters(node)
            self.search(body)
        self._in_private_section = made.is_private
        if node.type == "enum_specifier" and not child_of_type(node, "class", "struct"):
            for enumerator in made.members or {}:
                outside = self.define(Form.VARIABLE, enumerator, node, f"enum {{ {enumerator} }}")
                outside.start = body.start_byte
        return Inline(made)

    type_class_specifier = type_union_specifier = type_enum_specifier = type_struct_specifier

    def visit_enumerator(self, node: Node) -> None:
        self.define(Form.VARIABLE, self.field_text(node, "name"), node, self.text(node))

    def visit_type_definition(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        value = self.instance(written)
        for declarator in node.children_by_field_name("declarator"):
            name = self.text(_declared(declarator)[0])
            if isinstance(value, Inline) and not value.definition.name:
                value.definition.name = name
                value.definition.head = f"{value.definition.head.strip()} {name}"
            head = self._specifiers(node, written, declarator) + self.text(declarator)
            self.define(Form.ALIAS, name, node, head, value)

    def visit_declaration(self, node: Node) -> None:
        written = node.child_by_field_name("type")
        value = self.instance(written)
        declarators = node.children_by_field_name("declarator")
        if not declarators and isinstance(value, Inline) and not value.definition.name:
            # The fields of an unnamed union belong to the struct around it.
            for field in value.definition.first_members():
                if field not in self.scope.named(field.name):
                    add_member(self.scope, field)
        if not declarators and self.scope.form is Form.CLASS and self.text(written).isupper():
            self.scope.bases += (value,)
        for declarator in declarators:
            name, function = _declared(declarator)
            head = self._specifiers(node, written, declarators[0]) + self.text(declarator)
            if function is not None and self.scope.form not in CALLABLE_FORMS:
                self._read_function(node, name, function, head, value)
                continue
            initial = declarator.child_by_field_name("value") or node.child_by_field_name("value")
            variable = self.bind(self.text(name), name, value or self.expression(initial), head)
            variable.start, variable.end = node.byte_range
            variable.is_private = self._in_private_section
            self.search_if_wanted(declarator)

    visit_field_declaration = visit_declaration

    def visit_function_definition(self, node: Node) -> None:
        declarator = node.child_by_field_name("declarator")
        name, function = _declared(declarator or node)
        head = self.between(node.start_byte, (declarator or node).end_byte)
        self._read_function(node, name, function, head, self.written_type(node))

    def visit_lambda_expression(self, node: Node) -> None:
        with self.inside(self.define(Form.FUNCTION, "", node)):
            self._read_parameters(node.child_by_field_name("declarator"))
            self.read_body(node.child_by_field_name("body"))

    def visit_for_range_loop(self, node: Node) -> None:
        source = node.child_by_field_name("right")
        value = self.written_type(node) or Each(self.expression(source))
        name = _declared(node.child_by_field_name("declarator") or node)[0]
        self.bind(self.text(name), source or node, value)
        self.visit(source, node.child_by_field_name("body"))

    def visit_catch_clause(self, node: Node) -> None:
        self._read_parameters(node)
        self.visit(node.child_by_field_name("body"))

    express_identifier = express_type_identifier = express_namespace_identifier = Reader.name
    express_parenthesized_expression = express_update_expression = Reader.first_expression
    express_template_function = express_template_type = Reader.first_expression
    express_this = Reader.this
    express_new_expression = express_cast_expression = Reader.written_type
    express_compound_literal_expression = Reader.written_type
    express_conditional_expression = Reader.either_branch
    express_subscript_expression = Reader.item_of_first

    def express_field_expression(self, node: Node) -> Expression:
        name = self.field_text(node, "field").partition("<")[0]
        return Attribute(self.first_expression(node), name)

    def express_qualified_identifier(self, node: Node) -> Expression:
        path: Expression = None
        for part in self._qualified_parts(node):
            name = self.text(part).partition("<")[0]
            path = Attribute(path, name) if path else Name(name)
        return path

    def express_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        callee, arguments = self.expression(function), self.expressions(last(node))
        if last_name(callee) == "move" and arguments:
            return arguments[0]
        return Call(callee, arguments, (), self._template_arguments(function))

    def express_pointer_expression(self, node: Node) -> Expression:
        return Unwrapped(self.expression(last(node)))

    type_type_descriptor = Reader.written_type
    type_type_identifier = Reader.named_instance
    type_primitive_type = type_sized_type_specifier = Reader.literal

    def type_template_type(self, node: Node) -> Expression:
        path = self.expression(node)
        if last_name(path).endswith("iterator") and node.type == "qualified_identifier":
            container = self._qualified_parts(node)[-2:][0]
            if container.type == "template_type":
                return Each(self.instance(container))
        return Instance(path, self._template_arguments(node))

    type_qualified_identifier = type_template_type

    def _qualified_parts(self, node: Node) -> list[Node]:
        """Splits a qualified name: `a`, `b<T>` and `c` for `a::b<T>::c`."""
        found: list[Node | None] = []
        rest: Node | None = node
        while rest is not None and rest.type == "qualified_identifier" and len(found) < MAX_DEPTH:
            found.append(rest.child_by_field_name("scope"))
            rest = rest.child_by_field_name("name")
        return [part for part in (*found, rest) if part is not None] or [node]

    def _template_arguments(self, name: Node | None) -> tuple[Expression, ...]:
        inner = self._qualified_parts(name)[-1] if name else None
        is_template = inner is not None and inner.type.startswith("template_")
        return self.instances(last(inner)) if is_template else ()

    def _read_function(
        self, node: Node, name: Node, declarator: Node | None, head: str, returned: Expression
    ) -> None:
        outer, own_name = self.scope, self.text(self._qualified_parts(name)[-1])
        path = self.expression(name)
        if isinstance(path, Attribute):
            # A method defined outside its class sees the class's members, and adds none.
            owner = last_name(path.base)
            self.scope = Definition(self.file, outer, Form.EXTENSION, owner, *node.byte_range)
            self.scope.value = Instance(path.base)
        elif own_name in ("TEST_F", "TEST_P") and declarator is not None:
            # GoogleTest makes the body a method of the fixture class in the macro's first argument.
            fixture = self.text(first(declarator.child_by_field_name("parameters")))
            self.scope = Definition(self.file, outer, Form.EXTENSION, fixture, *node.byte_range)
            self.scope.value, own_name = Instance(Name(fixture)), ""
        is_named_as_class = self.scope.form is not Form.MODULE and own_name == self.scope.name
        form = Form.CONSTRUCTOR if is_named_as_class and not returned else Form.FUNCTION
        function = self.define(form, own_name, node, head)
        function.is_private = self._in_private_section
        trailing = child_of_type(declarator, "trailing_return_type")
        function.value = returned or self.instance(first(trailing))
        with self.inside(function):
            self._read_template_parameters(node)
            self._read_parameters(declarator)
            self.read_body(node.child_by_field_name("body"))
        self.scope = outer

    def _read_parameters(self, declarator: Node | None) -> None:
        listed = declarator.child_by_field_name("parameters") if declarator else None
        for parameter in parts(listed):
            named = parameter.child_by_field_name("declarator")
            name = self.text(_declared(named)[0]) if named else ""
            value = self.written_type(parameter)
            self.add_parameter(name if name.isidentifier() else "", parameter, value)

    def _read_template_parameters(self, node: Node) -> None:
        template = node.parent
        if template is not None and template.type == "template_declaration":
            for parameter in parts(template.child_by_field_name("parameters")):
                name = self.text(child_of_type(parameter, "type_identifier"))
                self.add_type_parameter(name, parameter, None)

    def _specifiers(self, node: Node, written: Node | None, declarator: Node) -> str:
        """The text before a declaration's declarators, without the body of a type defined there."""
        body = written.child_by_field_name("body") if written else None
        if written is None or body is None:
            return self.before(node, declarator)
        return self.before(node, body) + ("" if written.child_by_field_name("name") else "{...} ")


def _declared(declarator: Node) -> tuple[Node, Node | None]:
    """The name inside a declarator and, if that names a function, the part with its parameters."""
    function = None
    for _ in range(MAX_DEPTH):
        if not declarator.type.endswith("_declarator"):
            break
        inner = declarator.child_by_field_name("declarator") or last(declarator)
        if inner is None:
            break
        if declarator.type == "function_declarator" and inner.type != "parenthesized_declarator":
            function = declarator
        declarator = inner
    return declarator, function
