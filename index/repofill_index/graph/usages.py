"""Which of a name's occurrences in one file stand for a given definition."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from repofill_index.graph.arguments import given_parameters
from repofill_index.graph.reading import expression_reader
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.values import Environment, Found
from repofill_index.languages.expressions import (
    Attribute,
    Call,
    Expression,
    Instance,
    Name,
    Super,
)
from repofill_index.languages.facts import CLASS_FORMS, Definition, FileFacts, Form
from repofill_index.languages.registry import detect_language

# From a member's name up to the node that holds its receiver too.
_MAX_ACCESS_NESTING = 3


class DefinitionId(NamedTuple):
    """It survives edits that move the definition within its file."""

    path: str
    names: tuple[str, ...]
    """Of the scopes around it, and last its own."""


class Declared(NamedTuple):
    id: DefinitionId
    parameters: tuple[str, ...]
    """Those that a call gives. A class has its constructor's."""
    siblings: frozenset[str]
    """The names that its scope declares."""
    is_local: bool
    is_constructor: bool
    scope_lines: tuple[int, int]


class NameUse(NamedTuple):
    line: int
    ordinal: int
    """How many whole words like it come before it in its line."""
    is_declaration: bool


def word_pattern(name: str) -> str:
    """It starts with the name itself, which makes a search many times quicker."""
    return rf"{re.escape(name)}(?![\w$])(?<![\w$]{re.escape(name)})"


def id_of(definition: Definition) -> DefinitionId:
    names, scope = [], definition
    while scope.parent:
        names.append(scope.name)
        scope = scope.parent
    return DefinitionId(definition.file.path, tuple(reversed(names)))


def declarations_in(file: FileFacts) -> list[Definition]:
    members = (
        each for scope in (file.module, *file.scopes) for each in (scope.members or {}).values()
    )
    return list(dict.fromkeys([*file.definitions, *(d for named in members for d in named)]))


def name_start(definition: Definition) -> int:
    """Where its own name is written, or -1."""
    word = re.compile(word_pattern(definition.name).encode())
    found = word.search(definition.file.source, definition.start, definition.end)
    return found.start() if found and definition.name else -1


def describe(definition: Definition) -> Declared:
    return Declared(
        id_of(definition),
        tuple(each.name for each in given_parameters(definition)),
        frozenset((definition.parent.members or ()) if definition.parent else ()),
        definition.is_local,
        definition.form is Form.CONSTRUCTOR,
        (definition.parent or definition).lines,
    )


def usages_in(
    file: FileFacts, root: Node, resolver: Resolver, target: DefinitionId
) -> list[NameUse]:
    """Overrides count, and so do their uses. `file` is the resolver's live one, read whole."""
    found = meanings_in(file, root, resolver, target.names[-1])
    return [usage for usage, meanings in found if target in meanings]


def meanings_in(
    file: FileFacts, root: Node, resolver: Resolver, name: str, only_line: int | None = None
) -> Iterator[tuple[NameUse, Iterator[DefinitionId]]]:
    """What each of a name's occurrences in code surely stands for, and all that this overrides."""
    declarations = declarations_in(file)
    declared = {name_start(each): each for each in declarations if each.name == name}
    imports = [each for each in declarations if each.form is Form.IMPORT]
    line = ordinal = 0
    for word in re.finditer(word_pattern(name).encode(), file.source):
        resolver.reset_steps()
        start = word.start()
        ordinal, line = ordinal + 1 if file.line_at(start) == line else 0, file.line_at(start)
        if only_line not in (None, line):
            continue
        node = root.descendant_for_byte_range(*word.span())
        if node is None or not ("identifier" in node.type or node.type == "name"):
            continue
        if around := [each for each in imports if each.start <= start < each.end]:
            found = [target for each in around for target in resolver.follow(Found(each))]
        elif start in declared:
            found = [Found(declared[start])]
        else:
            found = _referents(file, node, name, resolver)[:1]
        exact = (each.definition for each in found if each.is_exact)
        family = (id for definition in exact for id in _family(definition, resolver))
        yield NameUse(line, ordinal, start in declared or bool(around)), family


def _referents(file: FileFacts, node: Node, name: str, resolver: Resolver) -> list[Found]:
    language, start = detect_language(file.path), node.start_byte
    reader = expression_reader(file.scope_at(start))
    place, parent = Environment(reader.scope, start), node.parent
    before = file.source[max(0, start - 80) : start].rstrip().decode(errors="ignore")
    if before.endswith((*language.accessors, "::")) and not before.endswith(".."):
        for _ in range(_MAX_ACCESS_NESTING):
            named = _named(reader.expression(parent) or reader.instance(parent))
            if isinstance(named, Attribute) and named.name == name:
                # Which base `super` leads to is a guess, but each is of the family.
                is_super = isinstance(named.base, Super)
                found = resolver.find(named, place)
                return [each._replace(is_exact=each.is_exact or is_super) for each in found]
            parent = parent and parent.parent
        return []
    # The label of an argument or of a field refers to nothing alone.
    labels = [parent.child_by_field_name(field) for field in ("name", "key")] if parent else []
    if parent and node in labels and parent.type not in reader.calls | reader.references:
        return []
    return resolver.find(Name(name), place) or resolver.find(Name(name), place, as_type=True)


def _named(expression: Expression) -> Expression:
    if isinstance(expression, Call):
        return expression.callee
    return expression.type if isinstance(expression, Instance) else expression


def _family(definition: Definition, resolver: Resolver) -> Iterator[DefinitionId]:
    """The definition, and all that it overrides."""
    yield id_of(definition)
    if definition.parent and definition.parent.form in CLASS_FORMS:
        for owner in resolver.names.instance_of(definition.parent):
            starts = (owner, owner._replace(definition=definition.parent))
            for base, _ in (entry for start in starts for entry in resolver.names.lineage(start)):
                yield from map(
                    id_of, base.definition.named(definition.name) if base.definition else ()
                )
