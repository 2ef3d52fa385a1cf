"""Code action and workspace edit helpers, shared by fixes, next edits and imports."""

import itertools
from collections.abc import Sequence
from typing import Generic, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

_T = TypeVar("_T")


class RecentOffers(Generic[_T]):
    """The most recent offers, each under an ID that the editor sends back in a command."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._offers: dict[int, _T] = {}
        self._numbers = itertools.count(1)

    def add(self, offer: _T) -> int:
        number = next(self._numbers)
        self._offers[number] = offer
        self._offers.pop(number - self._size, None)
        return number

    def get(self, number: object = None, *_: object) -> _T | None:
        """Looks up an offer by a command's unvalidated arguments. None if there is no match."""
        return self._offers.get(number) if isinstance(number, int) else None


def wants_quick_fixes(context: types.CodeActionContext) -> bool:
    return not context.only or not {"", "quickfix"}.isdisjoint(context.only)


def is_invoked(context: types.CodeActionContext) -> bool:
    """Whether the user asked for code actions, as opposed to the editor's light bulb check."""
    return context.trigger_kind != types.CodeActionTriggerKind.Automatic


def resolves_edits(capabilities: types.ClientCapabilities) -> bool:
    """Whether the editor asks for an action's edit once the user has picked it."""
    actions = capabilities.text_document and capabilities.text_document.code_action
    support = actions and actions.resolve_support
    return bool(support and "edit" in support.properties)


def applies_edits(capabilities: types.ClientCapabilities) -> bool:
    return bool(capabilities.workspace and capabilities.workspace.apply_edit)


def stale(message: str) -> JsonRpcException:
    return JsonRpcException(message, types.LSPErrorCodes.RequestFailed.value)


def document_edit(
    uri: str, version: int | None, edits: Sequence[types.TextEdit]
) -> types.TextDocumentEdit:
    document = types.OptionalVersionedTextDocumentIdentifier(uri, version)
    return types.TextDocumentEdit(document, edits)
