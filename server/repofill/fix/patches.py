"""Patches, from either source, in one order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from typing import Literal

from repofill.fix.anchors import is_plausible
from repofill.fix.carrying import carry
from repofill.fix.evidence import chances, log_odds
from repofill.fix.fitting import fits
from repofill.fix.matching import PatternMatch, find_matches
from repofill.fix.pattern import pattern_of
from repofill.fix.precedents import RetrievedFix
from repofill.fix.target import Target
from repofill_index.api.files import LineEdit
from repofill_index.api.history import MAX_REMOVED_LINES, PastFix

# The default threshold. A score estimates the chance that the patch is the fix that will be made.
# From here on, three in five were right in the repositories that the scores were fitted on.
MIN_SCORE = 0.5
MAX_PATCHES = 5
# With its surroundings. Matching recurses for each token, and more than this is data.
MAX_PATTERN_TOKENS = 200

_Votes = dict[LineEdit, list[tuple[float, PastFix]]]


@dataclass(frozen=True, slots=True)
class Patch:
    edit: LineEdit
    fix: PastFix
    """What it was learned from."""
    score: float
    source: Literal["history", "model"]


def carried_patches(
    target: Target, precedents: Sequence[RetrievedFix], least: float = MIN_SCORE
) -> list[Patch]:
    """The past edits that apply here, best first."""
    # A long selection may hold several mistakes, whose patches are no rivals.
    is_one_place = len(target.selected) <= MAX_REMOVED_LINES
    places: dict[int, _Votes] = defaultdict(lambda: defaultdict(list))
    for precedent in precedents:
        for match, edit in edits_like(precedent.fix, target):
            vote = log_odds(match, edit, precedent, target), precedent.fix
            places[0 if is_one_place else edit.start][edit].append(vote)
    patches = (patch for votes in places.values() for patch in _scored(target, votes))
    return best_patches(target, patches, least)


def best_patches(target: Target, patches: Iterable[Patch], least: float = MIN_SCORE) -> list[Patch]:
    """Each edit once, and only those that leave the file sound."""
    distinct: dict[LineEdit, Patch] = {}
    for patch in sorted(patches, key=lambda patch: -patch.score):
        if patch.score >= least:
            distinct.setdefault(patch.edit, patch)
    if not distinct or target.is_prose:
        return []
    sound = (patch for patch in distinct.values() if target.stays_sound(patch.edit))
    return list(islice(sound, MAX_PATCHES))


def _scored(target: Target, votes: _Votes) -> Iterator[Patch]:
    scores = chances([[vote for vote, _ in some] for some in votes.values()])
    for (edit, some), score in zip(votes.items(), scores, strict=True):
        yield Patch(target.in_file(edit), max(some, key=itemgetter(0))[1], score, "history")


def edits_like(fix: PastFix, target: Target) -> Iterator[tuple[PatternMatch, LineEdit]]:
    if not target.span:
        return
    pattern, code, offset = pattern_of(fix), target.window, target.window_start
    if len(pattern.old.texts) > MAX_PATTERN_TOKENS or pattern.old.texts == pattern.new.texts:
        return
    if not (pattern.dropped.issubset(code.texts) and pattern.is_complete):
        return
    found = find_matches(pattern, code, target.span.start - offset, target.span[-1] - offset)
    matches = [match for match in found if is_plausible(match) and fits(match, target)]
    for match in matches:
        if edit := carry(matches if pattern.is_plain_replacement else [match], target):
            yield match, edit
