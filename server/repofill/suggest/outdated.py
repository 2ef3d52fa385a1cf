"""Keeping suggestions clear of what the user has just deleted, or has renamed away."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from repofill.context.cursor import Cursor
from repofill.suggest.continuation import Continuation
from repofill.workspace.recent_edits import RecentEdit
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.repository import Declared, Graph, word_pattern

# Fewer deleted characters were a typo.
_MIN_DELETED_CHARS = 3
# Whoever types so many of them again wants them back.
_RETYPED_CHARS = 3
_WORD_END = re.compile(r"[^\w\n]*\w*")
_MAX_NAME_CHARS = 80


def just_deleted(removal: RecentEdit | None, cursor: Cursor) -> str:
    """Up to the end of its next word, if the cursor stands where it did."""
    if removal is None or removal.path != cursor.path:
        return ""
    old, offset = removal.old, cursor.offset
    last = min(removal.old_end, removal.start + _RETYPED_CHARS)
    is_here = removal.start <= offset < last and old.endswith(cursor.head, 0, offset)
    found = _WORD_END.match(old, offset)
    is_meant = removal.old_end - removal.start >= _MIN_DELETED_CHARS
    return found[0] if found and is_here and is_meant else ""


@dataclass(frozen=True, slots=True)
class Outdated:
    cursor: Cursor
    deleted: str
    renamed: Mapping[str, str]

    def mend(self, continuation: Continuation) -> Continuation:
        """Stale uses of an old name still teach both sources, so it is swapped for the new one."""
        if self.deleted and continuation.text.startswith(self.deleted):
            return continuation.up_to(0)
        typed = re.split(r"\W", self.cursor.head)[-1]
        for old, new in self.renamed.items():
            if not continuation.text:
                break
            for found in reversed(list(re.finditer(word_pattern(old), typed + continuation.text))):
                start, end = (offset - len(typed) for offset in found.span())
                if start < 0 and not new.startswith(typed):
                    return continuation.up_to(0) if end else continuation
                continuation = continuation.with_word(max(0, start), end, new[max(0, -start) :])
        return continuation


class Renames:
    """For one thread. The graph is asked once about each edit."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[RecentEdit, tuple[str, Declared] | None]
        self._known = WeakKeyDictionary()

    def at(self, snapshot: Snapshot) -> dict[str, str]:
        """The old names that mean nothing at the cursor now, each with its new one."""
        cursor, graph, renamed = snapshot.cursor, snapshot.repository.graph, {}
        for edit in snapshot.edits:
            is_here = edit.path == cursor.path
            # The new name may be only half typed.
            if edit is snapshot.edits[-1] and is_here and edit.start <= cursor.offset <= edit.end:
                continue
            if edit not in self._known:
                self._known[edit] = _rename_in(edit, graph)
            if found := self._known[edit]:
                old, new = found
                first, last = new.scope_lines
                if not new.is_local or (is_here and first <= cursor.line <= last + 1):
                    renamed[old] = new.id.names[-1]
        return renamed


def _rename_in(edit: RecentEdit, graph: Graph) -> tuple[str, Declared] | None:
    lead = re.split(r"\W", edit.new[max(0, edit.start - _MAX_NAME_CHARS) : edit.start])[-1]
    rest = re.split(r"\W", edit.new[edit.end : edit.end + _MAX_NAME_CHARS])[0]
    old = lead + edit.old[edit.start : edit.old_end] + rest
    new = lead + edit.new[edit.start : edit.end] + rest
    if not (old.isidentifier() and new.isidentifier()):
        return None
    line = edit.new.count("\n", 0, edit.start) + 1
    for found in graph.declared_at(edit.path, edit.new, line, new):
        if old not in found.siblings:
            has_namesake = not found.is_local and graph.declares(edit.path, edit.new, old)
            return None if has_namesake else (old, found)
    return None
