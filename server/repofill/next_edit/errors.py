"""Errors that the language's own server has reported since an edit, as places to go."""

from collections import Counter
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple

from repofill.next_edit.follow_up import FollowUp
from repofill.next_edit.offer import NextEdit
from repofill.rewrite.replacement import Alignment, Replacement, Span, line_span, words_in
from repofill.rewrite.sites import UsageSite, validated
from repofill.rewrite.validator import Intent
from repofill.workspace.cursor import Cursor
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.view import IndexView

# An error that is reported later than this after the last edit is not put down to it.
_MAX_SECONDS = 15
# A file with no report this long after it was opened is taken to have had no errors.
_CHECKING_SECONDS = 3
_RECENT_EDITS = 4
_MAX_REASON_CHARS = 200


class ReportedError(NamedTuple):
    span: Span
    message: str
    fix: Replacement | None


class ReportedErrors(FollowUp):
    """For the predictor's thread."""

    def __init__(self, index: IndexView) -> None:
        super().__init__(index, "")
        self._old: dict[str, Counter[str]] = {}
        """The messages of each file's errors that no recent edit has caused."""
        self._new: dict[str, tuple[str, list[ReportedError]]] = {}
        """Each file's other errors, with the text that their spans are in."""
        self._offers: dict[str, tuple[str, list[NextEdit]]] = {}
        self._typed: tuple[str, int] = "", -1
        self._last_edit: RecentEdit | None = None

    def note_edit(self, edit: RecentEdit, *, ages: bool) -> None:
        self._last_edit = edit
        self.edits_since += ages

    def report(
        self,
        path: str,
        text: str,
        errors: Sequence[ReportedError],
        edits: Sequence[RecentEdit],
        opened: float,
    ) -> list[int]:
        """Takes all of a file's errors, and returns the indexes of those that are new.

        `opened` is the time at which the editor opened the file.
        """
        is_recent = bool(edits) and monotonic() - edits[-1].time < _MAX_SECONDS
        pending = {each.message for each in self._new.get(path, ("", []))[1]}
        old = self._old.get(path)
        if old is None and edits and opened + _CHECKING_SECONDS < edits[-1].time:
            old = Counter()
        elif old is None:
            # The first report may only mean that the file has been opened.
            words = _changed_names(edits[-_RECENT_EDITS:])
            old = Counter(e.message for e in errors if words.isdisjoint(words_in(e.message)))
        surplus = Counter(each.message for each in errors) - old
        causes = {each for each in surplus if is_recent or each in pending}
        new = [number for number, each in enumerate(errors) if each.message in causes]
        now = Counter(each.message for each in errors)
        self._old[path] = Counter({m: old[m] if m in causes else n for m, n in now.items()})
        self._new[path] = text, [errors[number] for number in new]
        self._offers.pop(path, None)
        if causes - pending:
            self.path, self.edits_since, self.is_dismissed = path, 0, False
        return new

    def is_due(self, cursor: Cursor) -> bool:
        self._typed = cursor.path, cursor.offset
        return any(errors for _, errors in self._new.values())

    def paths(self, cursor: Cursor, *, waits: bool = False) -> list[str]:
        paths = (path for path, (_, errors) in self._new.items() if errors)
        return sorted(paths, key=lambda path: path != cursor.path)

    def is_read(self, path: str) -> bool:
        return True

    def may_have_places(self, path: str) -> bool:
        return True

    def offers(self, path: str, text: str) -> list[NextEdit]:
        if self._offers.get(path, ("",))[0] != text:
            self._offers[path] = (
                text,
                self._offers_for(path, text, "error", self._sites(path, text)),
            )
        return [each for each in self._offers[path][1] if not self._is_being_typed(each)]

    def _is_being_typed(self, offer: NextEdit) -> bool:
        """Whether the user is typing in the error's line or, if it has a fix, in its word."""
        (path, offset), edit = self._typed, self._last_edit
        start, end = line_span(offer.text, *offer.name) if offer.reason else offer.name
        is_edited = (
            edit is not None and edit.path == path and edit.start <= end and start <= edit.end
        )
        return is_edited and path == offer.path and start <= offset <= end

    def _sites(self, path: str, text: str) -> list[tuple[UsageSite, object]]:
        reported, errors = self._new[path]
        alignment, found = Alignment(reported, text), []
        for (start, end), message, fix in errors:
            first, last = line_span(reported, start, start)
            if (moved := alignment.moved(first, last)) is None:
                continue
            name = start + moved - first, min(end, last) + moved - first
            site = UsageSite(name, name, None, message.partition("\n")[0][:_MAX_REASON_CHARS])
            if fix and reported == text:
                fixed = UsageSite(name, name, fix)
                [judged] = validated(
                    self._index.names,
                    path,
                    text,
                    [fixed],
                    Intent(may_strand=True, writes_imports=True),
                )
                site = fixed if judged.replacement else site
            found.append((site, (message, reported[first:last], bool(site.replacement))))
        return sorted(found, key=lambda each: each[0].name)


def _changed_names(edits: Sequence[RecentEdit]) -> set[str]:
    """The names in the lines that the edits changed."""
    return {
        w for edit in edits for w in words_in(" ".join(edit.lines)) if w.isidentifier() and w[2:]
    }
