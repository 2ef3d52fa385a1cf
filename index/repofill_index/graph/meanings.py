"""Resolves a name in a file to the symbols that it may refer to, and says how certain that is."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from repofill_index.graph.arguments import signatures_of
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.symbols import SymbolId, family_of
from repofill_index.graph.values import Environment, Found
from repofill_index.languages import expressions as e
from repofill_index.languages import node_types
from repofill_index.languages.facts import CALLABLE_FORMS, Form
from repofill_index.languages.reader import Reader
from repofill_index.syntax.lists import label_of

# How many tree levels above a member's name its access expression may be.
_MAX_ACCESS_NESTING = 3


class Match(Enum):
    SURE = auto()
    LIKELY = auto()
    """The match relies on a guessed type, or holds for only some of a value's types."""
    UNKNOWN = auto()
    OTHER = auto()


class Meaning(NamedTuple):
    options: tuple[frozenset[SymbolId], ...] = ()
    """The symbols of each possible target, with overrides. An empty set is a library's symbol."""
    is_exact: bool = False
    """Whether `options` is certain to hold every possible target."""

    @property
    def symbols(self) -> frozenset[SymbolId]:
        return frozenset().union(*self.options)

    def match(self, symbols: frozenset[SymbolId]) -> Match:
        agree = [not symbols.isdisjoint(option) for option in self.options]
        if any(agree):
            return Match.SURE if all(agree) and self.is_exact else Match.LIKELY
        return Match.OTHER if self.is_exact or any(self.options) else Match.UNKNOWN


OUTSIDE = Meaning((frozenset(),), is_exact=True)


class Lookup(NamedTuple):
    """The definitions that the graph found for a name, before imports are followed."""

    options: tuple[Sequence[Found], ...] = ()
    is_exact: bool = False
    is_missing: bool = False
    """The name's scope or owner is known, and does not define the name."""


def expression_for(reader: Reader, name: Node, accessors: tuple[str, ...]) -> e.Expression:
    """The expression that resolves a name other than a key. `NOTHING` if it is no reference."""
    text, parent, start = reader.text(name), name.parent, name.start_byte
    if parent and label_of(parent) == name and (listed := parent.parent) and listed.parent:
        if "arg" in listed.type:
            is_call = listed.parent.type in reader.calls
            return e.Argument(reader.callee(listed.parent) if is_call else None, keyword=text)
        # A dictionary's key is an expression, unless the grammar has a node for such labels.
        return e.Name(text) if name.type == "identifier" else e.Attribute(None, text)
    previous = reader.source[max(0, start - 80) : start].rstrip().decode(errors="ignore")
    # A dot before the name may also end a range or a comment, and then is no member access.
    is_member = previous.endswith((*accessors, "::")) and not previous.endswith("..")
    if is_member and _follows_operator(name):
        for _ in range(_MAX_ACCESS_NESTING):
            named = _named(reader.expression(parent) or reader.instance(parent))
            if isinstance(named, e.Attribute) and named.name == text:
                return named
            parent = parent and parent.parent
        return e.Attribute(None, text)
    is_label = name.type.endswith(node_types.LABEL_NAMES)
    if (
        parent
        and parent.child_by_field_name("name") == name
        and node_types.DECLARES_NAME_FIELD.search(parent.type)
    ):
        return e.NOTHING
    return e.NOTHING if is_label else e.Name(text)


def look_up(
    expression: e.Expression, place: Environment, as_type: bool, resolver: Resolver
) -> Lookup:
    names = resolver.names
    match expression:
        case e.Name(name):
            found = names.look_up(name, place, as_type)
            is_bound = names.is_bound(name, place) or any(each.is_exact for each in found)
            is_exact = is_bound and all(each.is_exact or len(found) > 1 for each in found)
            return Lookup((found,) if found else (), is_exact, not is_bound)
        case e.Attribute(base, name):
            return _member(base, name, place, as_type, resolver)
        case e.Argument(callee, _, keyword):
            return _parameter(callee, keyword, place, resolver)
        case e.Either(options):
            tried = [look_up(option, place, as_type, resolver) for option in options]
            return next((each for each in tried if any(each.options)), Lookup((), not options))
    return Lookup()


def meaning_of(lookup: Lookup, name: str, resolver: Resolver) -> Meaning:
    options, is_exact = [], lookup.is_exact
    for option in lookup.options:
        behind = [target for each in option for target in through_import(each, resolver)]
        same = [each for each in behind if each.definition.name == name]
        is_exact &= all(each.is_exact for each in same) or len(same) > 1
        families = (family_of(each.definition, resolver) for each in (*option, *same))
        options.append(frozenset().union(*families))
    return Meaning(tuple(options), is_exact)


def through_import(found: Found, resolver: Resolver) -> list[Found]:
    """The definitions behind an import. Empty for a shorthand key, which is renamed separately."""
    owner = found.definition.parent
    if found.definition.form is not Form.IMPORT or (owner and owner.form is Form.CLASS):
        return []
    return resolver.follow(found) or resolver.follow(found, as_type=True)


def _member(
    base: e.Expression, name: str, place: Environment, as_type: bool, resolver: Resolver
) -> Lookup:
    values = resolver.unwrap(resolver.evaluate(base, place))
    if _is_outside_module(base, place, resolver):
        return Lookup(((),), is_exact=True)
    options: list[Sequence[Found]] = []
    # `super` counts as exact: whichever base it reaches, the method is in the same override family.
    is_exact = bool(values) and all(v.is_exact or isinstance(base, e.Super) for v in values)
    is_missing = is_exact
    for value in values:
        found = resolver.names.member(value, name, as_type)
        is_known = all(holder.definition for holder, _ in resolver.names.lineage(value))
        is_missing &= is_known and not found
        if found and value.definition and value.definition.form is Form.MODULE:
            by_module = groupby(found, key=lambda each: each.holder)
            options += [[each._replace(is_exact=True) for each in some] for _, some in by_module]
        elif found or (value.definition is None and value.label and value.is_exact):
            options.append([each._replace(is_exact=True) for each in found])
        else:
            is_exact = False
    return Lookup(tuple(options), is_exact, is_missing)


def _is_outside_module(base: e.Expression, place: Environment, resolver: Resolver) -> bool:
    """Whether `base` is a dotted name that starts with an import from outside the repository."""
    while isinstance(base, e.Attribute):
        base = base.base
    if not isinstance(base, e.Name):
        return False
    found = resolver.names.look_up(base.name, place, as_type=False)
    imports = [each for each in found if each.definition.form is Form.IMPORT and each.is_exact]
    return bool(imports) and not any(map(resolver.follow, imports))


def _parameter(
    callee: e.Expression, keyword: str, place: Environment, resolver: Resolver
) -> Lookup:
    values = resolver.evaluate(callee, place)
    options = [
        [s for slots in signatures_of(v, resolver) for s in slots if s.definition.name == keyword]
        for v in values
        if v.definition and (v.definition.form in CALLABLE_FORMS or not v.is_instance)
    ]
    is_super = isinstance(callee, e.Attribute) and isinstance(callee.base, e.Super)
    is_exact = len(options) == len(values) and all(v.is_exact or is_super for v in values)
    return Lookup(tuple(options), bool(options) and is_exact)


def _follows_operator(name: Node) -> bool:
    """Whether an operator or other punctuation precedes the name within its expression."""
    node = name
    while node.prev_sibling is None and node.parent:
        node = node.parent
    return node.prev_sibling is not None and not node.prev_sibling.is_named


def _named(expression: e.Expression) -> e.Expression:
    if isinstance(expression, e.Call):
        return expression.callee
    return expression.type if isinstance(expression, e.Instance) else expression
