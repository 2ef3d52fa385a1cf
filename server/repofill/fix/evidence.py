"""How likely a carried edit is to be the right one."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from repofill.fix.matching import Match, weight_of
from repofill.fix.precedents import Precedent
from repofill.fix.target import Target
from repofill_index.history.mining import PastFix
from repofill_index.workspace.text import LineEdit


@dataclass(frozen=True, slots=True)
class Vote:
    fix: PastFix
    odds: float


def strength(match: Match, precedent: Precedent, target: Target) -> Vote | None:
    old, own = match.pattern.old, range(*match.pattern.own)
    steps = [step for step in match.core + match.left + match.right if step.past[0] in own]
    agreed = sum(weight_of(old, step.past[0]) for step in steps if step.weight > 0)
    share = agreed / (sum(weight_of(old, place) for place in own) or 1)
    return Vote(precedent.fix, math.exp(10 * (share - 0.9)))


def chances(votes: Mapping[LineEdit, Sequence[Vote]]) -> Iterator[tuple[LineEdit, PastFix, float]]:
    for edit, some in votes.items():
        best = max(some, key=lambda vote: vote.odds)
        yield edit, best.fix, best.odds / (1 + best.odds)
