"""Counts the suggestions and next edits that are shown and accepted."""

import re
import time
from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from lsprotocol import types

from repofill.completion.suggestion import Suggestion, keys_saved_by
from repofill.next_edit.offer import NextEdit
from repofill.stats import Recorder
from repofill.workspace.cursor import Cursor

ACCEPTED = "repofill.accepted"
# Shown suggestions to remember. An editor may get newer ones before it reports an acceptance.
_REMEMBERED = 16
# Changes whose next edits are remembered. Few, since each may keep the text of many files alive.
_REMEMBERED_CHANGES = 8


@dataclass(frozen=True, slots=True)
class Accepted:
    uri: str
    cursor: Cursor
    """The cursor at which the accepted suggestion was first shown."""
    texts: tuple[str, ...]
    """The candidates, one of which was accepted."""

    def span_in(self, text: str) -> tuple[int, int] | None:
        """Where the accepted text is in `text`, ignoring whitespace. None if it is not there."""
        start = self.cursor.offset
        if text.startswith(self.cursor.text[:start]):
            for each in sorted(self.texts, key=len, reverse=True):
                pattern = r"\s*" + r"\s*".join(map(re.escape, each.split()))
                if each and (found := re.compile(pattern).match(text, start)):
                    return start, found.end()
        return None


@dataclass(slots=True)
class _ShownSuggestion:
    number: int
    cursor: Cursor
    first: Suggestion
    uri: str
    texts: tuple[str, ...] = ()
    """The candidates as last shown, each including what was typed since `cursor`."""
    keys_saved: int = 0
    """The keys that accepting the rest of the suggestion would save."""

    def is_continued_by(self, cursor: Cursor, suggestion: Suggestion) -> bool:
        then, text, now = self.cursor, self.first.edit.text, suggestion.edit.text
        typed = cursor.text[then.offset : cursor.offset]
        rest = text[len(typed) :]
        return (
            cursor.path == then.path
            and cursor.offset >= then.offset
            and cursor.text.startswith(then.text[: then.offset])
            and text.startswith(typed)
            and rest != ""
            # Closing brackets at the end may differ, since the editor inserts them by itself.
            and (rest.startswith(now) or now.startswith(rest))
        )


class AcceptanceTracker:
    def __init__(self) -> None:
        self.recorder = Recorder()
        self._latest: _ShownSuggestion | None = None
        self._unaccepted: deque[_ShownSuggestion] = deque(maxlen=_REMEMBERED)

    def note(
        self, uri: str, cursor: Cursor, suggestions: Sequence[Suggestion], asked_at: float
    ) -> types.Command | None:
        """Counts a reply as one shown suggestion, and returns the command that accepts it.

        A suggestion that remains while the user types its start is counted only once.
        """
        if not suggestions:
            return None
        shown, first = self._latest, suggestions[0]
        if shown is None or not shown.is_continued_by(cursor, first):
            number = shown.number + 1 if shown else 1
            shown = self._latest = _ShownSuggestion(number, cursor, first, uri)
            self._unaccepted.append(shown)
            self.recorder.count_shown(first.source, 1000 * (time.monotonic() - asked_at))
        typed = cursor.text[shown.cursor.offset : cursor.offset]
        shown.texts = tuple(typed + each.edit.text for each in suggestions)
        shown.keys_saved = keys_saved_by(first.edit.text)
        return types.Command(title="Accepted", command=ACCEPTED, arguments=[shown.number])

    def accept(self, *arguments: object) -> Accepted | None:
        for shown in self._unaccepted:
            if arguments == (shown.number,):
                self._unaccepted.remove(shown)
                self.recorder.count_accepted(shown.first.source, shown.keys_saved)
                return Accepted(shown.uri, shown.cursor, shown.texts)
        return None


class NextEditCounter:
    """Counts each next edit's location once. Locations to edit by hand are not counted."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._changes: dict[Hashable, dict[Hashable, bool]] = {}
        """For each change, oldest first: the locations offered, and whether each was accepted."""

    def note_offered(self, offers: Sequence[NextEdit]) -> None:
        for offer in offers:
            if not offer.reason and offer.site not in (places := self._places(offer)):
                places[offer.site] = False
                self._recorder.count_next_edits(offered=1)

    def note_accepted(self, offers: Sequence[NextEdit]) -> None:
        self.note_offered(offers)
        for offer in offers:
            if not offer.reason and not (places := self._places(offer)).get(offer.site):
                places[offer.site] = True
                self._recorder.count_next_edits(accepted=1)

    def _places(self, offer: NextEdit) -> dict[Hashable, bool]:
        places = self._changes[offer.cause] = self._changes.pop(offer.cause, {})
        if len(self._changes) > _REMEMBERED_CHANGES:
            del self._changes[next(iter(self._changes))]
        return places
