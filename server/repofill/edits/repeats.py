"""Where else the last few changes are due."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from repofill.edits.circumstances import Circumstances, FileSites, chance_of, circumstances_of
from repofill.edits.offer import NextEdit, Search
from repofill.edits.proposals import Examples, Site

# From here on, about three offers in four were right in the repositories used for fitting.
MIN_CHANCE = 0.5
_RECENT_EDITS = 3
# Matching takes about two milliseconds at each site.
_SITES_HERE, _SITES_ELSEWHERE, _OTHER_FILES = 4, 2, 3
_MAX_SEARCHED_FILES, _MAX_COMPARED_SITES = 60, 300
# Files whose best sites differ by less than this are taken the nearest first.
_LIKENESS_STEP = 0.2


class Repeat(NamedTuple):
    offer: NextEdit
    circumstances: Circumstances

    @property
    def chance(self) -> float:
        return chance_of(self.circumstances)


def sure_repeats(search: Search) -> Iterator[NextEdit]:
    return (e.offer for e in repeats(search) if e.chance >= MIN_CHANCE and e.offer.is_sound)


def repeats(search: Search) -> Iterator[Repeat]:
    """Of the newest change first, and for each the nearest first."""
    recent = sorted({lesson.edit.number for lesson in search.lessons})[-_RECENT_EDITS:]
    latest = (lesson.gist for lesson in reversed(search.lessons) if lesson.edit.number in recent)
    for gist in islice(dict.fromkeys(latest), _RECENT_EDITS):
        examples = Examples([each for each in search.lessons if each.gist == gist], search.lessons)
        for file in _files(search, examples):
            room = _SITES_HERE if file.path == search.cursor.path else _SITES_ELSEWHERE
            for site in _worth_trying(file, room):
                found = _repeats_at(search, examples, file, site)
                yield from sorted(found, key=lambda each: -each.chance)


def _files(search: Search, examples: Examples) -> Iterator[FileSites]:
    """The cursor's, and then the few whose sites are most like the examples."""
    origins = {lesson.edit.path: lesson.edit.start for lesson in search.lessons}
    origins[search.cursor.path] = search.cursor.line_start
    others, last = [], examples.last.edit
    found = islice(search.files_with(examples.clues, last.path), _MAX_SEARCHED_FILES)
    here = [(last.path, search.cursor.text)] if last.path == search.cursor.path else []
    # One example is hardly ever enough for another file.
    for path, text in found if len(examples.lessons) > 1 else here:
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
    search: Search, examples: Examples, file: FileSites, site: Site
) -> Iterator[Repeat]:
    for proposal in examples.proposals_at(file.path, file.text, site):
        offer = NextEdit(file.path, file.text, proposal.edit, examples.last.gist, "repeat")
        if offer.site not in search.passed_over:
            yield Repeat(offer, circumstances_of(search, examples, file, site, proposal))
