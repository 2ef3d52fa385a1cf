"""A name that an edit leaves unbound gets its import, and an import that it leaves unused goes."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice

from repofill.rewrite.consequences.consequence import Consequence, lines_edit_at
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.replacement import Span, line_head, line_span, line_tail
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.validator import Intent
from repofill_index.api.files import LineEdit
from repofill_index.api.languages import code_patterns, detect_language
from repofill_index.api.syntax import (
    IMPORTED,
    NameUse,
    ParsedText,
    UseKind,
    import_removal,
    word_pattern,
)
from repofill_index.api.view import IndexView

# How many of one edit's unbound names are looked up.
_MAX_NAMES = 8
_FEW_WORDS = 3


def changed_imports(edit: ParsedEdit, _: Sequence[ParsedEdit]) -> Sequence[Consequence]:
    found = [*_missing_imports(edit), *unused_imports(edit)]
    for each in found:
        each.others = [other for other in found if other is not each]
    return found


def _missing_imports(edit: ParsedEdit) -> Iterator["MissingImport"]:
    # An import that the user has just deleted is not offered back.
    unwanted = {use.name for use in edit.before if use.declared or _is_unbound(use)}
    names = dict.fromkeys(u.name for u in edit.written if _is_unbound(u) and u.name not in unwanted)
    for name in islice(names if edit.new.language.import_style else (), _MAX_NAMES):
        yield MissingImport(edit.index, edit.path, name)


class ImportChange(Consequence):
    reaches_new_code = True

    def __init__(self, index: IndexView, path: str, name: str) -> None:
        super().__init__(path, name)
        self._index, self._name = index, name
        self.others: Sequence[ImportChange] = ()
        """The same edit's other changes. Those to the same lines are made along with this one."""
        self._last: tuple[str, tuple[Span, LineEdit] | None] = "", None

    @property
    def intent(self) -> Intent:
        names = frozenset(each._name for each in (self, *self.others))
        return Intent(may_lack=names, may_strand=True, writes_imports=True)

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        if (found := self._edit_in(file)) is None:
            return
        (name, edit), text = found, found[1].applied_to(file.text)
        for other in self.others if edit.removed else ():
            own = other._edit_in(file)
            is_beside = (
                own
                and own[1].start < edit.start + edit.removed
                and edit.start < own[1].start + own[1].removed
            )
            changed = self._index.names.parse(file.path, text) if is_beside else None
            if further := changed and other._find(changed):
                text = further[1].applied_to(text)
        yield lines_edit_at(
            file.text, name, LineEdit.between(0, file.text.split("\n"), text.split("\n"))
        )

    def _edit_in(self, file: ParsedText) -> tuple[Span, LineEdit] | None:
        if self._last[0] != file.text:
            self._last = file.text, self._find(file)
        return self._last[1]

    @abstractmethod
    def _find(self, file: ParsedText) -> tuple[Span, LineEdit] | None:
        """The span of the name that calls for the change, and the edit of the imports."""


class MissingImport(ImportChange):
    kind = "import"

    def is_being_typed(self, text: str, offset: int) -> bool:
        """A word at the cursor may be the start of a longer one, if it ends the line."""
        is_last = not line_tail(text, offset).strip(" )]}")
        return is_last and text.endswith(self._name, 0, offset) and self._name.islower()

    def _find(self, file: ParsedText) -> tuple[Span, LineEdit] | None:
        uses = self._index.names.uses(file.path, file.text, [self._name])
        use = next(filter(_is_unbound, uses), None)
        # A name that is also a variable in this file is far more likely meant as one.
        if use is None or any(each.declared and each.is_local for each in uses):
            return None
        edit = self._index.import_for(file.path, file.text, use.name, use.end)
        return ((use.start, use.end), edit) if edit else None


def unused_imports(edit: ParsedEdit) -> Iterator["UnusedImport"]:
    style, old = edit.old.language.import_style, edit.old.text
    still_used = {use.name for use in edit.written}
    lost = (use for use in edit.removed if use.name not in still_used and not use.declared)
    imported = {u.name: u for u in lost if u.binding and u.binding.variant == IMPORTED}
    for name, use in imported.items():
        line = old[slice(*line_span(old, use.start, use.end))]
        if style and not style.is_needed_unnamed(name, edit.path, line):
            yield UnusedImport(edit.index, edit.path, name)


class UnusedImport(ImportChange):
    kind, is_guess = "unused-import", True

    def _find(self, file: ParsedText) -> tuple[Span, LineEdit] | None:
        words = [found.start() for found in re.finditer(word_pattern(self._name), file.text)]
        heads = (line_head(file.text, at) for at in words)
        in_comments = filter(code_patterns.COMMENT_START.search, heads)
        # The tree of a page has only its scripts, and the rest may use the name too.
        is_in_page = file.language.script is not None and len(words) > 1
        if is_in_page or any(map(code_patterns.BEFORE_LINKED_NAME.search, in_comments)):
            return None
        # One use is enough to keep the import, and the last few words are likely to have one.
        for spans in ([(words[-_FEW_WORDS:][0], len(file.text))], None) if words else ():
            uses = self._index.names.uses(file.path, file.text, [self._name], within=spans)
            own = (use for use in uses if use.kind in (UseKind.VARIABLE, UseKind.IMPORT))
            if any(not (use.kind is UseKind.IMPORT and use.declared) for use in own):
                return None
        edits = (((at, at + len(self._name)), import_removal(file, self._name, at)) for at in words)
        found = next(((name, edit) for name, edit in edits if edit), None)
        return None if found and self._is_passed_on() else found

    def _is_passed_on(self) -> bool:
        style = detect_language(self.path).import_style

        def takes_it(path: str, text: str) -> bool:
            is_kin = path != self.path and detect_language(path).import_style is style
            return bool(is_kin and style and style.passes_on(self._name, self.path, path, text))

        return any(self._index.files_containing([self._name], self.path, takes_it))


def _is_unbound(use: NameUse) -> bool:
    return use.kind is UseKind.VARIABLE and use.is_missing
