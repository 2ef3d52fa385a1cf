"""A rename or a change of parameters in progress, and the places that it has yet to reach."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from repofill.next_edit.follow_up import FollowUp
from repofill.next_edit.offer import SKIPPED, NextEdit
from repofill.rewrite.rename import Rename
from repofill.rewrite.replacement import (
    Alignment,
    Span,
    line_span,
    words_in,
)
from repofill.rewrite.signature import NewSignature
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.understand import Change, EditedDeclaration, is_half_typed
from repofill.rewrite.usage_search import UsageSearch
from repofill.workspace.cursor import Cursor
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.files import has_filler, redact
from repofill_index.api.syntax import is_commented_out
from repofill_index.api.view import IndexView

# So many versions of a file are remembered, so that an undo brings its places back.
_REMEMBERED_VERSIONS = 8
# Of the files that don't name the definition's class or module, a request waits for only so many of
# the nearest, unless an offer was taken or the name is unique. The others are searched when the
# user pauses.
_FEW_FILES = 4


@dataclass(slots=True)
class _TrackedFile:
    """Tracks spans of a file's earlier text through edits. An edited span has no position."""

    path: str
    base: str
    text: str
    starts: dict[Span, int | None] = field(default_factory=dict)
    versions: deque[tuple[str, dict[Span, int | None]]] = field(
        default_factory=lambda: deque(maxlen=_REMEMBERED_VERSIONS)
    )

    def follow(self, spans: Sequence[Span]) -> None:
        if new := [span for span in spans if span not in self.starts]:
            alignment = self._aligned(self.base, self.text)
            self.starts |= {span: alignment.moved(*span) for span in new}

    def advance(self, text: str) -> list[Span]:
        """Moves on to a new text. Returns the spans that an undo has brought back."""
        if text == self.text:
            return []
        old, starts = self.text, self.starts
        known = next((each for version, each in self.versions if version == text), {})
        self.versions.appendleft((old, starts))
        alignment = self._aligned(old, text)
        self.text, self.starts = text, {
            span: None if start is None else alignment.moved(start, start + span[1] - span[0])
            for span, start in starts.items()
        } | known  # fmt: skip
        return [span for span, start in known.items() if start is not None and starts[span] is None]

    def _aligned(self, old: str, new: str) -> Alignment:
        """Aligns two texts, though the index's are redacted and those of recent edits are not."""
        if has_filler(old) != has_filler(new):
            old, new = redact(old, self.path), redact(new, self.path)
        return Alignment(old, new)


class Refactoring(FollowUp):
    """Follows one edited declaration, by comparing it with how it was before the first edit."""

    def __init__(
        self,
        index: IndexView,
        edited: EditedDeclaration,
        text: str,
        done_by_hand: frozenset[str],
    ) -> None:
        """`text` is the file now. The lines in `done_by_hand` have their arguments reordered."""
        super().__init__(index, edited.path)
        self.edited, self.search = edited, UsageSearch(index, edited)
        self.before: Sequence[Refactoring] = ()
        """Older changes to the same parameters, whose places come first."""
        self._done_by_hand = done_by_hand
        self._own_text = edited.text
        self._change: Change | None = None
        """The latest change that the declaration has shown."""
        self._is_changed = False
        self._span = edited.span
        self._files: dict[str, _TrackedFile] = {}
        self._sites: dict[str, list[UsageSite]] = {}
        self._read_declaration(text)

    @property
    def is_void(self) -> bool:
        """Whether the change was undone, or the declaration deleted, before any use was edited."""
        return not (self._is_changed or self.has_progress)

    def is_in_force(self) -> bool:
        """Whether the declaration is still changed in the indexed text of its file."""
        self._read_declaration(self._index.text(self.edited.path) or "")
        return self._is_changed

    def is_like(self, other: "Refactoring") -> bool:
        """Whether both refactorings change the parameters of the same function."""
        names = (each.edited.use.meaning.symbols for each in (self, other))
        scopes = [{(symbol.path, symbol.names) for symbol in symbols} for symbols in names]
        return self.edited.part == other.edited.part == "parameters" and bool(scopes[0] & scopes[1])

    def may_have_places(self, path: str) -> bool:
        return self.search.is_read(path) and self._sites.get(path) != []

    def spans(self, path: str, text: str) -> list[Span]:
        """The spans of the places that are left, in that version of a file."""
        return [_shifted(site, shift).guard for site, shift in self.pending(path, text)]

    def note_edit(self, edit: RecentEdit) -> UsageSite | None:
        """Returns the place that the edit has dealt with, if there is one."""
        if not self._is_searched(edit.path):
            return None
        self.search.earlier.setdefault(edit.path, edit.old)
        before = self.pending(edit.path, edit.old)
        if edit.path == self.edited.path:
            self._read_declaration(edit.new)
            self._stop_if_declared_again(edit)
        if not before:
            return None
        file = self._files[edit.path]
        file.advance(edit.new)
        done = next((site for site, _ in before if file.starts[site.guard] is None), None)
        self.has_progress |= done is not None
        return done

    def is_changed_by(self, edit: RecentEdit) -> bool:
        """Whether an edit, which `note_edit` has seen, touches the changed name or parameters."""
        start, end = self._span
        return edit.path == self.edited.path and edit.start <= end and start <= edit.end

    def is_due(self, cursor: Cursor) -> bool:
        path = self.edited.path
        self._read_declaration(self.text_now(path, cursor))
        change, offset = self._change, cursor.offset - self._span[0]
        is_typing = (
            isinstance(change, Rename)
            and path == cursor.path
            and is_half_typed(change.old, change.new, offset)
        )
        return self._is_changed and not is_typing

    def paths(self, cursor: Cursor, *, waits: bool = False) -> list[str]:
        """After the cursor's file come those edited since, and then the nearest."""
        near, far = self.search.paths(near=True), self.search.paths(near=False)
        if waits and not (self.has_progress or self.edited.declared.is_unique):
            far = [path for n, path in enumerate(far) if n < _FEW_FILES or path == cursor.path]
        return sorted(
            near + far, key=lambda path: (path != cursor.path, path not in self.search.earlier)
        )

    def is_read(self, path: str) -> bool:
        return self.search.is_read(path)

    def pending(self, path: str, text: str) -> list[tuple[UsageSite, int]]:
        """The places that are left in that version of a file, each with how far it has moved."""
        if (change := self._change) is None:
            return []
        if path not in self._sites or not self.search.is_read(path):
            self._sites[path] = self.search.sites(path, change)
        base, sites = self.search.text(path), self._sites[path]
        file = self._files.setdefault(path, _TrackedFile(path, base, base))
        file.follow([site.guard for site in sites])
        # A reordering done by hand looks like an old call, whereas other changes show in the
        # arguments.
        is_reorder = isinstance(change, NewSignature) and change.only_reorders
        done = self._done_by_hand if is_reorder else ()
        for span in file.advance(text):
            self.declined[path, span] = SKIPPED
        return [
            (site, start - site.guard[0])
            for site in sites
            if (start := file.starts[site.guard]) is not None
            if base[slice(*line_span(base, *site.name))] not in done
            # A variable's name that has got a receiver is a member now.
            if base.endswith(".", 0, site.guard[0]) == text.endswith(".", 0, start)
        ]

    def offers(self, path: str, text: str) -> list[NextEdit]:
        found = self.pending(path, text)
        if not found or self._change is None:
            return []
        taken = [span for each in self.before for span in each.spans(path, text)]
        parsed = self._index.names.parse(path, text) if text != self.search.text(path) else None
        sites = [
            (moved, site.guard)
            for site, shift in found
            if (moved := _shifted(site, shift)).guard not in taken
            if not (parsed and not site.is_prose and is_commented_out(parsed, moved.name[0]))
        ]
        return self._offers_for(path, text, self._change.kind, sites)

    def _is_searched(self, path: str) -> bool:
        return path in self.search.paths(near=True) or path in self.search.paths(near=False)

    def _read_declaration(self, text: str) -> None:
        if text == self._own_text:
            return
        parsed = self._index.names.parse(self.edited.path, text)
        found = parsed and self.edited.change_in(parsed)
        self._own_text, self._is_changed = text, found is not None
        if found:
            if self._change is None or found[0].new_text != self._change.new_text:
                self._sites = {}
            self._change, self._span = found

    def _stop_if_declared_again(self, edit: RecentEdit) -> None:
        """Ends a rename if the old name is declared anew, since its uses then mean that."""
        change, span = self._change, line_span(edit.new, edit.start, edit.end)
        if not isinstance(change, Rename) or self.is_changed_by(edit):
            return
        old = edit.old[slice(*line_span(edit.old, edit.start, edit.old_end))]
        if words_in(edit.new[slice(*span)]).count(change.old) > words_in(old).count(change.old):
            uses = self._index.names.uses(edit.path, edit.new, [change.old], within=[span])
            declared = (use.declared.id.names for use in uses if use.declared)
            self.is_dismissed |= change.declared.id.names in declared


def _shifted(site: UsageSite, distance: int) -> UsageSite:
    name, guard = ((start + distance, end + distance) for start, end in (site.name, site.guard))
    replacement = site.replacement and site.replacement.shifted(distance)
    return replace(site, name=name, guard=guard, replacement=replacement)
