"""Next edits as a request of their own, and as code actions."""

import itertools
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from weakref import WeakKeyDictionary

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from repofill.context.cursor import Cursor
from repofill.edits.offer import NextEdit
from repofill.edits.predictor import EditPredictor
from repofill.lsp.buffer import Buffer
from repofill.lsp.protocol import make_converter
from repofill.lsp.session import Session
from repofill.workspace.document import Document, Project
from repofill_index.api.files import has_filler

NEXT_EDIT_METHODS = ("repofill/nextEdit", "textDocument/copilotInlineEdit")
EDIT_ACCEPTED, EDIT_DISMISSED = "repofill.nextEditAccepted", "repofill.nextEditDismissed"

_REMEMBERED_OFFERS = 16
_TITLE_CHARS = 60

_Placed = tuple[types.OptionalVersionedTextDocumentIdentifier, types.TextEdit]


class NextEdits:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._converter = make_converter()
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="edits")
        self._predictors: WeakKeyDictionary[Project, EditPredictor] = WeakKeyDictionary()
        self._offers: dict[int, tuple[Document, NextEdit]] = {}
        self._numbers = itertools.count(1)

    def predictor(self, document: Document) -> EditPredictor:
        return self._predictors.setdefault(document.project, EditPredictor(self._thread))

    async def request(self, params: Any) -> dict[str, Any]:
        try:
            place = self._converter.structure(params, types.TextDocumentPositionParams)
            version = params["textDocument"].get("version")
        except Exception as error:
            raise JsonRpcInvalidParams("Expected a textDocument and a position") from error
        uri = place.text_document.uri
        found = self._locate(uri, place.position)
        if found is None or version not in (None, self._session.buffers[uri].version):
            return {"edits": []}
        document, cursor = found
        versions = self._versions()
        offer = await self.predictor(document).next_edit(document, cursor)
        placed = offer and versions == self._versions() and self._place(document, offer)
        if not (offer and placed):
            return {"edits": []}
        (name, edit), plain = placed, self._converter.unstructure
        item = {
            "text": edit.new_text,
            "range": plain(edit.range),
            "textDocument": {"uri": name.uri, "version": name.version},
            "command": plain(self._command(document, offer)),
        }
        return {"edits": [item]}

    async def actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        """Editors ask at every move of the cursor, so all places are sought only on demand."""
        found, context = self._locate(params.text_document.uri, params.range.start), params.context
        if found is None or (context.only and {"", "quickfix"}.isdisjoint(context.only)):
            return []
        (document, cursor), versions = found, self._versions()
        predictor = self.predictor(document)
        offer = await predictor.next_edit(document, cursor)
        is_asked = context.trigger_kind != types.CodeActionTriggerKind.Automatic
        is_sure = offer and offer.kind != "repeat" and is_asked
        every = await predictor.all_mends(document, cursor) if is_sure else []
        if offer is None or versions != self._versions():
            return []
        line = " ".join(" ".join(offer.edit.lines).split())[:_TITLE_CHARS] or "delete"
        actions = [
            self._action(
                document, f"Next edit, {offer.path}:{offer.edit.start + 1}: {line}", [offer]
            )
        ]
        if len(every) > 1:
            actions.append(self._action(document, f"Apply at all {len(every)} places", every))
        return [action for action in actions if action]

    def note(self, command: str, *arguments: object) -> None:
        known = (
            self._offers.get(arguments[0]) if arguments and isinstance(arguments[0], int) else None
        )
        if known:
            predictor = self.predictor(known[0])
            is_accepted = command == EDIT_ACCEPTED
            (predictor.note_accepted if is_accepted else predictor.note_dismissed)(*known)

    def _locate(self, uri: str, position: types.Position) -> tuple[Document, Cursor] | None:
        if uri not in self._session.buffers:
            return None
        document = self._session.workspace.document(uri)
        cursor = Cursor(document.path, document.text, self._session.buffers[uri].offset(position))
        is_wanted = document.settings.next_edits and document.project.edits.edits
        return (document, cursor) if is_wanted and not document.disabled_reason(cursor) else None

    def _versions(self) -> dict[str, tuple[Buffer, str]]:
        return {uri: (buffer, buffer.text) for uri, buffer in self._session.buffers.items()}

    def _place(self, asking: Document, offer: NextEdit) -> _Placed | None:
        """None if the lines are not as the index has them, or next edits are off for the file."""
        workspace, project = self._session.workspace, asking.project
        for uri, buffer in self._session.buffers.items():
            document = workspace.documents[uri]
            if document.project is project and document.path == offer.path:
                is_on = (
                    workspace.document(uri).settings.next_edits and not document.disabled_reason()
                )
                return _placed(uri, buffer.version, buffer, offer) if is_on else None
        closed = workspace.unopened(project, offer.path)
        if closed is None or not closed.settings.next_edits or closed.disabled_reason():
            return None
        assert closed.file is not None
        buffer = Buffer(closed.text, self._session.position_encoding)
        return _placed(closed.file.as_uri(), None, buffer, offer)

    def _action(
        self, document: Document, title: str, offers: list[NextEdit]
    ) -> types.CodeAction | None:
        by_file: dict[tuple[str, int | None], list[types.TextEdit]] = defaultdict(list)
        for offer in offers:
            if (placed := self._place(document, offer)) is None:
                return None
            others, edit = by_file[placed[0].uri, placed[0].version], placed[1]
            if any(
                e.range.start <= edit.range.end and edit.range.start <= e.range.end for e in others
            ):
                return None
            others.append(edit)
        changes = [
            types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(*name), edits)
            for name, edits in by_file.items()
        ]
        return types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            edit=types.WorkspaceEdit(document_changes=changes),
            command=self._command(document, offers[0]),
        )

    def _command(self, document: Document, offer: NextEdit) -> types.Command:
        number = next(self._numbers)
        self._offers[number] = document, offer
        self._offers.pop(number - _REMEMBERED_OFFERS, None)
        return types.Command(title="Accepted", command=EDIT_ACCEPTED, arguments=[number])


def _placed(uri: str, version: int | None, buffer: Buffer, offer: NextEdit) -> _Placed | None:
    edit = offer.edit
    lines = slice(max(0, edit.start - 1), edit.start + edit.removed + 1)
    theirs, ours = (text.split("\n")[lines] for text in (buffer.text, offer.text))
    if len(theirs) != len(ours) or any(
        a != b and not has_filler(b) for a, b in zip(theirs, ours, strict=True)
    ):
        return None
    return types.OptionalVersionedTextDocumentIdentifier(uri, version), buffer.smallest_edit(edit)
