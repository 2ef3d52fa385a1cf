"""A next edit, and what it is looked for in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, NamedTuple

from repofill.context.cursor import Cursor
from repofill.edits.lessons import Gist, Lesson
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.files import LineEdit
from repofill_index.api.languages import count_syntax_errors, detect_language, whole_definitions
from repofill_index.api.repository import Repository

Kind = Literal["rename", "signature", "repeat"]
SiteKey = tuple[str, tuple[str, ...]]


class Passing(NamedTuple):
    """After an offer, the user made another edit."""

    gist: Gist
    times: int


@dataclass(frozen=True, slots=True)
class NextEdit:
    path: str
    text: str = field(repr=False)
    """Of the file that it applies to, redacted."""
    edit: LineEdit
    gist: Gist
    """Of the change that it follows from."""
    kind: Kind

    @property
    def old_lines(self) -> list[str]:
        end = self.edit.start + self.edit.removed
        return self.text.split("\n", end)[self.edit.start : end]

    @property
    def site(self) -> SiteKey:
        """It stays the same while lines above come and go."""
        start = self.edit.start
        above = self.text.split("\n", start + 1)[max(0, start - 1) : start + 1]
        return self.path, (*above, *self.edit.lines)

    @property
    def is_sound(self) -> bool:
        """It adds no syntax error."""
        language, (start, end, new) = detect_language(self.path), self.edit.spliced_into(self.text)
        if not language.grammar_function:
            return True
        first, last = whole_definitions(self.text, start, end)
        errors = count_syntax_errors(language, self.text[first:start] + new + self.text[end:last])
        return not errors or errors <= count_syntax_errors(language, self.text[first:last])

    def is_made_by(self, recent: RecentEdit) -> bool:
        has_lines = self.edit.start + self.edit.removed <= recent.old.count("\n") + 1
        return (
            recent.path == self.path
            and has_lines
            and recent.new == self.edit.applied_to(recent.old)
        )


@dataclass(frozen=True, slots=True)
class Search:
    """All that one request may read, on the predictor's thread."""

    repository: Repository
    cursor: Cursor
    """Redacted."""
    lessons: Sequence[Lesson]
    """The oldest first."""
    passed_over: Mapping[SiteKey, Passing]
    accepted: Mapping[RecentEdit, NextEdit]
    """The edits that came from an offer, each with that offer."""

    def gist_of(self, lesson: Lesson) -> Gist:
        """For an offer that was accepted, that of the change which it followed from."""
        return self.accepted.get(lesson.edit, lesson).gist

    def files_with(self, words: Sequence[str], language_of: str) -> Iterator[tuple[str, str]]:
        """Each path and text with any of them: the cursor's, those edited last, and the nearest."""
        cursor, family = self.cursor, _family(language_of)
        if _family(cursor.path) == family and any(word in cursor.text for word in words):
            yield cursor.path, cursor.text
        found = self.repository.files_containing(words, cursor.path)
        edited = (lesson.edit.path for lesson in reversed(self.lessons))
        for path in dict.fromkeys(chain(edited, found)):
            is_other = path in found and path != cursor.path and _family(path) == family
            if is_other and any(word in found[path] for word in words):
                yield path, found[path]


def _family(path: str) -> str:
    language = detect_language(path)
    return language.family or language.name
