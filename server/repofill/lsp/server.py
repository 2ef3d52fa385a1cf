"""The language server's entry point: routes methods to handlers, and handles exit."""

import asyncio
import logging
import os
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError
from pygls.lsp.server import LanguageServer

from repofill.logs import start_logging
from repofill.lsp import completion
from repofill.lsp.acceptance import ACCEPTED
from repofill.lsp.file_renames import RENAME_OPTIONS, will_rename
from repofill.lsp.file_status import FILE_STATUS, file_status
from repofill.lsp.fixes import APPLY_FIX, FIX_OPTIONS, Fixes
from repofill.lsp.framing import read_body
from repofill.lsp.imports import Imports
from repofill.lsp.next_edits import (
    APPLY_EDITS,
    EDIT_ACCEPTED,
    EDIT_DISMISSED,
    EDIT_SKIPPED,
    NEXT_EDIT_METHODS,
    NextEdits,
)
from repofill.lsp.notebooks import NOTEBOOK_SYNC, Notebooks
from repofill.lsp.protocol import MessageWriter, Protocol, make_converter, position_params
from repofill.lsp.reported_errors import ERRORS
from repofill.lsp.search import SEARCH, Searcher
from repofill.lsp.session import Session
from repofill.lsp.status import STATUS
from repofill.stdio import take_stdio

CONTEXT = "repofill/context"
_OPTIONS = {
    types.TEXT_DOCUMENT_INLINE_COMPLETION: types.InlineCompletionOptions(),
    types.TEXT_DOCUMENT_CODE_ACTION: FIX_OPTIONS,
    types.WORKSPACE_WILL_RENAME_FILES: RENAME_OPTIONS,
}

_Handler = Callable[..., Any]

logger = logging.getLogger(__name__)


def serve(flags: Mapping[str, Any]) -> NoReturn:
    protocol_in, protocol_out = take_stdio()
    start_logging()
    # A completion releases the GIL at each of many numpy calls. While another thread is indexing,
    # it waits this long each time to get it back.
    sys.setswitchinterval(0.0005)
    # Leave the repository, which is untrusted, so that no relative path can refer to its files.
    home = Path.home()
    os.chdir(home if home.is_dir() else home.anchor)
    asyncio.run(_Server(flags).run(protocol_in, protocol_out))


class _Server(LanguageServer):
    protocol: Protocol

    def __init__(self, flags: Mapping[str, Any]) -> None:
        super().__init__(
            "repofill",
            version("repofill"),
            protocol_cls=Protocol,
            converter_factory=make_converter,
            notebook_document_sync=NOTEBOOK_SYNC,
        )
        self._session = session = Session(self, flags)
        self._converter = make_converter()
        self._next_edits = next_edits = NextEdits(self, session, self._converter)
        self._fixes = fixes = Fixes(self, session)
        self._imports = imports = Imports(self, session)
        notebooks = Notebooks(session)
        features: dict[str, _Handler] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: lambda _: session.start(self._initialize_params),
            types.SHUTDOWN: session.shut_down,
            types.EXIT: self._exit,
            types.TEXT_DOCUMENT_DID_OPEN: session.did_open,
            types.TEXT_DOCUMENT_DID_CHANGE: self._did_change,
            # Settings files are rechecked before every message, so a save needs no handler.
            types.TEXT_DOCUMENT_DID_SAVE: lambda _: None,
            types.TEXT_DOCUMENT_DID_CLOSE: session.did_close,
            types.NOTEBOOK_DOCUMENT_DID_OPEN: notebooks.did_open,
            types.NOTEBOOK_DOCUMENT_DID_CHANGE: notebooks.did_change,
            types.NOTEBOOK_DOCUMENT_DID_CLOSE: notebooks.did_close,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: session.did_change_configuration,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: session.did_change_folders,
            types.TEXT_DOCUMENT_INLINE_COMPLETION: self._inline_completion,
            types.TEXT_DOCUMENT_CODE_ACTION: self._code_actions,
            types.CODE_ACTION_RESOLVE: self._resolve_action,
            types.WORKSPACE_WILL_RENAME_FILES: partial(will_rename, session),
            ERRORS: next_edits.note_errors,
            STATUS: lambda _: session.status(),
            FILE_STATUS: partial(file_status, session.workspace),
            CONTEXT: self._context,
            SEARCH: Searcher(session.workspace).search,
            **dict.fromkeys(NEXT_EDIT_METHODS, next_edits.request),
        }
        commands: dict[str, _Handler] = {
            ACCEPTED: imports.note_accepted,
            EDIT_ACCEPTED: next_edits.note_accepted,
            EDIT_DISMISSED: next_edits.note_dismissed,
            EDIT_SKIPPED: next_edits.note_skipped,
            APPLY_EDITS: next_edits.apply,
            APPLY_FIX: fixes.apply,
        }
        for method, handler in features.items():
            self.feature(method, _OPTIONS.get(method))(_as_function(handler))
        for command, handler in commands.items():
            self.command(command)(_as_function(handler))

    async def run(self, source: BinaryIO, sink: BinaryIO) -> NoReturn:
        self.protocol.set_writer(MessageWriter(sink), include_headers=False)
        loop = asyncio.get_running_loop()
        # Awaiting each read lets the previous request start before a later edit is applied.
        while (body := await loop.run_in_executor(self.thread_pool, read_body, source)) is not None:
            try:
                self._session.refresh()
                self.protocol.receive(body)
            except BrokenPipeError:
                break
            except Exception:
                logger.exception("A message could not be handled")
        self._exit(0)

    def report_server_error(self, error: Exception, source: Any) -> None:
        # `error` is pygls's wrapper. The exception being handled has the real traceback.
        cause = sys.exception() or error
        if not isinstance(cause, JsonRpcException) or isinstance(cause, JsonRpcInternalError):
            logger.error("A message could not be handled", exc_info=cause)

    def _exit(self, code: int) -> NoReturn:
        """Saves and exits at once, since threads may be blocked on input or deep in a scan."""
        # A worker exits when its pipe closes, but a frozen one must be killed.
        with suppress(psutil.Error):
            for worker in psutil.Process().children():
                worker.kill()
        for project in list(self._session.workspace.projects.values()):
            project.history.close()
        self._session.save()
        os._exit(code)

    def _initialize(self, params: types.InitializeParams) -> None:
        self._initialize_params = params
        if params.process_id is not None:
            threading.Thread(target=self._exit_with, args=(params.process_id,), daemon=True).start()
        capabilities = params.capabilities.text_document
        # Offer menu completion only to editors without ghost text, which a menu would hide.
        if capabilities is None or capabilities.inline_completion is None:
            menu = _as_function(partial(completion.menu_completion, self._session))
            self.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["."]))(menu)

    def _did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._session.did_change(params)
        self._imports.note_change()

    async def _inline_completion(
        self, params: types.InlineCompletionParams
    ) -> types.InlineCompletionList:
        client = self._initialize_params.client_info
        return await completion.inline_completion(self._session, params, client)

    async def _context(self, params: Any) -> dict[str, Any]:
        return await completion.context(self._session, position_params(self._converter, params))

    async def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        next_edits, fixes = await asyncio.gather(
            self._next_edits.actions(params), self._fixes.actions(params)
        )
        return next_edits + fixes

    async def _resolve_action(self, action: types.CodeAction) -> types.CodeAction:
        if isinstance(action.data, dict):
            return self._next_edits.resolve(action)
        return await self._fixes.resolve(action)

    def _exit_with(self, editor: int) -> None:
        # If the editor runs outside this container, its process ID may not exist here.
        with suppress(psutil.Error, ValueError):
            psutil.Process(editor).wait()
            self._exit(0)


def _as_function(handler: _Handler) -> _Handler:
    """Wraps a handler in a plain function, since pygls can't set attributes on a bound method."""

    def call(*arguments: Any) -> Any:
        return handler(*arguments)

    async def call_and_wait(*arguments: Any) -> Any:
        return await handler(*arguments)

    return call_and_wait if iscoroutinefunction(handler) else call
