"""The consequences of the user's last few edits, and the places that each has left."""

from collections.abc import Hashable, Iterator, Sequence
from functools import reduce

from repofill.next_edit.follow_up import MAX_EDITS_KEPT, FollowUp
from repofill.next_edit.offer import NextEdit
from repofill.rewrite.consequences.consequence import Consequence
from repofill.rewrite.consequences.finders import FINDERS, IMPORT_FINDERS
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.replacement import Alignment
from repofill.rewrite.settled import toggles_comment
from repofill.rewrite.sites import UsageSite, validated
from repofill.workspace.cursor import Cursor
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.files import has_filler, redact
from repofill_index.api.view import IndexView

_MAX_CONSEQUENCES = 24
# So many earlier edits are kept for the finders, as the two halves of a move need.
_EARLIER_EDITS = 8
# A request waits for so many of a consequence's files. The rest are searched in a pause.
_AWAITED_FILES = 8


class OpenConsequence(FollowUp):
    def __init__(self, index: IndexView, consequence: Consequence, cause: RecentEdit) -> None:
        super().__init__(index, consequence.path)
        self.consequence, self.cause = consequence, cause
        self._bases = {cause.path: cause.new}
        """Each file as it was just after the cause, or when it was first searched."""
        self._found: dict[str, tuple[str, list[NextEdit]]] = {}
        """The offers in each file that has been searched, with the text that they are for."""
        self._with_places: set[str] = set()
        """The files that have ever had a place, and so are searched again when they change."""
        self._holds: tuple[str, bool] = "", False
        self._typed_path = self.path

    def note_edit(self, edit: RecentEdit) -> bool:
        """Returns whether the edit touches one of the places."""
        self._bases.setdefault(edit.path, edit.old)
        text, offers = self._found.get(edit.path, ("", []))
        first, last = (edit.old.count("\n", 0, at) for at in (edit.start, edit.old_end))
        return len(text) == len(edit.old) and any(
            each.edit.start - 1 <= last and first <= each.edit.start + each.edit.removed
            for each in offers
        )

    def search_again(self) -> None:
        self._found.clear()

    def is_due(self, cursor: Cursor) -> bool:
        if self.is_finished():
            return False
        text, self._typed_path = self.text_now(self.path, cursor), cursor.path
        if text != self._holds[0]:
            parsed = self._index.names.parse(self.path, text)
            self._holds = text, parsed is not None and self.consequence.holds(parsed)
        is_here = self.path == cursor.path
        is_typing = is_here and self.consequence.is_being_typed(text, cursor.offset)
        return self._holds[1] and not is_typing

    def paths(self, cursor: Cursor, *, waits: bool = False) -> list[str]:
        paths = sorted(self.consequence.paths(), key=lambda path: path != cursor.path)
        return paths[:_AWAITED_FILES] if waits and not self.has_progress else paths

    def is_read(self, path: str) -> bool:
        return path in self._found

    def may_have_places(self, path: str) -> bool:
        return path in self._with_places

    def offers(self, path: str, text: str) -> list[NextEdit]:
        if path not in self._found or self._found[path][0] != text:
            sites = list(self._sites(path, text))
            self._found[path] = text, self._offers_for(path, text, self.consequence.kind, sites)
            if sites:
                self._with_places.add(path)
        return self._found[path][1]

    def is_finished(self) -> bool:
        is_empty = bool(self._found) and not self._with_places
        return is_empty and all(map(self.is_read, self.consequence.paths()))

    def _sites(self, path: str, text: str) -> Iterator[tuple[UsageSite, Hashable]]:
        names, consequence = self._index.names, self.consequence
        if path != self._typed_path:
            self._index.sync()
        parsed = names.parse(path, text)
        found = list(consequence.sites(parsed)) if parsed else []
        if not found:
            return
        base = self._bases.setdefault(path, text)
        since = Alignment(text, redact(base, path) if has_filler(text) else base)
        keys = {site.guard: since.moved(*site.guard) for site in found}
        wanted = [e for e in found if consequence.reaches_new_code or keys[e.guard] is not None]
        for site in validated(names, path, text, wanted, consequence.intent):
            # A guess that the validator refuses is not worth going to.
            if site in wanted or not consequence.is_guess:
                yield site, (keys[site.guard], site.replacement.text if site.replacement else "")


class Consequences:
    """For the predictor's thread."""

    def __init__(self, index: IndexView) -> None:
        self._index = index
        self._open: dict[Hashable, OpenConsequence] = {}
        """By `Consequence.key`, the oldest first."""
        self._earlier: list[tuple[RecentEdit, ParsedEdit]] = []

    def __iter__(self) -> Iterator[OpenConsequence]:
        """The newest edit's first, in the order of their finders."""
        return reversed(self._open.values())

    def note_edit(
        self,
        edit: RecentEdit,
        recent: Sequence[RecentEdit],
        unfinished: Sequence[RecentEdit],
        *,
        ages: bool,
        follows: bool,
    ) -> list[Consequence]:
        """Returns the edit's consequences.

        `unfinished` is from `unfinished_before`. `follows` says that a refactoring has led to it.
        """
        # An edit that the user has typed on is replaced by this one.
        replaced = {k: e for k, e in self._open.items() if e.cause.old is edit.old}
        self._open = {
            k: e
            for k, e in self._open.items()
            if k not in replaced and e.edits_since <= MAX_EDITS_KEPT and not e.is_finished()
            if e.has_progress or e.cause in recent
        }
        for each in self._open.values():
            is_related = each.note_edit(edit)
            each.has_progress |= is_related
            each.edits_since = 0 if is_related else each.edits_since + ages
        self._earlier = [each for each in self._earlier if each[0] in recent][-_EARLIER_EDITS:]
        if (parsed := self._parsed(edit, unfinished)) is None:
            return []
        earlier = [each for _, each in self._earlier]
        finders = IMPORT_FINDERS if follows else FINDERS
        found = [each for finder in finders for each in finder(parsed, earlier)]
        self._earlier.append((edit, parsed))
        for consequence in reversed(found):
            self._add(consequence, edit, replaced.get(consequence.key))
        return found

    def _add(
        self, consequence: Consequence, cause: RecentEdit, old: OpenConsequence | None = None
    ) -> None:
        new = OpenConsequence(self._index, consequence, cause)
        if old := self._open.pop(consequence.key, old):
            is_same = old.consequence.kind == consequence.kind and cause.old is old.cause.old
            new.is_dismissed, new.declined = old.is_dismissed and is_same, old.declined
        self._open = dict([*self._open.items(), (consequence.key, new)][-_MAX_CONSEQUENCES:])

    def pass_over(self, offer: NextEdit) -> None:
        """The user has edited instead. Unless that was at one of its places, a guess is dropped."""
        own = offer.cause
        assert isinstance(own, OpenConsequence)
        own.declined[offer.site] += 1
        if own.edits_since and own.consequence.is_guess and not offer.reason:
            for each in self._open.values():
                is_alike = (each.cause, each.consequence.kind) == (own.cause, offer.kind)
                each.is_dismissed |= is_alike

    def forget(self, undone: Sequence[RecentEdit]) -> None:
        self._open = {k: e for k, e in self._open.items() if e.cause not in undone}

    def _parsed(self, edit: RecentEdit, unfinished: Sequence[RecentEdit]) -> ParsedEdit | None:
        """None unless the edit is settled: it adds no syntax error, and comments nothing out.

        Lines that didn't parse until this edit count as part of it.
        """
        names, path = self._index.names, edit.path
        if (new := names.parse(path, edit.new)) is None:
            return None
        edit = reduce(RecentEdit.joined_to, unfinished, edit)
        old = names.parse(path, edit.old)
        if old is None or new.error_count > old.error_count:
            return None
        if toggles_comment(names, path, edit.old, edit.new):
            return None
        copied = edit.added_lines or (edit.start, edit.end)
        return ParsedEdit(self._index, old, new, copied if edit.is_copy else None)
