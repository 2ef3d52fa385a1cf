"""pygls's protocol, with the parts replaced that would corrupt text or drop a request."""

import json
import logging
from contextlib import suppress
from typing import Any, BinaryIO, cast

from lsprotocol import converters, types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInternalError,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
)
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, LanguageServerProtocol
from pygls.protocol.language_server import lsp_method

_FIELDS = ("jsonrpc", "id", "method", "params")
# The id given to a command that came as a notification, as copilot.el sends an accepted next edit.
_UNANSWERED = "repofill-unanswered"

logger = logging.getLogger(__name__)


def _bypass_builtin(method: str) -> Any:
    """Replaces pygls's handler of a notification with one that only calls the server's own."""

    @lsp_method(method)
    def forward(self: LanguageServerProtocol, params: Any) -> None:
        self.fm.features[method](params)

    return forward


class Protocol(LanguageServerProtocol):
    """Bypasses pygls's own copy of documents, which splits lines at the wrong characters."""

    _has_started = _has_shut_down = False
    writer: "MessageWriter"
    lsp_text_document__did_open = _bypass_builtin(types.TEXT_DOCUMENT_DID_OPEN)
    lsp_text_document__did_change = _bypass_builtin(types.TEXT_DOCUMENT_DID_CHANGE)
    lsp_text_document__did_close = _bypass_builtin(types.TEXT_DOCUMENT_DID_CLOSE)
    lsp_notebook_document__did_open = _bypass_builtin(types.NOTEBOOK_DOCUMENT_DID_OPEN)
    lsp_notebook_document__did_change = _bypass_builtin(types.NOTEBOOK_DOCUMENT_DID_CHANGE)
    lsp_notebook_document__did_close = _bypass_builtin(types.NOTEBOOK_DOCUMENT_DID_CLOSE)

    def receive(self, body: bytes) -> None:
        """Handles one message. Anything that may be a request gets one reply, even if invalid."""
        try:
            data = json.loads(body.decode(errors="replace"))
        except (ValueError, RecursionError):
            self._reply_error(None, JsonRpcParseError("The message is not JSON"))
            return
        request_id = data.get("id") if isinstance(data, dict) else None
        if not isinstance(request_id, int | str | None) or not isinstance(data, dict):
            self._reply_error(None, JsonRpcInvalidRequest("Expected an object with a plain id"))
            return
        is_reply = "method" not in data and ("result" in data or "error" in data)
        try:
            if not is_reply:
                self._check_lifecycle(data)
            self.handle_message(self._structure(data))
            self._has_shut_down |= data.get("method") == types.SHUTDOWN
        except JsonRpcException as error:
            if is_reply or request_id is None:
                logger.warning("A message was ignored: %s", type(error).__name__)
            else:
                self._reply_error(request_id, error)

    @lsp_method(types.EXIT)
    def lsp_exit(self, *_: Any) -> Any:
        self.fm.features[types.EXIT](0 if self._has_shut_down else 1)

    def _check_lifecycle(self, data: dict[str, Any]) -> None:
        """Raises if the message is invalid, or comes before `initialize` or after `shutdown`."""
        method = data.get("method")
        if data.get("jsonrpc") != self.VERSION or not isinstance(method, str):
            raise JsonRpcInvalidRequest("Expected a method, in JSON-RPC 2.0")
        if method == types.EXIT:
            return
        if self._has_shut_down:
            raise JsonRpcInvalidRequest("The server has been shut down")
        if not hasattr(self, "server_capabilities"):
            if method != types.INITIALIZE:
                code = types.ErrorCodes.ServerNotInitialized.value
                raise JsonRpcException("Send initialize first", code)
        elif method == types.INITIALIZE:
            raise JsonRpcInvalidRequest("The server is initialized already")
        elif not self._has_started:
            # Start at the first message, so that a late or lost `initialized` leaves no defaults.
            self._has_started = True
            self.fm.features[types.INITIALIZED](None)

    @lsp_method(types.INITIALIZED)
    def lsp_initialized(self, *_: Any) -> None:
        """Does nothing, since `_check_lifecycle` has already started the session."""

    def _structure(self, data: dict[str, Any]) -> Any:
        if "method" in data:
            data = {key: data[key] for key in _FIELDS if data.get(key) is not None}
            if data["method"] == types.TEXT_DOCUMENT_DID_CHANGE:
                _drop_nulls_in_changes(data.get("params"))
            if data["method"] == types.WORKSPACE_EXECUTE_COMMAND:
                data.setdefault("id", _UNANSWERED)
            kind = self.get_message_type(data["method"])
            # pygls would drop a request with a notification's method, unanswered.
            if kind is not None and hasattr(kind, "id") != ("id" in data):
                raise JsonRpcInvalidRequest("A request needs an id, and a notification has none")
        try:
            return self.structure_message(data)
        except JsonRpcException:
            raise JsonRpcInvalidParams("The parameters don't fit the method") from None

    def _send_response(self, msg_id: int | str, result: Any = None, error: Any = None) -> None:
        if msg_id != _UNANSWERED:
            super()._send_response(msg_id, result, error)

    def _reply_error(self, request_id: int | str | None, error: JsonRpcException) -> None:
        problem = {"code": error.code, "message": error.message}
        reply = {"jsonrpc": self.VERSION, "id": request_id, "error": problem}
        self.writer.write(json.dumps(reply).encode())


class MessageWriter:
    def __init__(self, sink: BinaryIO) -> None:
        self._sink = sink

    def write(self, data: bytes) -> None:
        error = b"%d" % JsonRpcInternalError.CODE in data and json.loads(data).get("error")
        if error and error["code"] == JsonRpcInternalError.CODE:
            # pygls's reply quotes the exception, which may contain code, and editors log replies.
            problem = {"code": error["code"], "message": "repofill failed. Its log says where."}
            data = json.dumps(json.loads(data) | {"error": problem}).encode()
        self._sink.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
        self._sink.flush()

    def close(self) -> None:
        self._sink.close()


def make_converter() -> Any:
    """A converter that leaves the params of repofill's own methods as optional plain JSON."""
    converter = converters.get_converter()
    for kind in (JsonRPCRequestMessage, JsonRPCNotification):
        converter.register_structure_hook(kind, lambda data, cls: cls(**{"params": None, **data}))
    return converter


def position_params(converter: Any, params: Any) -> types.TextDocumentPositionParams:
    """Parses a document and a position from the plain JSON of one of repofill's own methods."""
    try:
        place = converter.structure(params, types.TextDocumentPositionParams)
    except Exception as error:
        raise JsonRpcInvalidParams("Expected a textDocument and a position") from error
    return cast(types.TextDocumentPositionParams, place)


def _drop_nulls_in_changes(params: Any) -> None:
    """Removes nulls from `didChange`, since pygls would read a null text as the string "None"."""
    with suppress(TypeError, KeyError, AttributeError):
        params["contentChanges"] = [
            {key: value for key, value in change.items() if value is not None}
            for change in params["contentChanges"]
        ]
