"""Answers `workspace/willRenameFiles` with the edits that keep imports working."""

import asyncio
from collections import defaultdict

from lsprotocol import types

from repofill.lsp.edited_files import EditedFiles
from repofill.lsp.session import Session
from repofill.lsp.uris import file_of
from repofill.next_edit.renamed_files import offers_for_renames
from repofill.rewrite.file_renames import MAX_FILES, TooManyFiles
from repofill.workspace.document import Project

RENAME_OPTIONS = types.FileOperationRegistrationOptions(
    [types.FileOperationFilter(types.FileOperationPattern("**/*"), "file")]
)


async def will_rename(
    session: Session, params: types.RenameFilesParams
) -> types.WorkspaceEdit | None:
    renames: defaultdict[Project, dict[str, str]] = defaultdict(dict)
    for each in params.files:
        old, new = (
            session.workspace.in_folder(file_of(uri)) for uri in (each.old_uri, each.new_uri)
        )
        if old and new and old[0] is new[0]:
            renames[old[0]][old[1]] = new[1]
    files, changes = EditedFiles(session), list[types.TextDocumentEdit]()
    for project, paths in renames.items():
        try:
            offers = await asyncio.to_thread(offers_for_renames, project.index, paths)
        except TooManyFiles:
            message = f"Imports were left alone, as over {MAX_FILES} files may be affected."
            session.reporter.tell(message)
            continue
        changes += files.changes_for(project, files.applicable(project, offers)) or []
    return types.WorkspaceEdit(document_changes=changes) if changes else None
