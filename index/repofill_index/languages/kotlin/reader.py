"""What a Kotlin file defines and imports."""

from contextlib import ExitStack

from tree_sitter import Node

from repofill_index.languages.expressions import (
    Attribute,
    Call,
    CallbackParameter,
    Each,
    Either,
    Expression,
    Instance,
    Item,
    Name,
    This,
    dotted_name,
    last_name,
    list_of,
)
from repofill_index.languages.facts import Definition, Form
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.reader import Reader

# Scope functions, which pass their receiver to their lambda as `it` or as `this`.
_PASSES_IT = frozenset({"let", "also", "takeIf", "takeUnless", "use"})
_PASSES_THIS = frozenset({"apply", "run", "with"})
_BODIES = ("class_body", "enum_class_body")
_TYPES = ("user_type", "nullable_type", "function_type", "parenthesized_type", "non_nullable_type")

_GIVES_RECEIVER = frozenset({"apply", "also", "takeIf", "takeUnless"})
_GIVES_ARGUMENT = frozenset({"lazy", "requireNotNull", "checkNotNull", "remember"})


class KotlinReader(Reader):
    blocks = frozenset({"block", "for_statement", "catch_block", "when_expression", "when_entry"})
    calls = frozenset({"call_expression", "constructor_invocation"})
    references = frozenset({"identifier", "navigation_expression"})
    namespace_node = "package_header"

    def visit_import(self, node: Node) -> None:
        name = self.text(child_of_type(node, "*") or last(node)).rpartition(".")[2]
        self.add_qualified_import(name, node, self.text(first(node)).split("."))

    def visit_class_declaration(self, node: Node) -> None:
        body, primary = child_of_type(node, *_BODIES), child_of_type(node, "primary_constructor")
        bases = child_of_type(node, "delegation_specifiers")
        head = self.before(node, primary or bases or body).rstrip(": \n")
        names = ", ".join(self.text(base).partition("(")[0] for base in parts(bases))
        name = self.field_text(node, "name")
        made = self.define_member(Form.CLASS, name, node, f"{head} : {names}" if names else head)
        made.bases = self.instances(bases)
        with self.inside(made):
            self._read_type_parameters(node)
            if listed := child_of_type(primary, "class_parameters"):
                self._read_primary_constructor(listed)
            self.search(bases if bases and self.is_wanted(bases) else None)
            self.search(body)

    visit_object_declaration = visit_object_literal = visit_class_declaration

    def visit_type_alias(self, node: Node) -> None:
        name, value = self._name(node), self._declared_type(node)
        with self.inside(self.define_member(Form.ALIAS, name, node, self.text(node), value)):
            self._read_type_parameters(node)

    def visit_enum_entry(self, node: Node) -> None:
        self.bind(self._name(node), node, Instance(Name(self.scope.name)), self._name(node))
        self.search_if_wanted(node)

    def visit_function_declaration(self, node: Node) -> None:
        body = child_of_type(node, "function_body", "block")
        listed = child_of_type(node, "function_value_parameters")
        name = "constructor" if node.type == "secondary_constructor" else self._name(node)
        head = self.before(node, child_of_type(node, "constructor_delegation_call") or body)
        form = Form.CONSTRUCTOR if name == "constructor" else Form.FUNCTION
        written = [part for part in parts(node) if part.type in _TYPES]
        after = [part for part in written if listed and part.start_byte > listed.start_byte]
        expression_body = body if child_of_type(body, "=") else None
        value = self.instance(after[0]) if after else self.expression(expression_body)
        function = self.define_member(form, name, node, head.rstrip(": \n"), value)
        with ExitStack() as scopes:
            if len(written) > len(after):
                extended = self.instance(written[0])
                if not function.is_local:
                    self.extend(function, extended, node, "")
                if self.is_wanted(node):
                    function.parent = self._receiver_scope(extended, node)
                    scopes.enter_context(self.inside(function.parent))
            scopes.enter_context(self.inside(function))
            self._read_type_parameters(node)
            for parameter in parts(listed):
                if parameter.type == "parameter":
                    self._read_parameter(parameter)
            self.read_body(body)

    visit_secondary_constructor = visit_anonymous_function = visit_function_declaration

    def visit_anonymous_initializer(self, node: Node) -> None:
        if self.is_wanted(node):
            with self.inside(self.define(Form.FUNCTION, "", node)):
                self.search(node)

    visit_getter = visit_setter = visit_anonymous_initializer

    def visit_property_declaration(self, node: Node) -> None:
        target = child_of_type(node, "variable_declaration", "multi_variable_declaration")
        if target is None:
            return
        following = (part for part in parts(node) if part.start_byte > target.start_byte)
        value = self.expression(next(following, None))
        for made in self._bind_all(target, node, value):
            made.head = self.between(node.start_byte, target.end_byte)
            made.is_private = self.is_private(node)
            if (extended := self._declared_type(node)) and not made.is_local:
                self.extend(made, extended, node, "")
        self.search_if_wanted(node)

    def visit_when_subject(self, node: Node) -> None:
        if target := child_of_type(node, "variable_declaration"):
            self._bind_all(target, node, self.expression(node))
        self.search(node)

    def visit_for_statement(self, node: Node) -> None:
        target, source, *_ = [*parts(node), node, node]
        self._bind_all(target, source, Each(self.expression(source)))
        self.search(node)

    def visit_catch_block(self, node: Node) -> None:
        self.bind(self._name(node), first(node) or node, self._declared_type(node))
        self.search(node)

    def visit_is_expression(self, node: Node) -> None:
        self._narrow(first(node), node)

    def visit_type_test(self, node: Node) -> None:
        when = node.parent.parent if node.parent else None
        subject = child_of_type(when, "when_subject")
        self._narrow(first(first(subject)) or first(subject), node)

    def visit_lambda_literal(self, node: Node) -> None:
        if not self.is_wanted(node):
            return
        holder = node.parent.parent if node.parent else None
        is_trailing = holder is not None and holder.type == "call_expression"
        called = self.expression(first(holder)) if is_trailing else None
        given = called.arguments if isinstance(called, Call) else ()
        callee = called.callee if isinstance(called, Call) else called
        receiver = callee.base if isinstance(callee, Attribute) else next(iter(given), None)
        with ExitStack() as scopes:
            if last_name(callee) in _PASSES_THIS and receiver:
                scopes.enter_context(self.inside(self._receiver_scope(receiver, node)))
            scopes.enter_context(self.inside(self.define(Form.FUNCTION, "", node)))
            listed = parts(child_of_type(node, "lambda_parameters"))
            for index, parameter in enumerate(listed or [node]):
                passed = CallbackParameter(callee, len(given), index) if is_trailing else None
                value = receiver if last_name(callee) in _PASSES_IT else passed
                value = self._declared_type(parameter) or value
                value = value or self.callback_parameter(node, index)
                if listed:
                    self._bind_all(parameter, parameter, value)
                elif last_name(callee) not in _PASSES_THIS:
                    implicit = self.add_parameter("it", node, value)
                    implicit.written_in = self.scope.parent if value is receiver else None
            self.search(node)

    express_parenthesized_expression = express_unary_expression = Reader.first_expression
    express_property_delegate = Reader.first_expression
    express_value_argument = express_function_body = express_block = Reader.last_expression
    express_annotated_lambda = express_when_entry = express_getter = Reader.last_expression
    express_return_expression = express_when_subject = Reader.last_expression
    express_super_expression = Reader.base
    express_string_literal = express_number_literal = Reader.literal
    express_if_expression = express_when_expression = Reader.either_branch
    express_as_expression = Reader.last_instance
    express_constructor_invocation = Reader.first_instance
    express_index_expression = Reader.item_of_first

    def express_identifier(self, node: Node) -> Expression:
        return self.nothing(node) if self.text(node) == "null" else self.name(node)

    def express_this_expression(self, node: Node) -> Expression:
        return self.named_instance(parts(node)[0]) if parts(node) else This()

    def express_navigation_expression(self, node: Node) -> Expression:
        base, name = self.expression(first(node)), self.text(last(node))
        is_class = isinstance(base, Instance) and last_name(base) == "<class>"
        if name == "class":
            return Instance(Name("<class>"), (Instance(base),))
        return base if name == "Companion" or is_class else Attribute(base, name)

    def express_call_expression(self, node: Node) -> Expression:
        callee, trailing = self.expression(first(node)), child_of_type(node, "annotated_lambda")
        if trailing and isinstance(callee, Call):
            return callee
        arguments = self.expressions(child_of_type(node, "value_arguments"))
        name = last_name(callee)
        if name in _GIVES_RECEIVER and isinstance(callee, Attribute):
            return callee.base
        if name in _GIVES_ARGUMENT:
            return arguments[0] if arguments else self.expression(last(last(trailing)))
        written = self.instances(child_of_type(node, "type_arguments"))
        if isinstance(callee, Name) and name.lower().endswith(("listof", "setof", "arrayof")):
            return list_of(next(iter(written + arguments), None))
        if written and name[:1].isupper():
            return Instance(callee, written)
        return Call(callee, arguments, (), written)

    def express_binary_expression(self, node: Node) -> Expression:
        return Either(self.expressions(node)) if child_of_type(node, "?:") else None

    type_nullable_type = type_parenthesized_type = type_non_nullable_type = Reader.first_instance
    type_delegation_specifier = type_constructor_invocation = Reader.first_instance
    type_explicit_delegation = Reader.first_instance
    type_type_projection = type_parameter = Reader.last_instance

    def type_user_type(self, node: Node) -> Expression:
        names = [self.text(part) for part in parts(node) if part.type == "identifier"]
        arguments = self.instances(child_of_type(node, "type_arguments"))
        return Instance(dotted_name(names), arguments) if names else None

    def type_function_type(self, node: Node) -> Expression:
        given = self.instances(child_of_type(node, "function_type_parameters"))
        return Instance(Name("Func"), (*given, self.instance(last(node))))

    def _declared_type(self, node: Node | None) -> Expression:
        return self.instance(child_of_type(node, *_TYPES))

    def _name(self, node: Node) -> str:
        return self.text(child_of_type(node, "identifier"))

    def is_private(self, declaration: Node) -> bool:
        modifiers = child_of_type(declaration, "modifiers")
        return self.text(child_of_type(modifiers, "visibility_modifier")) == "private"

    def _bind_all(self, target: Node, site: Node, value: Expression) -> list[Definition]:
        if target.type == "variable_declaration":
            return [self.bind(self._name(target), site, self._declared_type(target) or value)]
        listed = enumerate(parts(target))
        return [self.bind(self._name(part), site, Item(value, place)) for place, part in listed]

    def _narrow(self, subject: Node | None, test: Node) -> None:
        if subject is not None and subject.type == "identifier" and self.scope.parent:
            self.bind(self.text(subject), test, self._declared_type(test)).is_private = True

    def _receiver_scope(self, receiver: Expression, node: Node) -> Definition:
        """A scope in which the receiver's members can be used without `this`."""
        made = self.define(Form.CLASS, "", node)
        made.bases, made.is_local = (receiver,), True
        return made

    def _read_primary_constructor(self, listed: Node) -> None:
        with self.inside(self.define(Form.CONSTRUCTOR, "constructor", listed)):
            self.scope.head = f"constructor{self.text(listed)}"
            parameters = list(map(self._read_parameter, parts(listed)))
        for node, parameter in zip(parts(listed), parameters, strict=True):
            field = self.bind(parameter.name, node, parameter.value, self.text(node))
            field.is_private = self.is_private(node) or not child_of_type(node, "val", "var")

    def _read_parameter(self, node: Node) -> Definition:
        written = self._declared_type(node)
        is_many = "vararg" in self.text(node.prev_named_sibling).split()[:1]
        return self.add_parameter(self._name(node), node, list_of(written) if is_many else written)

    def _read_type_parameters(self, node: Node) -> None:
        for parameter in parts(child_of_type(node, "type_parameters")):
            self.add_type_parameter(
                self._name(parameter), parameter, self._declared_type(parameter)
            )
