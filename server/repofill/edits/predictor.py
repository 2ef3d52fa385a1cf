"""One folder's next edit, and what the user has said of earlier ones."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import chain
from typing import TypeVar
from weakref import WeakKeyDictionary

from repofill.context.cursor import Cursor
from repofill.edits.definitions import Rename, change_in
from repofill.edits.lessons import Gist, Lesson, Lessons
from repofill.edits.mending import Mender, is_stale
from repofill.edits.offer import NextEdit, Passing, Search, SiteKey
from repofill.edits.repeats import sure_repeats
from repofill.workspace.document import Document
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.files import Use, has_filler, redact

# A changed definition is followed until so many edits of another kind have come.
_MAX_EDITS_BETWEEN = 4
_MAX_REMEMBERED = 64

_T = TypeVar("_T")


class EditPredictor:
    """Belongs to the event loop, and works on one thread of its own."""

    def __init__(self, thread: Executor) -> None:
        self._thread = thread
        self._lessons = Lessons()
        self._menders: WeakKeyDictionary[RecentEdit, dict[int, Mender | None]]
        self._menders = WeakKeyDictionary()
        """By the line of each lesson."""
        self._silenced: dict[Gist, int] = {}
        """Each with the number of the last edit before that. A later example wakes it."""
        self._accepted: WeakKeyDictionary[RecentEdit, NextEdit] = WeakKeyDictionary()
        self._passed_over: dict[SiteKey, Passing] = {}
        self._last_offer: tuple[NextEdit, RecentEdit] | None = None
        """With the last edit before it."""

    async def next_edit(self, document: Document, cursor: Cursor) -> NextEdit | None:
        edits = document.project.edits.edits
        self._note_passing(document)
        offer = await self.search(document, cursor, lambda search: next(self._offers(search), None))
        self._last_offer = (offer, edits[-1]) if offer else None
        return offer

    async def all_mends(self, document: Document, cursor: Cursor) -> list[NextEdit]:
        """Those that the graph is sure of, for the last definition that was changed."""
        return await self.search(document, cursor, lambda search: list(self._mends(search)))

    async def search(self, document: Document, cursor: Cursor, work: Callable[[Search], _T]) -> _T:
        recent = document.project.edits
        edits, undone, snapshot = recent.edits, recent.undone, await document.snapshot(cursor)
        repository, silenced = snapshot.repository, dict(self._silenced)
        passed_over, accepted = dict(self._passed_over), dict(self._accepted)

        def run() -> _T:
            for lesson in self._lessons.of(undone):
                for gist in lesson.gist, accepted.get(lesson.edit, lesson).gist:
                    silenced[gist] = max(lesson.edit.number, silenced.get(gist, 0))
            paths = {path for path in {e.path for e in edits} if repository.allows(Use.INDEX, path)}
            lessons = self._lessons.of([edit for edit in edits if edit.path in paths])
            awake = {each.gist for each in lessons if each.edit.number > silenced.get(each.gist, 0)}
            lessons = [lesson for lesson in lessons if lesson.gist in awake]
            return work(Search(repository, snapshot.cursor, lessons, passed_over, accepted))

        return await asyncio.wrap_future(self._thread.submit(run))

    def note_accepted(self, document: Document, offer: NextEdit) -> None:
        if edits := [edit for edit in document.project.edits.edits if edit.path == offer.path]:
            self._accepted[edits[-1]] = offer

    def note_dismissed(self, document: Document, offer: NextEdit) -> None:
        self._silenced = dict([*self._silenced.items()][-_MAX_REMEMBERED:])
        edits = document.project.edits.edits
        self._silenced[offer.gist] = edits[-1].number if edits else 0

    def _note_passing(self, document: Document) -> None:
        """Typing on where the last edit was is not yet a choice against the offer."""
        if self._last_offer is None or not (edits := document.project.edits.edits):
            return
        (offer, before), last = self._last_offer, edits[-1]
        if last is not before and before in edits and not offer.is_made_by(last):
            # Requests may overlap or be cancelled, and this counts once.
            self._last_offer = None
            known = self._passed_over.get(offer.site, Passing(offer.gist, 0))
            self._passed_over = dict([*self._passed_over.items()][-_MAX_REMEMBERED:])
            self._passed_over[offer.site] = Passing(offer.gist, known.times + 1)

    def _offers(self, search: Search) -> Iterator[NextEdit]:
        passed_once = []
        for offer in self._mends(search):
            if (passing := search.passed_over.get(offer.site)) is None:
                yield offer
            elif passing.times == 1 and search.gist_of(search.lessons[-1]) == offer.gist:
                passed_once.append(offer)
        yield from passed_once
        for offer in filter(partial(_may_offer, search), sure_repeats(search)):
            like = (each for each in search.lessons if each.gist == offer.gist)
            changes = (mender.change for each in like if (mender := self._mender(search, each)))
            renames = [change for change in changes if isinstance(change, Rename)]
            if not renames or is_stale(search, offer, renames):
                yield offer

    def _mends(self, search: Search) -> Iterator[NextEdit]:
        gists: set[Gist] = set()
        for lesson in reversed(search.lessons):
            gists.add(search.gist_of(lesson))
            if len(gists) > _MAX_EDITS_BETWEEN:
                return
            if mender := self._mender(search, lesson):
                found = filter(partial(_may_offer, search), mender.mends(search, lesson))
                if first := next(found, None):
                    yield from chain([first], found)
                    return

    def _mender(self, search: Search, lesson: Lesson) -> Mender | None:
        known, line = self._menders.setdefault(lesson.edit, {}), lesson.change.line
        offer = search.accepted.get(lesson.edit)
        # An override that was renamed on offer is a part of the change that it follows from.
        if line not in known and (offer is None or offer.kind == "repeat"):
            change = change_in(lesson, search.repository.graph)
            known[line] = Mender(change) if change else None
        return known.get(line)


def _may_offer(search: Search, offer: NextEdit) -> bool:
    """A line with a secret in it is known only with that blanked."""
    new = redact("\n".join(offer.edit.lines), offer.path)
    is_secret = has_filler("".join(offer.old_lines) + new)
    return not is_secret and search.repository.allows(Use.SUGGEST, offer.path)
