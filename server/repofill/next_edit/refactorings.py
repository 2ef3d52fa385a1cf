"""The renames and changes of parameters that are in progress in one folder."""

from collections.abc import Iterator, Sequence
from typing import Literal
from weakref import WeakSet

from repofill.next_edit.follow_up import MAX_EDITS_BETWEEN, MAX_EDITS_KEPT
from repofill.next_edit.refactoring import Refactoring
from repofill.rewrite.replacement import words_in
from repofill.rewrite.understand import edited_declarations
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.view import IndexView

_MAX_REFACTORINGS = 4

Effect = Literal["follows", "declares", "relates", ""]


class Refactorings:
    """Finds the refactorings in the user's edits. For the predictor's thread."""

    def __init__(self, index: IndexView) -> None:
        self._index = index
        self._open: list[Refactoring] = []
        """The refactorings in progress, the oldest first."""
        self._at_sites: WeakSet[RecentEdit] = WeakSet()
        """The edits that were made at one of a refactoring's places."""

    def __iter__(self) -> Iterator[Refactoring]:
        """The newest first."""
        return reversed(self._open)

    def note_edit(self, edit: RecentEdit, recent: Sequence[RecentEdit], *, ages: bool) -> Effect:
        """Updates the refactorings, and returns how the edit bears on them, if at all.

        It "declares" if it changes a definition. It "follows" if it makes an offered edit or
        renames a copy, and is then no example. It "relates" if it was made at a place that was left
        to the user.
        """
        # A file's recent edits are gone after closing it unsaved, or after many edits elsewhere.
        paths = {each.path for each in recent}
        kept = (each for each in self._open if each.edits_since <= MAX_EDITS_KEPT)
        self._open = [each for each in kept if each.edited.path in paths or each.is_in_force()]
        done = {each: each.note_edit(edit) for each in self._open}
        changed = [each for each in self._open if each.is_changed_by(edit)]
        for each in self._open:
            each.edits_since = 0 if done[each] or each in changed else each.edits_since + ages
            each.is_dismissed &= each not in changed
        self._open = [each for each in self._open if each in changed or not each.is_void]
        if sites := [site for site in done.values() if site]:
            self._at_sites.add(edit)
            return "follows" if any(site.replacement for site in sites) else "relates"
        # Editing a declaration again only updates its refactoring, until a use has been edited.
        parts = {e.edited.part for e in changed if not e.has_progress or e.edited.text is edit.old}
        names = self._index.names
        before = [each for each in recent[: recent.index(edit)] if each not in self._at_sites]
        for edited in edited_declarations(names, edit.path, edit.old, edit.new, but=parts):
            if edited.declared.is_copy:
                return "follows"
            by_hand = _reordered_lines(before) if edited.part == "parameters" else frozenset()
            changed.append(Refactoring(self._index, edited, edit.new, by_hand))
            changed[-1].before = [each for each in self._open if each.is_like(changed[-1])]
            self._open = [*self._open[1 - _MAX_REFACTORINGS :], changed[-1]]
        return "declares" if changed else ""


def _reordered_lines(edits: Sequence[RecentEdit]) -> frozenset[str]:
    """The lines in which one of the last few edits has only reordered words."""
    lines = (each.lines for each in edits[-MAX_EDITS_BETWEEN:])
    return frozenset(new for old, new in lines if sorted(words_in(old)) == sorted(words_in(new)))
