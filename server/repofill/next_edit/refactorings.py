"""The renames and changes of parameters that are in progress in one folder."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal
from weakref import WeakSet

from repofill.next_edit.offer import NEVER_AGAIN, SKIPPED, NextEdit
from repofill.next_edit.refactoring import Refactoring
from repofill.rewrite.replacement import words_in
from repofill.rewrite.understand import edited_declarations
from repofill.workspace.cursor import Cursor
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.view import IndexView

# So many refactorings are followed at once. Each pauses after so many unrelated edits.
_MAX_REFACTORINGS = 4
_MAX_EDITS_BETWEEN = 4
# After this many unrelated edits it is forgotten. Until then the user can ask for it back.
_MAX_EDITS_KEPT = 12
# Of the files that don't name the definition's class or module, a request waits for only so many of
# the nearest, unless an offer was taken or the name is unique. The others are searched when the
# user pauses.
_FEW_FILES = 4


class Refactorings:
    """Finds the refactorings in the user's edits, and their offers. For the predictor's thread."""

    def __init__(self, index: IndexView) -> None:
        self._index = index
        self.chars_read = 0
        """The size of all the files that have been searched, by which a request limits its work."""
        self._open: list[Refactoring] = []
        """The refactorings in progress, the oldest first."""
        self._at_sites: WeakSet[RecentEdit] = WeakSet()
        """The edits that were made at one of a refactoring's places."""

    def note_edit(
        self, edit: RecentEdit, recent: Sequence[RecentEdit]
    ) -> Literal["follows", "declares", "relates", ""]:
        """Updates the refactorings, and returns how the edit bears on them, if at all.

        It "declares" if it changes a definition. It "follows" if it makes an offered edit or
        renames a copy, and is then no example. It "relates" if it was made at a place that was left
        to the user.
        """
        # A file's recent edits are gone after closing it unsaved, or after many edits elsewhere.
        paths = {each.path for each in recent}
        kept = (each for each in self._open if each.edits_since <= _MAX_EDITS_KEPT)
        self._open = [each for each in kept if each.edited.path in paths or each.is_in_force()]
        done = {each: each.note_edit(edit) for each in self._open}
        changed = [each for each in self._open if each.is_changed_by(edit)]
        for each in self._open:
            each.edits_since = 0 if done[each] or each in changed else each.edits_since + 1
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
            self._open = [*self._open[1 - _MAX_REFACTORINGS :], changed[-1]]
        return "declares" if changed else ""

    def first_edit(self, cursor: Cursor, until: float) -> NextEdit | None:
        """The best edit. It searches files until there is one, or `chars_read` reaches `until`."""
        edits = self._edits(cursor)
        while (not edits or self._declined(edits[0])) and (
            unread := self.unread(cursor, waits=True)
        ):
            if self.chars_read >= until:
                return None
            if self._read(*unread[0], cursor):
                edits = self._edits(cursor)
        return next(iter(edits), None)

    def offers(self, cursor: Cursor, *, most_declined: int = NEVER_AGAIN - 1) -> list[NextEdit]:
        """The offers in the files searched so far: edits before jumps, new and near ones first."""
        found: dict[object, NextEdit] = {}
        for each in self._due(cursor):
            for path in filter(each.may_have_places, _paths(each, cursor)):
                text, earlier = each.text_now(path, cursor), self._open[: self._open.index(each)]
                taken = [s for e in earlier if e.is_like(each) for s in e.spans(path, text)]
                offers = each.offers(path, text, taken) if text else []
                origin = cursor.line - 1 if path == cursor.path else 0
                for offer in sorted(offers, key=lambda offer: abs(offer.edit.start - origin)):
                    found.setdefault((path, offer.name), offer)
        wanted = (each for each in found.values() if self._declined(each) <= most_declined)
        return sorted(wanted, key=lambda each: (bool(each.reason), self._declined(each)))

    def all_offers(self, cursor: Cursor) -> list[NextEdit]:
        """The offers including those passed over, though not those that the user skipped."""
        return self.offers(cursor, most_declined=SKIPPED - 1)

    def unread(self, cursor: Cursor, *, waits: bool = False) -> list[tuple[Refactoring, str]]:
        """The files left to search. With `waits`, only those that a request should wait for."""
        return [
            (each, path)
            for each in self._due(cursor)
            for path in _paths(each, cursor, waits=waits)
            if not each.search.is_read(path)
        ]

    def read_next(self, cursor: Cursor, until: float = math.inf) -> bool:
        """Searches one more file, if that keeps `chars_read` below `until`, and says if it did."""
        for each, path in self.unread(cursor)[:1]:
            if self.chars_read + len(each.text_now(path, cursor)) < until:
                self._read(each, path, cursor)
                return True
        return False

    def decline(self, offer: NextEdit, times: int) -> None:
        if isinstance(offer.cause, Refactoring):
            offer.cause.declined[offer.site] += times

    def dismiss(self) -> None:
        for each in self._open:
            each.is_dismissed = True

    def bring_back(self) -> None:
        for each in self._open:
            each.is_dismissed, each.edits_since = False, 0
            each.declined.clear()

    def _edits(self, cursor: Cursor) -> list[NextEdit]:
        return [each for each in self.offers(cursor) if not each.reason]

    def _read(self, refactoring: Refactoring, path: str, cursor: Cursor) -> bool:
        """Searches a file, and returns whether it has a place to change."""
        text = refactoring.text_now(path, cursor)
        self.chars_read += len(text)
        return bool(refactoring.spans(path, text))

    def _due(self, cursor: Cursor) -> Iterator[Refactoring]:
        for each in reversed(self._open):
            is_recent = each.edits_since <= _MAX_EDITS_BETWEEN and not each.is_dismissed
            if is_recent and each.edited.path in self._index and each.is_due(cursor):
                yield each

    def _declined(self, offer: NextEdit) -> int:
        return offer.cause.declined[offer.site] if isinstance(offer.cause, Refactoring) else 0


def _paths(refactoring: Refactoring, cursor: Cursor, *, waits: bool = False) -> list[str]:
    """The files to search: the cursor's first, then those edited since, then the nearest."""
    search = refactoring.search
    near, far = search.paths(near=True), search.paths(near=False)
    if waits and not (refactoring.has_progress or refactoring.edited.declared.is_unique):
        far = [
            path for number, path in enumerate(far) if number < _FEW_FILES or path == cursor.path
        ]
    return sorted(near + far, key=lambda path: (path != cursor.path, path not in search.earlier))


def _reordered_lines(edits: Sequence[RecentEdit]) -> frozenset[str]:
    """The lines in which one of the last few edits has only reordered words."""
    lines = (each.lines for each in edits[-_MAX_EDITS_BETWEEN:])
    return frozenset(new for old, new in lines if sorted(words_in(old)) == sorted(words_in(new)))
