"""Next edits as a request of their own, and as code actions."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from lsprotocol import types

from repofill.context.cursor import Cursor
from repofill.edits.offer import NextEdit
from repofill.edits.predictor import EditPredictor
from repofill.lsp.actions import RecentOffers, document_edit, is_invoked, wants_quick_fixes
from repofill.lsp.buffer import Buffer
from repofill.lsp.protocol import position_params
from repofill.lsp.session import Session
from repofill.workspace.document import Document, Project
from repofill_index.api.files import has_filler

NEXT_EDIT_METHODS = ("repofill/nextEdit", "textDocument/copilotInlineEdit")
EDIT_ACCEPTED, EDIT_DISMISSED = "repofill.nextEditAccepted", "repofill.nextEditDismissed"

_REMEMBERED_OFFERS = 16
_TITLE_CHARS = 60


class _File(NamedTuple):
    uri: str
    version: int | None
    """None if the editor hasn't opened it."""
    buffer: Buffer


class NextEdits:
    def __init__(self, session: Session, converter: Any) -> None:
        self._session = session
        self._converter = converter
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="edits")
        self._predictors: WeakKeyDictionary[Project, EditPredictor] = WeakKeyDictionary()
        self._offers = RecentOffers[tuple[Document, NextEdit]](_REMEMBERED_OFFERS)

    async def request(self, params: Any) -> dict[str, Any]:
        place = position_params(self._converter, params)
        uri, version = place.text_document.uri, params["textDocument"].get("version")
        found = self._locate(uri, place.position)
        if found is None or version not in (None, self._session.buffers[uri].version):
            return {"edits": []}
        (document, cursor), texts = found, self._open_texts()
        offer = await self._predictor(document).next_edit(document, cursor)
        if offer is None or texts != self._open_texts():
            return {"edits": []}
        file = self._file(document.project, offer.path)
        if file is None or not _fits(offer, file.buffer):
            return {"edits": []}
        edit = file.buffer.smallest_edit(offer.edit)
        item = {
            "text": edit.new_text,
            "range": self._converter.unstructure(edit.range),
            "textDocument": {"uri": file.uri, "version": file.version},
            "command": self._converter.unstructure(self._command(document, offer)),
        }
        return {"edits": [item]}

    async def actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        """Editors ask at every move of the cursor, so all places are sought only on demand."""
        found = self._locate(params.text_document.uri, params.range.start)
        if found is None or not wants_quick_fixes(params.context):
            return []
        (document, cursor), texts = found, self._open_texts()
        predictor = self._predictor(document)
        if (offer := await predictor.next_edit(document, cursor)) is None:
            return []
        wants_all = offer.kind != "repeat" and is_invoked(params.context)
        every = await predictor.all_mends(document, cursor) if wants_all else []
        if texts != self._open_texts():
            return []
        line = " ".join(" ".join(offer.edit.lines).split())[:_TITLE_CHARS] or "delete"
        title = f"Next edit, {offer.path}:{offer.edit.start + 1}: {line}"
        actions = [self._action(document, title, [offer])]
        if len(every) > 1:
            actions.append(self._action(document, f"Apply at all {len(every)} places", every))
        return [action for action in actions if action]

    def note_accepted(self, *arguments: object) -> None:
        if known := self._offers.get(*arguments):
            self._predictor(known[0]).note_accepted(*known)

    def note_dismissed(self, *arguments: object) -> None:
        if known := self._offers.get(*arguments):
            self._predictor(known[0]).note_dismissed(*known)

    def _predictor(self, document: Document) -> EditPredictor:
        return self._predictors.setdefault(document.project, EditPredictor(self._thread))

    def _locate(self, uri: str, position: types.Position) -> tuple[Document, Cursor] | None:
        if uri not in self._session.buffers:
            return None
        document = self._session.workspace.document(uri)
        cursor = Cursor(document.path, document.text, self._session.buffers[uri].offset(position))
        is_wanted = document.settings.next_edits and document.project.edits.edits
        return (document, cursor) if is_wanted and not document.disabled_reason(cursor) else None

    def _open_texts(self) -> dict[str, tuple[Buffer, str]]:
        """It differs once any file has been changed, opened or closed."""
        return {uri: (buffer, buffer.text) for uri, buffer in self._session.buffers.items()}

    def _file(self, project: Project, path: str) -> _File | None:
        """None if it can't be read, or next edits are off for it."""
        workspace = self._session.workspace
        for uri, buffer in self._session.buffers.items():
            document = workspace.documents[uri]
            if document.project is project and document.path == path:
                is_on = _has_next_edits(workspace.document(uri))
                return _File(uri, buffer.version, buffer) if is_on else None
        closed = workspace.unopened(project, path)
        if closed is None or not _has_next_edits(closed):
            return None
        assert closed.file is not None
        buffer = Buffer(closed.text, self._session.position_encoding)
        return _File(closed.file.as_uri(), None, buffer)

    def _action(
        self, document: Document, title: str, offers: list[NextEdit]
    ) -> types.CodeAction | None:
        """None unless all of the offers can be made together."""
        changes = []
        for path in dict.fromkeys(offer.path for offer in offers):
            file = self._file(document.project, path)
            here = [offer for offer in offers if offer.path == path]
            if file is None or not all(_fits(offer, file.buffer) for offer in here):
                return None
            edits = [file.buffer.smallest_edit(offer.edit) for offer in here]
            spans = sorted((edit.range.start, edit.range.end) for edit in edits)
            if any(end >= start for (_, end), (start, _) in pairwise(spans)):
                return None
            changes.append(document_edit(file.uri, file.version, edits))
        return types.CodeAction(
            title,
            types.CodeActionKind.QuickFix,
            edit=types.WorkspaceEdit(document_changes=changes),
            command=self._command(document, offers[0]),
        )

    def _command(self, document: Document, offer: NextEdit) -> types.Command:
        number = self._offers.add((document, offer))
        return types.Command(title="Accepted", command=EDIT_ACCEPTED, arguments=[number])


def _has_next_edits(document: Document) -> bool:
    return document.settings.next_edits and not document.disabled_reason()


def _fits(offer: NextEdit, buffer: Buffer) -> bool:
    """Whether its lines and their neighbours are as they were, as far as redaction shows."""
    edit = offer.edit
    lines = slice(max(0, edit.start - 1), edit.start + edit.removed + 1)
    now, then = (text.split("\n")[lines] for text in (buffer.text, offer.text))
    return len(now) == len(then) and all(
        line == old or has_filler(old) for line, old in zip(now, then, strict=True)
    )
