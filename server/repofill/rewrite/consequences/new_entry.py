"""The entry that a new member needs in one roster, or the place where the user has to write it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from repofill.rewrite.consequences.consequence import edit_at
from repofill.rewrite.consequences.entry_check import EntryCheck
from repofill.rewrite.consequences.family import Family
from repofill.rewrite.consequences.rosters import Listing, Template, templates_of
from repofill.rewrite.layout import with_entry_after
from repofill.rewrite.replacement import Replacement, Span, words_in
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.spellings import spellings_in, without_spelling
from repofill_index.api.languages import code_patterns
from repofill_index.api.syntax import NameUse, ParsedText, UseKind, assignment_to, word_pattern

_ACCESSOR_LINES = 3
_STRING = re.compile(r"""(["'])[^"']*\1""")


class NewEntry:
    def __init__(
        self,
        family: Family,
        file: ParsedText,
        roster: Sequence[Listing],
        uses: Sequence[NameUse],
        examples: Sequence[Listing],
    ) -> None:
        """`uses` are the roster's names. `examples` are the new member's keyed entries so far."""
        self._family, self._file, self._text = family, file, file.text
        self._uses, self._examples, self._new = uses, examples, family.new
        self._listings = [each for each in roster if each.member != family.new]
        self._own = [each for each in roster if each.member == family.new]
        self._entry = self._listings[0].entry

    def sites(self) -> Iterator[UsageSite]:
        family, entry = self._family, self._entry
        if entry.is_parameter and (family.has_value or family.is_parameter):
            return
        every = templates_of(self._text, self._listings, self._new)
        templates = [each for each in every if self._is_usual(each)]
        for template in templates:
            if self._is_missing(template, every):
                last = self._predecessor(template.listings)
                addition = with_entry_after(self._text, last.entry, template.text)
                if self._works(template, last, addition):
                    yield edit_at(self._end_of(last), addition, last.entry.span)
                elif last.entry.is_keyed:
                    yield from self._without_template()
        if not templates and not self._is_mentioned():
            yield from islice(chain(self._from_variable(every), self._without_template()), 1)

    def _from_variable(self, templates: Sequence[Template]) -> Iterator[UsageSite]:
        """Where one sibling is set from a variable of its name, the new member may be too."""
        for template in templates:
            model = template.listings[0]
            is_from_variable = len(model.mentions) > 1 or template.text.isidentifier()
            has_one_name = len(set(re.findall(r"\w+", template.text.lower()))) == 1
            if model.entry.is_keyed and is_from_variable and has_one_name:
                last = self._predecessor(self._listings)
                addition = with_entry_after(self._text, last.entry, template.text)
                if not last.entry.is_arm and self._works(template, model, addition):
                    yield edit_at(self._end_of(last), addition, last.entry.span)

    def _without_template(self) -> Iterator[UsageSite]:
        """Copies the value that the user has given elsewhere, or else points at the place."""
        keyed = [each for each in self._listings if each.entry.is_keyed or self._sets_field(each)]
        siblings = set(self._family.siblings)
        is_telling = len(siblings) > 1 or self._family.is_of_class
        if not is_telling or {each.member for each in keyed} != siblings:
            return
        last, name = self._predecessor(keyed), self._family.subject.name
        alike = {each.entry.text for each in self._examples if self._is_constant(each, last)}
        if len(alike) == 1:
            addition = with_entry_after(self._text, last.entry, alike.pop())
            yield edit_at(self._end_of(last), addition, last.entry.span)
        elif last.entry.is_arm or self._family.is_parameter or not self._family.has_value:
            reason = f"each of the others has its entry here, and `{name}` has none"
            yield UsageSite(self._end_of(last), last.entry.span, None, reason)

    def _is_constant(self, example: Listing, last: Listing) -> bool:
        """Whether an entry of the user's is a key with a value that doesn't depend on the name."""
        assigned = assignment_to(self._file, *example.mentions[0])
        is_pair = assigned is not None and assigned.value is not None
        is_key = last.entry.is_keyed and not last.entry.is_arm
        is_alike = is_key and last.entry.is_argument == example.entry.is_argument
        return is_pair and is_alike and len(example.mentions) == 1

    def _sets_field(self, listing: Listing) -> bool:
        """Whether a statement stores a new parameter's sibling in a field."""
        uses = self._uses_in(listing.entry.span)
        is_set = any(
            u.kind is UseKind.MEMBER and assignment_to(self._file, u.start, u.end) for u in uses
        )
        return is_set and self._family.is_parameter and len(listing.mentions) > 1

    def _is_usual(self, template: Template) -> bool:
        """Whether enough siblings agree on the entry for it to suit the new member too."""
        family, (_, entry, mentions) = self._family, template.listings[0]
        count, members = len(family.siblings), template.members
        if not self._suits_type(template):
            return False
        # An entry that has the name twice, or the type too, is clearly made from the member.
        is_derived = len(mentions) > 1 or entry.is_parameter or template.has_type(self._text)
        if is_derived or (entry.is_keyed and entry.text.isidentifier()):
            return 2 * len(members) > count and (count > 1 or self._is_boilerplate(template))
        if entry.is_arm or (entry.is_positional and not _STRING.fullmatch(entry.text)):
            return False
        same_type = {each for each in family.siblings if each.type == self._new.type}
        needed = same_type if entry.is_keyed and same_type else {*family.siblings}
        return len(members) > 1 and members >= needed

    def _is_boilerplate(self, template: Template) -> bool:
        """Whether one sibling is evidence enough: its entry only copies it, or is an accessor."""
        is_plain = not code_patterns.TYPED_USE.search(template.text)
        is_accessor = template.has_type(self._text) and template.text.count("\n") < _ACCESSOR_LINES
        return self._family.is_of_class and (is_plain or is_accessor)

    def _suits_type(self, template: Template) -> bool:
        """Whether the entry works for the new member's type, as far as its siblings show."""
        types, code = {each.type for each in template.members}, template.text
        if self._new.type in types or _STRING.fullmatch(code):
            return True
        if bool(self._new.type) not in set(map(bool, types)) and template.listings[0].entry.is_arm:
            return False
        only_copies = len(template.listings[0].mentions) > 1 or code.isidentifier()
        is_generic = bool(code_patterns.ANY_TYPE_CALL.search(code))
        return (
            len(types) > 1
            or template.has_type(self._text)
            or is_generic
            or (only_copies and not code_patterns.TYPED_USE.search(code))
        )

    def _is_missing(self, template: Template, every: Sequence[Template]) -> bool:
        written = {without_spelling(each.entry.text) for each in self._own}
        if without_spelling(template.text) in written:
            return False
        # A longer name such as `getSize` is done once it exists, whatever its body is.
        name = self._family.subject.name
        words = (each for each in words_in(template.text) if any(spellings_in(each, name)))
        word = next(words, name)
        if without_spelling(word) != without_spelling(name) and self._entry.is_statement:
            return not re.compile(word_pattern(word)).search(self._text, *self._entry.holder)
        if any(self._declares_member(each) for each in template.listings):
            return False
        # An entry that the user has written in another way counts too.
        known = {without_spelling(each.text) for each in every}
        is_other = any(
            without_spelling(each.entry.text) not in known and not self._declares_member(each)
            for each in self._own
            if each.entry.kind == template.listings[0].entry.kind
        )
        return not is_other and (self._entry.is_statement or not self._is_mentioned())

    def _declares_member(self, listing: Listing) -> bool:
        """Whether the entry is the declaration of its member."""
        scope = self._family.subject.declared.id.names[:-1]
        return any(
            use.declared
            and use.declared.id.names[:-1] == scope
            and use.kind is self._family.subject.use.kind
            and not use.declared.repeats
            for use in self._uses_in(listing.entry.span)
        )

    def _is_mentioned(self) -> bool:
        return any(spellings_in(self._text, self._new.name, *self._entry.holder))

    def _predecessor(self, listings: Sequence[Listing]) -> Listing:
        """The listing to follow: that of the sibling above, if the list keeps their order."""
        order = [self._family.siblings.index(each.member) for each in listings]
        above = [each for each in listings if each.member in self._family.above]
        return above[-1] if above and order == sorted(order) else listings[-1]

    def _end_of(self, listing: Listing) -> Span:
        entry = listing.entry
        end = entry.span[1] + len(entry.punctuation)
        return end, end

    def _uses_in(self, span: Span) -> list[NameUse]:
        return [use for use in self._uses if span[0] <= use.start < span[1]]

    def _works(self, template: Template, model: Listing, addition: Replacement) -> bool:
        check = EntryCheck(self._family, self._file, addition, template.text)
        return check.names_exist(model, self._uses_in(model.entry.span)) and check.fits(model.entry)
