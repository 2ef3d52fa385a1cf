"""A next edit, and the inputs that it is searched for in."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from repofill.next_edit.examples import EditExample
from repofill.rewrite.consequences.consequence import ConsequenceKind
from repofill.rewrite.replacement import Span
from repofill.workspace.cursor import Cursor
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.files import LineEdit
from repofill_index.api.languages import detect_language
from repofill_index.api.view import IndexView

Kind = Literal["rename", "signature", "repeat", "error"] | ConsequenceKind

NEVER_AGAIN = 2
"""A place that has been passed over this often is offered again only if the user asks."""
SKIPPED = 100
"""A place that the user has chosen to skip counts as passed over this often."""


@dataclass(frozen=True, slots=True)
class NextEdit:
    path: str
    text: str = field(repr=False)
    """The redacted text of the file that the edit applies to."""
    edit: LineEdit
    cause: Hashable
    """The `FollowUp` or the repeated diff that this edit follows from."""
    kind: Kind
    place: Hashable = None
    """A key for a follow-up's place, which stays the same while its file changes."""
    reason: str = ""
    """Why the user has to edit the place by hand. The edit then changes nothing."""
    name: Span = (0, 0)
    """The span of the name at which a changed definition is used."""

    @property
    def old_lines(self) -> list[str]:
        end = self.edit.start + self.edit.removed
        return self.text.split("\n", end)[self.edit.start : end]

    @property
    def site(self) -> Hashable:
        """A key for this place, which stays the same while lines above it come and go."""
        start = self.edit.start
        if self.place is not None:
            return self.place
        above = self.text.split("\n", start + 1)[max(0, start - 1) : start + 1]
        return self.path, (*above, *self.edit.lines)

    def is_made_by(self, recent: RecentEdit) -> bool:
        has_lines = self.edit.start + self.edit.removed <= recent.old.count("\n") + 1
        return (
            recent.path == self.path
            and has_lines
            and recent.new == self.edit.applied_to(recent.old)
        )


@dataclass(frozen=True, slots=True)
class Search:
    """The inputs of one search for repeats, on the predictor's thread."""

    index: IndexView
    cursor: Cursor
    """The cursor, in redacted text."""
    examples: Sequence[EditExample]
    """The examples that may be repeated, the oldest first."""
    passed_over: Mapping[Hashable, Hashable]
    """The diff that was declined at each `NextEdit.site`, or None if the site was skipped."""

    def files_with(self, words: Sequence[str], language_of: str) -> Iterator[tuple[str, str]]:
        """The files with any of the words: the cursor's, those edited last, then the nearest."""
        cursor, family = self.cursor, _family(language_of)
        has_word = any(word in cursor.text for word in words)
        if _family(cursor.path) == family and has_word and cursor.path in self.index:
            yield cursor.path, cursor.text

        def is_wanted(path: str, text: str) -> bool:
            is_other = path != cursor.path and _family(path) == family
            return is_other and any(word in text for word in words)

        edited = dict.fromkeys(example.edit.path for example in reversed(self.examples))
        texts = ((path, self.index.text(path) or "") for path in edited)
        yield from (file for file in texts if is_wanted(*file))
        others = self.index.files_containing(words, cursor.path, is_wanted)
        yield from (file for file in others if file[0] not in edited)


def _family(path: str) -> str:
    language = detect_language(path)
    return language.family or language.name
