"""An example as the smallest node that it changed, with holes for the operands that it kept."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache

from rapidfuzz.distance import Postfix, Prefix

from repofill.rewrite.replacement import Span
from repofill_index.api.history import PastFix
from repofill_index.api.languages import detect_language, vocabulary
from repofill_index.api.syntax import CodeTokens, TokenRole, closers_after, read_tokens

# Patterns are cached, since the same fixes are retrieved as the cursor moves about a file.
_CACHED_PATTERNS = 500
# An example with more tokens, surroundings included, is data, and too deep to match.
_MAX_TOKENS = 200

OperandKey = tuple[str, ...]


class Shape(Enum):
    """What kind of syntax a pattern's core is, and so what it can match."""

    OPERAND = auto()
    ARGUMENTS = auto()
    LINES = auto()
    TOKENS = auto()
    """A part of a statement or a declaration, such as a modifier."""


@dataclass(frozen=True)
class EditPattern:
    fix: PastFix
    old: CodeTokens
    new: CodeTokens
    own: range
    """The old tokens of the changed lines or, where lines were added, of their two neighbours."""
    change: range
    """The old tokens from the first that differs to the last."""
    core: range
    """The change, widened to a whole node. It starts at the same token in both versions."""
    shape: Shape

    @cached_property
    def new_core(self) -> range:
        return range(self.core.start, self.core.stop + len(self.new.texts) - len(self.old.texts))

    @cached_property
    def old_texts(self) -> list[str]:
        return [self.old.texts[place] for place in self.core]

    @cached_property
    def new_texts(self) -> list[str]:
        return [self.new.texts[place] for place in self.new_core]

    @cached_property
    def holes(self) -> frozenset[Span]:
        """The operands that the change kept, which therefore match any other operand."""
        kept = {operand_key(self.new, span) for span in _within(self.new, self.new_core)}
        spans = _within(self.old, self.core)
        return frozenset(span for span in spans if operand_key(self.old, span) in kept)

    @cached_property
    def dropped(self) -> dict[str, TokenRole]:
        """The tokens that the change removed, except variables. Only code with these can match."""
        places = set(self.change).difference(*(range(*span) for span in self.holes))
        found = {self.old.texts[place]: self.old.roles[place] for place in sorted(places)}
        return {text: role for text, role in found.items() if role is not TokenRole.VARIABLE}

    @cached_property
    def added(self) -> dict[str, TokenRole]:
        found = {self.new.texts[place]: self.new.roles[place] for place in self.new_core}
        return {text: role for text, role in found.items() if text not in self.old_texts}

    @property
    def replaces_name(self) -> bool:
        """Whether the change replaces a name, which is then wrong wherever it stands."""
        is_word = any(text.isidentifier() and len(text) > 2 for text in self.dropped)
        return is_word and self.shape is not Shape.LINES

    @property
    def adds_lines(self) -> bool:
        return self.shape is Shape.LINES and not self.core

    @property
    def adds_guard(self) -> bool:
        return self.adds_lines and self.new_texts[0] in vocabulary.GUARD_KEYWORDS

    @property
    def is_reordering(self) -> bool:
        return sorted(self.old_texts) == sorted(self.new_texts)

    def swaps(self, role: TokenRole) -> bool:
        """Whether the change replaces just one token, which has this role."""
        return len(self.core) == len(self.new_core) == 1 and self.old.roles[self.core[0]] is role

    def distance_from_change(self, place: int) -> int:
        """How far an old token is from the change: 1 beside it, and 0 or less within it."""
        return max(self.change.start - place, place + 1 - self.change.stop)


def operand_key(code: CodeTokens, span: Span) -> OperandKey:
    """A key for comparing operands, in which a member or a key differs from a variable."""
    role = code.roles[span[0]]
    mark = "." if role is TokenRole.MEMBER else ":" if role is TokenRole.KEY else ""
    return mark, *code.texts[span[0] : span[1]]


@lru_cache(maxsize=_CACHED_PATTERNS)
def pattern_of(fix: PastFix) -> EditPattern | None:
    """A fix's pattern. None if it needs another hunk to close a bracket, or is in a string."""
    old, (first, last), closers = _read(fix, fix.hunk.before)
    new, (_, new_last), new_closers = _read(fix, fix.hunk.after)
    is_alone = (old.texts[:first], old.texts[last:]) == (new.texts[:first], new.texts[new_last:])
    if not is_alone or closers != new_closers or old.texts == new.texts:
        return None
    if not 0 < len(old.texts) <= _MAX_TOKENS:
        return None
    before = [(old.texts[place], old.margins.get(place)) for place in range(first, last)]
    after = [(new.texts[place], new.margins.get(place)) for place in range(first, new_last)]
    same = Prefix.similarity(before, after)
    change = range(first + same, last - Postfix.similarity(before[same:], after[same:]))
    own = range(first, last)
    if not (before and after):
        # A line beyond a blank line doesn't count as a neighbour.
        start = old.line_at(first - 1).first if any(fix.hunk.above[-1:]) else first
        around = range(start, old.line_at(last).last if any(fix.hunk.below[:1]) else last)
        return EditPattern(fix, old, new, own or around, own, own, Shape.LINES)
    return EditPattern(fix, old, new, own, change, *_core(old, new, own, change))


def _read(fix: PastFix, lines: tuple[str, ...]) -> tuple[CodeTokens, Span, str]:
    """One version's tokens, the span of its changed lines, and the closers that it lacks."""
    parts = fix.hunk.heads, fix.hunk.above, lines, fix.hunk.below
    heads, above, own, below = ("".join(f"{line}\n" for line in part) for part in parts)
    text = heads + above + own + below
    closers = closers_after(detect_language(fix.path), text)
    code = read_tokens(fix.path, f"{text}{closers}\n", (len(heads), len(text)), fix.file_names)
    return code, code.places_within(len(heads + above), len(heads + above + own)), closers


def _core(old: CodeTokens, new: CodeTokens, own: range, change: range) -> tuple[range, Shape]:
    growth = len(new.texts) - len(old.texts)
    shapes = (Shape.OPERAND, old.operands, new.operands), (Shape.ARGUMENTS, old.lists, new.lists)
    nodes = [
        (range(start, end), shape)
        for shape, spans, new_spans in shapes
        for start, end in spans
        if own.start <= start <= change.start and change.stop <= end <= own.stop
        if (start, end + growth) in new_spans and old.margins.get(start) == new.margins.get(start)
    ]
    if nodes:
        return min(nodes, key=lambda node: (len(node[0]), node[0].start))
    has_same_lines = [*old.margins.values()] == [*new.margins.values()]
    return (_closed(old, own, change), Shape.TOKENS) if has_same_lines else (own, Shape.LINES)


def _closed(code: CodeTokens, own: range, change: range) -> range:
    """Widens a change to the end of the calls that it opens, so that all arguments must match."""
    ends = (end for start, end in code.lists if start in change and end <= own.stop)
    return range(change.start, max([change.stop, *ends]))


def _within(code: CodeTokens, places: range) -> list[Span]:
    return [(start, end) for start, end in code.operands if start in places and end - 1 in places]
