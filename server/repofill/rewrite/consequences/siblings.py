"""A new field, variant or parameter gets an entry wherever each of its siblings has one."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from repofill.rewrite.consequences.consequence import Consequence
from repofill.rewrite.consequences.documentation import description_sites
from repofill.rewrite.consequences.family import Family, families_in
from repofill.rewrite.consequences.implementers import Implementers, is_abstract
from repofill.rewrite.consequences.new_entry import NewEntry
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.consequences.rosters import Listing, rosters_in
from repofill.rewrite.replacement import Span, words_in
from repofill.rewrite.sites import UsageSite, uses_within
from repofill.rewrite.validator import Intent, lasting
from repofill_index.api.syntax import (
    NameUse,
    ParsedText,
    UseKind,
    entries_around,
    function_around,
    word_pattern,
)

# So many files are searched, the nearest first.
_MAX_FILES = 12
# A list is a roster if it has entries for this share of the siblings.
_MIN_SHARE = 0.75


def new_members(edit: ParsedEdit, _: Sequence[ParsedEdit]) -> Iterator[Consequence]:
    for family in families_in(edit):
        if not family.is_method:
            yield Siblings(family)
        elif is_abstract(family):
            yield Implementers(family)


class Siblings(Consequence):
    kind, is_guess, reaches_new_code = "sibling", True, True

    def __init__(self, family: Family) -> None:
        super().__init__(family.file.path, family.subject.declared.id.names)
        self._family = family

    def paths(self) -> Sequence[str]:
        return self._paths

    @cached_property
    def _paths(self) -> list[str]:
        family = self._family
        patterns = [re.compile(word_pattern(each.name)) for each in family.sibling_uses]

        def has_most(path: str) -> bool:
            text = family.index.text(path) or ""
            return sum(bool(each.search(text)) for each in patterns) >= _MIN_SHARE * len(patterns)

        others = (path for path in family.nearest.paths()[: 4 * _MAX_FILES] if path != self.path)
        return [self.path, *filter(has_most, others)][:_MAX_FILES]

    def holds(self, own: ParsedText) -> bool:
        return self._family.subject.declaration_in(own) is not None

    @property
    def intent(self) -> Intent:
        return Intent(may_lack=frozenset(words_in(self._family.new.type)))

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        family, count = self._family, len(self._family.siblings)
        every = rosters_in(file, [*family.siblings, family.new])
        rosters = [
            each
            for each in every
            if len({listing.member for listing in each} - {family.new}) >= _MIN_SHARE * count
        ]
        home = self._home(file)
        spans = [listing.entry.span for each in rosters for listing in each]
        uses = uses_within(family.index.names, file.path, file.text, spans)
        ours = [each for each in rosters if self._is_ours(each, uses, home)]
        examples = [
            e for each in every for e in each if e.member == family.new and e.entry.is_keyed
        ]
        for roster in rosters:
            is_wanted = (
                _feeds(file, roster, ours) if roster[0].entry.is_parameter else roster in ours
            )
            if is_wanted:
                yield from NewEntry(family, file, roster, uses, examples).sites()
        if home:
            yield from description_sites(family, file, home)

    def _home(self, file: ParsedText) -> Span | None:
        """The span of the class or function that has the members, if it is in this file."""
        family = self._family
        found = family.subject.declaration_in(file) if file.path == self.path else None
        if found is None or not family.home:
            return None
        owners = family.index.names.uses(file.path, file.text, family.home[-1:])
        starts = [u.start for u in owners if u.declared and u.declared.id.names == family.home]
        around = entries_around(file, found.start, found.end)
        return next(
            (e.span for e in around if any(e.span[0] <= at < found.start for at in starts)), None
        )

    def _is_ours(
        self, roster: Sequence[Listing], uses: Sequence[NameUse], home: Span | None
    ) -> bool:
        """Whether the entries are about the siblings, and not about namesakes."""
        start, end = roster[0].entry.holder
        if roster[0].entry.is_parameter:
            return False
        if home and home[0] <= start and end <= home[1]:
            return True
        bound = {
            listing.member
            for listing in roster
            for use in uses
            if listing.entry.span[0] <= use.start < listing.entry.span[1]
            if lasting(use.meaning.symbols) & self._family.symbols
            if use.kind is UseKind.KEY or not use.declared
        }
        return 2 * len(bound) >= len(self._family.siblings)


def _feeds(
    file: ParsedText, parameters: Sequence[Listing], rosters: Sequence[Sequence[Listing]]
) -> bool:
    """Whether the parameters are those of a function whose body has one of the rosters."""
    function = function_around(file, parameters[0].entry.span[0])
    start, end = (function and function.body) or (0, 0)
    return any(start <= each[0].entry.span[0] < end for each in rosters)
