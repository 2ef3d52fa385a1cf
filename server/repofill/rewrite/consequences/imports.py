"""A name that an edit leaves unbound gets its import, and an import that it leaves unused goes."""

import re
from collections.abc import Iterator, Sequence

from repofill.rewrite.consequences.consequence import Consequence, lines_edit_at
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.replacement import line_span
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.validator import Intent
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


def missing_imports(edit: ParsedEdit, _: Sequence[ParsedEdit]) -> Iterator[Consequence]:
    if edit.new.language.import_style is None:
        return
    names = dict.fromkeys(use.name for use in edit.written if _is_unbound(use))
    if names:
        were_unbound = {use.name for use in edit.before if _is_unbound(use)}
        # An import that the user has just deleted is not offered back.
        unwanted = were_unbound | {use.name for use in edit.before if use.declared}
        wanted = [name for name in names if name not in unwanted]
        yield from (MissingImport(edit.index, edit.path, name) for name in wanted[:_MAX_NAMES])


class MissingImport(Consequence):
    kind, reaches_new_code = "import", True

    def __init__(self, index: IndexView, path: str, name: str) -> None:
        super().__init__(path, name)
        self._index, self._name = index, name

    def is_being_typed(self, text: str, offset: int) -> bool:
        """A word at the cursor may be the start of a longer one, if it ends the line."""
        is_last = not text[offset : line_span(text, offset, offset)[1]].strip(" )]}")
        return is_last and text.endswith(self._name, 0, offset) and self._name.islower()

    @property
    def intent(self) -> Intent:
        return Intent(may_lack=frozenset({self._name}), may_strand=True)

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        uses = self._index.names.uses(file.path, file.text, [self._name])
        # A name that is also a variable in this file is far more likely meant as one.
        if not any(use.declared and use.is_local for use in uses):
            for use in [use for use in uses if _is_unbound(use)][:1]:
                if edit := self._index.import_for(file.path, file.text, use.name, use.end):
                    yield lines_edit_at(file.text, (use.start, use.end), edit)


def unused_imports(edit: ParsedEdit, _: Sequence[ParsedEdit]) -> Iterator[Consequence]:
    style, old = edit.old.language.import_style, edit.old.text
    still_used = {use.name for use in edit.written}
    lost = (use for use in edit.removed if use.name not in still_used and not use.declared)
    for name, use in {
        u.name: u for u in lost if u.binding and u.binding.variant == IMPORTED
    }.items():
        line = old[slice(*line_span(old, use.start, use.end))]
        if style and not style.is_needed_unnamed(name, edit.path, line):
            yield UnusedImport(edit.index, edit.path, name)


class UnusedImport(Consequence):
    kind, reaches_new_code = "unused-import", True

    def __init__(self, index: IndexView, path: str, name: str) -> None:
        super().__init__(path, name)
        self._index, self._name = index, name

    @property
    def intent(self) -> Intent:
        return Intent(may_strand=True)

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        words = [found.start() for found in re.finditer(word_pattern(self._name), file.text)]
        heads = (file.text[line_span(file.text, at, at)[0] : at] for at in words)
        in_comments = filter(code_patterns.COMMENT_START.search, heads)
        # The tree of a page has only its scripts, and the rest may use the name too.
        is_in_page = file.language.script is not None and len(words) > 1
        if is_in_page or any(map(code_patterns.BEFORE_LINKED_NAME.search, in_comments)):
            return
        uses = self._index.names.uses(file.path, file.text, [self._name])
        own = (use for use in uses if use.kind in (UseKind.VARIABLE, UseKind.IMPORT))
        if any(not (use.kind is UseKind.IMPORT and use.declared) for use in own):
            return
        edits = ((at, import_removal(file, self._name, at)) for at in words)
        for at, edit in edits:
            if edit and not self._is_passed_on():
                yield lines_edit_at(file.text, (at, at + len(self._name)), edit)
                return

    def _is_passed_on(self) -> bool:
        style = detect_language(self.path).import_style

        def takes_it(path: str, text: str) -> bool:
            is_kin = path != self.path and detect_language(path).import_style is style
            return bool(is_kin and style and style.passes_on(self._name, self.path, path, text))

        return any(self._index.files_containing([self._name], self.path, takes_it))


def _is_unbound(use: NameUse) -> bool:
    return use.kind is UseKind.VARIABLE and use.is_missing
