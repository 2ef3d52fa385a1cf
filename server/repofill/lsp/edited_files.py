"""Turning next edits into the protocol's edits of files, open or closed, as those are right now."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lsprotocol import types

from repofill.lsp.actions import document_edit
from repofill.lsp.buffer import Buffer
from repofill.lsp.session import Session
from repofill.next_edit.offer import NextEdit
from repofill.workspace.cursor import Cursor
from repofill.workspace.document import Document, Project
from repofill_index.api.files import UnreadableFile, has_filler, read_as_saved


class EditedFile(NamedTuple):
    uri: str
    version: int | None
    """The buffer's version, or None if the editor hasn't opened the file."""
    buffer: Buffer


class EditedFiles:
    def __init__(self, session: Session) -> None:
        self._session = session

    def open_texts(self) -> dict[str, tuple[Buffer, str]]:
        """A value that differs once any file has been changed, opened or closed."""
        return {uri: (buffer, buffer.text) for uri, buffer in self._session.buffers.items()}

    def changes_for(
        self, project: Project, offers: Sequence[NextEdit]
    ) -> list[types.TextDocumentEdit] | None:
        """One edit for each file, or None if any of the files has changed since the offers."""
        changes = [self.change_for(project, group) for group in _by_file(offers)]
        return None if None in changes else [each for each in changes if each]

    def change_for(
        self, project: Project, offers: Sequence[NextEdit]
    ) -> types.TextDocumentEdit | None:
        """The edit for offers that lie in one file, or None if that file has changed."""
        file = self.file(project, offers[0].path)
        if file is None or not _is_unchanged(offers[0].text, file.buffer.text):
            return None
        return document_edit(file.uri, file.version, [_edit(file.buffer, each) for each in offers])

    def applicable(self, project: Project, offers: Sequence[NextEdit]) -> list[NextEdit]:
        """The offers whose files are unchanged, without those that overlap an earlier one."""
        found = []
        for group in _by_file(offers):
            if change := self.change_for(project, group):
                ranges = [(edit.range.start, edit.range.end) for edit in change.edits]
                order = sorted(range(len(group)), key=ranges.__getitem__)
                clashing = {b for a, b in pairwise(order) if ranges[a][1] > ranges[b][0]}
                found += [each for number, each in enumerate(group) if number not in clashing]
        return found

    def file(self, project: Project, path: str) -> EditedFile | None:
        """A file's current text. None if it can't be read, or next edits are off for it."""
        workspace = self._session.workspace
        for uri, buffer in self._session.buffers.items():
            document = workspace.documents[uri]
            if document.project is project and document.path == path:
                is_on = has_next_edits(workspace.document(uri))
                return EditedFile(uri, buffer.version, buffer) if is_on else None
        closed = workspace.unopened(project, path)
        if closed is None or closed.file is None or not has_next_edits(closed):
            return None
        try:
            buffer = Buffer(read_as_saved(closed.file), self._session.position_encoding)
        except UnreadableFile:
            return None
        return EditedFile(closed.file.as_uri(), None, buffer)


def has_next_edits(document: Document, cursor: Cursor | None = None) -> bool:
    return document.settings.next_edits and not document.disabled_reason(cursor)


def _edit(buffer: Buffer, offer: NextEdit) -> types.TextEdit:
    return buffer.same_text(*offer.name) if offer.reason else buffer.smallest_edit(offer.edit)


def _by_file(offers: Sequence[NextEdit]) -> list[list[NextEdit]]:
    paths = dict.fromkeys(offer.path for offer in offers)
    return [[offer for offer in offers if offer.path == path] for path in paths]


def _is_unchanged(redacted: str, text: str) -> bool:
    """Whether a text equals its redacted earlier version, apart from blanked secrets."""
    then, now = redacted.split("\n"), text.split("\n")
    return len(now) == len(then) and all(
        line == old or (has_filler(old) and len(line) == len(old))
        for line, old in zip(now, then, strict=True)
    )
