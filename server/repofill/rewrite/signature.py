"""Making the calls and the overrides of a function follow a change of its parameters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import ClassVar, Literal

from repofill.rewrite.layout import with_items
from repofill.rewrite.replacement import Replacement, replaced, words_in
from repofill.rewrite.sites import UsageSite, judge
from repofill.rewrite.validator import Intent
from repofill_index.api.languages import code_patterns, detect_language
from repofill_index.api.syntax import (
    Declared,
    Form,
    ItemKind,
    ItemList,
    ListItem,
    Match,
    NameUse,
    SymbolId,
    UseKind,
    bind_arguments,
)

_RECEIVER = re.compile(r"(?<![\w.])([a-z_]\w*)\.\w+\(")
_SINGLE = (ItemKind.PLAIN, ItemKind.KEYWORD, ItemKind.RECEIVER)


class _Unsafe(Exception):
    """The place can't be rewritten. The text says why, in words for the user."""


@dataclass(frozen=True, slots=True)
class NewSignature:
    kind: ClassVar[Literal["signature"]] = "signature"
    definition: NameUse
    old: tuple[ListItem, ...]
    new: tuple[ListItem, ...]
    sources: tuple[int | None, ...]
    """For each new parameter, the index of the old one that it was, or None."""
    new_text: str

    @staticmethod
    def between(
        definition: NameUse, old: ItemList, new: ItemList, text: str
    ) -> "NewSignature | None":
        """The change between two parameter lists. None if only names or types differ."""
        sources = _sources(old.items, new.items)
        shapes = [[(each.kind, each.has_default) for each in side.items] for side in (old, new)]
        if sources == tuple(range(len(old.items))) and shapes[0] == shapes[1]:
            return None
        return NewSignature(definition, old.items, new.items, sources, text[new.start : new.end])

    @property
    def declared(self) -> Declared:
        assert self.definition.declared is not None
        return self.definition.declared

    @property
    def symbols(self) -> frozenset[SymbolId]:
        is_constructor = self.declared.form is Form.CONSTRUCTOR
        return frozenset({self.declared.id}) if is_constructor else self.definition.meaning.symbols

    @property
    def only_reorders(self) -> bool:
        return len(self.old) == len(self.new) and None not in self.sources

    @property
    def keeps_a_parameter(self) -> bool:
        """Whether an old parameter other than the receiver is left. True if there was none."""
        own = {at for at, each in enumerate(self.old) if each.kind is not ItemKind.RECEIVER}
        return not own or not own.isdisjoint(self.sources)

    @property
    def intent(self) -> Intent:
        pairs = zip(self.new, self.sources, strict=True)
        added = {each.name: each.type for each, source in pairs if source is None}
        return Intent(variables=added, may_misfit=True, may_strand=True)

    def sites(self, text: str, uses: Sequence[NameUse], *, is_near: bool) -> Iterator[UsageSite]:
        """The calls and overrides to change. A call among another's arguments is merged into it."""
        found: list[UsageSite] = []
        for use in reversed(uses):
            match = self._match(use, is_near)
            listed = use.declared.parameters if use.declared else None
            listed = use.call.arguments if use.call else listed
            if match is Match.OTHER:
                continue
            name = use.start, use.end
            guard = (listed.start - 1, listed.end + 1) if listed else name
            site = UsageSite(name, guard, None)
            inner = [each for each in found if guard[0] < each.guard[0] < guard[1]]
            try:
                replacement = self._rewrite(text, use, listed, inner, match)
            except _Unsafe as reason:
                found.append(site.left_to_the_user(str(reason)))
                continue
            if replacement:
                found = [each for each in found if each not in inner]
                found.append(replace(site, replacement=replacement))
        return reversed(found)

    def _match(self, use: NameUse, is_near: bool) -> Match:
        if use.kind in (UseKind.IMPORT, UseKind.DOCUMENTATION):
            return Match.OTHER
        if use.declared and use.declared.id in self.symbols:
            return Match.SURE
        match = (use.call.callee if use.call else use.meaning).match(self.symbols)
        if match is Match.UNKNOWN and not (use.call and use.name == self.definition.name):
            return Match.OTHER
        if use.call and self.declared.form is Form.CONSTRUCTOR:
            # Which base class `super` means is a guess, but the first one usually is right.
            is_plain = use.name == self.definition.name and len(use.call.callee.options) == 1
            return (
                Match.SURE if match is Match.LIKELY and is_plain and use.meaning.is_exact else match
            )
        return judge(match, use, self.declared, is_near=is_near)

    def _rewrite(
        self,
        text: str,
        use: NameUse,
        listed: ItemList | None,
        inner: Sequence[UsageSite],
        match: Match,
    ) -> Replacement | None:
        """The new arguments or parameters at one use, or None if it can stay as it is."""
        if listed is None:
            if self._only_adds_options():
                return None
            raise _Unsafe(f"`{use.name}` is passed on here, and called somewhere else")
        items = [_with_inner_edits(item, inner) for item in listed.items]
        if use.call:
            wanted = self._arguments(items, gives_receiver=use.call.gives_receiver, match=match)
        else:
            wanted = self._parameters(items)
        if wanted is None or [each.text for each in wanted] == [each.text for each in items]:
            return None
        if match is not Match.SURE:
            raise _Unsafe(f"this may or may not be the `{self.definition.name}` that has changed")
        if listed.has_error:
            raise _Unsafe("the code between its brackets can't be parsed")
        if not all(each.replacement for each in inner):
            raise _Unsafe("a call among the arguments has to be changed by hand")
        if use.call and _depends_on_order(items, wanted):
            raise _Unsafe("one argument may change what another one reads")
        if (replacement := with_items(text, listed, wanted)) is None:
            raise _Unsafe("a comment stands among the arguments")
        return replacement

    def _only_adds_options(self) -> bool:
        count, pairs = len(self.old), zip(self.old, self.new, strict=False)
        is_start = self.sources[:count] == tuple(range(count))
        is_kept = all(a.kind is b.kind and a.has_default <= b.has_default for a, b in pairs)
        return is_start and is_kept and not any(map(_is_required, self.new[count:]))

    def _arguments(
        self, given: Sequence[ListItem], *, gives_receiver: bool, match: Match
    ) -> list[ListItem] | None:
        """A call's new arguments. None if it calls another function, or needs no change."""
        skipped = () if gives_receiver else (ItemKind.RECEIVER,)
        old = [number for number, each in enumerate(self.old) if each.kind not in skipped]
        new = [
            pair for pair in zip(self.new, self.sources, strict=True) if pair[0].kind not in skipped
        ]
        bound = bind_arguments(given, [self.old[number] for number in old])
        if bound is None:
            if match is not Match.SURE or bind_arguments(given, [p for p, _ in new]) is not None:
                return None
            raise _Unsafe("the arguments did not fit the old parameters either")
        added = {
            n: p.name for n, (p, source) in enumerate(new) if source is None and _is_required(p)
        }
        has_them = all(n < len(given) and given[n].text == name for n, name in added.items())
        # The user may have changed the call before its function.
        is_done = added and has_them and bind_arguments(given, [p for p, _ in new]) is not None
        if is_done or self._only_adds_options():
            return None
        values = [
            (None if at is None else old[at], item) for at, item in zip(bound, given, strict=True)
        ]
        dropped = [item for at, item in values if at is not None and at not in self.sources]
        if any(code_patterns.CODE_ARGUMENT.search(item.text) for item in dropped):
            raise _Unsafe("the argument that has to go holds code of its own")
        for name in added.values():
            if any(name in words_in(item.text) and item.text != name for item in dropped):
                raise _Unsafe(f"an argument here may be the value for `{name}` already")
        spread = [item for source, item in values if source is None]
        # Only the arguments before the first spread one can be matched to parameters.
        known = {source for source, _ in values}
        unknown = [n for n in old if n not in known and self.old[n].kind is not ItemKind.SEPARATOR]
        if spread and not self._keeps_order_of(unknown, spread):
            raise _Unsafe("its arguments are spread from a value")
        positional, named, is_in_order = [], [], True
        for parameter, source in new:
            items = [item for at, item in values if at == source is not None]
            if not items and _is_required(parameter) and not (spread and source is not None):
                items = [self._value_for(parameter)]
            unnamed = [item for item in items if item.kind is not ItemKind.KEYWORD]
            is_in_order &= parameter.kind is not ItemKind.KEYWORD
            if is_in_order:
                positional += unnamed
            else:
                named += [self._with_name(item, parameter) for item in unnamed]
            is_in_order &= bool(unnamed) or parameter.kind is ItemKind.SEPARATOR
        kept = [
            item
            for at, item in values
            if at is None or (item.kind is ItemKind.KEYWORD and at in self.sources)
        ]
        rest = [item for item in kept if item.kind is not ItemKind.KEYWORD]
        if named and any(item.kind is not ItemKind.KEYWORD_REST for item in rest):
            raise _Unsafe("its arguments are spread from a value")
        return positional + named + kept

    def _keeps_order_of(self, unknown: Sequence[int], spread: Sequence[ListItem]) -> bool:
        """Whether the parameters that spread arguments may fill are still there for them."""
        if all(item.kind is ItemKind.KEYWORD_REST for item in spread):
            return all(number in self.sources for number in unknown)
        return list(self.sources[len(self.sources) - len(unknown) :]) == list(unknown)

    def _value_for(self, parameter: ListItem) -> ListItem:
        """The argument for a new parameter: a variable of its name, which the validator checks."""
        if parameter.name in ("", "_"):
            raise _Unsafe(f"it needs a value of the type `{parameter.type}`")
        if detect_language(self.declared.id.path).name_rules.is_moved(parameter.type):
            raise _Unsafe(
                f"it needs a value for `{parameter.name}`, and the one here may be in use"
            )
        return ListItem(0, 0, parameter.name)

    def _with_name(self, item: ListItem, parameter: ListItem) -> ListItem:
        spelling = detect_language(self.declared.id.path).named_argument
        if not spelling or parameter.kind not in _SINGLE:
            raise _Unsafe(f"an argument before `{parameter.name}` is left out")
        return replace(item, text=spelling.format(parameter.name) + item.text)

    def _parameters(self, own: Sequence[ListItem]) -> list[ListItem] | None:
        """The new parameters of an override, or of another declaration of the same function."""
        rules = detect_language(self.declared.id.path).name_rules
        shapes = [[each.kind for each in side] for side in (own, self.old, self.new)]
        if rules.allows_fewer_arguments and self.sources[: len(own)] == tuple(range(len(own))):
            is_optional = self._only_adds_options() or len(own) < len(self.old)
            if is_optional:
                return None
        if shapes[0][: len(self.old)] != shapes[1] or (
            len(own) > len(self.old) and shapes[0] == shapes[2]
        ):
            if shapes[0] == shapes[2] or (
                ItemKind.REST in shapes[0][:2] and ItemKind.REST not in shapes[1]
            ):
                return None
            raise _Unsafe("its parameters differ from those that have changed")
        has_names = all(each.name for each in own) if own else None
        wanted = [
            _in_style(parameter, has_names) if source is None else own[source]
            for parameter, source in zip(self.new, self.sources, strict=True)
        ]
        wanted += own[len(self.old) :]
        if _has_early_default(wanted) and not _has_early_default(self.new):
            raise _Unsafe("a parameter with a default would come before one without")
        return wanted


def _sources(old: Sequence[ListItem], new: Sequence[ListItem]) -> tuple[int | None, ...]:
    """Matches new parameters to old ones: by name, by type if unnamed, and then by position."""
    free, found = list(range(len(old))), {}
    for step in ("name", "unnamed", "place"):
        for at, parameter in enumerate(new):
            for number in free if at not in found else ():
                other, is_named = old[number], parameter.name not in ("", "_")
                is_same = {
                    "name": is_named and other.name == parameter.name,
                    "unnamed": not is_named and other.text == parameter.text,
                    "place": number == at and other.kind is parameter.kind
                    and (_has_type_of(other, parameter) or not (is_named and other.name)),
                }[step]  # fmt: skip
                if is_same:
                    found[at] = number
                    free.remove(number)
                    break
    return tuple(map(found.get, range(len(new))))


def _has_type_of(one: ListItem, other: ListItem) -> bool:
    return len({code_patterns.TYPE_QUALIFIERS.sub("", each.type) for each in (one, other)}) == 1


def _is_required(parameter: ListItem) -> bool:
    return parameter.kind in _SINGLE and not parameter.has_default


def _depends_on_order(old: Sequence[ListItem], new: Sequence[ListItem]) -> bool:
    """Whether the new order swaps a call like `items.next()` with another use of `items`."""
    places = {item.start: at for at, item in enumerate(new)}
    return any(
        receiver in words_in(other.text)
        for a, b in combinations((item for item in old if item.start in places), 2)
        if places[a.start] > places[b.start]
        for one, other in ((a, b), (b, a))
        for receiver in _RECEIVER.findall(one.text)
    )


def _has_early_default(parameters: Sequence[ListItem]) -> bool:
    defaults = [each.has_default for each in parameters if each.kind is ItemKind.PLAIN]
    return defaults != sorted(defaults)


def _in_style(parameter: ListItem, has_names: bool | None) -> ListItem:
    """Writes a new parameter with or without its name, as the others in its list are."""
    text = parameter.text
    if has_names is False and parameter.name and not parameter.type.startswith((":", "?")):
        text = parameter.type or text
    elif has_names and not parameter.name and parameter.kind is not ItemKind.SEPARATOR:
        raise _Unsafe(f"the new `{parameter.type}` needs a name")
    return replace(parameter, text=text, comment="")


def _with_inner_edits(item: ListItem, inner: Sequence[UsageSite]) -> ListItem:
    edits = sorted(each.replacement for each in inner if each.replacement)
    own = [each.shifted(-item.start) for each in edits if item.start <= each.start < item.end]
    return replace(item, text=replaced(item.text, own))
