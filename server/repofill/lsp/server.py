"""The server's process: which method goes where, and when it ends."""

import asyncio
import logging
import os
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from repofill.logs import start_logging
from repofill.lsp import completion
from repofill.lsp.acceptance import ACCEPTED
from repofill.lsp.file_status import FILE_STATUS, file_status
from repofill.lsp.fixes import APPLY_FIX, FIX_OPTIONS, Fixes
from repofill.lsp.framing import read_body
from repofill.lsp.imports import add_imports
from repofill.lsp.next_edits import EDIT_ACCEPTED, EDIT_DISMISSED, NEXT_EDIT_METHODS, NextEdits
from repofill.lsp.notebooks import NOTEBOOK_SYNC, Notebooks
from repofill.lsp.protocol import MessageWriter, Protocol, make_converter
from repofill.lsp.reporting import STATUS
from repofill.lsp.search import SEARCH, Searcher
from repofill.lsp.session import Session

logger = logging.getLogger(__name__)


def serve(flags: Mapping[str, Any]) -> NoReturn:
    # Native code prints to descriptor 1, which would break the protocol.
    protocol_out = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    start_logging()
    # A key's thread gives up the interpreter at each of many numpy calls, and while another thread
    # indexes it then waits this long to get it back.
    sys.setswitchinterval(0.0005)
    # Editors start servers in the repository, which must not supply what a relative path names.
    home = Path.home()
    os.chdir(home if home.is_dir() else home.anchor)
    asyncio.run(_Server(flags).run(sys.stdin.buffer, protocol_out))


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
        notebooks = Notebooks(session)
        handlers: dict[str, Any] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: lambda _: session.start(self._initialize_params),
            types.SHUTDOWN: session.shut_down,
            types.EXIT: self._end,
            types.TEXT_DOCUMENT_DID_OPEN: session.did_open,
            types.TEXT_DOCUMENT_DID_CHANGE: session.did_change,
            # A saved settings file is noticed before any message, so this need only arrive.
            types.TEXT_DOCUMENT_DID_SAVE: lambda _: None,
            types.TEXT_DOCUMENT_DID_CLOSE: session.did_close,
            types.NOTEBOOK_DOCUMENT_DID_OPEN: notebooks.did_open,
            types.NOTEBOOK_DOCUMENT_DID_CHANGE: notebooks.did_change,
            types.NOTEBOOK_DOCUMENT_DID_CLOSE: notebooks.did_close,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: session.did_change_configuration,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: session.did_change_folders,
            STATUS: lambda _: session.status(),
            FILE_STATUS: lambda params: file_status(session.workspace, params),
        }
        for method, handler in handlers.items():
            # pygls sets attributes on a handler, which a bound method doesn't allow.
            self.feature(method)(lambda params, handler=handler: handler(params))

        @self.command(ACCEPTED)
        async def accepted(*arguments: Any) -> None:
            if suggestion := session.acceptance.accept(*arguments):
                await add_imports(self, session, suggestion)

        @self.feature(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionOptions())
        async def inline(params: types.InlineCompletionParams) -> types.InlineCompletionList:
            return await completion.inline_completion(session, params)

        @self.feature("repofill/context")
        async def context(params: Any) -> dict[str, Any]:
            try:
                place = self._converter.structure(params, types.TextDocumentPositionParams)
            except Exception as error:
                raise JsonRpcInvalidParams("Expected a textDocument and a position") from error
            return await completion.context(session, place)

        searcher = Searcher(session.workspace)

        @self.feature(SEARCH)
        async def search(params: Any) -> list[dict[str, Any]]:
            return await searcher.search(params)

        next_edits = NextEdits(session)
        fixes = Fixes(self, session)

        for method in NEXT_EDIT_METHODS:

            @self.feature(method)
            async def next_edit(params: Any) -> dict[str, Any]:
                return await next_edits.request(params)

        @self.command(EDIT_ACCEPTED)
        def edit_accepted(*arguments: Any) -> None:
            next_edits.note(EDIT_ACCEPTED, *arguments)

        @self.command(EDIT_DISMISSED)
        def edit_dismissed(*arguments: Any) -> None:
            next_edits.note(EDIT_DISMISSED, *arguments)

        @self.feature(types.TEXT_DOCUMENT_CODE_ACTION, FIX_OPTIONS)
        async def actions(params: types.CodeActionParams) -> list[types.CodeAction]:
            ahead, past = await asyncio.gather(next_edits.actions(params), fixes.actions(params))
            return ahead + past

        @self.feature(types.CODE_ACTION_RESOLVE)
        async def resolve(action: types.CodeAction) -> types.CodeAction:
            return await fixes.resolve(action)

        @self.command(APPLY_FIX)
        async def apply_fix(*arguments: Any) -> None:
            await fixes.apply(*arguments)

    async def run(self, source: BinaryIO, sink: BinaryIO) -> NoReturn:
        self.protocol.set_writer(MessageWriter(sink), include_headers=False)
        loop = asyncio.get_running_loop()
        # Waiting for each message lets the request before it start, on the text that it meant.
        while (body := await loop.run_in_executor(self.thread_pool, read_body, source)) is not None:
            try:
                self._session.refresh()
                self.protocol.receive(body)
            except BrokenPipeError:
                break
            except Exception:
                logger.exception("A message could not be handled")
        self._end(0)

    def report_server_error(self, error: Exception, source: Any) -> None:
        # pygls passes a wrapper, while it is handling the exception that has the traceback.
        cause = sys.exception() or error
        if not isinstance(cause, JsonRpcException) or isinstance(cause, JsonRpcInternalError):
            logger.error("A message could not be handled", exc_info=cause)

    def _end(self, code: int) -> NoReturn:
        """Threads may be blocked on input or deep in a scan, so nothing is waited for."""
        # A worker ends when its pipe closes, but not one that is frozen.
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
            threading.Thread(target=self._end_with, args=(params.process_id,), daemon=True).start()
        abilities = params.capabilities.text_document
        if abilities is not None and abilities.inline_completion is not None:
            # A menu would hide the ghost text.
            return

        @self.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["."]))
        async def menu(params: types.CompletionParams) -> types.CompletionList:
            return await completion.menu_completion(self._session, params)

    def _end_with(self, editor: int) -> None:
        # An editor outside this container has a number that means nothing here.
        with suppress(psutil.Error, ValueError):
            psutil.Process(editor).wait()
            self._end(0)
