"""The chance that a change is wanted at a similar place, by logistic regression."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from rapidfuzz import fuzz

from repofill.next_edit.offer import Search
from repofill.next_edit.proposals import ExampleGroup, Proposal, Site
from repofill.rewrite.replacement import names_in

_HABIT_EXAMPLES = 12
# About as long as the work on one commit, which the weights were fitted on.
_RECENT_SECONDS = 600
_SIMILARITY_MARGIN = 0.05


class RepeatFeatures(NamedTuple):
    """A proposal's features, or their weights. Most counts are held as their logarithms."""

    prior: float
    examples: float
    examples_agree: float
    """Similarity of the last two examples' lines, 0 to 1."""
    age: float
    """How many edits have come since the last example."""
    only_adds: float
    only_drops: float
    added_tokens: float
    replaced_length: float
    passed_over: float
    recent_examples: float
    """How many examples of any change there have been recently."""
    repeat_share: float
    """The share of the user's last edits that were repeats."""
    is_found_twice: float
    """Both the syntax matcher and a text substitution give this edit."""
    support: float
    is_unsupported: float
    """There are several examples, and no two give this edit."""
    shared_words: float
    missing_context: float
    similarity: float
    has_same_margin: float
    similar_sites: float
    """How many sites in the file are at least as similar to the examples."""
    sites_between: float
    """How many sites in the file are nearer to the cursor."""
    distance: float
    is_skipped: float
    """The site lies between the first example and the cursor, so the user went past it."""
    is_above: float
    is_unvisited: float
    has_spread: float
    """The site is in another file, and the examples come from several."""
    rival_files: float
    """How many files have an equally good site."""
    needs_renaming: float
    """Two examples give this edit, but only after mapping their names to this site's."""
    missing_names: float
    """How many names all the examples' lines have, and the site's line lacks."""
    moves_lines: float
    changed_share: float
    """The share of the last example's text that it changed."""


class FileSites(NamedTuple):
    path: str
    text: str
    origin: int
    """The offset of the cursor, or of its last position in this file."""
    sites: Sequence[Site]
    """The nearest first, and those ahead before those behind."""
    rivals: int = 1
    """How many files, this one included, have an equally good site."""


# In log-odds, fitted by `python -m benchmarks train repeats`.
WEIGHTS = RepeatFeatures(
    prior=-1.53,
    examples=0.87,
    examples_agree=0.85,
    age=-0.35,
    only_adds=-0.78,
    only_drops=-0.89,
    added_tokens=-0.52,
    replaced_length=0.14,
    passed_over=-0.36,
    recent_examples=-0.30,
    repeat_share=1.40,
    is_found_twice=0.64,
    support=-0.56,
    is_unsupported=-1.19,
    shared_words=0.64,
    missing_context=-0.61,
    similarity=1.73,
    has_same_margin=0.39,
    similar_sites=-0.35,
    sites_between=-0.18,
    distance=-0.13,
    is_skipped=-1.23,
    is_above=-1.43,
    is_unvisited=-1.69,
    has_spread=0.51,
    rival_files=-0.36,
    needs_renaming=-0.50,
    missing_names=-0.42,
    moves_lines=-0.12,
    changed_share=-0.08,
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
    recently = search.examples[-1].edit.time - _RECENT_SECONDS
    return RepeatFeatures(
        prior=1,
        examples=math.log(len(examples)),
        examples_agree=fuzz.ratio(lines[0], lines[-1]) / 100 * (len(examples) > 1),
        age=len(later),
        only_adds=not removed,
        only_drops=not added,
        added_tokens=math.log1p(len(added)),
        replaced_length=math.log1p(max((len(c.old.strip()) for c in group.contexts), default=0)),
        passed_over=min(3, sum(each == last.diff for each in search.passed_over.values())),
        recent_examples=math.log(sum(each.edit.time >= recently for each in search.examples)),
        repeat_share=1 - (len({each.diff for each in habit}) + 1) / (len(habit) + 1),
        is_found_twice=min(proposal.votes, proposal.support) > 0,
        support=math.log(proposal.support or 1),
        is_unsupported=len(examples) > 1 and max(proposal.votes, proposal.support) < 2,
        shared_words=math.log1p(len(names_in(" ".join(chain(*proposal.shared))))),
        missing_context=math.log1p(proposal.lacking),
        similarity=site.likeness,
        has_same_margin=site.margin in group.margins,
        similar_sites=math.log(
            sum(s.likeness >= site.likeness - _SIMILARITY_MARGIN for s in file.sites)
        ),
        sites_between=math.log1p(file.sites.index(site)),
        distance=math.log1p(abs(site.start - file.origin) / 200) * (not is_elsewhere),
        is_skipped=first < site.start < file.origin,
        is_above=site.start < min(first, file.origin),
        is_unvisited=all(example.edit.path != file.path for example in search.examples),
        has_spread=is_elsewhere and len(first_in) > 1,
        rival_files=math.log(file.rivals),
        needs_renaming=proposal.votes > 1 and proposal.support < 2,
        missing_names=math.log1p(len(group.names - names_in(site.line))) * (len(examples) > 1),
        moves_lines=not (last.before and last.after),
        changed_share=1 - fuzz.ratio(lines[-1], " ".join(last.after).strip()) / 100,
    )
