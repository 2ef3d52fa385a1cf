"""What a recent edit teaches: the same kind of example as a past commit's hunk."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from repofill.edits.excerpts import excerpt_around
from repofill.edits.substitutions import Neighbours, Substitution, substitutions_in
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.files import has_filler, redact
from repofill_index.api.history import (
    PastFix,
    changed_runs,
    fixes_between,
    is_name,
    is_variable,
    tokenize,
    without_layout,
)

# More at once is a formatter's work, or a replacement that has been made everywhere already.
_MAX_HUNKS = 4
_MAX_CHANGED_CHARS = 2_000
_TOKEN = re.compile(r"\w+|\S")

Gist = tuple[frozenset[str], frozenset[str]]
"""The tokens that a change removes, and those that it adds. Like changes have the same."""


class LineChange(NamedTuple):
    """Of neighbouring lines, none of which has a secret."""

    line: int
    """Its first in the new text, counted from 1."""
    before: tuple[str, ...]
    after: tuple[str, ...]
    gist: Gist
    substitutions: Mapping[Substitution, Neighbours]
    fix: PastFix | None
    """If it is of the kind that is mined from commits."""


@dataclass(frozen=True, slots=True, eq=False)
class Lesson:
    edit: RecentEdit
    change: LineChange

    @property
    def gist(self) -> Gist:
        return self.change.gist


class Lessons:
    """For one thread. Each edit is read once."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[RecentEdit, list[LineChange]] = WeakKeyDictionary()

    def of(self, edits: Sequence[RecentEdit]) -> list[Lesson]:
        for edit in edits:
            if edit not in self._known:
                self._known[edit] = list(_changes_in(edit))
        return [Lesson(edit, change) for edit in edits for change in self._known[edit]]


def _changes_in(edit: RecentEdit) -> Iterator[LineChange]:
    if max(edit.end, edit.old_end) - edit.start > _MAX_CHANGED_CHARS:
        return
    start, end, lines_above = excerpt_around(edit.new, edit.start, edit.end)
    old, new = edit.old[start : end + len(edit.old) - len(edit.new)], edit.new[start:end]
    old_lines, new_lines = (redact(text, edit.path).split("\n") for text in (old, new))
    runs = list(changed_runs(old_lines, new_lines))
    if len(runs) > _MAX_HUNKS:
        return
    fixes, growth = fixes_between(edit.path, old, new, "", "your recent edit"), 0
    for row, before, after in runs:
        last = row + len(before)
        above, below = "".join(old_lines[row - 1 : row]), "".join(old_lines[last : last + 1])
        is_secret = has_filler("".join([above, *before, *after, below]))
        if without_layout(before) != without_layout(after) and not is_secret:
            yield LineChange(
                lines_above + row + growth + 1,
                before,
                after,
                _gist_of(before, after, f"{above}\n{below}"),
                substitutions_in(above, before, after, below),
                next((fix for fix in fixes if row - (not before) <= fix.hunk.line <= last), None),
            )
        growth += len(after) - len(before)


def _gist_of(before: Sequence[str], after: Sequence[str], neighbours: str) -> Gist:
    """Without the variables that are the place's own, as long as another word is left."""
    old, new = (Counter(_TOKEN.findall("\n".join(lines))) for lines in (before, after))
    texts = tokenize(before or neighbours.split("\n")).texts
    own = {text for at, text in enumerate(texts) if is_variable(texts, at)}
    removed, added = frozenset(old - new), frozenset(new - old)
    if any(token.isidentifier() for token in added - own):
        added -= own
    is_removed_call = not after and "(" in removed
    if is_removed_call and any(map(is_name, removed - own)):
        removed -= own
    return removed, added
