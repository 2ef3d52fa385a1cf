"""Fixes from history as the protocol's code actions."""

import asyncio
from dataclasses import dataclass
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from repofill.lsp.actions import (
    RecentOffers,
    applies_edits,
    document_edit,
    is_invoked,
    resolves_edits,
    stale,
    wants_quick_fixes,
)
from repofill.lsp.buffer import Buffer, plain_text
from repofill.lsp.session import Session
from repofill.model.engine import Engine
from repofill.quick_fix.finding import ask_model, find_fixes, may_ask
from repofill.quick_fix.patches import Patch
from repofill.quick_fix.retrieval import Example
from repofill.rewrite.patterns.target import Target
from repofill.threads import WorkerThread
from repofill.workspace.document import Document
from repofill_index.api.files import LineEdit
from repofill_index.api.history import History, PastFix

APPLY_FIX = "repofill.applyFix"
FIX_OPTIONS = types.CodeActionOptions([types.CodeActionKind.QuickFix], resolve_provider=True)

# How long a list waits for mining, which starts with the newest commits: when the user has asked,
# and when the editor only wants to know whether to show a light bulb.
_ASKED_SECONDS = 3.0
_UNASKED_SECONDS = 0.2
_MAX_WAITS = 5
# So many offered fixes are remembered: several lists, though an editor shows one at a time.
_REMEMBERED_OFFERS = 32
# A diagnostic is cut to this length, which holds a compiler's first sentence.
_MESSAGE_CHARS = 200
_CHANGED = "The file has changed since this fix was offered. Ask for it again."


@dataclass(frozen=True, slots=True)
class _Offer:
    uri: str
    target: Target
    source: Patch | Example


class Fixes:
    """Lists and applies quick fixes. Where the editor can, an edit is made only once picked."""

    def __init__(self, server: LanguageServer, session: Session) -> None:
        self._server = server
        self._session = session
        self._offers = RecentOffers[_Offer](_REMEMBERED_OFFERS)
        # Editors ask at every cursor move, so fixes have a thread apart from completion's.
        self._thread = WorkerThread("fixes")

    async def actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        uri, context = params.text_document.uri, params.context
        document = self._session.workspace.documents.get(uri)
        if document is None or not wants_quick_fixes(context) or document.disabled_reason():
            return []
        target = _target(document.path, self._session.buffers[uri], params)
        project = document.project
        if is_invoked(context):
            await self._catch_up(project.history)
        elif project.repository.status().ready:
            caught_up = asyncio.wrap_future(project.history.refresh(hurry=False))
            await asyncio.wait([caught_up], timeout=_UNASKED_SECONDS)
        if not self._is_current(uri, target):
            return []
        found = await self._thread.run(find_fixes, project.history, project.index.names, target)
        sources: list[Patch | Example] = list(found.patches)
        has_cause = is_invoked(context) or bool(context.diagnostics)
        if found.example and has_cause and await self._engine_for(document, found.example):
            sources.append(found.example)
        if not self._is_current(uri, target):
            return []
        actions = (self._action(_Offer(uri, target, source), context) for source in sources)
        return [action for action in actions if action]

    async def resolve(self, action: types.CodeAction) -> types.CodeAction:
        if action.data is None and action.edit:
            return action
        action.edit, action.command = await self._edit_for(self._offers.get(action.data)), None
        return action

    async def apply(self, *arguments: Any) -> None:
        edit = await self._edit_for(self._offers.get(*arguments))
        if edit is not None:
            self._server.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit))

    async def _engine_for(self, document: Document, example: Example) -> Engine | None:
        engine = self._session.host.engine
        if engine is None or not await may_ask(engine, document, example):
            return None
        return engine

    async def _catch_up(self, history: History) -> None:
        """Waits briefly for mining, and longer only while no fix at all has been mined."""
        caught_up = asyncio.wrap_future(history.refresh(hurry=True))
        for _ in range(_MAX_WAITS):
            await asyncio.wait([caught_up], timeout=_ASKED_SECONDS)
            if caught_up.done() or history.fix_table:
                break
        if history.status.state == "failed":
            self._session.reporter.tell_once(f"No past fixes are offered: {history.status.detail}")

    def _action(self, offer: _Offer, context: types.CodeActionContext) -> types.CodeAction | None:
        number, source = self._offers.add(offer), offer.source
        lead = "Fix as in" if isinstance(source, Patch) else "Ask the model to fix as in"
        action = types.CodeAction(
            _title(lead, source.fix),
            types.CodeActionKind.QuickFix,
            list(context.diagnostics) or None,
            data=number,
        )
        abilities = self._server.client_capabilities
        if resolves_edits(abilities):
            return action
        if isinstance(source, Patch):
            action.edit = self._versioned(offer.uri, source.edit)
        elif applies_edits(abilities):
            action.command = types.Command(action.title, APPLY_FIX, arguments=[number])
        return action if action.edit or action.command else None

    async def _edit_for(self, offer: _Offer | None) -> types.WorkspaceEdit | None:
        if offer is None or not self._is_current(offer.uri, offer.target):
            raise stale(_CHANGED)
        if isinstance(offer.source, Patch):
            return self._versioned(offer.uri, offer.source.edit)
        session, patches = self._session, []
        session.need_model()
        document = session.workspace.documents[offer.uri]
        if engine := await self._engine_for(document, offer.source):
            names = document.project.index.names
            asking = ask_model(engine, names, offer.target, offer.source)
            patches = await session.completer.run_alone(asking) or []
        if not self._is_current(offer.uri, offer.target):
            raise stale(_CHANGED)
        if not patches:
            session.reporter.tell("The model found no fix.")
            return None
        return self._versioned(offer.uri, patches[0].edit)

    def _is_current(self, uri: str, target: Target) -> bool:
        document = self._session.workspace.documents.get(uri)
        return document is not None and document.text == target.text

    def _versioned(self, uri: str, edit: LineEdit) -> types.WorkspaceEdit:
        buffer = self._session.buffers[uri]
        change = document_edit(uri, buffer.version, [buffer.text_edit(edit)])
        return types.WorkspaceEdit(document_changes=[change])


def _target(path: str, buffer: Buffer, params: types.CodeActionParams) -> Target:
    text = buffer.text
    start, end = sorted(map(buffer.offset, (params.range.start, params.range.end)))
    first = text.count("\n", 0, start) + 1
    # A selection of whole lines ends at the start of the next.
    last = first + text.count("\n", start, max(start, end - 1))
    message = " ".join(diagnostic.message for diagnostic in params.context.diagnostics)
    # The message is cut between words, since redaction can't recognise half a key.
    words = plain_text(message)[:_MESSAGE_CHARS].split()
    is_cut = len(message) > _MESSAGE_CHARS
    return Target(path, text, first, last, " ".join(words[:-1] if is_cut else words))


def _title(lead: str, fix: PastFix) -> str:
    return f"{lead} {': '.join(filter(None, [fix.commit[:7], fix.subject]))}"
