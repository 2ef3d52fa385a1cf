"""A deleted definition leads to its uses, and one that was moved takes its imports along."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import ClassVar

from repofill.rewrite.consequences.consequence import (
    Consequence,
    ConsequenceKind,
    edit_at,
    jump_to,
    lines_edit_at,
)
from repofill.rewrite.consequences.dead_entries import removal_for
from repofill.rewrite.consequences.imports import unused_imports
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.consequences.subject import Subject
from repofill.rewrite.replacement import Alignment, Replacement, line_head
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.validator import Intent
from repofill_index.api.files import LineEdit
from repofill_index.api.languages import code_patterns
from repofill_index.api.syntax import (
    IMPORTED,
    Form,
    NameUse,
    ParsedText,
    UseKind,
    assignment_to,
    entries_around,
    import_removal,
    word_pattern,
)
from repofill_index.api.view import IndexView

# How many of the definitions that one edit deletes are followed.
_MAX_DEFINITIONS = 6
_NOT_FOLLOWED = (Form.TYPE_PARAMETER, Form.CONSTRUCTOR, Form.EXTENSION)


def deletions(edit: ParsedEdit, earlier: Sequence[ParsedEdit]) -> Iterator[Consequence]:
    """A move is a deletion and an addition, in either order, or both in one edit."""
    for use in _deleted_in(edit):
        homes = (_home_of(edit, use, other) for other in (edit, *reversed(earlier)))
        home = next(filter(None, homes), None)
        yield Move(edit, use, home) if home else Deletion(edit, use)
    for other in earlier if edit.added else ():
        for use in _deleted_in(other):
            if home := _home_of(other, use, edit):
                yield Move(other, use, home)


def _deleted_in(edit: ParsedEdit) -> list[NameUse]:
    def is_followed(use: NameUse) -> bool:
        entry = next(entries_around(edit.old, use.start, use.end), None)
        is_override = entry and (
            code_patterns.OVERRIDE_MARK.match(entry.text)
            or use.name in code_patterns.BASE_MEMBER.findall(entry.text)
        )
        is_gone = use.is_local and not re.search(word_pattern(use.name), edit.new.text)
        is_literal = use.kind is UseKind.KEY
        return bool(use.declared and use.declared.form not in _NOT_FOLLOWED) and not (
            is_override or is_gone or is_literal
        )

    return list(filter(is_followed, edit.deleted))[:_MAX_DEFINITIONS]


def _home_of(deleting: ParsedEdit, deleted: NameUse, adding: ParsedEdit) -> str:
    """The name of the class, package or module that has got the definition. Empty if none has."""
    for use in adding.added if not deleted.is_local else ():
        old, new = deleted.declared, use.declared
        if not (old and new and use.name == deleted.name and old.id != new.id):
            continue
        if old.form is new.form is not Form.IMPORT and len(old.id.names) == len(new.id.names):
            path, language = PurePosixPath(adding.path), adding.new.language
            is_folder = language.has_folder_packages or path.stem == language.package_file
            return (path.parent.name if is_folder else path.stem, *new.id.names)[-2]
    return ""


class Deletion(Consequence):
    kind: ClassVar[ConsequenceKind] = "deletion"

    def __init__(self, edit: ParsedEdit, use: NameUse) -> None:
        super().__init__(edit.path, ())
        self._index: IndexView = edit.index
        self._subject = Subject(edit.index, edit.old, use)
        # A move has the same key, and so takes the place of its deletion.
        self.key = Deletion.kind, edit.path, self._subject.declared.id.names

    def paths(self) -> Sequence[str]:
        is_own = self._subject.declared.form in (Form.IMPORT, Form.PARAMETER)
        return [self.path] if is_own else self._subject.paths()

    def holds(self, own: ParsedText) -> bool:
        return self._subject.declaration_in(own) is None or self._only_assigns(own)

    @property
    def intent(self) -> Intent:
        return Intent(may_strand=True, may_orphan_import=True)

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        broken = list(self._broken_uses(file))
        is_parameter = self._subject.declared.form is Form.PARAMETER
        is_only_imported = all(use.kind is UseKind.IMPORT for use, _ in broken)
        for use, is_sure in broken:
            name = use.start, use.end
            if use.kind is UseKind.IMPORT and use.declared:
                edit = import_removal(file, use.name, use.start)
                if edit and is_sure and is_only_imported:
                    yield lines_edit_at(file.text, name, edit)
                elif edit is None or is_only_imported:
                    yield self._jump(file, use)
            elif is_sure and (removal := removal_for(file, use, self._subject.declared.form)):
                yield edit_at(name, removal)
            elif not is_parameter:
                # The change of parameters points at a parameter's other uses.
                yield self._jump(file, use)

    def _jump(self, file: ParsedText, use: NameUse) -> UsageSite:
        return jump_to(file.text, (use.start, use.end), f"`{use.name}` has been deleted")

    def _only_assigns(self, own: ParsedText) -> bool:
        """Whether what now looks like a field's declaration is one of its earlier assignments."""
        found, subject = self._subject.declaration_in(own), self._subject
        if found is None or subject.use.kind is not UseKind.MEMBER or subject.declared.repeats:
            return False
        was = Alignment(own.text, subject.file.text).moved(found.start, found.end)
        return was is not None and assignment_to(own, found.start, found.end) is not None

    def _broken_uses(self, file: ParsedText) -> Iterator[tuple[NameUse, bool]]:
        """The uses that meant the definition and now mean no other, each with how sure that is."""
        declared = self._subject.declared
        for use, is_sure in self._subject.former_uses_in(file):
            others = {each for each in use.meaning.symbols if each.variant != IMPORTED}
            # An assignment or a literal's key may now count as the field's declaration.
            is_field = declared.form is Form.VARIABLE and use.kind is not UseKind.VARIABLE
            is_itself = is_field and all(
                e.names == declared.id.names or not all(e.names) for e in others
            )
            is_method = use.kind is UseKind.MEMBER and use.call is not None
            is_inherited = is_method and use.meaning.is_exact and not use.is_missing
            if (is_itself or not others) and not is_inherited:
                yield use, is_sure


class Move(Deletion):
    kind = "move"

    def __init__(self, edit: ParsedEdit, use: NameUse, home: str) -> None:
        super().__init__(edit, use)
        self._home, self._edit = home, edit

    @property
    def intent(self) -> Intent:
        return Intent(
            may_lack=frozenset({self._home, self._subject.name}),
            may_strand=True,
            may_orphan_import=True,
            writes_imports=True,
        )

    def sites(self, file: ParsedText) -> Iterator[UsageSite]:
        broken = list(self._broken_uses(file))
        is_imported = any(use.kind is UseKind.IMPORT for use, _ in broken)
        first = min((u.start for u, _ in broken if u.kind is UseKind.VARIABLE), default=None)
        for use, is_sure in broken:
            name, edit = (use.start, use.end), None
            if use.kind is UseKind.IMPORT:
                edit = self._imported_again(file, use)
            elif use.kind is UseKind.VARIABLE and (is_imported or use.start != first):
                continue
            elif use.kind is UseKind.VARIABLE:
                edit = self._index.import_for(file.path, file.text, use.name, use.end)
            elif is_sure and (qualifier := self._qualifier(file, use)):
                yield edit_at(name, qualifier)
                continue
            if edit:
                yield lines_edit_at(file.text, name, edit)
            else:
                yield jump_to(file.text, name, f"`{use.name}` has moved to `{self._home}`")
        for each in unused_imports(self._edit) if file.path == self.path else ():
            yield from each.sites(file)

    def _imported_again(self, file: ParsedText, use: NameUse) -> LineEdit | None:
        """Takes the name out of its old import, and adds the one that the file now needs."""
        if (removal := import_removal(file, use.name, use.start)) is None:
            return None
        text = removal.applied_to(file.text)
        uses = self._index.names.uses(file.path, text, [use.name])
        if unbound := next((u for u in uses if u.is_missing and u.kind is UseKind.VARIABLE), None):
            if (added := self._index.import_for(file.path, text, use.name, unbound.end)) is None:
                return None
            text = added.applied_to(text)
        return LineEdit.between(0, file.text.split("\n"), text.split("\n"))

    def _qualifier(self, file: ParsedText, use: NameUse) -> Replacement | None:
        """Replaces the `old` in `old.name`, if the new home is bound or can be imported."""
        signs = "|".join(map(re.escape, (*file.language.accessors, "::")))
        head = line_head(file.text, use.start)
        found = re.search(rf"(?<![\w.:])\w+(?=(?:{signs})\Z)", head)
        is_member = self._subject.use.kind is UseKind.MEMBER
        # A member's qualifier is its class only if it starts with a capital, and else an object.
        if found is None or (is_member and not found[0][0].isupper()):
            return None
        start = use.start - len(head) + found.start()
        end = start + len(found[0])
        text = file.text[:start] + self._home + file.text[end:]
        span, path = (start, start + len(self._home)), file.path
        is_bound = any(
            not u.is_missing and not u.is_local
            for u in self._index.names.uses(path, text, [self._home], within=[span])
        )
        is_usable = is_bound or self._index.import_for(path, text, self._home, span[1])
        return Replacement(start, end, self._home) if is_usable and found[0] != self._home else None
