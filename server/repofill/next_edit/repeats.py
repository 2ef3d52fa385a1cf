"""Other places where the last few changes could be repeated, and which of them to offer."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from repofill.next_edit.examples import EditExample, subject_of
from repofill.next_edit.features import FileSites, RepeatFeatures, chance_of, features_of
from repofill.next_edit.offer import NextEdit, Search
from repofill.next_edit.proposals import ExampleGroup, Site
from repofill.rewrite.replacement import Replacement, line_span
from repofill.rewrite.settled import changes_comment, is_commented_out_code
from repofill.rewrite.sites import uses_within
from repofill.rewrite.validator import Intent, Validator
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.syntax import NameQueries

# The least probability at which a repeat is offered. About six in seven are then right.
MIN_CHANCE = 0.6
# The least probability for replacing a name. A less likely place uses it for something else.
_MIN_CHANCE_FOR_A_NAME = 0.3
# The least probability where all examples changed one name or its calls, and a site has another.
_MIN_CHANCE_FOR_ANOTHER_NAME = 0.8
# After three examples, a method called in at most so many other files is taken to be the same.
_FEW_FILES = 2
# If the user has made nothing but this change lately, up to so many times, it needs no score.
_FIRST_EXAMPLES = 4
_RECENT_EDITS = _JUDGING_EXAMPLES = 3
_MAX_REMEMBERED_EDITS = 8
# How many sites are tried in the cursor's file and in each other, at about 2 ms each.
_SITES_HERE, _SITES_ELSEWHERE, _OTHER_FILES = 4, 2, 3
_MAX_SEARCHED_FILES, _MAX_COMPARED_SITES = 60, 300
# Files whose best sites differ in similarity by less than this are ordered by distance.
_LIKENESS_STEP = 0.2


class Repeat(NamedTuple):
    offer: NextEdit
    features: RepeatFeatures
    group: ExampleGroup

    @property
    def chance(self) -> float:
        return chance_of(self.features)


def sure_repeats(search: Search) -> Iterator[NextEdit]:
    sure = (each.offer for each in repeats(search) if is_sure(search, each))
    return (offer for offer in sure if is_valid(search, offer))


def is_sure(search: Search, repeat: Repeat) -> bool:
    """Whether to offer a repeat: by its score, or because anyone would expect it here."""
    (offer, known, group), is_likely = repeat, repeat.chance >= MIN_CHANCE
    if len(group.examples) == 1 and not _teaches_alone(group.last):
        return False
    is_next = not (known.is_unsupported or known.age or known.is_skipped or known.passed_over)
    subjects = [each.subject for each in group.examples if each.subject]
    if not (1 < len(subjects) == len(group.examples) and len({e.name for e in subjects}) == 1):
        is_all_they_did = 0 < known.examples == known.recent_examples <= math.log(_FIRST_EXAMPLES)
        is_alike = not (known.is_unvisited or known.is_above or known.missing_names)
        return is_likely or (is_next and is_all_they_did and is_alike)
    least = _MIN_CHANCE_FOR_A_NAME if subjects[0].name in group.last.diff.removed else 0
    if not (is_likely or (is_next and repeat.chance >= least)):
        return False
    start, end, _ = offer.edit.spliced_into(offer.text)
    uses = uses_within(search.index.names, offer.path, offer.text, [(start, end)])
    subject = subject_of(uses, start, offer.old_lines, offer.edit.lines)
    if subject is None or subject.name != subjects[0].name:
        return repeat.chance >= _MIN_CHANCE_FOR_ANOTHER_NAME
    # Where the graph resolves the name exactly, the validator will refuse a namesake.
    is_same = subject.meaning.is_exact or subject.owner in {each.owner for each in subjects}
    is_rare = known.rival_files < math.log(_FEW_FILES + 1) and known.examples > math.log(2)
    return is_same or is_likely or not known.is_unvisited or is_rare


def _teaches_alone(example: EditExample) -> bool:
    """Whether one example is enough. One deleted line or changed number is not."""
    words = [word for word in chain(*example.diff) if word[0].isalnum()]
    return bool(example.after) and not (words and all(word[0].isdigit() for word in words))


def is_valid(search: Search, offer: NextEdit) -> bool:
    names = search.index.names
    examples = [each for each in search.examples if each.diff == offer.cause][-_JUDGING_EXAMPLES:]
    is_comment = changes_comment(names, offer.path, offer.text, offer.edit.applied_to(offer.text))
    if is_comment not in {each.is_comment for each in examples}:
        return False
    if any(map(is_commented_out_code, offer.old_lines)):
        return False
    intent = Intent.of_all([_intent_of(names, example.edit) for example in examples])
    replacement = Replacement.of(offer.edit, offer.text)
    return not Validator(names, offer.path, offer.text, [replacement]).objections(intent)


@lru_cache(_MAX_REMEMBERED_EDITS)
def _intent_of(names: NameQueries, edit: RecentEdit) -> Intent:
    lines = Replacement(*line_span(edit.old, edit.start, edit.old_end), edit.lines[1])
    return Validator(names, edit.path, edit.old, [lines]).intent()


def repeats(search: Search) -> Iterator[Repeat]:
    """All candidate repeats: the newest change's first, and for each change the nearest first."""
    recent = sorted({example.edit.number for example in search.examples})[-_RECENT_EDITS:]
    latest = (each.diff for each in reversed(search.examples) if each.edit.number in recent)
    for diff in islice(dict.fromkeys(latest), _RECENT_EDITS):
        group = ExampleGroup(diff, search.examples)
        for file in _files(search, group):
            room = _SITES_HERE if file.path == search.cursor.path else _SITES_ELSEWHERE
            for site in _worth_trying(file, room):
                found = _repeats_at(search, group, file, site)
                yield from sorted(found, key=lambda each: -each.chance)


def _files(search: Search, group: ExampleGroup) -> Iterator[FileSites]:
    """The files with sites: the cursor's, and the few whose sites are most like the examples."""
    origins = {example.edit.path: example.edit.start for example in search.examples}
    origins[search.cursor.path] = search.cursor.line_start
    others, last = [], group.last.edit
    searched: Iterable[tuple[str, str]] = []
    if len(group.examples) > 1:
        searched = islice(search.files_with(group.clues, last.path), _MAX_SEARCHED_FILES)
    elif last.path == search.cursor.path:
        # One example is hardly ever enough to change another file.
        searched = [(last.path, search.cursor.text)]
    for path, text in searched:
        origin, sites = origins.get(path, 0), group.sites_in(text)
        sites.sort(key=lambda site: (site.start < origin, abs(site.start - origin)))
        if sites and path == search.cursor.path:
            yield FileSites(path, text, origin, sites)
        elif sites:
            others.append((max(s.likeness for s in sites), FileSites(path, text, origin, sites)))
        if sum(len(file.sites) for _, file in others) > _MAX_COMPARED_SITES:
            break
    best = max((likeness for likeness, _ in others), default=0)
    rivals = sum(likeness >= best - _LIKENESS_STEP / 2 for likeness, _ in others)
    others.sort(key=lambda each: -round(each[0] / _LIKENESS_STEP))
    yield from (file._replace(rivals=rivals) for _, file in others[:_OTHER_FILES])


def _worth_trying(file: FileSites, room: int) -> list[Site]:
    """Up to `room` sites, taken in turn from the nearest and the most similar."""
    most_similar = sorted(file.sites, key=lambda site: -round(site.likeness, 1))
    chosen = dict.fromkeys(chain.from_iterable(zip(file.sites[:room], most_similar, strict=False)))
    return sorted(islice(chosen, room), key=file.sites.index)


def _repeats_at(
    search: Search, group: ExampleGroup, file: FileSites, site: Site
) -> Iterator[Repeat]:
    for proposal in group.proposals_at(file.path, file.text, site):
        offer = NextEdit(file.path, file.text, proposal.edit, group.last.diff, "repeat")
        if offer.site not in search.passed_over:
            yield Repeat(offer, features_of(search, group, file, site, proposal), group)
