"""The parts of one function in a syntax tree: its head, its result and its returns."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from repofill_index.languages import code_patterns, node_types, vocabulary
from repofill_index.languages.nodes import ancestors, child_by_fields, descendants, parts
from repofill_index.syntax.entries import Entry, entries_of
from repofill_index.syntax.lists import ItemList, read_parameters
from repofill_index.syntax.signatures import bare_type
from repofill_index.syntax.trees import ParsedText, Span

_FUNCTIONS = frozenset({*node_types.FUNCTION_SCOPES, *node_types.SIGNATURES})


class Returned(NamedTuple):
    """One way in which a function gives its result."""

    span: Span
    """The span of the values. With no value, the empty span after the keyword."""
    values: tuple[str, ...]


class FunctionSyntax:
    def __init__(self, parsed: ParsedText, node: Node) -> None:
        self._parsed, self._node = parsed, node
        self._body = node.child_by_field_name("body")
        self.span = parsed.span(node)

    @property
    def name(self) -> Span | None:
        """The span of its name, or of the variable's that holds it."""
        holder = self._node.parent
        named = self._node.child_by_field_name("name")
        if named is None and holder and holder.child_by_field_name("value") == self._node:
            named = holder.child_by_field_name("name")
        return self._parsed.span(named) if named else None

    @property
    def parameters(self) -> ItemList | None:
        listed = self._node.child_by_field_name("parameters")
        return read_parameters(self._parsed, listed) if listed else None

    @property
    def result(self) -> Span | None:
        """The span of the written result type."""
        found = child_by_fields(self._node, node_types.RESULT_FIELDS)
        return bare_type(self._parsed, found) if found else None

    @property
    def result_text(self) -> str:
        return self._parsed.text[slice(*self.result)] if self.result else ""

    @property
    def has_no_result(self) -> bool:
        """Whether the compiler would refuse a `return` with a value in it."""
        if self._parsed.language.is_dynamic or self._node.type not in node_types.DECLARED_FUNCTIONS:
            return False
        stated = child_by_fields(self._node, node_types.STATED_RESULT_FIELDS)
        return not stated or bool(code_patterns.NO_RESULT.fullmatch(self._parsed.text_of(stated)))

    @property
    def thrown(self) -> set[str]:
        """The errors that the head declares."""
        clauses = (each for each in self._node.children if each.type == node_types.THROWS)
        return {self._parsed.text_of(each) for clause in clauses for each in parts(clause)}

    @property
    def head_end(self) -> int:
        """The end of the parameters, the result or the declared errors, whichever is last."""
        end = self._body.start_byte if self._body else self._node.end_byte
        named = [each for each in parts(self._node) if each.end_byte <= end]
        return self._parsed.span(named[-1] if named else self._node)[1]

    @property
    def body(self) -> Span | None:
        return self._parsed.span(self._body) if self._body else None

    @property
    def statements(self) -> list[Entry]:
        inner = parts(self._body) if self._body else []
        is_wrapped = bool(inner) and inner[0].type == node_types.STATEMENT_LIST
        return entries_of(self._parsed, inner[0] if is_wrapped else self._body or self._node)

    @property
    def is_async(self) -> bool:
        modifiers = (each for each in self._node.children[:4] if each != self._body)
        return any(vocabulary.ASYNC in (each.text or b"").split()[:3] for each in modifiers)

    @property
    def async_offset(self) -> int | None:
        """Where `async` would be written. None if this kind of function can't have it."""
        start, own_name = self.span[0], self._node.child_by_field_name("name")
        found = code_patterns.BEFORE_ASYNC.match(self._parsed.text, start)
        end = found.end() if found else start
        if own_name:
            end = min(end, self._parsed.span(own_name)[0])
        is_special = code_patterns.NEVER_ASYNC.match(self._parsed.text, end)
        return None if is_special or self._node.type in node_types.TYPE_SIGNATURES else end

    def returns(self) -> Iterator[Returned]:
        body = self._body
        if body is None:
            return
        for node in descendants(body, lambda each: each.type not in node_types.RETURN_SCOPES):
            if node.type in node_types.RETURNS:
                keyword_end = self._parsed.span(node.children[0])[1]
                yield self._returned(parts(node), keyword_end)
        if self._parsed.language.results.returns_last_expression:
            yield from (self._returned([each], 0) for each in _last_expressions(body))

    def _returned(self, nodes: list[Node], keyword_end: int) -> Returned:
        if not nodes:
            return Returned((keyword_end, keyword_end), ())
        values = parts(nodes[0]) if nodes[0].type == node_types.VALUE_LIST else nodes[:1]
        return Returned(self._parsed.span(nodes[0]), tuple(map(self._parsed.text_of, values)))


def function_around(parsed: ParsedText, offset: int) -> FunctionSyntax | None:
    """The innermost function at an offset."""
    node = parsed.node_after(offset)
    found = (each for each in (node, *ancestors(node)) if each.is_named and each.type in _FUNCTIONS)
    return next((FunctionSyntax(parsed, each) for each in found), None)


def function_named_at(parsed: ParsedText, offset: int) -> FunctionSyntax | None:
    """The function whose name starts at an offset."""
    holder = parsed.node_at(offset, offset + 1).parent
    options = [holder, holder.child_by_field_name("value")] if holder else []
    found = (FunctionSyntax(parsed, e) for e in options if e and e.type in _FUNCTIONS)
    return next((each for each in found if each.name and each.name[0] == offset), None)


def _last_expressions(node: Node) -> Iterator[Node]:
    """The expressions that may be the value of a block or a branching expression."""
    if fields := node_types.BRANCHES.get(node.type):
        inner = list(filter(None, map(node.child_by_field_name, fields)))
    elif node.type in node_types.BRANCH_LISTS:
        inner = parts(node)
    elif node.type == node_types.EXPRESSION_STATEMENT:
        inner = [] if node.children[-1].type == ";" else parts(node)
    elif node.type.endswith("block"):
        inner = parts(node)[-1:]
    else:
        if not node_types.NO_VALUE.search(node.type):
            yield node
        return
    for each in inner:
        yield from _last_expressions(each)
