"""Type inference: evaluates expressions lazily over the facts, within a fixed amount of work."""

from repofill_index.graph import calls, containers, elements
from repofill_index.graph.arguments import expected_argument_types
from repofill_index.graph.call_sites import arguments_passed_to
from repofill_index.graph.names import Names, bindings_of
from repofill_index.graph.reading import read_skipped_body
from repofill_index.graph.values import (
    UNKNOWN,
    Bindings,
    Environment,
    Found,
    Value,
    Values,
    external_instance,
    guessed,
    leads_to_definition,
    union,
)
from repofill_index.graph.view import View
from repofill_index.languages import expressions as e
from repofill_index.languages.facts import (
    CALLABLE_FORMS,
    CLASS_FORMS,
    DEFAULT_EXPORT,
    MODULE_FORMS,
    RETURNED,
    YIELDED,
    Definition,
    Form,
    Inline,
)

# The recursion limit. Each level takes about ten Python frames; real code needs far fewer levels.
MAX_DEPTH = 40
# The work limit, some tens of milliseconds. A query that needs more gets what was found by then.
MAX_STEPS = 4_000
# How many untyped parameters one query infers from call sites. Each site costs a parse.
MAX_TRACED_PARAMETERS = 3


class Resolver:
    """Evaluates the expressions of one query, and caches the results for that query."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.names = Names(view, self.evaluate)
        self.traces_left = MAX_TRACED_PARAMETERS
        self.steps_left = MAX_STEPS
        self._language = view.language
        self._depth = 0
        self._values: dict[tuple[Found, Bindings], Values] = {}
        self._imports: dict[tuple[Definition, bool], list[Found]] = {}

    def reset_steps(self) -> None:
        """Gives the next stage of the query a new budget of `MAX_STEPS`."""
        self.steps_left = MAX_STEPS

    def evaluate(self, expression: e.Expression, place: Environment) -> Values:
        """All values that an expression may have. `UNKNOWN` is included if there may be others."""
        if expression is None or self._depth >= MAX_DEPTH or self.steps_left <= 0:
            return UNKNOWN
        self.steps_left -= 1
        self._depth += 1
        values = self._evaluate(expression, place)
        self._depth -= 1
        return values

    def find(
        self, expression: e.Expression, place: Environment, as_type: bool = False
    ) -> list[Found]:
        """The definitions that a name or a dotted name refers to, with imports followed."""
        match expression:
            case e.Name(name):
                found = self.names.look_up(name, place, as_type)
                return [target for each in found for target in self.follow(each, as_type)]
            case e.Attribute(base, name):
                return self.members(self.unwrap(self.evaluate(base, place)), name, as_type)
            case e.Imported(specifier):
                module = self.view.module(specifier, place.scope.file)
                is_guess = (specifier, place.scope.file.path) in self.view.guessed_imports
                return [Found(module, is_exact=not is_guess)] if module else []
            case Inline(definition):
                return [Found(definition)]
        return []

    def members(self, bases: Values, name: str, as_type: bool = False) -> list[Found]:
        found = [each for base in bases for each in self.names.member(base, name, as_type)]
        return [target for each in found for target in self.follow(each, as_type)]

    def follow(self, found: Found, as_type: bool = False) -> list[Found]:
        """The targets of an import. Any other definition is returned as it is."""
        imported = found.definition
        if imported.form is not Form.IMPORT:
            return [found]
        key = imported, as_type
        if key not in self._imports and self._depth < MAX_DEPTH:
            self._imports[key] = []
            self._depth += 1
            self._imports[key] = self._import_targets(imported, as_type)
            self._depth -= 1
        targets = self._imports.get(key, [])
        return targets if found.is_exact else [each._replace(is_exact=False) for each in targets]

    def value_of(self, found: Found, bindings: Bindings = ()) -> Values:
        definition, form = found.definition, found.definition.form
        if form in CLASS_FORMS or form in MODULE_FORMS:
            return (Value(definition, is_exact=found.is_exact),)
        if form is Form.FUNCTION or form is Form.CONSTRUCTOR:
            return (Value(definition, False, (), "", found.is_exact, found.holder, found.receiver),)
        return self._cached_value(found, bindings)

    def values_of(self, found: list[Found]) -> Values:
        return union(self.value_of(each) for each in found) if found else UNKNOWN

    def result_of(self, function: Value, bindings: Bindings = ()) -> Values:
        if function.definition is None:
            return UNKNOWN
        found = Found(function.definition, function.holder, function.receiver, function.is_exact)
        return self._cached_value(found, bindings)

    def unwrap(self, values: Values) -> Values:
        """Replaces smart pointers and similar wrappers with the types that they hold."""
        if not any(value.label in self._language.wrappers for value in values):
            return values
        return union(
            guessed(self.unwrap(value.arguments[0]))
            if value.label in self._language.wrappers and value.arguments
            else (value,)
            for value in values
        )

    def _evaluate(self, expression: e.Expression, place: Environment) -> Values:
        match expression:
            case e.Instance():
                return self._instance(expression, place)
            case e.Name() | e.Imported():
                return self.values_of(self.find(expression, place))
            case e.Attribute(base, name):
                return union(
                    self._attribute(value, name) for value in self._evaluate_or_unknown(base, place)
                )
            case e.Call():
                return calls.result_of_call(expression, place, self)
            case e.This(is_instance):
                receiver = place.receiver
                this = (receiver,) if receiver else self.names.enclosing_class(place.scope)
                return tuple(value._replace(is_instance=is_instance) for value in this) or UNKNOWN
            case e.Super():
                own = self.names.enclosing_class(place.scope)
                return guessed(union(self.names.bases(this) for this in own)) or UNKNOWN
            case e.Either(options):
                return union(self.evaluate(option, place) for option in options)
            case e.Item(base, position):
                return union(
                    elements.item(v, position, self) for v in self._evaluate_or_unknown(base, place)
                )
            case e.Each(base):
                return union(
                    elements.each(v, self)
                    for v in self.unwrap(self._evaluate_or_unknown(base, place))
                )
            case e.Unwrapped(base, methods):
                return union(
                    elements.unwrapped(v, methods, self)
                    for v in self._evaluate_or_unknown(base, place)
                )
            case Inline(definition):
                return (Value(definition, definition.form is Form.CLASS),)
            case e.Fields(path):
                named = self.find(path, place)
                return tuple(Value(each.definition, True) for each in named) or UNKNOWN
            case e.Argument():
                return expected_argument_types(expression, place, self)
            case e.OneOf(strings):
                return (Value(None, True, label=e.last_name(e.LITERAL), strings=strings),)
            case e.CallbackParameter():
                return guessed(calls.callback_argument(expression, place, self)) or UNKNOWN
        return UNKNOWN

    def _evaluate_or_unknown(self, expression: e.Expression, place: Environment) -> Values:
        return self.evaluate(expression, place) or UNKNOWN

    def _attribute(self, base: Value, name: str) -> Values:
        if found := self.members(self.unwrap((base,)), name):
            fields = [each for each in found if each.definition.form is not Form.FUNCTION]
            return self.values_of(found if self._language.is_dynamic else fields or found)
        if getters := self._getters(base, name):
            return union(self.result_of(each) for each in self.values_of(getters))
        if base.is_opaque:
            return containers.member_of(base, name) or UNKNOWN
        return guessed((base,)) if base.is_instance and containers.keeps_value(name) else UNKNOWN

    def _getters(self, base: Value, name: str) -> list[Found]:
        getter = f"get{name[:1].upper()}{name[1:]}"
        return self.members((base,), getter) if self._language.has_getter_properties else []

    def _instance(self, written: e.Instance, place: Environment) -> Values:
        label = e.last_name(written.type)
        for name, bound in place.bindings:
            if name == label and leads_to_definition(bound):
                return bound
        if isinstance(written.type, e.This):
            return self.evaluate(e.This(), place)
        arguments = tuple(self.evaluate(argument, place) for argument in written.arguments)
        if label.startswith("<") or (arguments and label in self._language.wrappers):
            return external_instance(label, *arguments)
        found = self.find(written.type, place, as_type=True)
        if len(found) > 1 and not self._language.is_dynamic:
            # Among types of one name, prefer the one with the right number of type parameters, and
            # a struct over its typedef.
            def mismatch(each: Found) -> tuple[bool, bool]:
                named = each.definition
                return len(named.type_parameters) != len(arguments), named.form is not Form.CLASS

            found = [min(found, key=mismatch)]
        instances = union(self._instantiate(each, arguments) for each in found)
        if arguments and found and self.view.is_standard(found[0].definition.file.path):
            instances = tuple(value._replace(label=label) for value in instances)
        return instances or external_instance(label, *arguments)

    def _instantiate(self, found: Found, arguments: tuple[Values, ...]) -> Values:
        named = found.definition
        if named.form is Form.ALIAS:
            return self.value_of(found, tuple(zip(named.type_parameters, arguments, strict=False)))
        values = self.value_of(found)
        if named.form is Form.MODULE:
            values = self.values_of(self.members(values, DEFAULT_EXPORT))
        return tuple(
            value if value.is_instance else value._replace(is_instance=True, arguments=arguments)
            for value in values
            if value.is_instance or (value.definition and value.definition.form is Form.CLASS)
        )

    def _import_targets(self, imported: Definition, as_type: bool) -> list[Found]:
        parent = imported.parent or imported
        # A shorthand property, as in `{a}`, is looked up outside its own object.
        scope = (parent.parent or parent) if parent.form is Form.CLASS else parent
        target, place = imported.value, Environment(scope, imported.start)
        found = self.find(target, place, as_type)
        # `from . import path as _path` can't refer to a `path` that is bound further down the file.
        is_from_package = isinstance(target, e.Attribute) and target.base == e.Imported(".")
        if is_from_package and self._language.package_file:
            found = [each for each in found if not _is_below(each.definition, imported)]
        if found or not isinstance(target, e.Attribute):
            return found
        # In a package's own file, `from . import name` resolves to itself, so try the submodule.
        packages = [value.definition for value in self.evaluate(target.base, place)]
        modules = [self.names.submodule(package, target.name) for package in packages if package]
        if any(packages) and not any(modules):
            return self.names.classes_named(target.name, imported.file.path)
        return [Found(module) for module in modules if module]

    def _cached_value(self, found: Found, bindings: Bindings) -> Values:
        """The value of a variable, or the result of a function."""
        key = found, bindings
        if key not in self._values:
            # An empty entry ends a cycle such as `node = node.next`, which then adds no value.
            self._values[key] = ()
            self._values[key] = self._compute_value(found, bindings + bindings_of(found.holder))
        return self._values[key]

    def _compute_value(self, found: Found, bindings: Bindings) -> Values:
        definition = found.definition
        is_function = definition.form in CALLABLE_FORMS
        opens_scope = definition.type_parameters or (
            is_function and not self._language.types_are_values
        )
        scope = definition if opens_scope else definition.written_in or definition.parent
        receiver = found.receiver if _is_object(found.receiver) else None
        if is_function and definition.value is None:
            values = self._returned_by(definition, receiver)
        else:
            place = Environment(scope or definition, definition.start, receiver, bindings)
            values = self.evaluate(definition.value, place)
        if any(value.strings and not value.holder for value in values):
            values = tuple(
                v._replace(holder=v.holder or Value(definition)) if v.strings else v for v in values
            )
        if definition.form is Form.PARAMETER and definition.is_open and values == UNKNOWN:
            values = self._passed_to(definition)
        is_guess = definition.is_open or definition.form is Form.TYPE_PARAMETER
        return values if found.is_exact and not is_guess else guessed(values)

    def _returned_by(self, function: Definition, receiver: Value | None) -> Values:
        read_skipped_body(function)
        if yielded := function.named(YIELDED):
            return external_instance(
                e.LIST, self.values_of([Found(y, None, receiver) for y in yielded])
            )
        returned = self.values_of([Found(r, None, receiver) for r in function.named(RETURNED)])
        # A method's result is only a guess, because an override may return something else.
        return guessed(returned) if receiver else returned

    def _passed_to(self, parameter: Definition) -> Values:
        if self.traces_left <= 0:
            return UNKNOWN
        self.traces_left -= 1
        for argument, place in arguments_passed_to(parameter, self.view):
            if leads_to_definition(values := self.evaluate(argument, place)):
                return values
        return UNKNOWN


def _is_below(definition: Definition, other: Definition) -> bool:
    return definition.file is other.file and definition.start > other.start


def _is_object(value: Value | None) -> bool:
    """Whether `this` in the value's members refers to it. In an object literal it does not."""
    owner = value.definition if value else None
    return owner is not None and owner.form in CLASS_FORMS and not owner.borrows_this
