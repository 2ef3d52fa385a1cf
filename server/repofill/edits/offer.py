"""A next edit, and what it is looked for in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from repofill.context.cursor import Cursor
from repofill.edits.lessons import Gist, Lesson
from repofill_index.api.files import LineEdit, Use
from repofill_index.api.languages import detect_language
from repofill_index.api.repository import Repository

Kind = Literal["rename", "signature", "repeat"]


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
    def site(self) -> tuple[str, tuple[str, ...]]:
        """It stays the same while lines above come and go."""
        return self.path, self.edit.lines or tuple(self.text.split("\n")[self.edit.start :][:1])


@dataclass(frozen=True, slots=True)
class Search:
    repository: Repository
    cursor: Cursor
    """Redacted."""
    lessons: Sequence[Lesson]
    """The oldest first."""
    passed_over: Mapping[tuple[str, tuple[str, ...]], Gist]
    """The sites of offers after which the user did something else."""

    def files_with(self, word: str, language_of: str) -> Iterator[tuple[str, str]]:
        """Each path and text: the cursor's file, those edited last, and then the nearest."""
        cursor, family = self.cursor, _family(language_of)
        if word in cursor.text and _family(cursor.path) == family:
            yield cursor.path, cursor.text
        edited = {lesson.edit.path: place for place, lesson in enumerate(self.lessons, 1)}
        found = self.repository.files_containing(word, cursor.path)
        for path in sorted(found, key=lambda path: -edited.get(path, 0)):
            if path != cursor.path and _family(path) == family:
                text = self.repository.text(path)
                if text and self.repository.allows(Use.SUGGEST, path):
                    yield path, text


def _family(path: str) -> str:
    language = detect_language(path)
    return language.family or language.name
