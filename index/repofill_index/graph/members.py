"""Lists the names that may follow a member access, and says whether the list is complete."""

import re

from repofill_index.graph.cursor import CursorContext
from repofill_index.graph.guesses import members_used_on, receiver_values
from repofill_index.graph.names import MAX_LINEAGE
from repofill_index.graph.outline import Members
from repofill_index.graph.repair import PLACEHOLDER
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.subclasses import MAX_SUBCLASSES, subclasses_of
from repofill_index.graph.summary import SummaryTable
from repofill_index.graph.values import Value
from repofill_index.languages import code_patterns, vocabulary
from repofill_index.languages.expressions import last_name
from repofill_index.languages.facts import CALLABLE_FORMS, MODULE_FORMS, Definition, Form
from repofill_index.languages.locating import is_installed
from repofill_index.languages.registry import detect_language


def members_for(cursor: CursorContext, resolver: Resolver, typed: str) -> Members | None:
    values = receiver_values(cursor, resolver)
    names: set[str] = set()
    for value in values:
        names |= _names_of(value, resolver)
    if not names:
        return None
    others = [_other_names(value, cursor, resolver) for value in values]
    complete = resolver.view.is_built and resolver.steps_left > 0 and None not in others
    if not complete or _may_be_new_field(cursor):
        return Members(frozenset(names), False, typed)
    names.update(*filter(None, others))
    # If the file already uses a member that is not listed, the inferred type is incomplete.
    complete = names.issuperset(members_used_on(cursor.receiver_text, cursor))
    return Members(frozenset(names), complete, typed)


def _may_be_new_field(cursor: CursorContext) -> bool:
    """Whether the statement may assign a new attribute, as `self.x = 1` does in Python."""
    source, position = cursor.file.source, cursor.place.position
    line = source[source.rfind(b"\n", 0, position) + 1 : position]
    is_target = code_patterns.BEFORE_ASSIGNED_ATTRIBUTE.fullmatch(line)
    language = detect_language(cursor.file.path)
    is_own = cursor.receiver_text in (language.this, vocabulary.CLASS_RECEIVER)
    return language.is_dynamic and is_own and bool(is_target)


def _names_of(value: Value, resolver: Resolver) -> set[str]:
    names: set[str] = set()
    for owner in _owners(value, resolver):
        members = (owner.members or {}).items()
        hidden = (Form.TYPE_PARAMETER, *([Form.IMPORT] if owner.namespace is not None else []))
        names.update(name for name, named in members if named[0].form not in hidden)
        names.update(resolver.names.submodule_names(owner))
    if resolver.view.language.has_getter_properties:
        getters = [name for name in names if re.match("get[A-Z]", name)]
        names.update(name[3].lower() + name[4:] for name in getters)
    words = (name.rstrip("?!") for name in names if PLACEHOLDER not in name)
    return {word for word in words if word.strip("#$").isidentifier()}


def _owners(value: Value, resolver: Resolver) -> list[Definition]:
    owners = []
    for holder, _ in resolver.names.lineage(value):
        owner = holder.definition
        if owner and owner.form is Form.NAMESPACE and owner.namespace is not None:
            owners += resolver.view.get(SummaryTable.NAMESPACE_PARTS, owner.namespace)
        elif owner and owner.form not in CALLABLE_FORMS:
            owners.append(owner)
    return owners


def _other_names(value: Value, cursor: CursorContext, resolver: Resolver) -> set[str] | None:
    """The names that a value may have besides its declared members. None if they are unknown."""
    definition, language = value.definition, resolver.view.language
    if definition is None or not _is_closed(value, resolver):
        return None
    if definition.form in MODULE_FORMS:
        built_in = language.module_members
    else:
        built_in = language.object_members if value.is_instance else language.class_members
    if built_in is None:
        return None
    names = set(built_in)
    if not language.is_dynamic:
        return names
    # In a dynamic language, add the subclasses' members and any attributes assigned from outside.
    family = _owners(value, resolver)
    stubs = subclasses_of(definition, resolver.view)
    if len(stubs) > MAX_SUBCLASSES:
        return None
    subclasses = list(map(resolver.view.definition, stubs))
    for subclass in subclasses:
        if not _is_closed(Value(subclass, True), resolver):
            return None
        names |= _names_of(Value(subclass, True), resolver)
    marks = {owner.name for owner in family + subclasses}
    marks.add(last_name(cursor.receiver) + ".")
    marks -= {".", "", *(f"{name}." for name in vocabulary.RECEIVER_PARAMETERS)}
    names |= cursor.file.patched_attributes
    for file in resolver.view.other_files():
        if file.summary.patched_attributes and any(mark in file.text for mark in marks):
            names.update(file.summary.patched_attributes)
    return None if "*" in names else names


def _is_closed(value: Value, resolver: Resolver) -> bool:
    """Whether the indexed source shows every member that the value's type and bases declare."""
    line = resolver.names.lineage(value)
    is_resolved = all(holder.definition and holder.is_exact for holder, _ in line)
    if len(line) > MAX_LINEAGE or not is_resolved:
        return False
    owners = _owners(value, resolver)
    if not owners or any(owner.is_open or is_installed(owner.file.path) for owner in owners):
        return False
    spans_folder = resolver.view.language.has_package_privacy or owners[0].form in MODULE_FORMS
    return not (spans_folder and resolver.view.has_unindexed_siblings(owners[0].file))
