"""Scores and ranks patches, whether they come from history or from the model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter
from typing import Literal

from repofill.quick_fix.evidence import chances, log_odds
from repofill.quick_fix.retrieval import RetrievedFix
from repofill.rewrite.patterns.apply_pattern import edits_like
from repofill.rewrite.patterns.matching import PatternMatch
from repofill.rewrite.patterns.target import Target
from repofill.rewrite.replacement import Replacement
from repofill.rewrite.validator import Intent, Validator
from repofill_index.api.files import LineEdit
from repofill_index.api.history import MAX_REMOVED_LINES, PastFix
from repofill_index.api.syntax import NameQueries, TokenRole

# The default threshold. A score estimates the chance that the patch is the fix that will be made.
MIN_SCORE = 0.5
MAX_PATCHES = 5

_Votes = dict[LineEdit, list[tuple[float, PatternMatch]]]


@dataclass(frozen=True, slots=True)
class Patch:
    edit: LineEdit
    fix: PastFix
    """The past fix that the patch was learned from."""
    score: float
    source: Literal["history", "model"]
    intent: Intent = field(compare=False)


def history_patches(target: Target, precedents: Sequence[RetrievedFix]) -> Iterator[Patch]:
    """The past edits that apply here, not yet validated."""
    # A long selection may hold several mistakes, whose patches don't compete.
    is_one_place = len(target.lines) <= MAX_REMOVED_LINES
    places: dict[int, _Votes] = defaultdict(lambda: defaultdict(list))
    for precedent in precedents:
        for match, edit in edits_like(precedent.fix, target):
            vote = log_odds(match, edit, precedent), match
            places[0 if is_one_place else edit.start][edit].append(vote)
    for votes in places.values():
        scores = chances([[vote for vote, _ in some] for some in votes.values()])
        for (edit, some), score in zip(votes.items(), scores, strict=True):
            pattern = max(some, key=itemgetter(0))[1].pattern
            intent = intent_of(pattern.added, pattern.fix.file_names)
            yield Patch(edit, pattern.fix, score, "history", intent)


def intent_of(written: Mapping[str, TokenRole], file_names: Sequence[str]) -> Intent:
    """Which names must exist here. One that the example's file lacks too is taken as built in."""
    free = {name for name, role in written.items() if role in (TokenRole.VARIABLE, TokenRole.NAME)}
    unseen = {name for name in free if written[name] is TokenRole.NAME} - {*file_names}
    return Intent(may_lack=frozenset(unseen), needs=frozenset(free - unseen))


def best_patches(
    names: NameQueries, target: Target, patches: Iterable[Patch], least: float = MIN_SCORE
) -> list[Patch]:
    """The distinct patches that pass the validator, the best first."""

    def is_valid(patch: Patch) -> bool:
        replacements = [Replacement.of(patch.edit, target.text)]
        return not Validator(names, target.path, target.text, replacements).objections(patch.intent)

    distinct: dict[LineEdit, Patch] = {}
    for patch in sorted(patches, key=lambda patch: -patch.score):
        if patch.score >= least:
            distinct.setdefault(patch.edit, patch)
    return list(islice(filter(is_valid, distinct.values()), MAX_PATCHES))
