"""What a Ruby file defines. All files share one namespace, whatever they require."""

import re

from tree_sitter import Node

from repofill_index.languages.expressions import (
    GLOBAL_NAMESPACE,
    Attribute,
    Call,
    CallbackParameter,
    Each,
    Either,
    Expression,
    Imported,
    Instance,
    Item,
    Name,
    This,
    list_of,
    map_of,
)
from repofill_index.languages.facts import CALLABLE_FORMS, RETURNED, Definition, Form
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.reader import Reader

_ASSIGNS_FIELD = re.compile(rb"@\w+ *(?:\|\|)?=[^=~]")
_MIXINS = frozenset({"include", "extend", "prepend"})
# Macros that define a method for each symbol that they are given.
_ACCESSORS = re.compile(r"[cm]?attr_(?:reader|writer|accessor)|(?:def_)?delegat(?:e|ors?)")
# Macros that define one method, which their first symbol names.
_DEFINERS = frozenset(
    {"belongs_to", "has_one", "has_many", "has_and_belongs_to_many", "scope", "attribute"}
    | {"define_method", "alias_method", "let", "let!", "subject"}
)
_GIVES_RECEIVER = frozenset({"tap", "dup", "clone", "freeze", "itself"})


class RubyReader(Reader):
    infers_types = True
    calls = frozenset({"call"})
    references = frozenset({"constant", "scope_resolution"})
    namespace_node = ""

    def read_skipped_body(self, function: Definition, root: Node) -> None:
        self.scope, self.is_deferred_read = function, True
        method = first(root)
        self._read_statements(method.child_by_field_name("body") if method else None)

    def visit_module(self, node: Node) -> None:
        names = self.field_text(node, "name").strip(":").split("::")
        made = self._namespace(names, node)
        made.head = f"module {names[-1]}"
        self._read_members(made, node.child_by_field_name("body"))

    def visit_class(self, node: Node) -> None:
        written, base = node.child_by_field_name("name"), node.child_by_field_name("superclass")
        *outer, name = self.text(written).strip(":").split("::")
        head = self.between(node.start_byte, (base or written or node).end_byte)
        made = self.define(Form.CLASS, name, node, head, parent=self._namespace(outer, node))
        made.is_partial, made.bases = True, (self.instance(base),) if base else ()
        if made.parent and made.parent.namespace is not None:
            # Other files may put classes inside this one, as `class Outer::Inner` does.
            made.bases += (Imported(f"{made.parent.namespace}.{name}".lstrip(".")),)
        self._read_struct_fields(first(base), made)
        self._read_members(made, node.child_by_field_name("body"))

    def visit_method(self, node: Node) -> None:
        written, listed = node.child_by_field_name("name"), node.child_by_field_name("parameters")
        name = self.text(written)
        form = Form.CONSTRUCTOR if name == "initialize" else Form.FUNCTION
        head = self.between(node.start_byte, (listed or written or node).end_byte)
        with self.inside(self.define(form, name.rstrip("="), node, head)):
            for parameter in parts(listed):
                default = self.expression(parameter.child_by_field_name("value"))
                name = self.field_text(parameter, "name") or self.text(parameter)
                self.add_parameter(name, parameter, default).is_open = True
            if self.is_wanted(node) or _ASSIGNS_FIELD.search(self.source, *node.byte_range):
                self._read_statements(node.child_by_field_name("body"))
            else:
                self.scope.unread_body = node.byte_range

    visit_singleton_method = visit_method

    def visit_alias(self, node: Node) -> None:
        value = Call(Name(self.text(last(node)).lstrip(":")))
        self.define(Form.FUNCTION, self.text(first(node)).lstrip(":"), node, self.text(node), value)

    def visit_call(self, node: Node) -> None:
        name = self.field_text(node, "method")
        arguments = parts(node.child_by_field_name("arguments"))
        if node.child_by_field_name("receiver") is None:
            if name in _MIXINS and self.scope.form not in CALLABLE_FORMS:
                self.scope.bases += tuple(map(self.expression, arguments))
            elif name in _DEFINERS or _ACCESSORS.fullmatch(name):
                self._define_methods(name, node, arguments[:1] if name in _DEFINERS else arguments)
        if self.scope.form not in CALLABLE_FORMS or self.is_wanted(node) or "before" in name:
            self.search(node)

    def visit_block(self, node: Node) -> None:
        call = node.parent
        if call is None or not self.is_wanted(node):
            has_fields = _ASSIGNS_FIELD.search(self.source, *node.byte_range)
            if has_fields or self.source.find(b"def ", *node.byte_range) >= 0:
                self.search(node)
            return
        made = self.define(Form.FUNCTION, "", node)
        made.borrows_this, callee = True, self.callee(call)
        receiver = self.expression(call.child_by_field_name("receiver"))
        gives_itself = self.field_text(call, "method") in ("tap", "then", "new")
        with self.inside(made):
            for index, parameter in enumerate(parts(node.child_by_field_name("parameters"))):
                passed = Instance(receiver) if gives_itself else CallbackParameter(callee, 0, index)
                self.add_parameter(self.text(parameter), parameter, passed)
            self.search(node.child_by_field_name("body"))

    visit_do_block = visit_block

    def visit_assignment(self, node: Node) -> None:
        left, right = first(node), last(node)
        if left is None or right is None:
            return
        if left.type == "constant" and self.text(right).startswith(("Struct.new", "Data.define")):
            made = self.define(Form.CLASS, self.text(left), node, f"class {self.text(left)}")
            self._read_struct_fields(right, made)
            block = right.child_by_field_name("block")
            self._read_members(made, block.child_by_field_name("body") if block else None)
            return
        value = self.expression(right)
        if left.type == "left_assignment_list":
            for position, target in enumerate(parts(left)):
                self._assign(target, node, Item(value, position))
        else:
            self._assign(left, node, value)
        self.search_if_wanted(node)

    visit_operator_assignment = visit_assignment

    def visit_for(self, node: Node) -> None:
        source = node.child_by_field_name("value") or node
        self.bind(self.field_text(node, "pattern"), source, Each(self.expression(first(source))))
        self.search(node)

    def visit_rescue(self, node: Node) -> None:
        if variable := node.child_by_field_name("variable"):
            caught = self.instance(node.child_by_field_name("exceptions"))
            self.bind(self.text(first(variable)), variable, caught)
        self.search(node)

    def visit_return(self, node: Node) -> None:
        if self.scope.form in CALLABLE_FORMS:
            self.bind(RETURNED, node, self.expression(node))
        self.search_if_wanted(node)

    express_constant = Reader.name
    express_self = Reader.this
    express_nil = Reader.nothing
    express_string = express_integer = express_simple_symbol = Reader.literal
    express_true = express_false = express_regex = Reader.literal
    express_conditional = express_if = express_unless = Reader.either_branch
    express_parenthesized_statements = express_body_statement = Reader.last_expression
    express_assignment = express_operator_assignment = express_block_body = Reader.last_expression
    express_then = express_else = express_begin = express_argument_list = Reader.last_expression
    express_block = express_do_block = express_return = Reader.last_expression
    express_if_modifier = express_unless_modifier = Reader.first_expression
    express_element_reference = Reader.item_of_first
    express_array = Reader.list_expression

    def express_identifier(self, node: Node) -> Expression:
        """A bare identifier is a local if one has its name, and otherwise a method call."""
        name = self.text(node)
        scope: Definition | None = self.scope
        while scope:
            if any(each.form not in CALLABLE_FORMS for each in scope.named(name)):
                return Name(name)
            scope = scope.parent
        return This() if name == "new" else Call(Name(name))

    def express_instance_variable(self, node: Node) -> Expression:
        is_in_class = self.scope.this_class()
        return Attribute(This(), self.text(node)) if is_in_class else self.name(node)

    express_class_variable = express_instance_variable

    def express_scope_resolution(self, node: Node) -> Expression:
        scope = node.child_by_field_name("scope")
        base = self.expression(scope) if scope else GLOBAL_NAMESPACE
        return Attribute(base, self.field_text(node, "name"))

    def express_call(self, node: Node) -> Expression:
        receiver, name = node.child_by_field_name("receiver"), self.field_text(node, "method")
        base = self.expression(receiver) if receiver else This()
        if name == "new":
            return Instance(base)
        if name == "class" or name in _GIVES_RECEIVER:
            return This(instance=False) if name == "class" and base == This() else base
        callee = Attribute(base, name) if receiver else Name(name)
        return Call(callee, self.expressions(node.child_by_field_name("arguments")))

    def express_binary(self, node: Node) -> Expression:
        is_choice = self.field_text(node, "operator") in ("||", "or")
        return Either(self.expressions(node)) if is_choice else None

    def express_hash(self, node: Node) -> Expression:
        return map_of(None, self.expression(last(first(node))))

    type_constant = type_scope_resolution = Reader.named_instance
    type_superclass = Reader.first_instance
    type_exceptions = Reader.union_instance

    def _namespace(self, names: list[str], node: Node) -> Definition:
        """Opens a namespace. One inside a class is named after both, as other files see it."""
        outer = self.scope
        made = self.open_namespace(names, node)
        around = outer.parent.namespace if outer.form is Form.CLASS and outer.parent else None
        if names and around is not None:
            made.namespace = f"{around}.{outer.name}.{made.namespace}".lstrip(".")
        return made

    def _read_members(self, owner: Definition, body: Node | None) -> None:
        is_private = False
        with self.inside(owner):
            for statement in parts(body):
                word, known = self.text(statement), len(self.file.definitions)
                if word in ("private", "public", "protected"):
                    is_private = word == "private"
                self.visit(statement)
                for made in self.file.definitions[known:]:
                    if made.parent is owner and made.form is Form.FUNCTION:
                        made.is_private = is_private or word.startswith("private def ")

    def _read_statements(self, body: Node | None) -> None:
        self.visit(body)
        if body is not None:
            ending = child_of_type(body, "rescue", "ensure")
            result = ending.prev_named_sibling if ending else body
            self.bind(RETURNED, body, self.expression(result))

    def _read_struct_fields(self, call: Node | None, owner: Definition) -> None:
        for symbol in parts(call.child_by_field_name("arguments") if call else None):
            if symbol.type == "simple_symbol":
                name = self.text(symbol)[1:]
                self.define(Form.FUNCTION, name, symbol, f"attr_reader :{name}", parent=owner)

    def _define_methods(self, definer: str, node: Node, arguments: list[Node]) -> None:
        for name in (self.text(each)[1:] for each in arguments if each.type == "simple_symbol"):
            value = self._defined_value(definer, name, node)
            self.define(Form.FUNCTION, name, node, f"{definer} :{name}", value)

    def _defined_value(self, definer: str, name: str, node: Node) -> Expression:
        if not definer.startswith(("has_", "belongs_")):
            block = node.child_by_field_name("block")
            return self.expression(block) if block else Attribute(This(), f"@{name}")
        is_many = definer.endswith("many")
        singular = re.sub("ies$", "y", name).removesuffix("s") if is_many else name
        named = re.search(r"class_name\W+(?:\w+::)*(\w+)", self.text(node))
        instance = Instance(Name(named[1] if named else singular.title().replace("_", "")))
        return list_of(instance) if is_many else instance

    def _assign(self, target: Node, site: Node, value: Expression) -> None:
        name, owner = self.text(target), self.scope.this_class()
        if target.type == "identifier":
            self.bind(name, site, value)
        elif target.type == "constant":
            self.bind(name, site, value, f"{name} = {self.text(last(site))}")
        elif target.type in ("instance_variable", "class_variable") and not self.is_deferred_read:
            holder = owner or self.scope.enclosing((Form.NAMESPACE, Form.MODULE))
            field = self.define(Form.VARIABLE, name, site, f"{name} = ...", value, holder)
            field.written_in, field.is_private = self.scope, True
