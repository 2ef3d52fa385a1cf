"""Chooses one folder's next edit. All of this runs on one thread of its own."""

import asyncio
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary, WeakSet

from repofill.next_edit.consequences import OpenConsequence
from repofill.next_edit.examples import EditExample, examples_in, without_rework
from repofill.next_edit.follow_ups import FollowUps
from repofill.next_edit.offer import SKIPPED, NextEdit, Search
from repofill.next_edit.refactoring import Refactoring
from repofill.next_edit.refactorings import Effect
from repofill.next_edit.repeats import sure_repeats
from repofill.rewrite.replacement import line_span, word_spans
from repofill.rewrite.settled import added_errors, unfinished_before
from repofill.workspace.cursor import Cursor
from repofill.workspace.document import Document
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.files import has_filler, redact
from repofill_index.api.view import IndexView

_MAX_REMEMBERED = 64
# The total size of the files that one step searches, in about 20 ms. Once there is an offer, as
# much is searched to count the places that are left.
_STEP_CHARS = 30_000


@dataclass(frozen=True, slots=True)
class Moment:
    """What the user has done, up to one request."""

    cursor: Cursor
    """The cursor, in redacted text."""
    edits: Sequence[RecentEdit]
    undone: Sequence[RecentEdit]

    @staticmethod
    async def at(document: Document, cursor: Cursor) -> "Moment":
        """The moment of a request, without edits in files that the index may not read."""
        (edits, undone, _), index = document.project.edits.history, document.project.index
        cursor = (await document.snapshot(cursor)).cursor
        paths = {edit.path for edit in edits}
        allowed = await asyncio.to_thread(set, filter(index.__contains__, paths))
        return Moment(cursor, [edit for edit in edits if edit.path in allowed], undone)


@dataclass(frozen=True, slots=True)
class EditPrediction:
    offer: NextEdit
    remaining: int | None = None
    """How many places are left, this one included. None for a repeat."""
    is_searching: bool = False
    """Some files have not been searched yet, so there may be more places."""


class EditPredictor:
    def __init__(self, index: IndexView) -> None:
        self._index = index
        self.follow_ups = FollowUps(index)
        self._examples: dict[RecentEdit, list[EditExample]] = {}
        """The examples in each edit, so that it is analysed only once."""
        self._dismissed: dict[Hashable, int] = {}
        """Dismissed diffs, with the edit number at dismissal. Repeating one enables it again."""
        self._passed_over: dict[Hashable, Hashable] = {}
        """The diff that was declined at each site, as in `Search.passed_over`."""
        self._accepted: WeakKeyDictionary[RecentEdit, NextEdit] = WeakKeyDictionary()
        self._effects: WeakKeyDictionary[RecentEdit, Effect] = WeakKeyDictionary()
        """How each edit bears on the refactorings, as `Refactorings.note_edit` returned it."""
        self._unfinished: WeakSet[RecentEdit] = WeakSet()
        """The edits that were only a part of some code, such as a block that lacked its end."""
        self._last_offer: NextEdit | None = None
        self._last_edit: RecentEdit | None = None

    def predict(
        self, moment: Moment, *, jumps: bool, in_steps: bool = False
    ) -> EditPrediction | None:
        """The next edit. With `jumps`, places to change by hand are offered after all the edits.

        With `in_steps` it searches only a few files, and may find an offer only when asked again.
        """
        cursor, follow_ups = moment.cursor, self.follow_ups
        self.catch_up(moment)
        self._last_offer, step_end = None, follow_ups.chars_read + _STEP_CHARS
        if (edit := _edit_at_cursor(moment)) and self._breaks_syntax(edit):
            return None
        offer = follow_ups.first_edit(cursor, step_end if in_steps else math.inf)
        if offer is None and follow_ups.unread(cursor, waits=True):
            return None
        if offer is None and (repeat := next(self._repeats(moment), None)):
            self._last_offer = repeat
            return EditPrediction(repeat)
        # The cursor's file counts too, since it was read to understand the edit.
        while offer and follow_ups.read_next(cursor, step_end - len(cursor.text)):
            pass
        left = [e for e in follow_ups.offers(cursor) if jumps or not e.reason]
        self._last_offer = offer = offer or next(iter(left), None)
        return EditPrediction(offer, len(left), bool(follow_ups.unread(cursor))) if offer else None

    def catch_up(self, moment: Moment) -> None:
        self.follow_ups.consequences.forget(moment.undone)
        for undone in filter(None, map(self._accepted.get, moment.undone)):
            self._decline(undone, SKIPPED)
        for edit in moment.edits:
            last = self._last_edit
            if last and edit.number <= last.number:
                continue
            # Typing on at the last edit doesn't yet count as declining the offer.
            goes_on = last is not None and edit.old is last.old
            offer, self._last_edit = self._last_offer, edit
            is_offered = offer is not None and offer.is_made_by(edit)
            self._effects[edit] = effect = self._effect_of(
                edit, moment, offer if is_offered else None, goes_on
            )
            if offer and is_offered:
                self._accepted[edit] = offer
            elif offer and not goes_on and isinstance(offer.cause, OpenConsequence):
                self.follow_ups.consequences.pass_over(offer)
            elif offer and not goes_on and (offer.kind == "repeat" or not effect):
                self._decline(offer, 1)
            self._last_offer = offer if goes_on else None

    def _effect_of(
        self, edit: RecentEdit, moment: Moment, made: NextEdit | None, goes_on: bool
    ) -> Effect:
        """Tells the follow-ups of an edit. `made` is the offer that it has made, if any."""
        is_offered, follow_ups = made is not None and made.kind != "repeat", self.follow_ups
        ages = not (is_offered or goes_on)
        effect = follow_ups.refactorings.note_edit(edit, moment.edits, ages=not is_offered)
        follow_ups.errors.note_edit(edit, ages=ages)
        follows = made is not None and isinstance(made.cause, Refactoring)
        unfinished = unfinished_before(self._index.names, edit, moment.edits)
        self._unfinished.update(unfinished)
        found = follow_ups.consequences.note_edit(
            edit, moment.edits, unfinished, ages=ages, follows=follows
        )
        return "follows" if is_offered or any(each.kind == "copy" for each in found) else effect

    def search(self, moment: Moment) -> Search:
        kept = {*moment.edits, *moment.undone}
        self._examples = {edit: each for edit, each in self._examples.items() if edit in kept}
        for example in self._examples_in(moment.undone):
            if example.edit not in self._accepted:
                number = max(example.edit.number, self._dismissed.get(example.diff, 0))
                self._dismissed[example.diff] = number
        edits = [e for e in moment.edits if self._effects.get(e) != "follows"]
        edits = [each for each in edits if each not in self._unfinished]
        examples = list(without_rework(self._examples_in(edits)))
        counts = Counter(example.diff for example in examples)
        last = _edit_at_cursor(moment)
        typed = last if last and _is_at_changed_word(moment.cursor, last) else None
        # One changed definition is left to the refactorings, and is not yet a pattern to repeat.
        repeatable = {
            each.diff
            for each in examples
            if each.edit.number > self._dismissed.get(each.diff, 0)
            and (counts[each.diff] > 1 or self._effects.get(each.edit) != "declares")
        }
        # A word that the cursor is still at may be half typed, unless an earlier edit wrote it too.
        repeatable &= {each.diff for each in examples if each.edit is not typed}
        examples = [example for example in examples if example.diff in repeatable]
        return Search(self._index, moment.cursor, examples, self._passed_over)

    def note_skipped(self, offer: NextEdit) -> None:
        """Never offers this place again. Also for an accepted offer that leaves no visible edit."""
        self._decline(offer, SKIPPED)

    def note_dismissed(self, offer: NextEdit) -> None:
        if offer.kind == "repeat":
            self._dismissed = dict([*self._dismissed.items()][-_MAX_REMEMBERED:])
            self._dismissed[offer.cause] = self._last_edit.number if self._last_edit else 0
        else:
            self.follow_ups.dismiss()

    def bring_back(self) -> None:
        """All that was dismissed, skipped or passed over may be offered again."""
        self._dismissed, self._passed_over = {}, {}
        self._accepted.clear()
        self.follow_ups.bring_back()

    def _examples_in(self, edits: Sequence[RecentEdit]) -> list[EditExample]:
        for edit in edits:
            if edit not in self._examples:
                self._examples[edit] = list(examples_in(self._index.names, edit))
        return [example for edit in edits for example in self._examples[edit]]

    def _breaks_syntax(self, edit: RecentEdit) -> bool:
        return added_errors(self._index.names, edit.path, edit.old, edit.new) > 0

    def _decline(self, offer: NextEdit, times: int) -> None:
        if offer.kind != "repeat":
            self.follow_ups.decline(offer, times)
        elif offer.site not in self._passed_over:
            self._passed_over = dict([*self._passed_over.items()][-_MAX_REMEMBERED:])
            self._passed_over[offer.site] = None if times == SKIPPED else offer.cause

    def _repeats(self, moment: Moment) -> Iterator[NextEdit]:
        """The repeats to offer, except in lines with a secret, whose real text is unknown here."""
        done = {each.lines[1] for each in moment.edits if self._effects.get(each) == "follows"}
        made = {each.lines for each in moment.edits}
        for offer in sure_repeats(self.search(moment)):
            old, new = "\n".join(offer.old_lines), "\n".join(offer.edit.lines)
            is_secret = has_filler(old + redact(new, offer.path))
            # A repeat must not change a refactoring's finished line, or undo the user's own edit.
            is_done = not done.isdisjoint(offer.old_lines) or (new, old) in made
            if not (is_secret or is_done):
                yield offer


def _edit_at_cursor(moment: Moment) -> RecentEdit | None:
    """The last edit, if the cursor is still in its lines."""
    if not moment.edits:
        return None
    edit, cursor = moment.edits[-1], moment.cursor
    first, last = line_span(edit.new, edit.start, edit.end)
    return edit if edit.path == cursor.path and first <= cursor.offset <= last else None


def _is_at_changed_word(cursor: Cursor, edit: RecentEdit) -> bool:
    return any(
        start <= cursor.offset <= end
        and start <= edit.end
        and edit.start <= end
        and edit.new[start:end].replace("_", "a").isalnum()
        for start, end in word_spans(edit.new, cursor.line_start, cursor.line_end)
    )
