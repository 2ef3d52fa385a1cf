"""A past fix as the smallest run of tokens that it replaced, within its surroundings."""

from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import Postfix, Prefix

from repofill.fix.code import Code, Span, places_of
from repofill_index.api.history import ACCESSORS, CLOSERS, LINE_BREAK, OPENERS, PastFix, is_literal

# The same few fixes are retrieved as the cursor moves about a file.
_CACHED_PATTERNS = 500

GUARDS = ("if", "unless", "assert")


@dataclass(frozen=True, slots=True)
class EditPattern:
    fix: PastFix
    old: Code
    new: Code
    start: int
    """The core, which is what changed, starts here in both versions."""
    old_end: int
    new_end: int
    own: Span
    """The old tokens of the changed lines or, where lines were added, of their two neighbours."""
    kept: frozenset[Span]
    """The expressions in the old core that are in the new one too, and so could be any others."""
    dropped: frozenset[str]
    """What the old core has outside those, other than variables. Only code with these can match."""

    @property
    def is_plain_replacement(self) -> bool:
        """Whether it replaced a name, which is then as wrong in one place as in another."""
        return LINE_BREAK not in self.dropped and any(
            text.isidentifier() and len(text) > 2 for text in self.dropped
        )

    @property
    def is_complete(self) -> bool:
        """Otherwise it opens or closes a bracket, and its other half is in another hunk."""
        before, after = (
            sum((text in OPENERS) - (text in CLOSERS) for text in code.texts)
            for code in (self.old, self.new)
        )
        return before == after

    @property
    def old_core(self) -> list[str]:
        return self.old.texts[self.start : self.old_end]

    @property
    def new_core(self) -> list[str]:
        return self.new.texts[self.start : self.new_end]

    @property
    def own_texts(self) -> list[str]:
        return self.old.texts[slice(*self.own)]

    @property
    def drops_literal(self) -> bool:
        return any(map(is_literal, self.dropped))

    @property
    def is_reordering(self) -> bool:
        return sorted(self.old_core) == sorted(self.new_core)

    @property
    def swaps_literal(self) -> bool:
        both = self.old_core + self.new_core
        return len(self.old_core) == len(self.new_core) == 1 and all(map(is_literal, both))

    @property
    def swaps_variable(self) -> bool:
        is_variable = self.start in self.old.variables
        is_one_for_one = len(self.old_core) == len(self.new_core) == 1
        return is_variable and is_one_for_one and self.old_core[0] not in self.fix.imported

    @property
    def adds_guard(self) -> bool:
        return self.adds_lines and next(filter(str.strip, self.new_core), "") in GUARDS

    @property
    def adds_lines(self) -> bool:
        return not self.fix.hunk.before

    @property
    def removes_lines(self) -> bool:
        return not self.fix.hunk.after

    def distance_from_core(self, place: int) -> int:
        """Of an old token: 1 beside the core, and 0 or less within it."""
        return max(self.start - place, place + 1 - self.old_end)


@lru_cache(maxsize=_CACHED_PATTERNS)
def pattern_of(fix: PastFix) -> EditPattern:
    hunk = fix.hunk
    above, below = hunk.above or ("",), hunk.below or ("",)
    old, new = (Code.of(above + lines + below) for lines in (hunk.before, hunk.after))
    first, last = len(above), len(above) + len(hunk.before)
    start, end = _core(old, new, old.breaks[first], old.breaks[last])
    new_end = end + len(new.texts) - len(old.texts)
    if not hunk.before:
        first, last = first - 1, last + 1
    kept = frozenset(
        (place, reach)
        for place in range(start, end)
        for reach in old.reaches.get((place, 1), ())
        if reach <= end and _is_kept(old, place, reach, new.texts[start - 1 : new_end])
    )
    loose = old.variables.union(*(range(*span) for span in kept))
    dropped = frozenset(old.texts[place] for place in range(start, end) if place not in loose)
    own = old.breaks[first] + 1, old.breaks[last]
    return EditPattern(fix, old, new, start, end, new_end, own, kept, dropped)


def _core(old: Code, new: Code, start: int, end: int) -> Span:
    """Narrows whole lines, each with the break before it, to what differs."""
    growth = len(new.texts) - len(old.texts)
    before, after = _with_indentation(old), _with_indentation(new)
    if start == end or start == end + growth:
        # Lines that are indented like the one below them go with that one.
        shift = int(before[start] == after[start])
        return start + shift, end + shift
    start += Prefix.similarity(before[start:end], after[start : end + growth])
    end -= Postfix.similarity(before[start:end], after[start : end + growth])
    # Brackets come in pairs, so that what is between them can be anything.
    cut = [
        (opener, closer)
        for opener, closer in old.closers.items()
        if (start <= opener < end) != (start <= closer < end) and old.texts[opener] != "{"
    ]
    return min([start, *(span[0] for span in cut)]), max([end, *(span[1] + 1 for span in cut)])


def _with_indentation(code: Code) -> list[str]:
    return [
        code.tokens.spelling(place, place + 1) if text == LINE_BREAK else text
        for place, text in enumerate(code.texts)
    ]


def _is_kept(old: Code, start: int, end: int, new_texts: list[str]) -> bool:
    """`new_texts` is the new core, after the token that precedes it."""
    is_member = old.texts[start - 1] in ACCESSORS
    places = places_of(old.texts[start:end], new_texts[1:])
    return any((new_texts[place] in ACCESSORS) == is_member for place in places)
