"""Patches, from either source, in one order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from repofill.fix.carrying import carry
from repofill.fix.evidence import Vote, chances, strength
from repofill.fix.matching import find_matches
from repofill.fix.pattern import pattern_of
from repofill.fix.precedents import Precedent
from repofill.fix.target import Target
from repofill_index.history.mining import PastFix
from repofill_index.workspace.text import LineEdit

# The default threshold. A score estimates the chance that the patch is the fix that will be made.
MIN_SCORE = 0.3
MAX_PATCHES = 5


@dataclass(frozen=True, slots=True)
class Patch:
    edit: LineEdit
    fix: PastFix
    """What it was learned from."""
    score: float
    source: Literal["history", "model"]


def carried_patches(
    target: Target, precedents: Sequence[Precedent], least: float = MIN_SCORE
) -> list[Patch]:
    """The past edits that apply here, best first."""
    code, offset = target.window, target.window_start + 1
    present = frozenset(code.texts)
    votes: dict[LineEdit, list[Vote]] = defaultdict(list)
    for precedent in precedents:
        pattern = pattern_of(precedent.fix)
        if not pattern.dropped <= present:
            continue
        for match in find_matches(pattern, code, target.first - offset, target.last - offset):
            vote = strength(match, precedent, target)
            if vote is not None and (edit := carry(match, target)):
                votes[edit].append(vote)
    patches = (Patch(edit, fix, score, "history") for edit, fix, score in chances(votes))
    return best_patches(target, patches, least)


def best_patches(target: Target, patches: Iterable[Patch], least: float = MIN_SCORE) -> list[Patch]:
    """Each edit once, and none that adds a syntax error."""
    distinct: dict[LineEdit, Patch] = {}
    for patch in sorted(patches, key=lambda patch: -patch.score):
        if patch.score >= least:
            distinct.setdefault(patch.edit, patch)
    sound = (patch for patch in distinct.values() if target.stays_sound(patch.edit))
    return list(islice(sound, MAX_PATCHES))
