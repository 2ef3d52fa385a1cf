"""Name resolution through scopes, imports, members and base classes."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from repofill_index.graph.summary import Stub, SummaryTable, qualified
from repofill_index.graph.values import Bindings, Environment, Found, Value, Values
from repofill_index.graph.view import View
from repofill_index.languages.expressions import Expression
from repofill_index.languages.facts import (
    CALLABLE_FORMS,
    CLASS_FORMS,
    DEFAULT_EXPORT,
    MODULE_FORMS,
    Definition,
    Form,
)
from repofill_index.languages.locating import is_installed
from repofill_index.languages.registry import detect_language

# A limit on a class's bases, or on a module's wildcard imports, that real code doesn't reach.
MAX_LINEAGE = 80
# For a name with more definitions than this, such as `main`, only the nearest are considered.
MAX_SAME_NAME = 8

Named = TypeVar("Named", Definition, Stub)

_VALUE_FORMS = (*CALLABLE_FORMS, Form.VARIABLE, Form.PARAMETER)


class Names:
    def __init__(self, view: View, evaluate: Callable[[Expression, Environment], Values]) -> None:
        self._view = view
        self._language = view.language
        self._evaluate = evaluate
        self._lineages: dict[Value, list[tuple[Value, int]]] = {}
        self._outer: dict[tuple[Definition, str, bool], list[Found]] = {}

    def look_up(self, name: str, place: Environment, as_type: bool) -> list[Found]:
        """The definitions that a name refers to at a place. Imports are not followed."""
        return self._bound(name, place, as_type) or self._unbound(name, place.scope)

    def is_bound(self, name: str, place: Environment) -> bool:
        """Whether the name is in scope at that place, and so needs no new import."""
        found = self._bound(name, place, as_type=False)
        # A module nested in a file, as in Rust, sees none of the file's names.
        module = place.scope.enclosing((Form.MODULE,))
        if module and module.parent and self._language.has_bare_modules:
            inside = [each for each in found if module.start <= each.definition.start <= module.end]
            found = inside or self._from_other_files(module, name, as_type=False)
        return bool(found or self._bare_module(name, place.scope))

    def _bound(self, name: str, place: Environment, as_type: bool) -> list[Found]:
        scope: Definition | None = place.scope
        while scope:
            if found := self._in_scope(scope, name, place, as_type):
                return found
            scope = scope.parent
        return []

    def _bare_module(self, name: str, scope: Definition) -> Definition | None:
        is_bare = detect_language(scope.file.path).has_bare_modules
        return self._view.module(name, scope.file) if is_bare else None

    def member(self, value: Value, name: str, as_type: bool = False) -> list[Found]:
        owner = value.definition
        if owner is None:
            if not value.label:
                return []
        elif owner.form in CALLABLE_FORMS:
            return []
        elif own := self._own_members(owner, name, as_type):
            if owner.form in MODULE_FORMS or own[0].form is not Form.VARIABLE:
                return [Found(each, value, value, value.is_exact) for each in own]
        elif submodule := self.submodule(owner, name):
            return [Found(submodule, is_exact=value.is_exact)]
        found: list[Found] = []
        found_at = MAX_LINEAGE
        for holder, depth in self.lineage(value):
            # Modules that are opened side by side may each have the name, as for different builds.
            if depth > found_at:
                break
            members = (
                self._own_members(holder.definition, name, as_type) if holder.definition else []
            )
            if self._language.name_rules.has_explicit_exports:
                members = [m for m in members if not (m.form is Form.IMPORT and m.is_private)]
            found += [Found(each, holder, value, value.is_exact) for each in members]
            # Stop at the first method. A field hides neither a base's method nor a base's
            # assignments.
            if any(each.form is not Form.VARIABLE for each in members):
                found_at = depth if owner and owner.form is Form.MODULE else -1
        if not found and name == DEFAULT_EXPORT and owner and owner.form is Form.MODULE:
            return [Found(owner)]
        return found

    def submodule(self, package: Definition, name: str) -> Definition | None:
        is_inside = name in self.submodule_names(package)
        return self._view.module(f".{name}", package.file) if is_inside else None

    def submodule_names(self, package: Definition) -> Iterable[str]:
        """The modules in a package's folder. Empty for anything but a file's own module."""
        path = package.file.path
        is_file = package is package.file.module
        return detect_language(path).submodules(path, self._view) if is_file else ()

    def lineage(self, value: Value) -> list[tuple[Value, int]]:
        """The value with its bases, extensions and other parts, each with its inheritance depth.

        The nearest come first. A base that could not be resolved is a value without a definition.
        """
        if value in self._lineages:
            return self._lineages[value]
        # Cache the list before filling it, because resolving a base can ask for this lineage again.
        line = self._lineages[value] = [(value, 0)]
        seen = {value.definition}
        for holder, depth in line:
            if len(line) > MAX_LINEAGE:
                break
            parts = [(holder._replace(definition=part), 0) for part in self._parts(holder)]
            for other, step in parts + [(base, 1) for base in self.bases(holder)]:
                if other.definition is None or other.definition not in seen:
                    seen.add(other.definition)
                    line.append((other, depth + step))
        line.sort(key=lambda entry: entry[1])
        return line

    def bases(self, value: Value) -> Values:
        owner = value.definition
        if owner is None or not owner.bases:
            return ()
        is_class = owner.form in CLASS_FORMS
        scope = (owner.parent or owner) if is_class else owner
        place = Environment(scope, owner.start, None, bindings_of(value))
        bases = [base for written in owner.bases for base in self._evaluate(written, place)]
        # Look through wrapper types, so that `extends Omit<Props, "id">` inherits from `Props`.
        wrappers = self._language.wrappers if self._language.objects_are_maps else ()
        inner = (b.arguments[0] if b.label in wrappers and b.arguments else (b,) for b in bases)
        return tuple(base for each in inner for base in each)

    def enclosing_class(self, scope: Definition) -> Values:
        """An instance of the class whose methods are written in `scope`."""
        owner = scope.this_class()
        return self.instance_of(owner) if owner else ()

    def instance_of(self, owner: Definition) -> Values:
        """An instance of a class, or of the repository's class that an extension extends."""
        if owner.form is Form.CLASS:
            return (Value(owner, True),)
        # The bounds of an `impl` block's type parameters hold for the fields of its type.
        has_bounds = owner.type_parameters and not self._language.has_implicit_this
        written_in = owner if has_bounds else owner.parent or owner
        extended = self._evaluate(owner.value, Environment(written_in, owner.start))
        return tuple(value for value in extended if value.definition) or (Value(owner, True),)

    def _parts(self, value: Value) -> list[Definition]:
        """The other pieces of a partial class, and the extensions of a class."""
        owner = value.definition
        if owner is None:
            return self._extensions_of_outside_type(value.label)
        if owner.form is not Form.CLASS or owner.parent is None:
            return []
        parts = []
        if owner.is_partial:
            beside = self._own_members(owner.parent, owner.name, as_type=True, limit=MAX_LINEAGE)
            parts = [part for part in beside if part.is_partial and part is not owner]
        path = owner.file.path
        extensions = (
            self._view.stubs(SummaryTable.EXTENSIONS, owner.name, path) if owner.name else []
        )
        for extension in self._view.nearest(extensions, path, MAX_LINEAGE):
            if any(each.definition in (owner, *parts) for each in self.instance_of(extension)):
                parts.append(extension)
        return parts

    def _extensions_of_outside_type(self, name: str) -> list[Definition]:
        extensions = self._view.stubs(SummaryTable.EXTENSIONS, name) if name else []
        nearest = self._view.nearest(extensions, self._view.live.path, MAX_SAME_NAME)
        return [each for each in nearest if self.instance_of(each)[0].definition is each]

    def _in_scope(
        self, scope: Definition, name: str, place: Environment, as_type: bool
    ) -> list[Found]:
        if scope.form in CLASS_FORMS:
            return self._in_class(scope, name, place, as_type)
        if own := self._visible(scope, name, place.position, as_type):
            if own[0].namespace is not None:
                return [Found(self._view.namespace(own[0].namespace) or own[0])]
            return [Found(each, None, place.receiver) for each in own]
        if scope.namespace is None and not scope.bases:
            return []
        key = scope, name, as_type
        if key not in self._outer:
            self._outer[key] = []
            self._outer[key] = self._from_other_files(scope, name, as_type)
        return self._outer[key]

    def _in_class(
        self, scope: Definition, name: str, place: Environment, as_type: bool
    ) -> list[Found]:
        own = self._filter(scope.named(name), as_type)
        if own and own[0].form is Form.TYPE_PARAMETER:
            return [Found(own[0])]
        if not self._language.has_implicit_this:
            # In Python, a class's members are in scope in its body and its methods' annotations.
            is_direct = place.scope is scope and self._language.types_are_values
            return [Found(each) for each in own if is_direct and each.end <= place.position]
        for this in self.instance_of(scope):
            found = self.member(this, name, as_type)
            if found and found[0].definition.form is not Form.CONSTRUCTOR:
                return found
            if scope.form is Form.EXTENSION and this.definition and this.definition.name == name:
                return [Found(this.definition)]
        return []

    def _visible(self, scope: Definition, name: str, at: int, as_type: bool) -> list[Definition]:
        named = scope.named(name)
        if not named:
            return named
        alive = [each for each in self._filter(named, as_type) if at <= each.visible_to]
        visible = [each for each in alive if each.visible_from <= at]
        if self._language.is_dynamic:
            # Any assignment in the same block may be the one that ran; the latest is likeliest.
            ordered = visible[::-1]
            if not ordered or ordered[0].form is not Form.IMPORT:
                ordered += [each for each in alive if each.visible_from > at]
            return [e for e in ordered if e.visible_to == ordered[0].visible_to][:MAX_SAME_NAME]
        return visible[-1:] if scope.form in CALLABLE_FORMS else visible[:MAX_SAME_NAME]

    def _from_other_files(self, scope: Definition, name: str, as_type: bool) -> list[Found]:
        if scope.namespace is not None and (own := self._own_members(scope, name, as_type)):
            return [Found(each, is_exact=len(own) == 1) for each in own]
        for opened in self.bases(Value(scope)):
            if found := self.member(opened, name, as_type):
                return found
        return []

    def _own_members(
        self, owner: Definition, name: str, as_type: bool, limit: int = MAX_SAME_NAME
    ) -> list[Definition]:
        if owner.namespace is None:
            return self._filter(owner.named(name), as_type)[:limit]
        key = qualified(owner.namespace, name)
        shared = self._filter(self._view.stubs(SummaryTable.BY_QUALIFIED_NAME, key), as_type)
        if shared:
            return self._view.nearest(shared, owner.file.path, limit)
        inner = None if self._language.has_package_privacy else self._view.namespace(key)
        return [inner] if inner else []

    def _filter(self, definitions: list[Named], as_type: bool) -> list[Named]:
        """For a type, keeps only types: in `Color Color`, the first name is not the variable."""
        if not as_type or not definitions:
            return definitions
        types = [each for each in definitions if each.form not in _VALUE_FORMS]
        return types or (definitions if self._language.types_are_values else [])

    def _unbound(self, name: str, scope: Definition) -> list[Found]:
        """Resolves a name that no scope binds: to a bare module, or to a guess at its import."""
        file = scope.file
        if module := self._bare_module(name, scope):
            return [Found(module)]
        if is_installed(file.path):
            return []
        found = self.classes_named(name, file.path)
        return found or (self._unimported(name) if file is self._view.live else [])

    def _unimported(self, name: str) -> list[Found]:
        """Guesses a missing import: from other files, the nearest definition or the stdlib."""
        view, style = self._view, self._language.import_style
        if style is None or name in style.builtins:
            return []
        for stubs in (view.stubs(SummaryTable.IMPORTS, name), self._at_top_level(name)):
            others = [each for each in stubs if each.file.path != view.live.path]
            if found := view.nearest(others, view.live.path, 1):
                return [Found(found[0], is_exact=False)]
        modules = (view.module(each, view.live) for each in style.standard_modules(name))
        return [Found(module, is_exact=False) for module in modules if module][:1]

    def classes_named(self, name: str, path: str) -> list[Found]:
        classes = [e for e in self._at_top_level(name) if e.form in (Form.CLASS, Form.ALIAS)]
        return [Found(each, is_exact=False) for each in self._view.nearest(classes, path, 1)]

    def _at_top_level(self, name: str) -> list[Stub]:
        defined = self._view.stubs(SummaryTable.BY_NAME, name)
        return [each for each in defined if each.parent and each.parent.form in MODULE_FORMS]


def bindings_of(value: Value | None) -> Bindings:
    """The type parameters of a value's class, each with its argument."""
    if value is None or value.definition is None or not value.arguments:
        return ()
    return tuple(zip(value.definition.type_parameters, value.arguments, strict=False))
