"""What a Rust file defines and imports."""

import re
from posixpath import basename, dirname

from tree_sitter import Node

from repofill_index.languages.expressions import (
    Attribute,
    Call,
    Each,
    Either,
    Expression,
    Fields,
    Imported,
    Instance,
    Item,
    Name,
    This,
    Unwrapped,
    dotted,
    last_name,
    with_arguments,
)
from repofill_index.languages.facts import Definition, Form, Inline
from repofill_index.languages.locating import is_installed
from repofill_index.languages.nodes import child_of_type, first, last, parts
from repofill_index.languages.reader import MAX_DEPTH, Reader, add_member

_PATH_ATTRIBUTE = re.compile(r'#\[path\s*=\s*"([^"]+)"')
_BOXES = frozenset({"Box", "Rc", "Arc", "RefCell", "Cell", "Mutex", "RwLock"})
_VARIANTS = {"Some": "Option", "Ok": "Result"}


class RustReader(Reader):
    blocks = frozenset(
        {"block", "match_arm", "if_expression", "while_expression", "for_expression"}
    )
    calls = frozenset({"call_expression", "struct_expression"})
    references = frozenset(
        {"identifier", "type_identifier", "scoped_identifier", "field_expression"}
    )

    def read(self, root: Node) -> None:
        module = self.file.module
        if module.name == "mod":
            module.name = basename(dirname(self.file.path))
        self.search(root)
        for each in self.file.definitions if is_installed(self.file.path) else ():
            # The items of a trait, an enum or a trait's `impl` are public without `pub`.
            is_open = re.search(r"\b(?:trait|enum|for) ", (each.parent or each).head)
            is_public = is_open or self.source.startswith((b"pub ", b"impl"), each.start)
            each.is_private = not is_public
        # Give the module a `super` member, so that `super::super` resolves like any other path.
        add_member(module, parent := Definition(self.file, module, Form.IMPORT, "super", 0, 0))
        parent.value, parent.is_private = Imported("super"), True

    def visit_use_declaration(self, node: Node) -> None:
        is_public = self.text(node).startswith("pub")
        argument = node.child_by_field_name("argument")
        pending: list[tuple[Node | None, Expression]] = [(argument, None)]
        while pending:
            item, base = pending.pop()
            if item is None:
                continue
            if item.type == "use_list":
                pending += [(part, base) for part in reversed(parts(item))]
            elif item.type == "scoped_use_list":
                pending.append((last(item), self._path(base, item.child_by_field_name("path"))))
            elif item.type == "use_wildcard":
                self.scope.bases += (self._path(base, first(item)),)
            else:
                target = self._path(base, first(item) if item.type == "use_as_clause" else item)
                name = self.field_text(item, "alias") or last_name(target)
                target = Imported(name) if target == Name(name) else target
                self.add_import(name, node, target).is_private = not is_public

    def visit_extern_crate_declaration(self, node: Node) -> None:
        name = self.field_text(node, "name")
        self.add_import(self.field_text(node, "alias") or name, node, Imported(name))

    def visit_mod_item(self, node: Node) -> None:
        name, body = self.field_text(node, "name"), node.child_by_field_name("body")
        if body is not None:
            with self.inside(self.define(Form.MODULE, name, node, f"mod {name}")):
                self.search(body)
            return
        path, scope = name, self.scope
        while scope.parent:
            path, scope = f"{scope.name}/{path}", scope.parent
        moved = _PATH_ATTRIBUTE.match(self.text(node.prev_named_sibling))
        target = Imported(f"={moved[1]}" if moved else f"./{path}")
        self.define(Form.IMPORT, name, node, f"mod {name};", target)

    def visit_struct_item(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        is_tuple = body is not None and body.type == "ordered_field_declaration_list"
        head = self.before(node, None if is_tuple else body)
        made = self.define(Form.CLASS, self.field_text(node, "name"), node, head)
        made.bases = tuple(filter(None, self.instances(node.child_by_field_name("bounds"))))
        with self.inside(made):
            self._read_type_parameters(node)
            self._read_fields(body)

    visit_enum_item = visit_union_item = visit_trait_item = visit_struct_item

    def visit_enum_variant(self, node: Node) -> None:
        name, value = self.field_text(node, "name"), Instance(Name(self.scope.name))
        with self.inside(self.bind(name, node, value, self.text(node))):
            self._read_fields(node.child_by_field_name("body"))

    def visit_impl_item(self, node: Node) -> None:
        body, extended = node.child_by_field_name("body"), self.written_type(node)
        made = self.define(Form.EXTENSION, "", node, self.before(node, body), extended)
        made.name = last_name(extended)
        trait = self.instance(node.child_by_field_name("trait"))
        with self.inside(made):
            self._read_type_parameters(node)
            self.search(body)
        if last_name(trait) == "Deref":
            made.bases = tuple(target.value for target in made.named("Target"))
        elif trait:
            made.bases = (trait,)
        if isinstance(extended, Instance):
            made.type_parameters = tuple(last_name(each) for each in extended.arguments)

    def visit_function_item(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        returned = self.instance(node.child_by_field_name("return_type"))
        name = self.field_text(node, "name")
        with self.inside(self.define(Form.FUNCTION, name, node, self.before(node, body), returned)):
            self._read_type_parameters(node)
            listed = parts(node.child_by_field_name("parameters"))
            for index, parameter in enumerate(p for p in listed if p.type != "self_parameter"):
                pattern = parameter.child_by_field_name("pattern") or parameter
                value = self.written_type(parameter) or self.callback_parameter(node, index)
                is_name = pattern.type == "identifier"
                self.add_parameter(self.text(pattern) if is_name else "", parameter, value)
                self._bind_pattern(None if is_name else pattern, parameter, value)
            self.read_body(body)

    visit_function_signature_item = visit_closure_expression = visit_function_item

    def visit_field_declaration(self, node: Node) -> None:
        written = self.written_type(node)
        self.define(Form.VARIABLE, self.field_text(node, "name"), node, self.text(node), written)
        self.search_if_wanted(node)

    visit_const_item = visit_static_item = visit_field_declaration

    def visit_type_item(self, node: Node) -> None:
        written = node.child_by_field_name("type") or node.child_by_field_name("bounds")
        name, value = self.field_text(node, "name"), self.instance(written)
        with self.inside(self.define(Form.ALIAS, name, node, self.text(node), value)):
            self._read_type_parameters(node)

    visit_associated_type = visit_type_item

    def visit_macro_definition(self, node: Node) -> None:
        name = self.field_text(node, "name")
        self.define(Form.FUNCTION, name, node, f"macro_rules! {name} {{ ... }}")

    def visit_token_tree(self, node: Node) -> None:
        """Macro arguments are not parsed, and declare nothing that can be known."""

    def visit_let_declaration(self, node: Node) -> None:
        source = node.child_by_field_name("value")
        value = self.written_type(node) or self.expression(source)
        self._bind_pattern(node.child_by_field_name("pattern"), node, value)
        self.search_if_wanted(node)

    visit_let_condition = visit_let_declaration

    def visit_for_expression(self, node: Node) -> None:
        pattern, source = node.child_by_field_name("pattern"), node.child_by_field_name("value")
        self._bind_pattern(pattern, source or node, Each(self.expression(source)))
        self.search(node)

    def visit_match_arm(self, node: Node) -> None:
        if not self.is_wanted(node):
            return
        match = node.parent.parent if node.parent else None
        pattern = first(node.child_by_field_name("pattern"))
        self._bind_pattern(pattern, pattern or node, self.expression(first(match)))
        self.search(node)

    express_parenthesized_expression = express_generic_function = Reader.first_expression
    express_generic_type = express_generic_type_with_turbofish = Reader.first_expression
    express_await_expression = express_expression_statement = Reader.first_expression
    express_reference_expression = express_unary_expression = express_block = Reader.last_expression
    express_unsafe_block = express_else_clause = express_match_arm = Reader.last_expression
    express_if_expression = Reader.either_branch
    express_type_cast_expression = Reader.last_instance
    express_field_expression = Reader.member_of_first
    express_try_expression = Reader.unwrapped_first
    express_array_expression = Reader.list_expression
    express_tuple_expression = Reader.tuple_expression

    def express_identifier(self, node: Node) -> Expression:
        return This(instance=False) if self.text(node) == "Self" else self.name(node)

    express_type_identifier = express_identifier

    def express_self(self, node: Node) -> Expression:
        following = self.source[node.end_byte : node.end_byte + 2]
        module = self.scope.enclosing((Form.MODULE,))
        return Inline(module) if following == b"::" and module else This()

    def express_crate(self, node: Node) -> Expression:
        return Imported("crate")

    def express_super(self, node: Node) -> Expression:
        module = self.scope.enclosing((Form.MODULE,))
        outer = module.parent.enclosing((Form.MODULE,)) if module and module.parent else None
        return Inline(outer) if outer else Imported("super")

    def express_scoped_identifier(self, node: Node) -> Expression:
        path, name = node.child_by_field_name("path"), self.field_text(node, "name")
        return Attribute(self.expression(path), name) if path else Imported(name)

    express_scoped_type_identifier = express_scoped_identifier

    def express_call_expression(self, node: Node) -> Expression:
        function = node.child_by_field_name("function")
        callee, arguments = self.expression(function), self.expressions(last(node))
        if isinstance(callee, Name) and callee.name in _VARIANTS:
            return Instance(Name(_VARIANTS[callee.name]), arguments)
        if isinstance(callee, Attribute) and last_name(callee.base) in _BOXES and arguments:
            return Instance(callee.base, arguments) if callee.name == "new" else arguments[0]
        written = function.child_by_field_name("type_arguments") if function else None
        return Call(callee, arguments, (), self.instances(written))

    def express_struct_expression(self, node: Node) -> Expression:
        return Instance(self.expression(node.child_by_field_name("name")))

    def express_match_expression(self, node: Node) -> Expression:
        subject = self.expression(first(node))
        for arm in parts(last(node))[:2]:
            # An arm such as `Ok(x) => x` unwraps the subject; the other arm usually returns early.
            unwrapping = (f"{variant}({self.text(last(arm))})" for variant in _VARIANTS)
            if self.field_text(arm, "pattern") in unwrapping:
                return Unwrapped(subject)
        return Either(self.expressions(last(node)))

    def express_index_expression(self, node: Node) -> Expression:
        base, index = self.expression(first(node)), last(node)
        return base if index is not None and index.type == "range_expression" else Item(base)

    type_type_identifier = type_scoped_type_identifier = Reader.named_instance
    type_primitive_type = Reader.literal
    type_reference_type = type_pointer_type = type_dynamic_type = Reader.last_instance
    type_abstract_type = type_type_binding = Reader.last_instance
    type_array_type = Reader.list_instance
    type_tuple_type = Reader.tuple_instance

    def type_generic_type(self, node: Node) -> Expression:
        written = [part for part in parts(last(node)) if part.type != "lifetime"]
        return with_arguments(self.instance(first(node)), tuple(map(self.instance, written)))

    def type_trait_bounds(self, node: Node) -> Expression:
        return Either(tuple(filter(None, self.instances(node))))

    type_bounded_type = type_trait_bounds

    def type_function_type(self, node: Node) -> Expression:
        returned = self.instance(node.child_by_field_name("return_type"))
        given = self.instances(node.child_by_field_name("parameters"))
        return Instance(Name("Func"), (*given, returned))

    def _path(self, base: Expression, node: Node | None) -> Expression:
        if base is None:
            return self.expression(node)
        names = [name for name in self.text(node).split("::") if name not in ("self", "")]
        return dotted(base, names)

    def _read_fields(self, body: Node | None) -> None:
        if body is None or body.type != "ordered_field_declaration_list":
            self.search(body)
            return
        for position, written in enumerate(body.children_by_field_name("type")):
            self.bind(str(position), written, self.instance(written))

    def _read_type_parameters(self, node: Node) -> None:
        clause = child_of_type(node, "where_clause")
        bounds = {self.text(first(predicate)): last(predicate) for predicate in parts(clause)}
        for parameter in parts(node.child_by_field_name("type_parameters")):
            if parameter.type == "type_parameter":
                name = self.field_text(parameter, "name")
                bound = parameter.child_by_field_name("bounds") or bounds.get(name)
                self.add_type_parameter(name, parameter, self.instance(bound))

    def _bind_pattern(self, pattern: Node | None, site: Node, value: Expression) -> None:
        pending = [(pattern, value, 0)]
        while pending:
            node, value, depth = pending.pop()
            if node is None or depth > MAX_DEPTH:
                continue
            if node.type == "identifier" and not self.text(node)[:1].isupper():
                self.bind(self.text(node), site, value)
            elif node.type == "field_pattern":
                name, inner = self.field_text(node, "name"), node.child_by_field_name("pattern")
                if inner is None:
                    self.bind(name, site, Attribute(value, name))
                pending.append((inner, Attribute(value, name), depth + 1))
            elif node.type.endswith("_pattern"):
                pending += [(part, held, depth + 1) for part, held in self._pieces(node, value)]

    def _pieces(self, pattern: Node, value: Expression) -> list[tuple[Node, Expression]]:
        if pattern.type == "tuple_pattern":
            return [(part, Item(value, index)) for index, part in enumerate(parts(pattern))]
        kind = pattern.child_by_field_name("type")
        if kind is None:
            return [(part, value) for part in parts(pattern)]
        inner, named = parts(pattern)[1:], self.expression(kind)
        if last_name(named) in ("Some", "Ok"):
            return [(part, Unwrapped(value)) for part in inner]
        if pattern.type == "struct_pattern":
            return [(part, Fields(named)) for part in inner]
        return [(part, Attribute(Fields(named), str(index))) for index, part in enumerate(inner)]
