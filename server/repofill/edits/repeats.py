"""The same change at a like place, found by the matcher behind quick fixes."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from rapidfuzz import fuzz

from repofill.edits.excerpts import around
from repofill.edits.lessons import Lesson
from repofill.edits.offer import NextEdit, Search
from repofill.fix.evidence import log_odds
from repofill.fix.patches import edits_like
from repofill.fix.pattern import EditPattern, pattern_of
from repofill.fix.precedents import RetrievedFix
from repofill.fix.target import Target
from repofill_index.api.history import LINE_BREAK, is_literal, is_name

MIN_CHANCE = 0.6
# Only the changes of the last few edits are looked for.
_RECENT_EDITS = 3
_MAX_GISTS = 2
# Each takes about two milliseconds.
_SITES_A_FILE, _MAX_SITES = 6, 10
_MAX_FILES = 12
_MAX_LINES_A_FILE = 300


class Circumstances(NamedTuple):
    """What is known of a match besides its own score, or how much each of those things counts."""

    prior: float
    match: float
    examples: float
    has_two_examples: float
    age: float
    likeness: float
    """Of the lines with the example's."""
    is_elsewhere: float
    is_unvisited: float
    is_behind: float
    """The user has come past it."""
    distance: float
    rivals: float
    """Lines in its file with the same anchor."""
    files: float
    left_behind: float
    """Such lines that the user has come past in the example's file."""
    passed_over: float
    drops_name: float
    only_adds: float
    adds_lines: float
    removes_lines: float
    is_in_test: float


# In log-odds, fitted by `benchmarks.edits.fitting`.
WEIGHTS = Circumstances(
    -1, 0.5, 1, 1, -1, 1, -1, -0.5, -1, -0.1, -0.3, -0.3, -0.5, -1, 0, 0, 0, 0, 0
)


class Repeat(NamedTuple):
    offer: NextEdit
    circumstances: Circumstances
    target: Target
    lines_above: int

    @property
    def chance(self) -> float:
        odds = sum(
            value * weight for value, weight in zip(self.circumstances, WEIGHTS, strict=True)
        )
        return (1 + math.tanh(odds / 2)) / 2

    @property
    def is_sound(self) -> bool:
        edit = replace(self.offer.edit, start=self.offer.edit.start - self.lines_above)
        return not self.target.is_prose and self.target.stays_sound(edit)


def sure_repeats(search: Search) -> Iterator[NextEdit]:
    """The nearest first."""
    return (each.offer for each in repeats(search) if each.chance >= MIN_CHANCE and each.is_sound)


def repeats(search: Search) -> Iterator[Repeat]:
    recent = sorted({lesson.edit.number for lesson in search.lessons})[-_RECENT_EDITS:]
    latest = [lesson for lesson in reversed(search.lessons) if lesson.edit.number in recent]
    for gist in list(dict.fromkeys(lesson.gist for lesson in latest))[:_MAX_GISTS]:
        examples = [lesson for lesson in search.lessons if lesson.gist == gist]
        yield from _repeats_of(search, examples, recent[::-1].index(examples[-1].edit.number))


def _repeats_of(search: Search, examples: Sequence[Lesson], age: int) -> Iterator[Repeat]:
    last = examples[-1]
    pattern = pattern_of(last.fix)
    if not (anchor := _anchor(pattern)):
        return
    files = list(islice(search.files_with(anchor, last.edit.path), _MAX_FILES))
    edited = {lesson.edit.path: lesson.edit.start for lesson in search.lessons}
    made = {line.strip() for lesson in examples for line in lesson.fix.hunk.after}
    left_behind = sum(
        start < last.edit.start for start, _ in _sites(last.edit.new, anchor, last, made)
    )
    shared = {
        "prior": 1,
        "examples": math.log(len(examples)),
        "has_two_examples": len(examples) > 1,
        "age": age,
        "files": math.log(max(1, len(files))),
        "left_behind": math.log1p(left_behind),
        "passed_over": sum(gist == last.gist for gist in search.passed_over.values()),
        "drops_name": pattern.is_plain_replacement,
        "only_adds": not last.gist[0],
        "adds_lines": pattern.adds_lines,
        "removes_lines": pattern.removes_lines,
    }
    room = _MAX_SITES
    for path, text in files:
        is_here = path == search.cursor.path
        origin = search.cursor.line_start if is_here else edited.get(path, 0)
        sites = _sites(text, anchor, last, made)
        likest = sorted(sites, key=lambda site: -round(site[1], 1) + abs(site[0] - origin) / 1e8)
        chosen = likest[: min(room, _SITES_A_FILE)]
        room -= len(chosen)
        for start, likeness in sorted(chosen, key=lambda site: abs(site[0] - origin)):
            first, end, above = around(text, start, start)
            line = text.count("\n", first, start) + 1
            target = Target(path, text[first:end], line, line)
            for odds, offer in islice(_carried(examples, target, text, above), 1):
                if offer.site not in search.passed_over:
                    own = Circumstances(
                        **shared,
                        match=odds,
                        likeness=likeness,
                        is_elsewhere=path != last.edit.path,
                        is_unvisited=path not in edited,
                        is_behind=start < origin,
                        distance=math.log1p(abs(start - origin) / 200) * (path in edited),
                        rivals=math.log(len(sites)),
                        is_in_test=("test" in path.lower()) != ("test" in last.edit.path.lower()),
                    )
                    yield Repeat(offer, own, target, above)


def _carried(
    examples: Sequence[Lesson], target: Target, text: str, above: int
) -> Iterator[tuple[float, NextEdit]]:
    """By the newest example that applies."""
    for lesson in reversed(examples[-3:]) if target.is_fixable else ():
        precedent = RetrievedFix(lesson.fix, rank=0, age=0, is_focused=False, is_among_few=False)
        found = edits_like(lesson.fix, target)
        scored = [(log_odds(match, edit, precedent, target), edit) for match, edit in found]
        for odds, edit in sorted(scored, key=lambda each: -each[0]):
            placed = target.in_file(edit)
            placed = replace(placed, start=placed.start + above)
            yield odds, NextEdit(target.path, text, placed, lesson.gist, "repeat")


def _anchor(pattern: EditPattern) -> str:
    """A word that a like place has too: one that goes, or else the nearest to the change."""
    old = pattern.old
    words = [
        at for at in range(*pattern.own) if is_name(old.texts[at]) or is_literal(old.texts[at])
    ]
    if dropped := [text for text in pattern.dropped if text != LINE_BREAK and len(text) > 2]:
        return max(sorted(dropped), key=len)
    if pattern.swaps_variable:
        return pattern.old_core[0]

    def rank(at: int) -> tuple[bool, int]:
        is_free = at in old.variables or is_literal(old.texts[at])
        return is_free, max(pattern.start - at, at + 1 - pattern.old_end)

    return old.texts[min(words, key=rank)] if words else ""


def _sites(text: str, anchor: str, lesson: Lesson, made: set[str]) -> list[tuple[int, float]]:
    """The lines that have the anchor and lack the change: each one's start and likeness."""
    hunk, added = lesson.fix.hunk, [token for token in lesson.gist[1] if token != LINE_BREAK]
    lines = hunk.before or (*hunk.above[-1:], *hunk.below[:1])
    model = next((line.strip() for line in lines if anchor in line), "")
    word = re.compile(re.escape(anchor) + r"(?![\w$])" * (anchor[-1].isalnum()))
    sites = {}
    for found in islice(word.finditer(text), _MAX_LINES_A_FILE):
        start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.end())
        if (
            anchor[0].isalnum()
            and text[found.start() - 1 : found.start()].replace("_", "a").isalnum()
        ):
            continue
        line = text[start : None if end < 0 else end][:400].strip()
        likeness = fuzz.ratio(line, model) / 100
        near = text[max(0, start - 200) : start + 400] if not hunk.before else line
        is_done = any(map(is_name, added)) and all(token in near for token in added)
        if line not in made and (not is_done or anchor in lesson.gist[0]):
            sites[start] = likeness
    return list(sites.items())
