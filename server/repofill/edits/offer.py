"""A next edit, and what it is looked for in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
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

    def files_with(self, words: Sequence[str], language_of: str) -> Iterator[tuple[str, str]]:
        """Each path and text with any of them: the cursor's, those edited last, and the nearest."""
        cursor, family, repository = self.cursor, _family(language_of), self.repository
        if _family(cursor.path) == family and any(word in cursor.text for word in words):
            yield cursor.path, cursor.text
        seen = {cursor.path}
        edited = (lesson.edit.path for lesson in reversed(self.lessons))
        for path in chain(edited, repository.files_containing(words, cursor.path)):
            if path not in seen and _family(path) == family:
                seen.add(path)
                text = repository.text(path) or ""
                if any(word in text for word in words) and repository.allows(Use.SUGGEST, path):
                    yield path, text


def _family(path: str) -> str:
    language = detect_language(path)
    return language.family or language.name
