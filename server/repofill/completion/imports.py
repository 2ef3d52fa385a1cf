"""The imports that some new text needs. This blocks."""

from repofill.workspace.cursor import Cursor
from repofill_index.api.files import LineEdit
from repofill_index.api.repository import Repository, import_for, unimported_names


def imports_needed(repository: Repository, top: Cursor, start: int, end: int) -> LineEdit | None:
    """For a span of the cursor's text. The edit is of the file, which starts at the cursor."""
    repository.sync(but=top.path)
    graph, own = repository.graph, top.text[top.offset :]
    text, below = own, len(top.text) - end
    for name in unimported_names(graph, top.path, top.text, start, end):
        if edit := import_for(graph, top.path, text, len(text) - below, name):
            text = edit.applied_to(text)
    return LineEdit.between(0, own.split("\n"), text.split("\n")) if text != own else None
