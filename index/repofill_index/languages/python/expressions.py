"""Python's expressions and annotations."""

import re

from tree_sitter import Language, Node, Parser

from repofill_index.languages.expressions import (
    Attribute,
    Call,
    Each,
    Either,
    Expression,
    Instance,
    Item,
    Name,
    OneOf,
    Super,
    This,
    dotted_name,
    last_name,
    list_of,
    map_of,
    tuple_of,
)
from repofill_index.languages.facts import FileFacts
from repofill_index.languages.nodes import first, last, parts
from repofill_index.languages.python.idioms import result_by_idiom
from repofill_index.languages.reader import MAX_ARGUMENTS, Reader

_QUALIFIERS = frozenset(
    {"Annotated", "ClassVar", "Final", "InitVar", "Required", "NotRequired", "Mapped", "ReadOnly"}
)
# Outside an annotation, subscripting one of these names makes a type alias.
_TYPE_FORMS = _QUALIFIERS | {"Literal", "Optional", "Union", "List", "Dict", "list", "dict"}
_SEQUENCE_FUNCTIONS = frozenset({"list", "sorted", "reversed", "set", "tuple", "iter", "tqdm"})
_COPYING_FUNCTIONS = frozenset({"copy", "deepcopy", "replace"})
_DOTTED_NAME = re.compile(r"\w+(?:\.\w+){0,8}")


class PythonExpressions(Reader):
    express_identifier = Reader.name
    express_parenthesized_expression = Reader.first_expression
    express_none = Reader.nothing
    express_string = express_integer = express_float = express_true = express_false = Reader.literal
    express_named_expression = Reader.last_expression
    express_await = Reader.unwrapped_first
    express_tuple = express_expression_list = Reader.tuple_expression

    def express_attribute(self, node: Node) -> Expression:
        base, name = node.child_by_field_name("object"), self.field_text(node, "attribute")
        if name == "__class__":
            return This(instance=False) if self.text(base) == "self" else None
        return Attribute(self.expression(base), name)

    def express_dotted_name(self, node: Node) -> Expression:
        return dotted_name(self.text(node).split(".")[:MAX_ARGUMENTS])

    def express_call(self, node: Node) -> Expression:
        callee = self.expression(node.child_by_field_name("function"))
        listed = node.child_by_field_name("arguments")
        nodes = parts(listed)[:MAX_ARGUMENTS]
        if listed is not None and listed.type == "generator_expression":
            nodes = [listed]
        arguments = tuple(self.expression(n) for n in nodes if n.type != "keyword_argument")
        if isinstance(callee, Name) and (built_in := self._built_in(callee.name, nodes, arguments)):
            return built_in
        if isinstance(callee, Attribute) and callee.base == Name("copy") and arguments:
            return arguments[0]
        keywords = tuple(
            (self.field_text(n, "name"), self.expression(n.child_by_field_name("value")))
            for n in nodes
            if n.type == "keyword_argument"
        )
        if last_name(callee) == "TypeVar":
            return Either((Instance(dict(keywords).get("bound")), None))
        if last_name(callee) == "ModuleList" and arguments:
            return arguments[0]
        if last_name(callee) == "NewType" and len(arguments) > 1:
            return Instance(arguments[1])
        given = next(iter(arguments), None) or dict(keywords).get("to")
        idiom = result_by_idiom(callee, given, self.text(nodes[0])) if given else None
        return idiom or Call(callee, arguments, keywords)

    def express_subscript(self, node: Node) -> Expression:
        base = self.expression(node.child_by_field_name("value"))
        index = node.child_by_field_name("subscript")
        if index is not None and index.type == "slice":
            return base
        if last_name(base) in _TYPE_FORMS:
            return self._generic(base, node.children_by_field_name("subscript"))
        position = self.text(index)
        return Item(base, int(position) if len(position) == 1 and position.isdecimal() else None)

    def express_binary_operator(self, node: Node) -> Expression:
        """Handles `A | B` as a union of types, and `path / "name"` as a path."""
        operator, names = self.field_text(node, "operator"), self.text(node)
        if operator == "|" and names[:1].isupper() and not names.isupper():
            return self.instance(node)
        is_join = operator == "/" and self.text(last(node)).endswith(("'", '"'))
        return self.expression(first(node)) if is_join else None

    def express_conditional_expression(self, node: Node) -> Expression:
        return Either((self.expression(first(node)), self.expression(last(node))))

    express_boolean_operator = express_conditional_expression

    def express_assignment(self, node: Node) -> Expression:
        return self.expression(node.child_by_field_name("right"))

    def express_list(self, node: Node) -> Expression:
        return list_of(self.expression(node.named_child(0) if node.named_child_count else None))

    express_set = express_list

    def express_list_comprehension(self, node: Node) -> Expression:
        body, loop = first(node), next(iter(parts(node)[1:]), None)
        if loop is not None and self.text(body) == self.field_text(loop, "left"):
            return list_of(Each(self.expression(loop.child_by_field_name("right"))))
        return list_of(self.expression(body))

    express_generator_expression = express_set_comprehension = express_list_comprehension

    def express_dictionary(self, node: Node) -> Expression:
        pair = node.named_child(0) if node.named_child_count else None
        return map_of(None, self.expression(pair.child_by_field_name("value") if pair else None))

    express_dictionary_comprehension = express_dictionary

    type_type = type_parenthesized_expression = Reader.first_instance
    type_attribute = Reader.named_instance
    type_none = Reader.nothing
    type_union_type = type_binary_operator = Reader.union_instance

    def type_identifier(self, node: Node) -> Expression:
        name = self.text(node)
        return This() if name == "Self" else Instance(Name(name))

    def type_member_type(self, node: Node) -> Expression:
        return Instance(self.express_dotted_name(node))

    def type_string(self, node: Node) -> Expression:
        quoted = self.text(node).strip("\"' \n")
        if _DOTTED_NAME.fullmatch(quoted):
            return Instance(dotted_name(quoted.split(".")))
        # Imported here, so that the grammar loads on first use.
        from tree_sitter_python import language as python_grammar

        # Remove any inner quotes, which belong only to literals, so that this can't recurse.
        inner = FileFacts(self.file.path, re.sub("[\"'`]", "", quoted).encode())
        statement = first(Parser(Language(python_grammar())).parse(inner.source).root_node)
        return PythonExpressions(inner).instance(first(statement))

    def type_subscript(self, node: Node) -> Expression:
        arguments = node.children_by_field_name("subscript")
        return self._generic(self.expression(node.child_by_field_name("value")), arguments)

    def type_generic_type(self, node: Node) -> Expression:
        return self._generic(self.expression(first(node)), parts(last(node)))

    def _generic(self, generic: Expression, nodes: list[Node]) -> Expression:
        name = last_name(generic)
        if name == "Literal":
            strings = (self.text(first(n) if n.type == "type" else n) for n in nodes)
            return OneOf(tuple(each[1:-1] for each in strings if each[:1] in "\"'"))
        nodes = nodes[:MAX_ARGUMENTS]
        arguments = tuple(self.instance(node) for node in nodes if self.text(node) != "...")
        if not arguments:
            return Instance(generic)
        if name in ("Optional", "Union"):
            return Either(arguments)
        if name in _QUALIFIERS:
            return arguments[0]
        if name in ("Type", "type"):
            return arguments[0].type if isinstance(arguments[0], Instance) else None
        if name in ("Tuple", "tuple"):
            return tuple_of(arguments) if len(arguments) == len(nodes) else list_of(arguments[0])
        if name in ("Generator", "AsyncGenerator"):
            return list_of(arguments[0])
        return arguments[-1] if name == "Coroutine" else Instance(generic, arguments)

    def _built_in(self, name: str, nodes: list[Node], given: tuple[Expression, ...]) -> Expression:
        if name == "super":
            return Super()
        if not given:
            return None
        if name == "cast":
            return self.instance(nodes[0])
        if name in _SEQUENCE_FUNCTIONS:
            return list_of(Each(given[0]))
        if name in _COPYING_FUNCTIONS:
            return given[0]
        if name in ("next", "min", "max"):
            return Each(given[0])
        if name == "enumerate":
            return list_of(tuple_of((None, Each(given[0]))))
        if name == "zip":
            return list_of(tuple_of(tuple(Each(sequence) for sequence in given)))
        return None
