"""Matches a pattern to other code: all of its core, and its surroundings as far as they agree."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, zip_longest
from typing import NamedTuple

from repofill.rewrite.patterns.pattern import EditPattern, OperandKey, Shape, operand_key
from repofill.rewrite.patterns.target import Target
from repofill.rewrite.replacement import Span
from repofill_index.api.syntax import CodeTokens, TokenRole

# The evidence from a token that is the same in both places, by its role. Other names count 1.
_WEIGHTS = {
    TokenRole.LITERAL: 0.7,
    TokenRole.VARIABLE: 0.5,
    TokenRole.KEYWORD: 0.4,
    TokenRole.SIGN: 0.15,
}
# The evidence from one variable in the place of another, and from any other difference.
_RENAMING_WEIGHT, _SWAP_WEIGHT = 0.2, -0.3


class MatchStep(NamedTuple):
    """Some tokens of the pattern, and the tokens of the target that they match."""

    past: Span
    here: Span
    is_same: bool
    weight: float


_Steps = tuple[MatchStep, ...]


@dataclass(frozen=True, slots=True)
class PatternMatch:
    pattern: EditPattern
    target: Target
    site: Span
    """The target's tokens that match the pattern's core."""
    steps: _Steps
    """All matched pairs, those of the core first."""
    bindings: dict[OperandKey, Span]

    @property
    def weight(self) -> float:
        return _weight(self.steps)

    @property
    def sides(self) -> tuple[list[MatchStep], list[MatchStep]]:
        """The steps before the change and those after it, within the example's own lines."""
        own, change = self.pattern.own, self.pattern.change
        steps = [step for step in self.steps if step.past[0] in own]
        left = [step for step in steps if step.past[1] <= change.start]
        return left, [step for step in steps if step.past[0] >= change.stop]


def find_matches(pattern: EditPattern, target: Target) -> Iterator[PatternMatch]:
    """The matches whose core touches the selected lines, in order."""
    code, walker, core = target.code, _Walker(pattern, target.code), pattern.core
    low, high = target.lines[0].first, target.lines[-1].last
    # A core of several lines may start above the selection.
    row = code.lines.index(target.lines[0]) - max(0, len(pattern.fix.hunk.before) - 1)
    starts = range(code.lines[max(0, row)].first, high) if core else range(low, high + 1)
    for start in filter(code.starts_line, starts) if pattern.shape is Shape.LINES else starts:
        paths = [
            (end, steps, walker.outwards(core.stop, end, 1))
            for end, steps in walker.through_core(core.start, start).items()
            if (end > low or not core) and _has_shape(code, (start, end), pattern.shape)
        ]
        if paths:
            end, steps, right = max(paths, key=lambda path: _weight(path[1] + path[2]))
            left = walker.outwards(core.start, start, -1)
            if match := _consistent(pattern, target, (start, end), steps, (right, left)):
                yield match


def _has_shape(code: CodeTokens, span: Span, shape: Shape) -> bool:
    if shape is Shape.LINES:
        return code.starts_line(span[1])
    return shape is Shape.TOKENS or span in (
        code.lists if shape is Shape.ARGUMENTS else code.operands
    )


def _weight(steps: _Steps) -> float:
    return sum(step.weight for step in steps)


class _Walker:
    """Finds the best-scoring alignment of both texts, by memoised recursion."""

    def __init__(self, pattern: EditPattern, code: CodeTokens) -> None:
        self._pattern, self._code = pattern, code
        self.through_core, self.outwards = cache(self._through_core), cache(self._outwards)

    def _through_core(self, past: int, here: int) -> dict[int, _Steps]:
        """The best alignments of the rest of the core, by where they end in the target."""
        if past == self._pattern.core.stop:
            return {here: ()}
        paths = [
            (end, (step, *rest))
            for step in self._steps(past, here, 1)
            if step.is_same or step.past in self._pattern.holes or self._is_variable(step)
            for end, rest in self.through_core(step.past[1], step.here[1]).items()
        ]
        return dict(sorted(paths, key=lambda path: _weight(path[1])))

    def _outwards(self, past: int, here: int, direction: int) -> _Steps:
        far = int(direction > 0)
        paths = [
            (step, *self.outwards(step.past[far], step.here[far], direction))
            for step in self._steps(past, here, direction)
        ]
        return max([(), *paths], key=_weight)

    def _is_variable(self, step: MatchStep) -> bool:
        return _is_variable(self._pattern.old, step.past) and _is_variable(self._code, step.here)

    def _steps(self, past: int, here: int, direction: int) -> Iterator[MatchStep]:
        """The possible next steps, from a boundary between tokens in each text."""
        old, code, back = self._pattern.old, self._code, int(direction < 0)
        mine, theirs = (past - back, past - back + 1), (here - back, here - back + 1)
        text = old.text_at(mine[0])
        is_same = text and text == code.text_at(theirs[0])
        if is_same and operand_key(old, mine) == operand_key(code, theirs):
            yield MatchStep(mine, theirs, True, _WEIGHTS.get(old.roles[mine[0]], 1.0))
        reaches = code.reaches.get((here, direction), ())
        for past_reach in old.reaches.get((past, direction), ()) if reaches else ():
            span = min(past, past_reach), max(past, past_reach)
            if span == mine and old.roles[span[0]] is TokenRole.KEYWORD:
                continue
            is_variable, following = _is_variable(old, span), old.text_at(past_reach - back)
            for reach in reaches:
                goes_on = following == code.text_at(reach - back)
                if goes_on or is_variable or span in self._pattern.holes:
                    other = min(here, reach), max(here, reach)
                    key, other_key = operand_key(old, span), operand_key(code, other)
                    if key[0] == other_key[0] and key != other_key:
                        is_renaming = is_variable and (goes_on or _is_variable(code, other))
                        weight = _RENAMING_WEIGHT if is_renaming else _SWAP_WEIGHT
                        yield MatchStep(span, other, False, weight)


def _is_variable(code: CodeTokens, span: Span) -> bool:
    return span[1] - span[0] == 1 and code.roles[span[0]] is TokenRole.VARIABLE


def _consistent(
    pattern: EditPattern, target: Target, site: Span, core: _Steps, sides: tuple[_Steps, _Steps]
) -> PatternMatch | None:
    """The match, cut short where one name would stand for two. None if that is in the core."""
    old, code, steps = pattern.old, target.code, list[MatchStep]()
    bindings: dict[OperandKey, Span] = {}
    sources: dict[OperandKey, OperandKey] = {}
    ended: set[bool] = set()
    # The steps nearest to the core are bound first, from both sides in turn.
    for step in filter(None, chain(core, *zip_longest(*sides))):
        place, is_left = step.past[0], step.past[0] < pattern.core.start
        if is_left in ended:
            continue
        key, other = operand_key(old, step.past), operand_key(code, step.here)
        is_literal = len(key) == 2 and old.roles[place] is TokenRole.LITERAL
        if _is_variable(old, step.past) or not (step.is_same or (is_literal and step not in core)):
            bound = operand_key(code, bindings.get(key, step.here))
            if bound != other or sources.setdefault(other, key) != key:
                is_changed = key[1] in pattern.old_texts + pattern.new_texts
                # A conflict over a changed name shows that this place lacks the example's fault.
                if is_changed and (place in pattern.own or pattern.is_reordering):
                    return None
                ended.add(is_left)
                continue
            bindings.setdefault(key, step.here)
        steps.append(step)
    return PatternMatch(pattern, target, site, tuple(steps), bindings)
