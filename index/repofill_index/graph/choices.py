"""The definitions chosen for one cursor. A definition keeps the first role that it is given."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from repofill_index.graph.outline import Role
from repofill_index.graph.repair import PLACEHOLDER
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.summary import SummaryTable
from repofill_index.graph.values import Value, Values
from repofill_index.languages.facts import CALLABLE_FORMS, FRIEND, MODULE_FORMS, Definition, Form

# Each role has its own limit, so that a long list of locals leaves room for the imports.
MAX_PER_ROLE = {
    Role.RECEIVER: 100,
    Role.EXPECTED: 40,
    Role.CALLEE: 4,
    Role.COMPATIBLE: 30,
    Role.OVERRIDDEN: 6,
    Role.IN_SCOPE: 36,
    Role.OWN: 3,
    Role.IMPORTED: 30,
    Role.NEARBY: 8,
    Role.RELATED: 12,
}
# Base classes farther up than this are shown only for the receiver.
MAX_BASE_DEPTH = 3
# How many of a namespace's files are shown, the most used first, unless it is the receiver.
MAX_NAMESPACE_PARTS = 4


@dataclass(slots=True)
class OutlineChoice:
    definition: Definition
    role: Role
    reason: str
    depth: int
    via: list[str] = field(default_factory=list)
    shows_private: bool = False
    only: set[str] | None = None
    """The names of the members to show. None shows all."""
    names: Sequence[str] = ()
    """Extra names to list in the outline, without declarations."""
    lists_strings: bool = False
    is_certain: bool = True


class Choices:
    def __init__(self, resolver: Resolver, this: Values) -> None:
        self.chosen: dict[Definition, OutlineChoice] = {}
        self.values: list[tuple[Value, str]] = []
        """Each value passed to `add_value`, with the expression that reaches it."""
        self.guesses: set[Value] = set()
        self._resolver = resolver
        self._view = resolver.view
        self._own_classes = [value.definition for value in this if value.definition]
        self._counts: Counter[Role] = Counter()

    def is_full(self, role: Role) -> bool:
        return self._counts[role] >= MAX_PER_ROLE[role]

    def add(
        self, definition: Definition, role: Role, reason: str, via: str, depth: int = 0
    ) -> OutlineChoice | None:
        if PLACEHOLDER in definition.name + via:
            return None
        if definition not in self.chosen:
            if self.is_full(role):
                return None
            self._counts[role] += 1
            self.chosen[definition] = OutlineChoice(definition, role, reason, depth)
        choice = self.chosen[definition]
        is_neighbour = definition.file.module.namespace == self._view.live.module.namespace
        choice.shows_private |= is_neighbour and self._view.language.has_package_privacy
        if via:
            choice.via.append(via)
        return choice

    def add_some(self, owner: Definition, names: set[str], role: Role, reason: str) -> None:
        """Adds a class or module, showing only the named members."""
        if names and owner not in self.chosen and (choice := self.add(owner, role, reason, "")):
            choice.only = names

    def add_value(self, value: Value, role: Role, via: str) -> None:
        """Adds a function, or a class or module with its bases, extensions and other parts."""
        definition, reason = value.definition, _reason(value, role, via)
        if definition and role is not Role.RELATED and definition not in self.chosen:
            self.values.append((value, via))
        if definition and definition.form in CALLABLE_FORMS:
            self.add(definition, role, reason, via)
            return
        is_trusted = definition is not None and any(
            own is definition or definition.named(FRIEND + own.name) for own in self._own_classes
        )
        for holder, depth in self._resolver.names.lineage(value):
            if holder.definition is None or (depth > MAX_BASE_DEPTH and role is not Role.RECEIVER):
                continue
            verb = "re-exported" if holder.definition.form in MODULE_FORMS else "inherited"
            why = f"{verb} by `{via}`" if depth and via else reason
            for part in self._parts(holder.definition, role):
                if choice := self.add(part, role, why, via, depth):
                    choice.shows_private |= is_trusted and not depth
                    choice.is_certain &= value not in self.guesses

    def _parts(self, definition: Definition, role: Role) -> list[Definition]:
        if definition.form is not Form.NAMESPACE or definition.namespace is None:
            return [definition]
        # Outside Go, a namespace that is not the receiver is mostly just a prefix of another name.
        if role is not Role.RECEIVER and not self._view.language.has_package_privacy:
            return []

        def most_used(part: Definition) -> tuple[int, str, int]:
            members = (part.members or {}).items()
            uses = sum(self._view.uses(name) for name, named in members if not named[0].is_private)
            return -uses, part.file.path, part.start

        parts = sorted(
            self._view.get(SummaryTable.NAMESPACE_PARTS, definition.namespace), key=most_used
        )
        return parts if role is Role.RECEIVER else parts[:MAX_NAMESPACE_PARTS]


def _reason(value: Value, role: Role, via: str) -> str:
    if role in (Role.EXPECTED, Role.COMPATIBLE):
        return "the type that is expected here"
    if not via:
        return "an imported module"
    if value.is_instance:
        return f"the {'' if value.is_exact else 'likely '}type of `{via}`"
    return f"imported as `{via}`" if role is Role.IMPORTED else f"the definition of `{via}`"
