"""The same change at a like place, and the chance that it is wanted there."""

import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from repofill.edits.offer import NextEdit, Search
from repofill.edits.proposals import Examples
from repofill_index.api.history import is_name, margin_of

MIN_CHANCE = 0.6
# Only the changes of the last few edits are looked for.
_RECENT_EDITS = 3
_MAX_GISTS = 3
# Each takes about two milliseconds.
_SITES_A_FILE, _MAX_SITES = 4, 8
_MAX_FILES = 12
_COMMENT = re.compile(r"\s*(?:#|//|/?\*|--)")


class Circumstances(NamedTuple):
    """What is known of a proposal, or how much each of those things counts."""

    prior: float
    is_matched: float
    match: float
    is_substituted: float
    is_both: float
    support: float
    is_supported: float
    shared_left: float
    shared_right: float
    shared_words: float
    lacking: float
    lacks: float
    rival_edits: float
    examples: float
    has_two_examples: float
    streak: float
    age: float
    likeness: float
    is_same_line: float
    less_alike: float
    is_elsewhere: float
    is_unvisited: float
    crossed_files: float
    is_skipped: float
    is_above: float
    distance: float
    further: float
    leaves_block: float
    sites_between: float
    rivals: float
    files: float
    left_behind: float
    passed_over: float
    drops_name: float
    dropped_size: float
    only_adds: float
    only_drops: float
    adds_lines: float
    removes_lines: float
    is_number: float
    brings_names: float
    is_other_kind: float
    is_in_test: float
    same_folder: float


WEIGHTS = Circumstances(*[0.0] * len(Circumstances._fields))


class Repeat(NamedTuple):
    offer: NextEdit
    circumstances: Circumstances

    @property
    def chance(self) -> float:
        pairs = zip(self.circumstances, WEIGHTS, strict=True)
        return (1 + math.tanh(sum(value * weight for value, weight in pairs) / 2)) / 2


def sure_repeats(search: Search) -> Iterator[NextEdit]:
    """The nearest first."""
    return (each.offer for each in repeats(search) if each.chance >= MIN_CHANCE)


def repeats(search: Search) -> Iterator[Repeat]:
    recent = sorted({lesson.edit.number for lesson in search.lessons})[-_RECENT_EDITS:]
    latest = [lesson for lesson in reversed(search.lessons) if lesson.edit.number in recent]
    for gist in list(dict.fromkeys(lesson.gist for lesson in latest))[:_MAX_GISTS]:
        examples = Examples([each for each in search.lessons if each.gist == gist], search.lessons)
        yield from _repeats_of(search, examples, recent[::-1].index(examples.last.edit.number))


def _repeats_of(search: Search, examples: Examples, age: int) -> Iterator[Repeat]:
    last, lessons = examples.last, examples.lessons
    (removed, added), change = last.gist, last.change
    files = list(islice(search.files_with(examples.clues, last.edit.path), _MAX_FILES))
    edited = {lesson.edit.path: lesson.edit.start for lesson in search.lessons}
    first_in = {lesson.edit.path: lesson.edit.start for lesson in reversed(lessons)}
    own_sites = examples.sites_in(last.edit.new)
    low, high = sorted((first_in[last.edit.path], last.edit.start))
    streak = next((n for n, e in enumerate(search.lessons[::-1]) if e.gist != last.gist), len(lessons))
    shared = {
        "prior": 1,
        "examples": math.log(len(lessons)),
        "has_two_examples": len(lessons) > 1,
        "streak": math.log1p(min(streak, 4)),
        "age": age,
        "left_behind": math.log1p(sum(low < site.start < high for site in own_sites)),
        "passed_over": min(3, sum(gist == last.gist for gist in search.passed_over.values())),
        "drops_name": any(map(is_name, removed)),
        "dropped_size": math.log1p(max(map(len, removed), default=0)),
        "only_adds": not removed,
        "only_drops": not added,
        "adds_lines": not change.before,
        "removes_lines": not change.after,
        "is_number": bool(removed) and all(token.isdigit() for token in removed),
    }
    room = _MAX_SITES
    for path, text in files:
        origin = search.cursor.line_start if path == search.cursor.path else edited.get(path, 0)
        sites = examples.sites_in(text)
        nearest = sorted(sites, key=lambda s: (s.start < origin, abs(s.start - origin)))
        likest = sorted(nearest, key=lambda site: -round(site.likeness, 1))
        chosen = list(dict.fromkeys(s for pair in zip(nearest, likest) for s in pair))
        chosen = chosen[: min(room, _SITES_A_FILE)]
        room -= len(chosen)
        is_elsewhere = path != last.edit.path
        for site in sorted(chosen, key=nearest.index):
            proposals = examples.proposals_at(path, text, site)
            between = text[min(origin, site.start) : max(origin, site.start)]
            margin = min(len(margin_of(line)) for line in (*change.before, *change.after))
            leaves = margin and re.search(rf"\n[ \t]{{0,{margin // 2}}}\w[^\n]*\(", between)
            rows = []
            for proposal in proposals:
                offer = NextEdit(path, text, proposal.edit, last.gist, "repeat")
                if offer.site in search.passed_over:
                    continue
                rows.append(Repeat(offer, Circumstances(
                    **shared,
                    is_matched=proposal.odds is not None,
                    match=proposal.odds or 0,
                    is_substituted=proposal.support > 0,
                    is_both=proposal.support > 0 and proposal.odds is not None,
                    support=math.log(proposal.support or 1),
                    is_supported=proposal.support > 1,
                    shared_left=math.log1p(len(proposal.shared.left)),
                    shared_right=math.log1p(len(proposal.shared.right)),
                    shared_words=math.log1p(sum(map(is_name, sum(proposal.shared, ())))),
                    lacking=math.log1p(proposal.lacking),
                    lacks=proposal.lacking > 0,
                    rival_edits=len(proposals) > 1,
                    likeness=site.likeness,
                    is_same_line=site.likeness == 1,
                    less_alike=likest[0].likeness - site.likeness,
                    is_elsewhere=is_elsewhere,
                    is_unvisited=path not in edited,
                    crossed_files=is_elsewhere and len(first_in) > 1,
                    is_skipped=path in first_in and first_in[path] < site.start < origin,
                    is_above=site.start < min(origin, first_in.get(path, origin)),
                    distance=math.log1p(len(between) / 200) * (not is_elsewhere),
                    further=math.log1p(len(between) / (200 + (high - low) / len(lessons))) * (not is_elsewhere and len(lessons) > 1),
                    leaves_block=bool(leaves) and not is_elsewhere,
                    sites_between=math.log1p(nearest.index(site)),
                    rivals=math.log(len(sites)),
                    files=math.log(len(files)) * is_elsewhere,
                    brings_names=is_elsewhere and any(is_name(t) and t not in text for t in added),
                    is_other_kind=bool(_COMMENT.match(site.line)) != bool(_COMMENT.match((change.before or change.after)[0])),
                    is_in_test=("test" in path.lower()) != ("test" in last.edit.path.lower()),
                    same_folder=is_elsewhere and path.rpartition("/")[0] == last.edit.path.rpartition("/")[0],
                )))
            yield from sorted(rows, key=lambda each: -each.chance)
