"""Checks whether a module has the members that a file uses from it."""

from collections.abc import Set

from repofill_index.graph.resolver import Resolver
from repofill_index.graph.values import Environment, Found, Value
from repofill_index.languages.expressions import Attribute, Imported
from repofill_index.languages.facts import MODULE_FORMS, Definition, Form
from repofill_index.languages.import_style import ImportStyle
from repofill_index.languages.locating import is_installed

# How long a chain of re-exports is followed.
_MAX_REEXPORTS = 8


class MemberCheck:
    def __init__(self, resolver: Resolver, style: ImportStyle) -> None:
        self._resolver, self._view, self._style = resolver, resolver.view, style
        self._language = resolver.view.language

    def has_members(self, target: Definition, names: Set[str]) -> bool | None:
        """Whether the target has all the named members. None if that can't be determined."""
        self._resolver.reset_steps()
        names = names - (self._language.module_members or frozenset())
        values = self._resolver.value_of(Found(target))
        found = {name for name in names if any(self._has(value, name) for value in values)}
        if found == names:
            return bool(names) or None
        owners = [value.definition for value in values]
        if not owners or None in owners:
            return None
        modules = [each for each in owners if each and each.form in MODULE_FORMS]
        if modules == owners and all(map(self._is_complete, modules)):
            return False
        if found or self._language.objects_are_maps:
            return None
        # A decorator may add members to a function, but a standard library's stub would show them.
        is_standard = self._view.is_standard(target.file.path)
        is_function = all(
            each and each.form is Form.FUNCTION and (is_standard or not each.is_open)
            for each in owners
        )
        is_listed = is_installed(target.file.path) and (is_function or target.form is Form.CLASS)
        return False if is_listed or modules == owners else None

    def exports(self, holder: Definition, name: str, as_value: bool, depth: int = 0) -> bool:
        """Whether importing the name from one of the repository's modules can work."""
        self._resolver.reset_steps()
        is_dynamic = holder.is_open and not self._style.erases_types
        if is_dynamic or holder.form is not Form.MODULE or depth > _MAX_REEXPORTS:
            return True
        found = [each.definition for each in self._resolver.names.member(Value(holder), name)]
        if not found:
            return not self._is_complete(holder)
        if as_value and self._is_behind_an_erased_wildcard(holder, name):
            return False
        return not as_value or any(self._is_value(each, depth) for each in found)

    def _is_behind_an_erased_wildcard(self, holder: Definition, name: str) -> bool:
        """Whether the name is exported only as a type, by `export type * from "./shapes"`."""
        view, member = self._view, self._resolver.names.member
        wildcards = (each.specifier for each in holder.bases if isinstance(each, Imported))
        modules = ((each, view.module(each, holder.file)) for each in wildcards)
        passing = {each for each, module in modules if module and member(Value(module), name)}
        loaded = (load.specifier for load in view.loads_of(holder.file.path))
        return bool(passing) and not holder.named(name) and passing.isdisjoint(loaded)

    def _is_value(self, definition: Definition, depth: int) -> bool:
        if definition.is_type_only or self._style.is_only_a_type(definition):
            return False
        value, scope = definition.value, definition.parent
        if definition.form is not Form.IMPORT or not isinstance(value, Attribute) or not scope:
            return True
        found = self._resolver.find(value.base, Environment(scope, definition.start))
        own = [each.definition for each in found if not is_installed(each.definition.file.path)]
        return all(self.exports(module, value.name, True, depth + 1) for module in own)

    def _has(self, value: Value, name: str) -> bool:
        owner = value.definition
        if owner and name in self._language.submodules(owner.file.path, self._view):
            return owner.form is Form.MODULE
        found = self._resolver.names.member(value, name)
        hides_private = self._language.has_package_privacy
        return any(not (hides_private and each.definition.is_private) for each in found)

    def _is_complete(self, module: Definition) -> bool:
        """Whether all of a module's members are known."""
        view = self._view
        if self._language.module_members is None:
            return False
        if module.namespace is not None:
            return view.is_fully_indexed(module.namespace)
        owners = [holder.definition for holder, _ in self._resolver.names.lineage(Value(module))]
        if not all(owner and not owner.is_open for owner in owners):
            return False
        path = module.file.path
        return is_installed(path) or (
            view.has_file(path) and not view.has_unindexed_siblings(module.file)
        )
