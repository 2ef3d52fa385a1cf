"""Keeping suggestions clear of what the user has just deleted, or has renamed away."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from repofill.completion.continuation import Continuation
from repofill.completion.postprocess.brackets import ScannedText
from repofill.completion.postprocess.position import Position
from repofill.rewrite.rename import Rename
from repofill.rewrite.understand import renames_between
from repofill.workspace.cursor import Cursor, last_word
from repofill.workspace.recent_edits import RecentEdit
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.languages import Language, literal_in
from repofill_index.api.syntax import IMPORTED, UseKind, word_pattern
from repofill_index.api.view import IndexView

# A shorter deletion is taken to be the correction of a typo.
_MIN_DELETED_CHARS = 3
# Once the user has retyped so many deleted characters, the rest may be suggested again.
_RETYPED_CHARS = 3
_WORD_END = re.compile(r"[^\w\n]*\w*")


def just_deleted(removal: RecentEdit | None, cursor: Cursor) -> str:
    """The first word of what the user has just deleted at the cursor, or an empty string."""
    if removal is None or removal.path != cursor.path:
        return ""
    old, offset = removal.old, cursor.offset
    last = min(removal.old_end, removal.start + _RETYPED_CHARS)
    is_here = removal.start <= offset < last and old.endswith(cursor.head, 0, offset)
    found = _WORD_END.match(old, offset)
    is_meant = removal.old_end - removal.start >= _MIN_DELETED_CHARS
    return found[0] if found and is_here and is_meant else ""


def is_deleting_or_indenting(change: RecentEdit | None, text: str, offset: int) -> bool:
    """Whether the last change was in the line of that offset, and only deleted or indented."""
    if change is None or change.new != text:
        return False
    is_in_line = "\n" not in text[min(offset, change.start) : max(offset, change.end)]
    up_to_end = text[text.rfind("\n", 0, change.start) + 1 : change.end]
    return is_in_line and (change.start == change.end or up_to_end.isspace())


@dataclass(frozen=True, slots=True)
class Outdated:
    position: Position
    index: IndexView
    deleted: str
    renames: Sequence[Rename]

    def update(self, continuation: Continuation) -> Continuation:
        """Drops text that the user has just deleted, and replaces names that were renamed."""
        deleted = self.deleted.lstrip(" \t")
        if deleted and continuation.text.lstrip(" \t").startswith(deleted):
            return continuation.up_to(0)
        typed = last_word(self.position.cursor.head)
        for rename in self.renames:
            text, old, new = continuation.text, rename.old, rename.new
            for found in reversed(
                list(re.finditer(word_pattern(old), typed + text if text else ""))
            ):
                start, end = (offset - len(typed) for offset in found.span())
                is_use = self._is_use_of(rename, text, start)
                if is_use and (start >= 0 or new.startswith(typed)):
                    continuation = continuation.with_word(max(0, start), end, new[max(0, -start) :])
                elif is_use is not False and end:
                    continuation = continuation.up_to(max(0, start))
        return continuation

    def _is_use_of(self, rename: Rename, text: str, start: int) -> bool | None:
        """Whether the old name at that offset stands for the definition. None if it is unknown."""
        cursor, language = self.position.cursor, self.position.language
        old, definition = rename.old, rename.definition
        line, column = cursor.head + text, len(cursor.head) + start
        before, after = line[:column].rstrip(), line[column + len(old) :]
        stack = ScannedText(self.position, text).open_at(max(0, start))
        if literal_in(stack):
            return False
        is_member = definition.kind in (UseKind.MEMBER, UseKind.KEY)
        if before.endswith((*language.accessors, "::")) and not before.endswith(".."):
            if definition.is_local:
                return False
            here = cursor.after_typing(text[: max(0, start)])
            if members := self.index.members_at(here.path, here.text, here.offset):
                return old not in members.names and rename.new in members.names
            return None if is_member else False
        if stack and _is_label(before, after, stack[-1].closer, language):
            return False
        return (not is_member or language.has_implicit_this) and not self._is_bound(old)

    def _is_bound(self, name: str) -> bool:
        """Whether the name stands for something at the cursor, such as a parameter or a builtin."""
        cursor = self.position.cursor
        margin = cursor.head.removesuffix(cursor.head.lstrip())
        text = f"{cursor.text[: cursor.line_start]}{margin}{name}(){cursor.text[cursor.line_end :]}"
        start = cursor.line_start + len(margin)
        uses = self.index.names.uses(cursor.path, text, [name], within=[(start, start + len(name))])
        # A leftover import of the old name binds it, but no longer leads to a definition.
        is_import = any(use.binding and use.binding.variant == IMPORTED for use in uses)
        if is_import:
            uses = self.index.names.uses(cursor.path, text, [name])
        return any(use.meaning.is_exact for use in uses) and not any(u.is_missing for u in uses)


class Renames:
    """Finds the renames in recent edits, and remembers them for each edit. For one thread."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[RecentEdit, list[Rename]] = WeakKeyDictionary()

    def at(self, snapshot: Snapshot, edits: Sequence[RecentEdit]) -> list[Rename]:
        """The recent renames of definitions that are visible at the cursor."""
        cursor, names, found = snapshot.cursor, snapshot.index.names, {}
        for edit in edits:
            is_here = edit.path == cursor.path
            # The new name may be only half typed.
            if edit is edits[-1] and is_here and edit.start <= cursor.offset <= edit.end:
                continue
            if edit not in self._known:
                self._known[edit] = renames_between(names, edit.path, edit.old, edit.new)
            for rename in self._known[edit]:
                first, last = rename.declared.scope_lines
                if not rename.definition.is_local or (is_here and first <= cursor.line <= last + 1):
                    found[rename.old] = rename
        return list(found.values())


def _is_label(before: str, after: str, closer: str, language: Language) -> bool:
    """Whether a word in brackets names an argument, a key or an attribute."""
    starts_item = closer == ">" or not before or before.endswith(("(", "{", ","))
    is_assigned = closer != "}" and re.match(r" ?=(?![=>])", after)
    # In a language with `name=value` arguments, the word before a colon is no label.
    is_key = not language.has_keywords and re.match(r":(?![:=])", after)
    return starts_item and bool(is_assigned or is_key)
