"""The user's last edits in one folder, with keys joined into edits. They stay in memory."""

from dataclasses import dataclass, field, replace
from itertools import count
from time import monotonic
from typing import NamedTuple

from repofill_index.api.files import changed_span
from repofill_index.api.view import Activity

_MAX_EDITS = 40
_MAX_UNDONE = 4
# What the user is doing now is taken from the start of each of the last few edits.
_ACTIVE_EDITS, _ACTIVE_CHARS = 8, 1_500
# A larger edit is a paste, and what is changed inside it later is an edit of its own.
MAX_WHOLE_CHARS = 2_000
# A shorter text that the file has already may be the same by chance.
_MIN_COPY_CHARS = 8
# The limit on all edits' texts together, since each holds its whole file before and after.
_MAX_HELD_CHARS = 8_000_000


@dataclass(frozen=True, slots=True, eq=False, weakref_slot=True)
class RecentEdit:
    number: int
    """Edits are numbered in the order they were made."""
    path: str
    old: str
    new: str
    start: int
    end: int
    """`start` and `end` bound the changed part in the new text."""
    is_paste: bool = False
    """Several lines came at once, and nothing has been typed since."""
    time: float = field(default_factory=monotonic)

    @property
    def old_end(self) -> int:
        return self.end + len(self.old) - len(self.new)

    @property
    def lines(self) -> tuple[str, str]:
        """The whole lines that the edit touches, before and after."""
        first = self.old.rfind("\n", 0, self.start) + 1
        head, tail = self.old[first : self.start], self.new[self.end :].partition("\n")[0]
        old, new = self.old[self.start : self.old_end], self.new[self.start : self.end]
        return head + old + tail, head + new + tail

    def joined_to(self, earlier: "RecentEdit") -> "RecentEdit":
        """This edit together with the one just before it."""
        start, end, _ = changed_span(earlier.old, self.new)
        return replace(self, old=earlier.old, start=start, end=end, is_paste=False)

    @property
    def added_lines(self) -> tuple[int, int] | None:
        """The span of the added lines, if it adds only whole ones. Of equal lines, the lower."""
        size, new = self.end - self.start, self.new
        start = new.rfind("\n", 0, self.start) + 1
        is_whole = (
            new[start : self.start] == new[start + size : self.end]
            and new[start + size - 1 :][:1] == "\n"
        )
        return (
            (start, start + size - 1) if size and self.old_end == self.start and is_whole else None
        )

    @property
    def is_copy(self) -> bool:
        """Whether it pasted some lines, or added only whole lines that the file had already."""
        added = self.new[slice(*self.added_lines)] if self.added_lines else ""
        is_long = len("".join(added.split())) >= _MIN_COPY_CHARS
        lines = (f"{line.strip()}\n" for line in added.split("\n"))
        return self.is_paste or (is_long and all(line in self.old for line in lines))


class EditHistory(NamedTuple):
    """The fields of `RecentEdits` at one moment, which any thread may read."""

    edits: tuple[RecentEdit, ...]
    undone: tuple[RecentEdit, ...]
    removal: RecentEdit | None

    @property
    def activity(self) -> Activity:
        last = self.edits[-_ACTIVE_EDITS:]
        added = (each.new[each.start : each.end][:_ACTIVE_CHARS] for each in last)
        removed = (each.old[each.start : each.old_end][:_ACTIVE_CHARS] for each in last)
        return Activity("\0".join(added), "\0".join(removed))


class RecentEdits:
    """Joins keys, pastes and undos on the same lines into one edit. For the event loop alone."""

    def __init__(self) -> None:
        self.edits: tuple[RecentEdit, ...] = ()
        """The edits that still stand, the oldest first."""
        self.undone: tuple[RecentEdit, ...] = ()
        """The last few edits that were undone completely."""
        self.removal: RecentEdit | None = None
        """The last run of deletions, even of text that the same edit had added."""
        self.latest: RecentEdit | None = None
        """The last change by itself, not joined to any other."""
        self._numbers = count(1)

    @property
    def history(self) -> EditHistory:
        return EditHistory(self.edits, self.undone, self.removal)

    def note(self, path: str, old: str, new: str) -> None:
        start, end, old_end = changed_span(old, new)
        self.latest = RecentEdit(0, path, old, new, start, end)
        if old_end > start:
            self._note_removal(self.latest)
        last = self._last_in(path)
        others = tuple(edit for edit in self.edits if edit is not last)
        if last and self.undone_by(path, new):
            self.edits, self.undone = others, (*self.undone, last)[-_MAX_UNDONE:]
            return
        is_paste = new[start:end].strip().count("\n") > 0
        if last and last is self.edits[-1] and last.new == old and _joins(last, self.latest):
            self.edits, old = others, last.old
            # A paste stays one if it follows the new line that was made for it.
            is_paste &= not last.new[last.start : last.end].strip()
            start, end, _ = changed_span(old, new)
        edits = [
            *self.edits[1 - _MAX_EDITS :],
            RecentEdit(next(self._numbers), path, old, new, start, end, is_paste),
        ]
        while sum(len(edit.new) for edit in edits[:-1]) > _MAX_HELD_CHARS:
            del edits[0]
        self.edits = tuple(edits)

    def undone_by(self, path: str, text: str) -> bool:
        """Whether this text takes back the file's last edit."""
        last = self._last_in(path)
        return last is not None and last.old == text

    def forget(self, path: str) -> None:
        """Drops a file's edits, when its text has been reloaded or may no longer be read."""
        self.edits = tuple(edit for edit in self.edits if edit.path != path)
        self.undone = tuple(edit for edit in self.undone if edit.path != path)
        self.removal = self.latest = None

    def _last_in(self, path: str) -> RecentEdit | None:
        return next((edit for edit in reversed(self.edits) if edit.path == path), None)

    def _note_removal(self, edit: RecentEdit) -> None:
        last = self.removal
        follows_last = last and (last.path, last.new) == (edit.path, edit.old)
        if last and follows_last and _touches(last, edit.start, edit.old_end):
            start, end, _ = changed_span(last.old, edit.new)
            edit = replace(edit, old=last.old, start=start, end=end)
        self.removal = edit


def _joins(last: RecentEdit, change: RecentEdit) -> bool:
    """Whether a change goes on with the last edit. One that adapts a copy is an edit of its own."""
    removed = change.old[change.start : change.old_end]
    added = change.new[change.start : change.end]
    is_typed_on = change.start == last.end and not removed
    adapts = (removed + added).isidentifier() and not is_typed_on and last.is_copy
    return _touches(last, change.start, change.old_end) and not adapts


def _touches(edit: RecentEdit, start: int, end: int) -> bool:
    """Whether a span shares a line with the edit. Of a large paste, only the ends count."""
    inner = edit.new.find("\n", edit.start), edit.new.rfind("\n", 0, edit.end)
    if edit.end - edit.start > MAX_WHOLE_CHARS and inner[0] < start and end <= inner[1]:
        return False
    own_start, own_end = edit.added_lines or (edit.start, edit.end)
    first, last = min(own_end, end), max(own_start, start)
    return edit.new.find("\n", first, last) < 0
