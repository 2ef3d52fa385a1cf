"""Adding the imports that an accepted suggestion needs."""

import asyncio

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from repofill.lsp.acceptance import Accepted
from repofill.lsp.actions import document_edit
from repofill.lsp.session import Session

# How often the edit is worked out, since the user may type on meanwhile.
_TRIES = 3


async def add_imports(server: LanguageServer, session: Session, accepted: Accepted) -> None:
    abilities, uri = server.client_capabilities.workspace, accepted.uri
    if not (abilities and abilities.apply_edit):
        return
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
