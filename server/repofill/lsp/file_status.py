"""`repofill/fileStatus`: why a file gets no suggestions, or none from a remote model."""

from typing import Any

from pygls.exceptions import JsonRpcInvalidParams

from repofill.settings import Restriction
from repofill.workspace.document import withheld_sentence
from repofill.workspace.workspace import Workspace

FILE_STATUS = "repofill/fileStatus"


async def file_status(workspace: Workspace, params: Any) -> dict[str, Any]:
    match params:
        case {"textDocument": {"uri": str(uri)}}:
            pass
        case _:
            raise JsonRpcInvalidParams("Expected a textDocument with a uri")
    if uri not in workspace.documents:
        return _disabled("the editor has not opened it in the server", None)
    document = workspace.document(uri)
    if refusal := document.disabled_reason():
        return _disabled(refusal.detail, workspace.restriction_behind(refusal, document))
    refusal = await document.withheld_reason()
    withheld = withheld_sentence("This file", refusal) if refusal else None
    return {"enabled": True, "reason": None, "source": None, "withheld": withheld}


def _disabled(detail: str, restriction: Restriction | None) -> dict[str, Any]:
    source = None
    if restriction:
        setting, origin = restriction.setting, restriction.origin
        uri = origin.file.as_uri() if origin.file else None
        source = {"kind": origin.kind, "name": origin.name, "uri": uri, "setting": setting}
        # Only the reason for `exclude` doesn't yet say where it was set.
        detail += f" ({origin.name})" if setting == "exclude" else ""
    reason = f"Nothing is suggested in this file, because {detail.rstrip('.')}."
    return {"enabled": False, "reason": reason, "source": source, "withheld": None}
