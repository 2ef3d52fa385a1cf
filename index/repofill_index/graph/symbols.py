"""Identifies symbols across declarations, and finds the symbols that must be renamed together."""

from collections.abc import Iterator
from typing import NamedTuple

from repofill_index.graph.arguments import explicit_parameters
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.subclasses import subclasses_of
from repofill_index.graph.summary import SummaryTable
from repofill_index.graph.values import Environment, Value
from repofill_index.languages import code_patterns
from repofill_index.languages.expressions import Instance, last_name
from repofill_index.languages.facts import CALLABLE_FORMS, CLASS_FORMS, Definition, Form
from repofill_index.languages.language import Language
from repofill_index.languages.registry import detect_language

# How many methods of the same name are checked for being related, the nearest first.
_MAX_SAME_NAME = 60
IMPORTED = "import"
"""The `SymbolId.variant` of a name that an import binds."""


class SymbolId(NamedTuple):
    path: str
    names: tuple[str, ...]
    """The names of the enclosing scopes, and then the symbol's own name."""
    variant: str = ""
    """Distinguishes symbols of one name in one scope, such as overloads by their types."""
    position: int = -1
    """A byte position where names aren't unique, as for a local. Valid for one file version."""


def names_of(definition: Definition) -> tuple[str, ...]:
    names, scope = [], definition
    while scope.parent:
        names.append(scope.name)
        scope = scope.parent
    return tuple(reversed(names))


def id_of(definition: Definition) -> SymbolId:
    first = declarations_of(definition)[0]
    names, owner = names_of(first), first.parent
    # Each of a type's `impl` blocks has type parameters of its own.
    is_of_block = first.form is Form.TYPE_PARAMETER and owner and owner.form is Form.EXTENSION
    is_local = first.is_local or is_of_block
    has_own_name = (first.form is Form.PARAMETER or not is_local) and all(names)
    function = owner if owner and first.form is Form.PARAMETER else first
    variant = IMPORTED if first.form is Form.IMPORT else _variant(function)
    return SymbolId(first.file.path, names, variant, -1 if has_own_name else first.start)


def declarations_of(definition: Definition) -> list[Definition]:
    """All declarations and assignments of a definition's symbol in its scope, in order."""
    owner, language = definition.parent, detect_language(definition.file.path)
    named = owner.named(definition.name) if owner else []
    if owner is None or len(named) < 2 or definition not in named:
        return [definition]
    if owner.form not in CALLABLE_FORMS and definition.visible_to >= owner.end:
        return [each for each in named if _variant(each) == _variant(definition)]
    if language.has_offside_rule:
        return named
    if definition.written_in:
        # An assignment or a type check declares nothing, so use the declaration visible there.
        around = (e for e in named if e.visible_from <= definition.start <= e.visible_to)
        declared = [each for each in around if not each.written_in]
        return declarations_of(declared[-1]) if declared else [definition]
    if language.name_rules.overriding == "traits":
        return [each for each in named if each.start == definition.start]
    end = min(definition.visible_to, owner.end)
    return [
        each for each in named if min(each.visible_to, owner.end) == end and not each.written_in
    ]


def family_of(definition: Definition, resolver: Resolver) -> frozenset[SymbolId]:
    """A definition's symbol and those that must share its name, such as overridden methods."""
    owner, language = definition.parent, resolver.view.language
    related: list[Definition] = []
    if owner and definition.form is Form.PARAMETER and language.has_keywords:
        functions = _overridden(owner, resolver)
        related = [each for function in functions for each in function.named(definition.name)[:1]]
        place = Environment(owner, definition.start)
        related += [f.definition for each in definition.bases for f in resolver.find(each, place)]
    elif owner and definition.form is Form.VARIABLE and definition.value in owner.bases:
        # In Go, an embedded field is named after its type.
        types = resolver.names.bases(Value(owner))
        related = [
            t.definition for t in types if t.definition and t.definition.name == definition.name
        ]
    else:
        related = list(_overridden(definition, resolver))
    return frozenset(map(id_of, [definition, *related]))


def whole_family(definition: Definition, resolver: Resolver) -> frozenset[SymbolId]:
    """`family_of`, plus the families joined to it by methods that implement two interfaces."""
    found, view = family_of(definition, resolver), resolver.view
    is_method = definition.form is Form.FUNCTION and _class_of(definition)
    if not is_method or view.language.is_dynamic:
        return found
    stubs = view.stubs(SummaryTable.BY_NAME, definition.name)
    families = []
    for other in view.nearest(stubs, definition.file.path, _MAX_SAME_NAME):
        resolver.reset_steps()
        families.append(family_of(other, resolver))
    while joined := [each for each in families if each & found and not each <= found]:
        found = found.union(*joined)
    return found


def has_distinct_overloads(language: Language) -> bool:
    """Whether overloads are separate functions, and not signatures of one as in TypeScript."""
    return language.has_overloads and language.has_implicit_this


def _variant(definition: Definition) -> str:
    language, owner = detect_language(definition.file.path), definition.parent
    if definition.form not in CALLABLE_FORMS or language.is_dynamic:
        return ""
    if has_distinct_overloads(language):
        return f"({','.join(_types_of(definition))})"
    # A Rust type may implement two traits with a method of one name, so the `impl` tells them
    # apart.
    is_of_trait = owner and owner.form is Form.EXTENSION and owner.bases
    return owner.head if owner and is_of_trait else "()"


def _types_of(function: Definition) -> list[str]:
    """The type name of each parameter, without qualifiers and type arguments."""
    found = []
    for parameter in explicit_parameters(function):
        written = parameter.file.source[parameter.start : parameter.end].decode(errors="replace")
        words = written.partition("=")[0].rstrip().removesuffix(parameter.name).split()
        is_named = isinstance(parameter.value, Instance) and last_name(parameter.value)[:1] != "<"
        found.append(last_name(parameter.value) if is_named else "".join(words[-1:]))
    return found


def _class_of(member: Definition) -> Definition | None:
    return member.parent if member.parent and member.parent.form in CLASS_FORMS else None


def _overridden(member: Definition, resolver: Resolver) -> Iterator[Definition]:
    owner, language = _class_of(member), resolver.view.language
    can_override = member.form in (Form.FUNCTION, Form.PROPERTY) or (
        member.form is Form.VARIABLE and language.is_dynamic
    )
    if owner is None or not (can_override or owner.form is Form.EXTENSION):
        return
    if has_distinct_overloads(language) and code_patterns.STATIC_HEAD.match(member.head):
        return
    if language.name_rules.overriding == "structure":
        yield from _interface_methods(member, owner, resolver)
        return
    starts = [Value(owner, True)]
    if language.name_rules.overriding == "classes":
        starts += resolver.names.instance_of(owner)
    elif owner.form is not Form.EXTENSION:
        return
    for holder, _ in (entry for start in starts for entry in resolver.names.lineage(start)):
        same_name = holder.definition.named(member.name) if holder.definition else []
        is_inherited = holder.definition not in (owner, *(each.definition for each in starts))
        if holder.definition is not owner and (can_override or not is_inherited):
            yield from (each for each in same_name if has_same_shape(member, each))


def has_same_shape(member: Definition, other: Definition) -> bool:
    language = detect_language(member.file.path)
    if language.is_dynamic:
        return True
    if (member.form in CALLABLE_FORMS) != (other.form in CALLABLE_FORMS):
        return False
    if not has_distinct_overloads(language):
        return True
    own, theirs = _types_of(member), _types_of(other)
    generic = {*other.type_parameters, *(other.parent.type_parameters if other.parent else ())}
    pairs = zip(own, theirs, strict=False)
    return len(own) == len(theirs) and all(a == b or b in generic for a, b in pairs)


def _interface_methods(
    method: Definition, owner: Definition, resolver: Resolver
) -> Iterator[Definition]:
    """The Go interface methods that a method implements, for its type or one that embeds it."""
    view, names = resolver.view, resolver.names
    stubs = view.stubs(SummaryTable.BY_NAME, method.name)
    declared = [each for each in stubs if each.parent and each.parent.form is Form.CLASS]
    types = list(names.instance_of(owner)) if declared else []
    for own in [each.definition for each in types if each.definition]:
        outer = (Value(view.definition(stub), True) for stub in subclasses_of(own, view))
        types += [
            each
            for each in outer
            if any(found.definition is method for found in names.member(each, method.name))
        ]
    for other in view.nearest(declared, method.file.path, _MAX_SAME_NAME):
        if other.form is not Form.FUNCTION or other.parent in (None, owner):
            continue
        holders = (holder.definition for holder, _ in names.lineage(Value(other.parent, True)))
        needed = [name for holder in holders if holder for name in holder.members or ()]
        if any(all(names.member(own, name) for name in needed) for own in types):
            yield other
