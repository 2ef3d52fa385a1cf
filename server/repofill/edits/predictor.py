"""The front door: one folder's next edit, and what the user has said of earlier ones."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from itertools import chain
from typing import TypeVar
from weakref import WeakKeyDictionary

from repofill.context.cursor import Cursor
from repofill.edits.definitions import NewSignature, Rename, change_in, mends
from repofill.edits.lessons import Gist, Lesson, Lessons
from repofill.edits.offer import NextEdit, Search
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
        self._changes: WeakKeyDictionary[RecentEdit, Rename | NewSignature | None]
        self._changes = WeakKeyDictionary()
        self._silenced: dict[Gist, int] = {}
        """Each with the number of the last edit before that. A later example wakes it."""
        self._accepted: WeakKeyDictionary[RecentEdit, Gist] = WeakKeyDictionary()
        self._passed_over: dict[tuple[str, tuple[str, ...]], Gist] = {}
        self._last_offer: tuple[NextEdit, int] | None = None

    async def next_edit(self, document: Document, cursor: Cursor) -> NextEdit | None:
        self._note_passing(document)
        offer = await self.search(document, cursor, lambda search: next(self._offers(search), None))
        self._last_offer = (offer, _last_number(document)) if offer else None
        return offer

    async def all_mends(self, document: Document, cursor: Cursor) -> list[NextEdit]:
        """Those that the graph is sure of, for the last definition that was changed."""
        return await self.search(document, cursor, lambda search: list(self._mends(search)))

    async def search(self, document: Document, cursor: Cursor, work: Callable[[Search], _T]) -> _T:
        snapshot, recent = await document.snapshot(cursor), document.project.edits
        repository, edits, undone = snapshot.repository, recent.edits, recent.undone
        silenced, passed_over = dict(self._silenced), dict(self._passed_over)
        for edit in filter(self._accepted.__contains__, undone):
            silenced[self._accepted[edit]] = max(edit.number, silenced.get(self._accepted[edit], 0))

        def run() -> _T:
            for lesson in self._lessons.of(undone):
                silenced[lesson.gist] = max(lesson.edit.number, silenced.get(lesson.gist, 0))
            paths = {path for path in {e.path for e in edits} if repository.allows(Use.INDEX, path)}
            lessons = self._lessons.of([edit for edit in edits if edit.path in paths])
            awake = {each.gist for each in lessons if each.edit.number > silenced.get(each.gist, 0)}
            lessons = [lesson for lesson in lessons if lesson.gist in awake]
            return work(Search(repository, snapshot.cursor, lessons, passed_over))

        return await asyncio.wrap_future(self._thread.submit(run))

    def note_accepted(self, document: Document, offer: NextEdit) -> None:
        if edits := [edit for edit in document.project.edits.edits if edit.path == offer.path]:
            self._accepted[edits[-1]] = offer.gist

    def note_dismissed(self, document: Document, offer: NextEdit) -> None:
        self._silenced = dict([*self._silenced.items()][-_MAX_REMEMBERED:])
        self._silenced[offer.gist] = _last_number(document)

    def _note_passing(self, document: Document) -> None:
        if self._last_offer is None or self._last_offer[1] >= _last_number(document):
            return
        offer, last = self._last_offer[0], document.project.edits.edits[-1]
        if last.path != offer.path or not all(line in last.new for line in offer.edit.lines):
            self._passed_over = dict([*self._passed_over.items()][-_MAX_REMEMBERED:])
            self._passed_over[offer.site] = offer.gist

    def _offers(self, search: Search) -> Iterator[NextEdit]:
        yield from (offer for offer in self._mends(search) if offer.site not in search.passed_over)
        # Where the graph finds no more uses of a renamed definition, the rest are namesakes.
        renames = {
            each.gist for each in search.lessons if isinstance(self._changes.get(each.edit), Rename)
        }
        others = replace(search, lessons=[e for e in search.lessons if e.gist not in renames])
        yield from filter(_is_legible, sure_repeats(others))

    def _mends(self, search: Search) -> Iterator[NextEdit]:
        gists: list[Gist] = []
        for lesson in reversed(search.lessons):
            gist = self._accepted.get(lesson.edit, lesson.gist)
            gists += [gist] * (gist not in gists)
            if len(gists) > _MAX_EDITS_BETWEEN:
                return
            if change := self._change_in(lesson, search):
                found = filter(_is_legible, mends(search, lesson, change))
                if first := next(found, None):
                    yield from chain([first], found)
                    return

    def _change_in(self, lesson: Lesson, search: Search) -> Rename | NewSignature | None:
        if lesson.edit not in self._changes:
            self._changes[lesson.edit] = change_in(lesson, search.repository.graph)
        return self._changes[lesson.edit]


def _last_number(document: Document) -> int:
    return max((edit.number for edit in document.project.edits.edits), default=0)


def _is_legible(offer: NextEdit) -> bool:
    """A line with a secret in it is known only with that blanked."""
    edit = offer.edit
    old = offer.text.split("\n")[edit.start : edit.start + edit.removed]
    return not has_filler("".join(old) + redact("\n".join(edit.lines), offer.path))
