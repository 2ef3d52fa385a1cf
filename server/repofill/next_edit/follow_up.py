"""What a rename and a consequence share: places that are left, and the user's answers to them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Sequence

from repofill.next_edit.offer import Kind, NextEdit
from repofill.rewrite.replacement import Replacement, as_line_edit
from repofill.rewrite.sites import UsageSite
from repofill.workspace.cursor import Cursor
from repofill_index.api.files import LineEdit, has_filler, redact
from repofill_index.api.view import IndexView

# A follow-up pauses after so many unrelated edits, and is forgotten after so many. Until then the
# user can ask for it back.
MAX_EDITS_BETWEEN, MAX_EDITS_KEPT = 4, 12


class FollowUp(ABC):
    def __init__(self, index: IndexView, path: str) -> None:
        self._index = index
        self.path = path
        """The file whose edit began it."""
        self.has_progress = False
        """Whether any of the places that it reaches has been edited."""
        self.edits_since = 0
        """How many unrelated edits have come since the last related one."""
        self.is_dismissed = False
        self.declined: Counter[Hashable] = Counter()
        """How often the user has passed over each place."""

    @abstractmethod
    def is_due(self, cursor: Cursor) -> bool:
        """Whether there is a change, and the user has finished making it."""

    @abstractmethod
    def paths(self, cursor: Cursor, *, waits: bool = False) -> list[str]:
        """The files to search, the cursor's first. With `waits`, those that a request waits for."""

    @abstractmethod
    def is_read(self, path: str) -> bool: ...

    @abstractmethod
    def may_have_places(self, path: str) -> bool:
        """False for a file that has not been searched, or in which nothing was found."""

    @abstractmethod
    def offers(self, path: str, text: str) -> list[NextEdit]:
        """Searches a file if need be, and gives an offer for each line that is left."""

    def text_now(self, path: str, cursor: Cursor) -> str:
        return cursor.text if path == cursor.path else self._index.text(path) or ""

    def _offers_for(
        self, path: str, text: str, kind: Kind, sites: Sequence[tuple[UsageSite, Hashable]]
    ) -> list[NextEdit]:
        """Joins the sites of one line. Each comes with a key that lasts while its file changes."""
        groups: list[tuple[list[UsageSite], Hashable]] = []
        for site, key in sites:
            own = site.replacement
            if own and _has_secret(path, text, as_line_edit(text, [own])):
                site, own = site.left_to_the_user("the line holds a secret"), None
            last = groups[-1][0][-1].replacement if groups else None
            if last and own and _share_a_line(text, last, own):
                groups[-1][0].append(site)
            else:
                groups.append(([site], key))
        offers = []
        for group, key in groups:
            replacements, name = [e.replacement for e in group if e.replacement], group[0].name
            edit = as_line_edit(text, replacements or [Replacement(*name, text[slice(*name)])])
            offers.append(
                NextEdit(path, text, edit, self, kind, (path, key), group[0].reason, name)
            )
        return offers


def _share_a_line(text: str, first: Replacement, second: Replacement) -> bool:
    """A replacement that adds or removes lines stays an offer of its own."""
    between = text[first.end : second.start]
    changes_lines = any(
        text.count("\n", e.start, e.end) != e.text.count("\n") for e in (first, second)
    )
    return "\n" not in between and not (changes_lines and not between)


def _has_secret(path: str, text: str, edit: LineEdit) -> bool:
    """Whether the edit writes a secret, or replaces a line whose real text is unknown here."""
    start, end, new = edit.spliced_into(text)
    return has_filler(text[start:end] + redact(new, path))
