"""Next edits as a request of their own, and as code actions."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast
from weakref import WeakKeyDictionary

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from repofill.lsp.acceptance import NextEditCounter
from repofill.lsp.actions import (
    RecentOffers,
    applies_edits,
    is_invoked,
    stale,
    wants_quick_fixes,
)
from repofill.lsp.edit_parts import edit_parts
from repofill.lsp.edited_files import EditedFiles, has_next_edits
from repofill.lsp.protocol import position_params
from repofill.lsp.reported_errors import read_errors
from repofill.lsp.session import Session
from repofill.lsp.uris import file_of
from repofill.next_edit.offer import NextEdit
from repofill.next_edit.predictor import EditPrediction, EditPredictor, Moment
from repofill.threads import WorkerThread
from repofill.workspace.cursor import Cursor
from repofill.workspace.document import Document, Project
from repofill_index.api.files import redact

NEXT_EDIT_METHODS = ("repofill/nextEdit", "textDocument/copilotInlineEdit")
EDIT_ACCEPTED, EDIT_DISMISSED = "repofill.nextEditAccepted", "repofill.nextEditDismissed"
EDIT_SKIPPED, APPLY_EDITS = "repofill.nextEditSkipped", "repofill.applyNextEdits"

_REMEMBERED_OFFERS = 16
_TITLE_CHARS = 60
# Files that a request didn't wait for are searched once the cursor has rested this long.
_IDLE_SECONDS = 0.3
_PROGRESS_TITLE = "Finding all places"
_PROGRESS_AFTER_SECONDS = 0.5
_NAMED_PLACES = 5


@dataclass(frozen=True, slots=True)
class _Offered:
    project: Project
    edits: Sequence[NextEdit]
    by_hand: Sequence[NextEdit] = ()
    """The places that these edits leave for the user to change."""


class NextEdits:
    def __init__(self, server: LanguageServer, session: Session, converter: Any) -> None:
        self._server, self._session, self._converter = server, session, converter
        self._files = EditedFiles(session)
        self._thread = WorkerThread("edits")
        self._predictors: WeakKeyDictionary[Project, EditPredictor] = WeakKeyDictionary()
        self._offers = RecentOffers[_Offered](_REMEMBERED_OFFERS)
        self._last_offer: tuple[_Offered, int] | None = None
        self._resolved: object = None
        """The number of the offer whose edits an editor has just fetched."""
        self._counter = NextEditCounter(session.acceptance.recorder)
        self._reading_on: asyncio.Task[None] | None = None
        self._rest: tuple[Cursor, float] | None = None
        """The cursor of the last request, and the time of the first request there."""

    async def request(self, params: Any) -> dict[str, Any]:
        place = position_params(self._converter, params)
        uri, version = place.text_document.uri, params["textDocument"].get("version")
        found = self._locate(uri, place.position)
        if found is None or version not in (None, self._session.buffers[uri].version):
            return {"edits": []}
        (document, cursor), texts = found, self._files.open_texts()
        project, experimental = document.project, self._server.client_capabilities.experimental
        if params.get("bringBack") is True:
            self._thread.submit(self._predictor(project).bring_back)
        jumps = isinstance(experimental, dict) and bool(experimental.get("repofillJumps"))
        prediction, progress = await self._predict(
            document, cursor, jumps=jumps, in_steps=params.get("inSteps") is True
        )
        if texts != self._files.open_texts():
            return {"edits": [], "searching": True}
        if prediction is None:
            return {"edits": [], **progress}
        offer = prediction.offer
        if (change := self._files.change_for(project, [offer])) is None:
            return {"edits": []}
        self._counter.note_offered([offer])
        edit, target = cast("types.TextEdit", change.edits[0]), change.text_document
        buffer, unstructure = self._session.buffers.get(target.uri), self._converter.unstructure
        item = {
            "text": edit.new_text,
            "range": unstructure(edit.range),
            "parts": [unstructure(part) for part in (edit_parts(buffer, edit) if buffer else [])],
            "textDocument": {"uri": target.uri, "version": target.version},
            "command": unstructure(self._accepted(_Offered(project, [offer]))),
            "kind": offer.kind,
            "reason": " ".join(offer.reason.split()) or None,
            "remaining": prediction.remaining,
            "searching": prediction.is_searching,
        }
        return {"edits": [item]}

    async def note_errors(self, params: Any) -> dict[str, list[int]]:
        """Takes a file's errors from its own language server, and says which of them are new."""
        named = self._converter.structure(params["textDocument"], types.TextDocumentIdentifier)
        found = self._session.workspace.in_folder(file_of(named.uri))
        file = found and self._files.file(*found)
        if not (found and file):
            return {"new": []}
        (project, path), text = found, file.buffer.text
        is_current = params["textDocument"].get("version") == file.version
        errors = read_errors(self._converter, params, file.buffer, has_fixes=is_current)
        reported, edits = self._predictor(project).follow_ups.errors, project.edits.edits
        new = await self._thread.run(
            lambda: reported.report(path, redact(text, path), errors, edits, file.buffer.created)
        )
        return {"new": new}

    async def actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        """The code actions. Editors ask at every cursor move, so only the user's call seeks all."""
        found = self._locate(params.text_document.uri, params.range.start)
        if found is None or not wants_quick_fixes(params.context):
            return []
        (document, cursor), texts = found, self._files.open_texts()
        prediction, _ = await self._predict(document, cursor, jumps=False)
        every = await self._all_offers(document, cursor) if is_invoked(params.context) else []
        if texts != self._files.open_texts():
            return []
        project, actions = document.project, []
        if prediction:
            offer = prediction.offer
            line = " ".join(" ".join(offer.edit.lines).split())[:_TITLE_CHARS] or "delete"
            title = f"Next edit, {offer.path}:{offer.edit.start + 1}: {line}"
            actions.append(self._action(title, _Offered(project, [offer])))
        edits = self._files.applicable(project, [each for each in every if not each.reason])
        if edits and len(every) > 1:
            by_hand = [each for each in every if each not in edits]
            title = f"Apply at all {len(edits)} places" if edits[1:] else "Apply at 1 place"
            title += f", leaving {len(by_hand)} to do by hand" if by_hand else ""
            actions.append(self._action(title, _Offered(project, edits, by_hand)))
        if is_invoked(params.context):
            self._counter.note_offered([prediction.offer, *edits] if prediction else edits)
        return [action for action in actions if action]

    def resolve(self, action: types.CodeAction) -> types.CodeAction:
        """Fills in an action's edit. Closed files have no version, so they are checked only now."""
        number = action.data.get("nextEdit") if action.data else None
        self._resolved = None
        action.edit = self._workspace_edit(self._offers.get(number))
        self._resolved = number
        action.command = types.Command("Accepted", EDIT_ACCEPTED, arguments=[number])
        return action

    async def apply(self, *arguments: object) -> None:
        """Runs an action's command. Helix sends it after making a resolved edit, which is kept."""
        if self._resolved is None or arguments != (self._resolved,):
            params = types.ApplyWorkspaceEditParams(
                self._workspace_edit(self._offers.get(*arguments))
            )
            if not (await self._server.workspace_apply_edit_async(params)).applied:
                return
        self.note_accepted(*arguments)

    def note_accepted(self, *arguments: object) -> None:
        if (offered := self._offers.get(*arguments)) is None:
            return
        self._counter.note_accepted(offered.edits)
        if offered.edits[1:] or offered.edits[0].reason:
            self.note_skipped(*arguments)
        if places := [f"{e.path}:{e.edit.start + 1}" for e in offered.by_hand]:
            named, others = ", ".join(places[:_NAMED_PLACES]), places[_NAMED_PLACES:]
            more = f" and {len(others)} more" if others else ""
            self._session.reporter.tell(f"Left to do by hand: {named}{more}.")

    def note_skipped(self, *arguments: object) -> None:
        if offered := self._offers.get(*arguments):
            for offer in offered.edits:
                self._thread.submit(self._predictor(offered.project).note_skipped, offer)

    def note_dismissed(self, *arguments: object) -> None:
        if offered := self._offers.get(*arguments):
            self._thread.submit(self._predictor(offered.project).note_dismissed, offered.edits[0])

    async def _predict(
        self, document: Document, cursor: Cursor, *, jumps: bool, in_steps: bool = False
    ) -> tuple[EditPrediction | None, dict[str, bool]]:
        """The prediction, and the keys by which an empty answer says that the search goes on."""
        if not document.project.index.has_scanned:
            # The edits are kept, and followed once the files with their uses are known.
            return None, {"searching": True}
        if self._reading_on:
            self._reading_on.cancel()
        predictor, moment = self._predictor(document.project), await Moment.at(document, cursor)
        unread = partial(predictor.follow_ups.unread, moment.cursor)
        prediction, left = await self._thread.run(
            lambda: (
                predictor.predict(moment, jumps=jumps, in_steps=in_steps),
                {"searching": unread(), "inSteps": in_steps and unread(waits=True)},
            )
        )
        self._reading_on = asyncio.create_task(self._read_on(predictor, moment.cursor))
        return prediction, {key: True for key, files in left.items() if files}

    async def _read_on(self, predictor: EditPredictor, cursor: Cursor) -> None:
        now = asyncio.get_running_loop().time()
        if self._rest is None or self._rest[0] != cursor:
            self._rest = cursor, now
        await asyncio.sleep(self._rest[1] + _IDLE_SECONDS - now)
        while await self._thread.run(predictor.follow_ups.read_next, cursor):
            pass

    async def _all_offers(self, document: Document, cursor: Cursor) -> list[NextEdit]:
        follow_ups = self._predictor(document.project).follow_ups
        cursor, reporter = (await document.snapshot(cursor)).cursor, self._session.reporter
        clock, read = asyncio.get_running_loop().time, 0
        shown_from = clock() + _PROGRESS_AFTER_SECONDS
        try:
            while await self._thread.run(follow_ups.read_next, cursor):
                read += 1
                if clock() > shown_from:
                    total = read + len(await self._thread.run(follow_ups.unread, cursor))
                    reporter.progress(
                        _PROGRESS_TITLE, f"{read} of {total} files", 100 * read // total
                    )
        finally:
            reporter.end_progress(_PROGRESS_TITLE)
        return await self._thread.run(follow_ups.all_offers, cursor)

    def _predictor(self, project: Project) -> EditPredictor:
        if project not in self._predictors:
            self._predictors[project] = EditPredictor(project.index)
        return self._predictors[project]

    def _locate(self, uri: str, position: types.Position) -> tuple[Document, Cursor] | None:
        if uri not in self._session.buffers:
            return None
        document = self._session.workspace.document(uri)
        cursor = Cursor(document.path, document.text, self._session.buffers[uri].offset(position))
        # An existing predictor counts too, since a rename can outlive the edit that began it.
        has_begun = document.project.edits.edits or document.project in self._predictors
        return (document, cursor) if has_begun and has_next_edits(document, cursor) else None

    def _action(self, title: str, offered: _Offered) -> types.CodeAction | None:
        if (changes := self._files.changes_for(offered.project, offered.edits)) is None:
            return None
        command, abilities = self._accepted(offered), self._server.client_capabilities
        action = types.CodeAction(title, types.CodeActionKind.QuickFix)
        action.data = {"nextEdit": (command.arguments or [])[0]}
        if all(change.text_document.version is not None for change in changes):
            action.edit, action.command = types.WorkspaceEdit(document_changes=changes), command
        elif applies_edits(abilities):
            action.command = types.Command(title, APPLY_EDITS, arguments=command.arguments)
        return action

    def _workspace_edit(self, offered: _Offered | None) -> types.WorkspaceEdit:
        changes = offered and self._files.changes_for(offered.project, offered.edits)
        if not changes:
            raise stale("A file has changed since these edits were offered. Ask for them again.")
        return types.WorkspaceEdit(document_changes=changes)

    def _accepted(self, offered: _Offered) -> types.Command:
        # A repeated offer keeps its number, or requests at every cursor move would evict it.
        if self._last_offer is None or self._last_offer[0] != offered:
            self._last_offer = offered, self._offers.add(offered)
        return types.Command("Accepted", EDIT_ACCEPTED, arguments=[self._last_offer[1]])
