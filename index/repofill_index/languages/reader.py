"""The base class that walks a syntax tree for every language's reader."""

import sys
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, ClassVar

from tree_sitter import Node

from repofill_index.languages.expressions import (
    GLOBAL_NAMESPACE,
    LITERAL,
    NOTHING,
    Attribute,
    Call,
    CallbackParameter,
    Either,
    Expression,
    Instance,
    Item,
    Name,
    Super,
    This,
    Unwrapped,
    dotted,
    last_name,
    list_of,
    tuple_of,
    with_arguments,
)
from repofill_index.languages.facts import CALLABLE_FORMS, Definition, FileFacts, Form
from repofill_index.languages.nodes import ancestors, child_of_type, first, last, parts

# Deeper code is not read, so that generated or hostile nesting can't overflow the call stack.
MAX_DEPTH = 60
# The most text kept of one node. Real declarations are shorter; the rest is a literal's data.
MAX_HEAD_BYTES = 1_500
# How many arguments of a call are read. They only serve to infer types, and more are data.
MAX_ARGUMENTS = 12
# The tree levels from a lambda up to its call: at most an argument, the argument list and the call.
CALLBACK_NESTING = 3
# How far above a declaration the comment with its types may start.
MAX_COMMENT_BYTES = 2_000

Handlers = dict[str, Callable[[Any, Node], Any]]


class Reader:
    """Fills a `FileFacts` from its tree.

    For a node of type T, a language defines `visit_T` to record what it declares, `express_T` to
    give its value, and `type_T` to give a value of the type that it spells. Nodes without a
    visitor are searched. Function bodies are skipped, unless `is_wanted` accepts them.
    """

    blocks: ClassVar[frozenset[str]] = frozenset()
    """The node types that limit the scope of a local."""
    calls: ClassVar[frozenset[str]] = frozenset()
    """The node types that call a function or construct an object."""
    references: ClassVar[frozenset[str]] = frozenset()
    """The node types that refer to a definition."""
    infers_types: ClassVar[bool] = False
    """Whether types may go unwritten, and so have to be inferred from bodies and calls."""
    namespace_node: ClassVar[str | None] = None
    """The node type that names a file's namespace. Empty if every file is in the global one."""
    _visitors: ClassVar[Handlers]
    _expressions: ClassVar[Handlers]
    _types: ClassVar[Handlers]

    def __init_subclass__(cls) -> None:
        cls._visitors, cls._expressions, cls._types = (
            {name[len(verb) :]: getattr(cls, name) for name in dir(cls) if name.startswith(verb)}
            for verb in ("visit_", "express_", "type_")
        )

    def __init__(self, file: FileFacts, focus: int = -1, *, all_bodies: bool = False) -> None:
        """`focus` is the cursor's position."""
        self.file = file
        self.source = file.source
        self.scope = file.module
        self.focus = focus
        self.positions: Sequence[int] = ()
        """Sorted byte positions. The bodies that contain any of them are read too."""
        self.skipped: list[tuple[int, int]] = []
        """The spans that were not read because they contain none of the `positions`."""
        self._all_bodies = all_bodies
        self.block_end = sys.maxsize
        self.is_deferred_read = False
        """True while a skipped body is read, which must not change the scopes outside it."""
        self._depth = 0
        self.extensions: dict[tuple[Definition, str], Definition] = {}

    def read(self, root: Node) -> None:
        if self.namespace_node is not None:
            self.file.module.namespace = self.text(last(child_of_type(root, self.namespace_node)))
        self.search(root)

    def read_skipped_body(self, function: Definition, root: Node) -> None:
        """Reads a body that was skipped. `root` is the tree of its `unread_body` alone."""
        self.scope, self.is_deferred_read = function, True
        self.search(root)

    def visit(self, *nodes: Node | None) -> None:
        if self._depth > MAX_DEPTH:
            return
        self._depth += 1
        outer_end, visitors, blocks = self.block_end, self._visitors, self.blocks
        pending = [(node, outer_end) for node in reversed(nodes) if node is not None]
        while pending:
            node, end = pending.pop()
            kind = node.type
            if kind in blocks:
                end = node.end_byte
            if visitor := visitors.get(kind):
                self.block_end = end
                visitor(self, node)
            elif node.named_child_count:
                pending += [(child, end) for child in reversed(node.named_children)]
        self.block_end = outer_end
        self._depth -= 1

    def search(self, node: Node | None) -> None:
        """Visits a node's named children."""
        if node is not None:
            self.visit(*node.named_children)

    def search_if_wanted(self, node: Node) -> None:
        if self.is_wanted(node):
            self.search(node)

    def is_wanted(self, node: Node) -> bool:
        """Whether all bodies are read, or the node contains `focus` or one of the `positions`."""
        start, end = node.byte_range
        if self.positions:
            has_one = bisect_left(self.positions, start) < bisect_left(self.positions, end)
            self.skipped += [] if has_one else [(start, end)]
            return has_one
        return self._all_bodies or start <= self.focus <= end

    def expression(self, node: Node | None) -> Expression:
        return self._convert(self._expressions, node)

    def instance(self, node: Node | None) -> Expression:
        """A value of the type that `node` spells."""
        return self._convert(self._types, node)

    def expressions(self, node: Node | None) -> tuple[Expression, ...]:
        return tuple(self.expression(child) for child in parts(node)[:MAX_ARGUMENTS])

    def instances(self, node: Node | None) -> tuple[Expression, ...]:
        return tuple(self.instance(child) for child in parts(node)[:MAX_ARGUMENTS])

    def callee(self, node: Node) -> Expression:
        """What a node of one of the `calls` types calls or constructs."""
        call = self.expression(node)
        if isinstance(call, Call):
            return call.callee
        return call.type if isinstance(call, Instance) else None

    # Converters shared by many languages, which assign them to their own `express_T` and `type_T`.

    def name(self, node: Node) -> Expression:
        return Name(self.text(node))

    def this(self, node: Node) -> Expression:
        return This()

    def base(self, node: Node) -> Expression:
        return Super()

    def nothing(self, node: Node) -> Expression:
        return NOTHING

    def literal(self, node: Node) -> Expression:
        return LITERAL

    def either_branch(self, node: Node) -> Expression:
        """Converts a conditional, whose first child is the condition, to either branch."""
        return Either(self.expressions(node)[1:])

    def named_instance(self, node: Node) -> Expression:
        return Instance(self.expression(node))

    def first_expression(self, node: Node) -> Expression:
        return self.expression(first(node))

    def last_expression(self, node: Node) -> Expression:
        return self.expression(last(node))

    def member_of_first(self, node: Node) -> Expression:
        """Converts a member access, `a.b`."""
        return Attribute(self.first_expression(node), self.text(last(node)))

    def item_of_first(self, node: Node) -> Expression:
        """Converts an index expression, `a[i]`."""
        return Item(self.first_expression(node))

    def unwrapped_first(self, node: Node) -> Expression:
        """Converts `await a` and `a?`."""
        return Unwrapped(self.first_expression(node))

    def list_expression(self, node: Node) -> Expression:
        """Converts a list literal, taking its first element's type for all of them."""
        return list_of(self.first_expression(node))

    def tuple_expression(self, node: Node) -> Expression:
        return tuple_of(self.expressions(node))

    def coalescing_expression(self, node: Node) -> Expression:
        """Converts `a ?? b`. Any other binary expression is unknown."""
        return Either(self.expressions(node)) if self.field_text(node, "operator") == "??" else None

    def first_instance(self, node: Node) -> Expression:
        return self.instance(first(node))

    def last_instance(self, node: Node) -> Expression:
        return self.instance(last(node))

    def written_type(self, node: Node) -> Expression:
        """A value of the type in the node's `type` field."""
        return self.instance(node.child_by_field_name("type"))

    def generic_instance(self, node: Node) -> Expression:
        """Converts a generic type with its type arguments, such as `List<T>`."""
        return with_arguments(self.first_instance(node), self.instances(last(node)))

    def list_instance(self, node: Node) -> Expression:
        return list_of(self.first_instance(node))

    def tuple_instance(self, node: Node) -> Expression:
        return tuple_of(self.instances(node))

    def union_instance(self, node: Node) -> Expression:
        return Either(self.instances(node))

    def text(self, node: Node | None) -> str:
        return "" if node is None else self.between(node.start_byte, node.end_byte)

    def field_text(self, node: Node, field: str) -> str:
        return sys.intern(self.text(node.child_by_field_name(field)))

    def between(self, start: int, end: int) -> str:
        return self.source[start : min(end, start + MAX_HEAD_BYTES)].decode(errors="ignore")

    def before(self, node: Node, part: Node | None) -> str:
        """The text of `node` up to `part`, or all of it."""
        return self.between(node.start_byte, node.end_byte if part is None else part.start_byte)

    def define(
        self,
        form: Form,
        name: str,
        node: Node,
        head: str = "",
        value: Expression = None,
        parent: Definition | None = None,
    ) -> Definition:
        """Adds a definition to the current scope. An unnamed one doesn't become a member."""
        parent = parent or self.scope
        made = Definition(self.file, parent, form, name, *node.byte_range, head, value)
        made.is_local = parent.is_local or parent.form in CALLABLE_FORMS
        if name:
            add_member(parent, made)
        if not made.is_local and (name or form is Form.EXTENSION):
            self.file.definitions.append(made)
        return made

    def define_member(
        self, form: Form, name: str, node: Node, head: str, value: Expression = None
    ) -> Definition:
        """Like `define`, for a declaration that its modifiers may make private."""
        made = self.define(form, name, node, head, value)
        made.is_private = self.is_private(node)
        return made

    def is_private(self, declaration: Node) -> bool:
        return False

    def bind(self, name: str, node: Node, value: Expression, head: str = "") -> Definition:
        """Adds a variable. A local is visible from the end of `node` to the end of its block."""
        variable = self.define(Form.VARIABLE, name, node, head, value)
        if self.scope.form in CALLABLE_FORMS or self.block_end != sys.maxsize:
            variable.visible_from, variable.visible_to = node.end_byte, self.block_end
        return variable

    def add_parameter(self, name: str, node: Node, value: Expression) -> Definition:
        parameter = self.define(Form.PARAMETER, name, node, value=value)
        self.scope.parameters += (parameter,)
        return parameter

    def add_type_parameter(self, name: str, node: Node, bound: Expression) -> None:
        self.define(Form.TYPE_PARAMETER, name, node, value=bound)
        self.scope.type_parameters += (name,)

    def add_import(self, name: str, node: Node, target: Expression) -> Definition:
        imported = self.define(Form.IMPORT, name, node, value=target)
        imported.is_private = True
        return imported

    def add_qualified_import(self, name: str, node: Node, path: list[str]) -> None:
        """Records `import a.b.C` or, with the name `*`, `import a.b.*`."""
        target = dotted(GLOBAL_NAMESPACE, path)
        if name == "*":
            self.file.module.bases += (target,)
        else:
            self.add_import(name, node, target)

    def open_namespace(self, names: Iterable[str], node: Node) -> Definition:
        """Declares the nested namespaces of `a.b.c` in this scope, and returns the innermost."""
        scope = self.scope
        for name in names:
            outer = scope.namespace
            scope = self.define(Form.NAMESPACE, name, node, f"namespace {name}", parent=scope)
            scope.namespace = f"{outer}.{name}" if outer else name
        return scope

    @contextmanager
    def inside(self, scope: Definition) -> Iterator[None]:
        outer = self.scope, self.block_end
        self.scope, self.block_end = scope, sys.maxsize
        self.file.scopes.append(scope)
        yield
        self.scope, self.block_end = outer

    def read_body(self, body: Node | None) -> None:
        """Reads the current function's body if it is wanted, or else notes where it is."""
        if body is None:
            return
        if self.is_wanted(body):
            self.visit(body)
        elif self.infers_types:
            self.scope.unread_body = body.start_byte, body.end_byte

    def comment_before(self, start: int) -> str:
        """The `/** */` comment that ends in the line above, if there is one."""
        above = self.source[max(0, start - MAX_COMMENT_BYTES) : start].rpartition(b"\n")[0].rstrip()
        return above.rpartition(b"/**")[2].decode(errors="ignore") if above.endswith(b"*/") else ""

    def extend(self, member: Definition, extended: Expression, node: Node, head: str) -> Definition:
        """Lists an extension function under the type that it extends, besides its own scope."""
        key = self.scope, last_name(extended)
        if (group := self.extensions.get(key)) is None:
            group = self.extensions[key] = self.define(Form.EXTENSION, "", node, head, extended)
            if isinstance(extended, Instance):
                group.type_parameters = tuple(map(last_name, extended.arguments))
        group.end = node.end_byte
        add_member(group, member)
        return group

    def callback_parameter(self, function: Node, index: int) -> Expression:
        """The value of an untyped parameter of `function`, where that is an argument of a call."""
        if not self.is_wanted(function):
            return None
        nodes = [function, *islice(ancestors(function), CALLBACK_NESTING)]
        for argument, arguments, call in zip(nodes, nodes[1:], nodes[2:], strict=False):
            if call.type in self.calls and argument in parts(arguments):
                return CallbackParameter(self.callee(call), parts(arguments).index(argument), index)
        return None

    def _convert(self, handlers: Handlers, node: Node | None) -> Expression:
        handler = None if node is None else handlers.get(node.type)
        if node is None or handler is None or self._depth > MAX_DEPTH:
            return None
        self._depth += 1
        converted: Expression = handler(self, node)
        self._depth -= 1
        return converted


def add_member(scope: Definition, member: Definition) -> None:
    if scope.members is None:
        scope.members = {}
    scope.members.setdefault(member.name, []).append(member)
