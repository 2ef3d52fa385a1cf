"""The interface of everything that follows from an edit."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence
from typing import ClassVar, Literal

from repofill.rewrite.replacement import Replacement, Span, line_span
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.validator import Intent
from repofill_index.api.files import LineEdit
from repofill_index.api.syntax import ParsedText

ConsequenceKind = Literal[
    "import", "unused-import", "deletion", "move", "await", "result", "field-type", "parameter",
    "sibling", "implementer", "copy", "variable", "argument",
]  # fmt: skip


class Consequence(ABC):
    """Unlike a rename, it is worked out from each file as that is now, so it keeps no progress."""

    kind: ClassVar[ConsequenceKind]
    is_guess: ClassVar[bool] = False
    """The code works without it, so passing it over once is taken as a no."""
    reaches_new_code: ClassVar[bool] = False
    """Whether a place counts even if its `guard` was written after the cause."""

    def __init__(self, path: str, subject: Hashable) -> None:
        self.path = path
        """The file that was edited."""
        self.key: Hashable = self.kind, path, subject
        """Equal for the consequences of one edit while the user types on."""

    def paths(self) -> Sequence[str]:
        """The files that may have places, the nearest first."""
        return [self.path]

    def holds(self, own: ParsedText) -> bool:
        """Whether the cause is still there in the edited file."""
        return True

    def is_being_typed(self, text: str, offset: int) -> bool:
        """Whether a cursor in the edited file shows that the cause is unfinished."""
        return False

    @property
    def intent(self) -> Intent:
        return Intent()

    @abstractmethod
    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        """The places that are left in a file. They have not been validated yet."""


def edit_at(name: Span, replacement: Replacement, guard: Span | None = None) -> UsageSite:
    return UsageSite(name, guard or name, replacement)


def lines_edit_at(text: str, name: Span, edit: LineEdit) -> UsageSite:
    return edit_at(name, Replacement.of(edit, text))


def jump_to(text: str, name: Span, reason: str) -> UsageSite:
    """A place to change by hand, which counts as done once its line has been edited."""
    return UsageSite(name, line_span(text, name[0], name[0]), None, reason)
