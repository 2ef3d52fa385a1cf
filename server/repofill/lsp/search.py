"""`repofill/search`"""

from dataclasses import asdict
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from repofill.errors import UserError
from repofill.search.functions import DEFAULT_LIMIT, MAX_LIMIT, SearchResult, find_functions
from repofill.threads import WorkerThread
from repofill.workspace.workspace import Workspace

SEARCH = "repofill/search"


class Searcher:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # Searches have their own thread, so a slow first one doesn't occupy completion's threads.
        self._thread = WorkerThread("search")

    async def search(self, params: Any) -> list[dict[str, Any]]:
        given = params if isinstance(params, dict) else {}
        query, limit = given.get("query"), given.get("limit", DEFAULT_LIMIT)
        if not (isinstance(query, str) and isinstance(limit, int) and 1 <= limit <= MAX_LIMIT):
            raise JsonRpcInvalidParams(f"Expected a query, and any limit from 1 to {MAX_LIMIT}")
        while True:
            # Search again if folders or settings changed meanwhile, as they may exclude a result.
            asked_of = self._workspace.repositories()
            results = await self._find(query, limit)
            if asked_of == self._workspace.repositories():
                return [_as_json(found, len(self._workspace.projects)) for found in results]

    async def _find(self, query: str, limit: int) -> list[SearchResult]:
        repositories = [project.repository for project in self._workspace.projects.values()]
        model = self._workspace.settings.embedding_model
        try:
            return await self._thread.run(find_functions, repositories, model, query, limit)
        except UserError as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from error


def _as_json(found: SearchResult, folders: int) -> dict[str, Any]:
    root = found.repository.root
    if folders == 1 and root and found.file.is_relative_to(root):
        return asdict(found.hit)
    return asdict(found.hit) | {"uri": found.file.as_uri()}
