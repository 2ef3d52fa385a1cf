"""Other places where the last few changes could be repeated, and which of them to offer."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from repofill.edits.features import FileSites, RepeatFeatures, chance_of, features_of
from repofill.edits.lessons import subject_of, uses_in
from repofill.edits.offer import NextEdit, Search
from repofill.edits.proposals import LessonGroup, Site
from repofill.rewrite.replacement import Replacement, line_span
from repofill.rewrite.settled import changes_comment, is_commented_out_code
from repofill.rewrite.validator import Intent, Validator
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.syntax import NameQueries

# With this least chance, about three offers in four are right.
MIN_CHANCE = 0.55
_MIN_CHANCE_IN_OTHER_CALLS = 0.8
# After three examples, a method that no more files call is taken to be the same one.
_FEW_FILES = 2
# A change that is all the user has made lately needs no score, up to so many examples.
_FIRST_EXAMPLES = 4
_RECENT_EDITS = _JUDGING_EXAMPLES = 3
_MAX_REMEMBERED_EDITS = 8
# Matching takes about two milliseconds at each site.
_SITES_HERE, _SITES_ELSEWHERE, _OTHER_FILES = 4, 2, 3
_MAX_SEARCHED_FILES, _MAX_COMPARED_SITES = 60, 300
# Files whose best sites differ by less than this are taken the nearest first.
_LIKENESS_STEP = 0.2


class Repeat(NamedTuple):
    offer: NextEdit
    features: RepeatFeatures
    examples: LessonGroup

    @property
    def chance(self) -> float:
        return chance_of(self.features)


def is_sure(search: Search, repeat: Repeat) -> bool:
    """Some cases need no score, since anyone who has made them would expect the offer."""
    (offer, known, examples), is_likely = repeat, repeat.chance >= MIN_CHANCE
    is_next = not (known.is_unsupported or known.age or known.is_skipped or known.passed_over)
    subjects = [each.change.subject for each in examples.lessons]
    if not subjects[1:] and ((known.only_drops and known.moves_lines) or changes_value(examples)):
        return False
    own = subjects[-1]
    if not (own and subjects[1:] and all(each and each.name == own.name for each in subjects)):
        is_all_they_did = 0 < known.examples == known.lessons <= math.log(_FIRST_EXAMPLES)
        is_alike = not (known.is_unvisited or known.is_above or known.missing_names)
        return is_likely or (is_next and is_all_they_did and is_alike)
    if not (is_likely or is_next):
        return False
    start, end, _ = offer.edit.spliced_into(offer.text)
    uses = uses_in(search.repository.graph.names, offer.path, offer.text, (start, end))
    theirs = subject_of(uses, start, offer.old_lines, offer.edit.lines)
    if theirs is None or theirs.name != own.name:
        return repeat.chance >= _MIN_CHANCE_IN_OTHER_CALLS
    # The validator refuses a namesake, where the graph can tell.
    is_same = theirs.meaning.is_exact or theirs.owner in {each.owner for each in subjects if each}
    is_rare = known.files < math.log(_FEW_FILES + 1) and known.examples > math.log(2)
    return is_same or is_likely or not known.is_unvisited or is_rare


def changes_value(examples: LessonGroup) -> bool:
    return not any(map(str.isidentifier, chain(*examples.last.gist))) and any(
        word[0].isdigit() for word in chain(*examples.last.gist)
    )


def sure_repeats(search: Search) -> Iterator[NextEdit]:
    return (
        each.offer
        for each in repeats(search)
        if is_sure(search, each) and is_valid(search, each.offer)
    )


def is_valid(search: Search, offer: NextEdit) -> bool:
    names = search.repository.graph.names
    lessons = [each for each in search.lessons if each.gist == offer.gist][-_JUDGING_EXAMPLES:]
    is_comment = changes_comment(names, offer.path, offer.text, offer.edit.applied_to(offer.text))
    if is_comment not in {each.change.is_comment for each in lessons}:
        return False
    if any(map(is_commented_out_code, offer.old_lines)):
        return False
    intent = Intent.of_all([_intent_of(names, lesson.edit) for lesson in lessons])
    replacement = Replacement.of(offer.edit, offer.text)
    return not Validator(names, offer.path, offer.text, [replacement]).objections(intent)


@lru_cache(_MAX_REMEMBERED_EDITS)
def _intent_of(names: NameQueries, edit: RecentEdit) -> Intent:
    first, last = line_span(edit.old, edit.start, edit.old_end)
    new = edit.new[first : last + len(edit.new) - len(edit.old)]
    return Validator(names, edit.path, edit.old, [Replacement(first, last, new)]).intent()


def repeats(search: Search) -> Iterator[Repeat]:
    """Of the newest change first, and for each the nearest first."""
    recent = sorted({lesson.edit.number for lesson in search.lessons})[-_RECENT_EDITS:]
    latest = (lesson.gist for lesson in reversed(search.lessons) if lesson.edit.number in recent)
    for gist in islice(dict.fromkeys(latest), _RECENT_EDITS):
        examples = LessonGroup(gist, search.lessons)
        for file in _files(search, examples):
            room = _SITES_HERE if file.path == search.cursor.path else _SITES_ELSEWHERE
            for site in _worth_trying(file, room):
                found = _repeats_at(search, examples, file, site)
                yield from sorted(found, key=lambda each: -each.chance)


def _files(search: Search, examples: LessonGroup) -> Iterator[FileSites]:
    """The cursor's, and then the few whose sites are most like the examples."""
    origins = {lesson.edit.path: lesson.edit.start for lesson in search.lessons}
    origins[search.cursor.path] = search.cursor.line_start
    others, last = [], examples.last.edit
    searched: Iterable[tuple[str, str]] = []
    if len(examples.lessons) > 1:
        searched = islice(search.files_with(examples.clues, last.path), _MAX_SEARCHED_FILES)
    elif last.path == search.cursor.path:
        # One example is hardly ever enough for another file.
        searched = [(last.path, search.cursor.text)]
    for path, text in searched:
        origin, sites = origins.get(path, 0), examples.sites_in(text)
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
    """The nearest and the likest, in turn."""
    likest = sorted(file.sites, key=lambda site: -round(site.likeness, 1))
    chosen = dict.fromkeys(chain.from_iterable(zip(file.sites[:room], likest, strict=False)))
    return sorted(islice(chosen, room), key=file.sites.index)


def _repeats_at(
    search: Search, examples: LessonGroup, file: FileSites, site: Site
) -> Iterator[Repeat]:
    for proposal in examples.proposals_at(file.path, file.text, site):
        offer = NextEdit(file.path, file.text, proposal.edit, examples.last.gist, "repeat")
        if offer.site not in search.passed_over:
            yield Repeat(offer, features_of(search, examples, file, site, proposal), examples)
