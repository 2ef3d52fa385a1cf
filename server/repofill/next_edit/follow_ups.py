"""Searches the files for all refactorings and consequences in progress, and orders their offers."""

import math
from collections.abc import Iterable, Iterator

from repofill.next_edit.consequences import Consequences, OpenConsequence
from repofill.next_edit.errors import ReportedErrors
from repofill.next_edit.follow_up import MAX_EDITS_BETWEEN, FollowUp
from repofill.next_edit.offer import NEVER_AGAIN, SKIPPED, NextEdit
from repofill.next_edit.refactoring import Refactoring
from repofill.next_edit.refactorings import Refactorings
from repofill.rewrite.replacement import line_span
from repofill.workspace.cursor import Cursor
from repofill_index.api.view import IndexView


class FollowUps:
    """For the predictor's thread."""

    def __init__(self, index: IndexView) -> None:
        self._index = index
        self.refactorings, self.consequences = Refactorings(index), Consequences(index)
        self.errors = ReportedErrors(index)
        self._dues: tuple[Cursor | None, dict[FollowUp, bool]] = None, {}
        """Which follow-ups are due at one request's cursor. Finding out takes a policy check."""
        self.chars_read = 0
        """The size of all the files that have been searched, by which a request limits its work."""

    def first_edit(self, cursor: Cursor, until: float) -> NextEdit | None:
        """The best edit. It searches files until there is one, or `chars_read` reaches `until`."""
        edits = self._edits(cursor)
        while unread := self.unread(cursor, waits=True):
            due = list(self._due(cursor))
            is_best = edits and due.index(_cause(edits[0])) <= due.index(unread[0][0])
            if is_best and not _declined(edits[0]):
                break
            if self.chars_read >= until:
                return None
            if self._read(*unread[0], cursor):
                edits = self._edits(cursor)
        return next(iter(edits), None)

    def offers(self, cursor: Cursor, *, most_declined: int = NEVER_AGAIN - 1) -> list[NextEdit]:
        """The offers in the files searched so far: edits before jumps, new and near ones first."""
        found: dict[object, NextEdit] = {}
        for each in self._due(cursor):
            for path in filter(each.may_have_places, each.paths(cursor)):
                text = each.text_now(path, cursor)
                origin = cursor.line - 1 if path == cursor.path else 0
                offers = each.offers(path, text) if text else []
                for offer in sorted(offers, key=lambda offer: abs(offer.edit.start - origin)):
                    if each is self.errors and _is_covered(offer, found.values()):
                        continue
                    known = found.setdefault((path, offer.name), offer)
                    # A consequence may have the edit for a place that a refactoring only points at.
                    if known.reason and not offer.reason and isinstance(each, OpenConsequence):
                        found[path, offer.name] = offer
        wanted = (each for each in found.values() if _declined(each) <= most_declined)
        return sorted(wanted, key=lambda each: (bool(each.reason), _declined(each)))

    def all_offers(self, cursor: Cursor) -> list[NextEdit]:
        """The offers of the change at hand, also those passed over, though not those skipped."""
        found = self.offers(cursor, most_declined=SKIPPED - 1)
        causes = [None if isinstance(each.cause, Refactoring) else each.cause for each in found]
        return [each for each, cause in zip(found, causes, strict=True) if cause is causes[0]]

    def unread(self, cursor: Cursor, *, waits: bool = False) -> list[tuple[FollowUp, str]]:
        """The files left to search. With `waits`, only those that a request should wait for."""
        return [
            (each, path)
            for each in self._due(cursor)
            for path in each.paths(cursor, waits=waits)
            if not each.is_read(path)
        ]

    def read_next(self, cursor: Cursor, until: float = math.inf) -> bool:
        """Searches one more file, if that keeps `chars_read` below `until`, and says if it did."""
        for each, path in self.unread(cursor)[:1]:
            if self.chars_read + len(each.text_now(path, cursor)) < until:
                self._read(each, path, cursor)
                return True
        return False

    def decline(self, offer: NextEdit, times: int) -> None:
        _cause(offer).declined[offer.site] += times

    def dismiss(self) -> None:
        for each in (*self.refactorings, *self.consequences, self.errors):
            each.is_dismissed = True

    def bring_back(self) -> None:
        for each in (*self.refactorings, *self.consequences, self.errors):
            each.is_dismissed, each.edits_since = False, 0
            each.declined.clear()
        for each in self.consequences:
            each.search_again()

    def _edits(self, cursor: Cursor) -> list[NextEdit]:
        return [each for each in self.offers(cursor) if not each.reason]

    def _read(self, follow_up: FollowUp, path: str, cursor: Cursor) -> bool:
        """Searches a file, and returns whether it has a place to change."""
        text = follow_up.text_now(path, cursor)
        self.chars_read += len(text)
        return bool(follow_up.offers(path, text))

    def _due(self, cursor: Cursor) -> Iterator[FollowUp]:
        if self._dues[0] is not cursor:
            self._dues = cursor, {}
        dues = self._dues[1]
        for each in (*self.refactorings, *self.consequences, self.errors):
            if each.edits_since <= MAX_EDITS_BETWEEN and not each.is_dismissed:
                if each not in dues:
                    dues[each] = each.is_due(cursor) and each.path in self._index
                if dues[each]:
                    yield each


def _is_covered(error: NextEdit, others: Iterable[NextEdit]) -> bool:
    """Whether another offer is for the error's line, unless only the error has a fix."""
    first, last = line_span(error.text, *error.name)
    in_line = (each for each in others if each.path == error.path and first <= each.name[0] <= last)
    return any(error.reason or not each.reason for each in in_line)


def _cause(offer: NextEdit) -> FollowUp:
    assert isinstance(offer.cause, FollowUp)
    return offer.cause


def _declined(offer: NextEdit) -> int:
    return _cause(offer).declined[offer.site]
