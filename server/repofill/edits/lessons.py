"""What a recent edit teaches: the same kind of example as a past commit's hunk."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from repofill.edits.excerpts import around
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.history import PastFix, fixes_between, tokenize

# More at once is a formatter's work, or a replacement that has been made everywhere already.
_MAX_HUNKS = 4
_MAX_CHANGED_CHARS = 2_000

Gist = tuple[frozenset[str], frozenset[str]]
"""The tokens that a change removes, and those that it adds. Like changes have the same."""


@dataclass(frozen=True, slots=True, eq=False)
class Lesson:
    edit: RecentEdit
    fix: PastFix
    gist: Gist
    line: int
    """Its first, counted from 1."""


class Lessons:
    """For one thread. Each edit is read once."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[RecentEdit, list[tuple[PastFix, Gist, int]]]
        self._known = WeakKeyDictionary()

    def of(self, edits: Sequence[RecentEdit]) -> list[Lesson]:
        for edit in edits:
            if edit not in self._known:
                self._known[edit] = _read(edit)
        return [Lesson(edit, *each) for edit in edits for each in self._known[edit]]


def gist_of(before: Sequence[str], after: Sequence[str]) -> Gist:
    old, new = (Counter(tokenize(lines).texts) for lines in (before, after))
    return frozenset(old - new), frozenset(new - old)


def _read(edit: RecentEdit) -> list[tuple[PastFix, Gist, int]]:
    if max(edit.end, edit.old_end) - edit.start > _MAX_CHANGED_CHARS:
        return []
    start, end, above = around(edit.new, edit.start, edit.end)
    old = edit.old[start : end + len(edit.old) - len(edit.new)]
    fixes = fixes_between(edit.path, old, edit.new[start:end], "", "your recent edit")
    if len(fixes) > _MAX_HUNKS:
        return []
    return [(f, gist_of(f.hunk.before, f.hunk.after), above + f.hunk.line + 1) for f in fixes]
