"""The chance that a change is wanted at a like place, by logistic regression."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from rapidfuzz import fuzz

from repofill.next_edit.examples import names_in
from repofill.next_edit.offer import Search
from repofill.next_edit.proposals import ExampleGroup, Proposal, Site

_HABIT_EXAMPLES = 12
# About as long as the work on one commit, which the weights were fitted on.
_LATELY_SECONDS = 600
_CLOSE_LIKENESS = 0.05


class RepeatFeatures(NamedTuple):
    """A proposal's features, or their weights. Most counts are held as their logarithms."""

    prior: float
    examples: float
    examples_agree: float
    """How alike the lines of the last two were."""
    age: float
    """How many edits have come since the last example."""
    only_adds: float
    only_drops: float
    added_tokens: float
    old_size: float
    passed_over: float
    all_lately: float
    """How many examples of any change there have been lately."""
    repetitive: float
    """The share of the user's last edits that were repeats."""
    is_found_twice: float
    """By its syntax and by its text."""
    support: float
    is_unsupported: float
    """There are several examples, and no two give this edit."""
    shared_words: float
    lacking: float
    likeness: float
    has_same_margin: float
    equals: float
    """Sites in its file that are as like the examples."""
    sites_between: float
    """Sites in its file that are nearer to the user."""
    distance: float
    is_skipped: float
    """It lies between two examples."""
    is_above: float
    is_unvisited: float
    has_spread: float
    """It is in another file, and the examples come from several."""
    files: float
    """Those with as good a site."""
    is_carried: float
    """Two examples give it, but only with this place's own names."""
    missing_names: float
    """Those that all the examples' lines have, and this one lacks."""
    moves_lines: float
    rewritten: float
    """The share of the last example's text that it changed."""


class FileSites(NamedTuple):
    path: str
    text: str
    origin: int
    """Where the user is, or last was."""
    sites: Sequence[Site]
    """The nearest first, and those ahead before those behind."""
    rivals: int = 1
    """Other files with as good a site, and itself."""


# In log-odds, fitted by `python -m benchmarks train repeats`.
WEIGHTS = RepeatFeatures(
    prior=-1.53,
    examples=0.87,
    examples_agree=0.85,
    age=-0.35,
    only_adds=-0.78,
    only_drops=-0.89,
    added_tokens=-0.52,
    old_size=0.14,
    passed_over=-0.36,
    all_lately=-0.30,
    repetitive=1.40,
    is_found_twice=0.64,
    support=-0.56,
    is_unsupported=-1.19,
    shared_words=0.64,
    lacking=-0.61,
    likeness=1.73,
    has_same_margin=0.39,
    equals=-0.35,
    sites_between=-0.18,
    distance=-0.13,
    is_skipped=-1.23,
    is_above=-1.43,
    is_unvisited=-1.69,
    has_spread=0.51,
    files=-0.36,
    is_carried=-0.50,
    missing_names=-0.42,
    moves_lines=-0.12,
    rewritten=-0.08,
)


def chance_of(features: RepeatFeatures) -> float:
    odds = sum(value * weight for value, weight in zip(features, WEIGHTS, strict=True))
    return (1 + math.tanh(odds / 2)) / 2


def features_of(
    search: Search, group: ExampleGroup, file: FileSites, site: Site, proposal: Proposal
) -> RepeatFeatures:
    examples, last, habit = group.examples, group.last, search.examples[-_HABIT_EXAMPLES:]
    (removed, added), is_elsewhere = last.diff, file.path != last.edit.path
    first_in = {example.edit.path: example.edit.start for example in reversed(examples)}
    first = first_in.get(file.path, file.origin)
    lines = [" ".join(example.before).strip() for example in examples[-2:]]
    later = {each.edit.number for each in search.examples if each.edit.number > last.edit.number}
    lately = search.examples[-1].edit.time - _LATELY_SECONDS
    return RepeatFeatures(
        prior=1,
        examples=math.log(len(examples)),
        examples_agree=fuzz.ratio(lines[0], lines[-1]) / 100 * (len(examples) > 1),
        age=len(later),
        only_adds=not removed,
        only_drops=not added,
        added_tokens=math.log1p(len(added)),
        old_size=math.log1p(max((len(c.old.strip()) for c in group.contexts), default=0)),
        passed_over=min(3, sum(each == last.diff for each in search.passed_over.values())),
        all_lately=math.log(sum(each.edit.time >= lately for each in search.examples)),
        repetitive=1 - (len({each.diff for each in habit}) + 1) / (len(habit) + 1),
        is_found_twice=min(proposal.votes, proposal.support) > 0,
        support=math.log(proposal.support or 1),
        is_unsupported=len(examples) > 1 and max(proposal.votes, proposal.support) < 2,
        shared_words=math.log1p(len(names_in(" ".join(chain(*proposal.shared))))),
        lacking=math.log1p(proposal.lacking),
        likeness=site.likeness,
        has_same_margin=site.margin in group.margins,
        equals=math.log(sum(s.likeness >= site.likeness - _CLOSE_LIKENESS for s in file.sites)),
        sites_between=math.log1p(file.sites.index(site)),
        distance=math.log1p(abs(site.start - file.origin) / 200) * (not is_elsewhere),
        is_skipped=first < site.start < file.origin,
        is_above=site.start < min(first, file.origin),
        is_unvisited=all(example.edit.path != file.path for example in search.examples),
        has_spread=is_elsewhere and len(first_in) > 1,
        files=math.log(file.rivals),
        is_carried=proposal.votes > 1 and proposal.support < 2,
        missing_names=math.log1p(len(group.names - names_in(site.line))) * (len(examples) > 1),
        moves_lines=not (last.before and last.after),
        rewritten=1 - fuzz.ratio(lines[-1], " ".join(last.after).strip()) / 100,
    )
