"""Lays a pattern over other code: its core wholly, and its surroundings as far as they agree."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from repofill.fix.code import Code, Span
from repofill.fix.pattern import EditPattern
from repofill_index.api.history import ACCESSORS, CLOSERS, LINE_BREAK, is_literal, is_name
from repofill_index.api.languages import RESERVED

# How much it says that a token is the same in both places. Variables are named freely.
NAME_WEIGHT = 1.0
LITERAL_WEIGHT = 0.7
VARIABLE_WEIGHT = 0.5
KEYWORD_WEIGHT = 0.4
MARK_WEIGHT = 0.15
# A variable that stands for another still shows the same shape. Anything else is a difference.
RENAMING_WEIGHT = 0.2
SWAP_WEIGHT = -0.3


class MatchStep(NamedTuple):
    """Tokens of the pattern, and those that stand for them."""

    past: Span
    here: Span
    is_same: bool
    weight: float


class _Path(NamedTuple):
    weight: float
    steps: tuple[MatchStep, ...]


@dataclass(frozen=True, slots=True)
class PatternMatch:
    pattern: EditPattern
    site: Span
    """What stands for the core."""
    core: tuple[MatchStep, ...]
    left: tuple[MatchStep, ...]
    right: tuple[MatchStep, ...]
    """Both lead away from the core."""
    bindings: dict[tuple[str, ...], Span]
    """By `binding_key`."""

    @property
    def steps(self) -> tuple[MatchStep, ...]:
        return self.core + self.left + self.right

    @property
    def is_whole(self) -> bool:
        """Whether it reaches both ends of the past fix's own lines."""
        pattern = self.pattern
        start = self.left[-1].past[0] if self.left else pattern.start
        end = self.right[-1].past[1] if self.right else pattern.old_end
        return start <= pattern.own[0] and end >= pattern.own[1]


def find_matches(pattern: EditPattern, code: Code, first: int, last: int) -> Iterator[PatternMatch]:
    """Those whose core touches the lines of the code from index `first` to `last`."""
    walker = _Walker(pattern, code)
    low, high = code.breaks[first], code.breaks[last + 1]
    # A core of several lines may start above the first.
    lines_above = max(0, len(pattern.fix.hunk.before) - 1)
    earliest = max(1, code.breaks[max(0, first - lines_above)])
    for start in range(earliest, min(high + 2, len(code.texts))):
        if not _may_start(pattern, code, start):
            continue
        core = walker.through_core(pattern.start, start)
        if core is None:
            continue
        end = core.steps[-1].here[1] if core.steps else start
        is_outside = end <= low + bool(core.steps) or start > high - bool(core.steps)
        if end >= len(code.texts) or (is_outside and not pattern.adds_lines):
            continue
        if pattern.removes_lines and LINE_BREAK not in code.texts[end - 1 : end + 1]:
            continue
        left = walker.outwards(pattern.start, start, -1).steps
        right = walker.outwards(pattern.old_end, end, 1).steps
        # Or else the change would land in the middle of an expression.
        if not right and pattern.old.texts[pattern.old_end] in CLOSERS and not pattern.dropped:
            continue
        if match := _consistent(pattern, code, (start, end), core.steps, left, right):
            yield match


def binding_key(code: Code, start: int, end: int) -> tuple[str, ...]:
    """A member is not the variable of the same name."""
    return ("." if code.texts[start - 1] in ACCESSORS else "", *code.texts[start:end])


def _weight_of(code: Code, place: int) -> float:
    text = code.texts[place]
    if place in code.variables:
        return VARIABLE_WEIGHT
    if is_name(text):
        return NAME_WEIGHT
    if is_literal(text):
        return LITERAL_WEIGHT
    return KEYWORD_WEIGHT if text.isidentifier() else MARK_WEIGHT


def _may_start(pattern: EditPattern, code: Code, start: int) -> bool:
    """Whole lines go only where whole lines are, and a member only where a member is."""
    texts, place = pattern.old.texts, pattern.start
    if pattern.adds_lines or pattern.removes_lines:
        side = int(texts[place - 1] == LINE_BREAK and texts[place] != LINE_BREAK)
        return code.texts[start - side] == LINE_BREAK
    return (texts[place - 1] in ACCESSORS) == (code.texts[start - 1] in ACCESSORS)


class _Walker:
    """Finds the heaviest way along both texts, and remembers it for each pair of places."""

    def __init__(self, pattern: EditPattern, code: Code) -> None:
        self._pattern = pattern
        self._code = code
        self._cores: dict[tuple[int, int], _Path | None] = {}
        self._surroundings: dict[tuple[int, int, int], _Path] = {}

    def through_core(self, past: int, here: int) -> _Path | None:
        if past == self._pattern.old_end:
            return _Path(0.0, ())
        if (past, here) not in self._cores:
            best, best_weight = None, 0.0
            for step in self._steps(past, here, 1):
                if not (step.is_same or self._may_vary(step)):
                    continue
                rest = self.through_core(step.past[1], step.here[1])
                if rest is None:
                    continue
                weight = step.weight + rest.weight
                end = (rest.steps or (step,))[-1].here[1]
                # An expression at the core's end reaches as far as what follows it suggests.
                with_next = weight + self.outwards(self._pattern.old_end, end, 1).weight
                if best is None or with_next > best_weight:
                    best, best_weight = _Path(weight, (step, *rest.steps)), with_next
            self._cores[past, here] = best
        return self._cores[past, here]

    def outwards(self, past: int, here: int, direction: int) -> _Path:
        if (known := self._surroundings.get((past, here, direction))) is not None:
            return known
        best, far = _Path(0.0, ()), int(direction > 0)
        for step in self._steps(past, here, direction):
            rest = self.outwards(step.past[far], step.here[far], direction)
            if step.weight + rest.weight > best.weight:
                best = _Path(step.weight + rest.weight, (step, *rest.steps))
        self._surroundings[past, here, direction] = best
        return best

    def _may_vary(self, step: MatchStep) -> bool:
        is_renaming = step.weight == RENAMING_WEIGHT and step.here[1] - step.here[0] == 1
        return step.past in self._pattern.kept or (
            is_renaming and step.here[0] in self._code.variables
        )

    def _steps(self, past: int, here: int, direction: int) -> Iterator[MatchStep]:
        """From a boundary between tokens in each text."""
        old, code, back = self._pattern.old, self._code, int(direction < 0)
        mine, theirs = past - back, here - back
        if not (0 <= mine < len(old.texts) and 0 <= theirs < len(code.texts)):
            return
        if old.texts[mine] == code.texts[theirs]:
            yield MatchStep((mine, mine + 1), (theirs, theirs + 1), True, _weight_of(old, mine))
        for past_reach in old.reaches.get((past, direction), ()):
            start, end = (past_reach, past) if back else (past, past_reach)
            is_variable = end - start == 1 and start in old.variables
            if end - start == 1 and old.texts[start] in RESERVED:
                continue
            for reach in code.reaches.get((here, direction), ()):
                span = (reach, here) if back else (here, reach)
                goes_on = old.texts[past_reach - back] == code.texts[reach - back]
                if not (goes_on or (start, end) in self._pattern.kept or is_variable):
                    continue
                key, other = binding_key(old, start, end), binding_key(code, *span)
                if key[0] == other[0] and key != other:
                    is_renaming = is_variable and span in code.operands and goes_on
                    is_renaming |= is_variable and len(other) == 2 and span[0] in code.variables
                    weight = RENAMING_WEIGHT if is_renaming else SWAP_WEIGHT
                    yield MatchStep((start, end), span, False, weight)


def _consistent(
    pattern: EditPattern,
    code: Code,
    site: Span,
    core: tuple[MatchStep, ...],
    left: tuple[MatchStep, ...],
    right: tuple[MatchStep, ...],
) -> PatternMatch | None:
    """One name stands for one other throughout. Where that breaks off the core, the match ends."""
    old = pattern.old
    bindings: dict[tuple[str, ...], Span] = {}
    sources: dict[tuple[str, ...], tuple[str, ...]] = {}

    def bind(step: MatchStep, in_core: bool) -> bool:
        start, end = step.past
        is_plain_literal = end - start == 1 and is_literal(old.texts[start]) and not in_core
        if is_plain_literal or (step.is_same and start not in old.variables):
            return True
        key, other = binding_key(old, start, end), binding_key(code, *step.here)
        if binding_key(code, *bindings.get(key, step.here)) != other:
            return False
        if sources.setdefault(other, key) != key:
            return False
        bindings.setdefault(key, step.here)
        return True

    if not all(bind(step, True) for step in core):
        return None
    ends = {-1: len(left), 1: len(right)}
    changed = {*pattern.old_core, *pattern.new_core}
    reordered = set(sources) if pattern.is_reordering else set()
    # The nearest go first, from both sides.
    for distance in range(max(ends.values())):
        for side, steps in ((1, right), (-1, left)):
            if distance < ends[side] and not bind(steps[distance], False):
                past, here, *_ = steps[distance]
                # Names that are crossed between the core and its surroundings are in order here.
                is_crossed = binding_key(code, *here) in reordered
                if old.texts[past[0]] in changed and (is_crossed or past[0] in range(*pattern.own)):
                    return None
                ends[side] = distance
    return PatternMatch(pattern, site, core, left[: ends[-1]], right[: ends[1]], bindings)
