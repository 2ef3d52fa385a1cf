"""Adding the imports that an accepted suggestion needs."""

import asyncio

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from repofill.lsp.acceptance import Accepted
from repofill.lsp.actions import applies_edits, document_edit
from repofill.lsp.session import Session

# How often the edit is worked out, since the user may type on meanwhile.
_TRIES = 3


class Imports:
    def __init__(self, server: LanguageServer, session: Session) -> None:
        self._server, self._session = server, session
        self._awaited: Accepted | None = None
        """A suggestion that was reported as accepted before its text came, as copilot.el does."""
        self._adding: asyncio.Task[None] | None = None

    async def note_accepted(self, *arguments: object) -> None:
        accepted = self._session.acceptance.accept(*arguments)
        if accepted is None or accepted.uri not in self._session.buffers:
            return
        text = self._session.workspace.document(accepted.uri).cursor_at(0).text
        self._awaited = accepted if accepted.span_in(text) is None else None
        await _add_imports(self._server, self._session, accepted)

    def note_change(self) -> None:
        if accepted := self._awaited:
            self._awaited = None
            self._adding = asyncio.create_task(_add_imports(self._server, self._session, accepted))


async def _add_imports(server: LanguageServer, session: Session, accepted: Accepted) -> None:
    if not applies_edits(server.client_capabilities):
        return
    uri = accepted.uri
    for _ in range(_TRIES):
        if uri not in session.buffers:
            return
        document, buffer = session.workspace.document(uri), session.buffers[uri]
        text, version = buffer.text, buffer.version
        if not document.settings.auto_import or document.disabled_reason():
            return
        cursor = document.cursor_at(0)
        if (span := accepted.span_in(cursor.text)) is None:
            return
        needed = document.project.repository.imports_needed
        edit = await asyncio.to_thread(needed, cursor.path, cursor.text, span, cursor.offset)
        if edit is None:
            return
        if session.buffers.get(uri) is buffer and (buffer.text, buffer.version) == (text, version):
            change = document_edit(uri, version, [buffer.smallest_edit(edit)])
            request = types.WorkspaceEdit(document_changes=[change])
            server.workspace_apply_edit(types.ApplyWorkspaceEditParams(request, "Add import"))
            return
