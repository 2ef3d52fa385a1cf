"""Builds outlines from the definitions that were chosen for a cursor."""

from heapq import nlargest

from repofill_index.graph.choices import OutlineChoice
from repofill_index.graph.installed import display_path
from repofill_index.graph.outline import Entry, Origin, Outline, Role
from repofill_index.graph.render import declaration, frame, with_strings
from repofill_index.graph.repair import PLACEHOLDER
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.values import Found
from repofill_index.graph.view import View
from repofill_index.languages.facts import (
    CALLABLE_FORMS,
    CLASS_FORMS,
    MODULE_FORMS,
    Definition,
    Form,
)
from repofill_index.languages.locating import is_installed
from repofill_index.languages.outline_style import INDENT
from repofill_index.languages.registry import detect_language

# The most members in one outline. No prompt holds nearly so many, and each takes time to render.
MAX_RECEIVER_ENTRIES = 600
MAX_ENTRIES = 150
# How many overloads of a function are shown. Further ones mostly repeat the first.
MAX_OVERLOADS = 3


def outline_of(choice: OutlineChoice, resolver: Resolver) -> Outline | None:
    """The outline of a chosen definition. None if it has nothing to show."""
    definition, path = choice.definition, choice.definition.file.path
    entries: tuple[Entry, ...] = ()
    if definition.form in CLASS_FORMS or definition.form in MODULE_FORMS:
        head, tail = frame(definition)
        entries = _entries(choice, INDENT if head else "", resolver)
        if not entries and not (definition.form is Form.CLASS and definition.name):
            return None
    elif choice.lists_strings:
        head, tail = with_strings(definition), ""
    else:
        head, tail = declaration(definition)[0] if definition.head else "", ""
    if not head and not entries:
        return None
    return Outline(
        definition.name,
        display_path(path),
        path,
        *definition.lines,
        head,
        entries,
        tail,
        choice.role,
        choice.reason,
        tuple(dict.fromkeys(choice.via)),
        _origin_of(path, resolver.view),
        choice.is_certain,
        choice.depth,
    )


def _origin_of(path: str, view: View) -> Origin:
    if view.is_standard(path):
        return "standard library"
    return "package" if is_installed(path) else "project"


def _entries(choice: OutlineChoice, margin: str, resolver: Resolver) -> tuple[Entry, ...]:
    owner, view = choice.definition, resolver.view
    shows_private = choice.shows_private or owner.file is view.live
    members = owner.members or {}
    wanted = (name for name in members if choice.only is None or name in choice.only)
    uses = {name: view.uses(name) for name in wanted if PLACEHOLDER not in name}
    limit = MAX_RECEIVER_ENTRIES if choice.role is Role.RECEIVER else MAX_ENTRIES
    kept = uses.keys() if len(uses) <= limit else set(nlargest(limit, uses, key=uses.__getitem__))
    entries = []
    for name, count in uses.items():
        if choice.role is Role.OWN and members[name][0].form is Form.IMPORT:
            entries.append(Entry(name, "", "", count))
        elif name in kept and (
            shown := _visible_declarations(members[name], shows_private, resolver)
        ):
            whole, brief = _declaration_as(name, shown, view)
            whole = margin + whole.replace("\n", f"\n{margin}")
            entries.append(Entry(name, whole, margin + brief, count))
    entries += [Entry(name, "", "", view.uses(name)) for name in choice.names if name not in uses]
    if choice.role not in (Role.RELATED, Role.OWN):
        listed = {entry.name for entry in entries}
        language = detect_language(owner.file.path)
        for name in resolver.names.submodule_names(owner):
            if name not in listed:
                line = language.submodule_declaration.format(name)
                entries.append(Entry(name, line, line, view.uses(name)))
    return tuple(entries)


def _declaration_as(name: str, shown: list[Definition], view: View) -> tuple[str, str]:
    """A member's full and brief declaration, with its overloads, under its exported name."""
    first = shown[0]
    whole, brief = declaration(first)
    has_overloads = view.language.has_overloads and not is_installed(first.file.path)
    if len(shown) > 1 and shown[-1].form in CALLABLE_FORMS and has_overloads:
        overloads = [declaration(each) for each in shown[:MAX_OVERLOADS]]
        whole = "\n".join(dict.fromkeys(text for text, _ in overloads))
        brief = min((text for _, text in overloads), key=len)
    return whole.replace(first.name, name, 1), brief.replace(first.name, name, 1)


def _visible_declarations(
    named: list[Definition], shows_private: bool, resolver: Resolver
) -> list[Definition]:
    """The declarations to show for a member. A re-export is replaced by its target."""
    if named[0].form is not Form.IMPORT or named[0].is_private:
        visible = [each for each in named if each.head and (shows_private or not each.is_private)]
        return [each for each in visible if each.form is not Form.MODULE]
    targets = [found.definition for found in resolver.follow(Found(named[0]))]
    declared = [each for each in targets if each.head and each.form not in MODULE_FORMS]
    is_ours = targets or is_installed(named[0].file.path)
    return declared or [each for each in named if each.head and is_ours]
