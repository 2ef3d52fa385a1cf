"""Notebook synchronization. Each cell is a document, and the workspace is told their order."""

from lsprotocol import types

from repofill.lsp.session import Session

NOTEBOOK_SYNC = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithNotebook(notebook="*")]
)


class Notebooks:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._cells: dict[str, list[str]] = {}

    def did_open(self, params: types.DidOpenNotebookDocumentParams) -> None:
        notebook = params.notebook_document
        self._cells[notebook.uri] = [cell.document for cell in notebook.cells]
        for item in params.cell_text_documents:
            self._session.open(item)
        self._session.workspace.order_cells(self._cells[notebook.uri])
        self._session.warm_newest()

    def did_change(self, params: types.DidChangeNotebookDocumentParams) -> None:
        session, change = self._session, params.change.cells
        if change and (structure := change.structure):
            cells, array = self._cells.setdefault(params.notebook_document.uri, []), structure.array
            added = [cell.document for cell in array.cells or ()]
            cells[array.start : array.start + array.delete_count] = added
            for name in structure.did_close or ():
                session.did_close(types.DidCloseTextDocumentParams(name))
            for item in structure.did_open or ():
                session.open(item)
            session.workspace.order_cells(cells)
            session.warm_newest()
        for each in (change and change.text_content) or ():
            session.did_change(types.DidChangeTextDocumentParams(each.document, each.changes))

    def did_close(self, params: types.DidCloseNotebookDocumentParams) -> None:
        self._cells.pop(params.notebook_document.uri, None)
        for name in params.cell_text_documents:
            self._session.did_close(types.DidCloseTextDocumentParams(name))
