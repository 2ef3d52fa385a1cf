"""Lists that have an entry for each of some names, and the entry that one more name would have."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from repofill.rewrite.replacement import Replacement, Span, replaced
from repofill.rewrite.spellings import parts_of, respellings, spellings_in, without_spelling
from repofill_index.api.syntax import Entry, ParsedText, entries_around

# A longer entry does more than list a name. More mentions than this are not read.
_MAX_ENTRY_CHARS, _MAX_MENTIONS = 500, 120
_STRING_START = re.compile(r"""[a-z]?["']""")


class Member(NamedTuple):
    """A field, variant or parameter."""

    name: str
    type: str


class Listing(NamedTuple):
    """An entry that mentions one member and no other."""

    member: Member
    entry: Entry
    mentions: list[Span]

    def for_member(self, text: str, new: Member) -> str:
        """The entry's text, with the new member's name and type in place of its own."""
        (start, end), own = self.entry.span, self.member
        types = list(_types_in(text, own.type, start, end)) if new.type else []
        names = [s for s in self.mentions if not any(a <= s[0] < b for a, b in types)]
        changes = respellings(text, names, own.name, new.name)
        changes += [Replacement(*span, new.type) for span in types]
        return replaced(text[start:end], [each.shifted(-start) for each in sorted(changes)])


class Template(NamedTuple):
    """The listings of one roster that would all give the new member the same entry."""

    listings: list[Listing]
    text: str

    @property
    def members(self) -> set[Member]:
        return {each.member for each in self.listings}

    def has_type(self, text: str) -> bool:
        """Whether each entry spells out its member's type."""
        return all(any(_types_in(text, e.member.type, *e.entry.span)) for e in self.listings)


def rosters_in(file: ParsedText, members: Sequence[Member]) -> list[list[Listing]]:
    """For each list or block of a file, its entries that mention just one of the members."""
    mentions = _mentions(file.text, members)
    starts = [span[0] for span, _ in mentions]
    found: defaultdict[Span, dict[Span, Listing]] = defaultdict(dict)
    for span, member in mentions:
        for entry in entries_around(file, *span):
            start, end = entry.span
            inside = mentions[bisect_left(starts, start) : bisect_left(starts, end)]
            is_seen = entry.span in found[entry.holder]
            is_prose = bool(_STRING_START.match(file.text, start)) and entry.is_statement
            if (
                is_seen
                or is_prose
                or end - start > _MAX_ENTRY_CHARS
                or any(m != member for _, m in inside)
            ):
                break
            found[entry.holder][entry.span] = Listing(member, entry, [each for each, _ in inside])
    return [sorted(each.values(), key=lambda e: e.entry.span) for each in found.values() if each]


def templates_of(text: str, listings: Sequence[Listing], new: Member) -> list[Template]:
    groups: defaultdict[str, list[Listing]] = defaultdict(list)
    for each in listings:
        groups[without_spelling(each.for_member(text, new))].append(each)
    # A name of several parts shows best how the list spells its names.
    models = (
        max(reversed(g), key=lambda e: len(parts_of(e.member.name)) > 1) for g in groups.values()
    )
    return [
        Template(g, m.for_member(text, new)) for g, m in zip(groups.values(), models, strict=True)
    ]


def _mentions(text: str, members: Sequence[Member]) -> list[tuple[Span, Member]]:
    """In order. The `name` in `first_name` doesn't count if that is a member too."""
    found = [(s, m) for m in members for s in islice(spellings_in(text, m.name), _MAX_MENTIONS)]
    kept: list[tuple[Span, Member]] = []
    for span, member in sorted(found, key=lambda each: (each[0][0], -each[0][1])):
        if not kept or kept[-1][0][1] <= span[0]:
            kept.append((span, member))
    return kept


def _types_in(text: str, written: str, start: int, end: int) -> Iterator[Span]:
    """Where a type is written as one, and not as a receiver or a callee as in `String::new()`."""
    pattern = re.compile(rf"(?<![\w.\"']){re.escape(written)}(?![\w(.\"']|::)")
    return (each.span() for each in pattern.finditer(text, start, end) if written)
