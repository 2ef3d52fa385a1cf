"""Suggestions as the protocol's inline completions and menu items."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from lsprotocol import types

from repofill.completion.suggestion import Suggestion
from repofill.lsp.buffer import Buffer, plain_text
from repofill.lsp.session import Session
from repofill.workspace.cursor import Cursor, last_word
from repofill.workspace.document import Document

# An editor's menu waits for every server, so this one must answer within 150 ms.
_MENU_SECONDS = 0.11
_LABEL_CHARS = 60
# LSP4IJ calls itself by the IDE's name, and gives a version such as "GoLand (build GO-242.1)".
_JETBRAINS_BUILD = re.compile(r"\(build [A-Z]+-\d")


async def inline_completion(
    session: Session, params: types.InlineCompletionParams, client: types.ClientInfo | None
) -> types.InlineCompletionList:
    found = _locate(session, params.text_document.uri, params.position)
    if found is None:
        return types.InlineCompletionList([])
    document, buffer, cursor = found
    start, lead = params.position, ""
    if selected := params.context.selected_completion_info:
        # While its menu is open, VS Code shows only what extends the selected item.
        start, lead = selected.range.start, plain_text(selected.text)
        offset = document.cursor_at(buffer.offset(start)).offset
        text = cursor.text[:offset] + cursor.text[cursor.offset :]
        cursor = Cursor(cursor.path, text, offset).after_typing(lead)
    manual = params.context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
    session.note_request(document, cursor)
    asked_at = time.monotonic()
    # Accepting the menu's item leads to this same cursor, where the suggestion must remain.
    suggestions = session.beside_menu.get((document, cursor))
    if not suggestions or manual or document.disabled_reason(cursor):
        suggestions = await session.completer.suggest(document, cursor, manual=manual)
        session.beside_menu = {(document, cursor): suggestions} if selected else {}
    if client and _JETBRAINS_BUILD.search(client.version or ""):
        # LSP4IJ would insert the suggestion after the text that it should replace.
        suggestions = [each for each in suggestions if not each.edit.replaces]
    accepted = session.acceptance.note(params.text_document.uri, cursor, suggestions, asked_at)
    edits = [_edit(buffer, params.position, lead, suggestion) for suggestion in suggestions]
    return types.InlineCompletionList(
        [
            types.InlineCompletionItem(
                text, range=types.Range(buffer.moved(start, 0), end), command=accepted
            )
            for text, end in edits
        ]
    )


async def menu_completion(session: Session, params: types.CompletionParams) -> types.CompletionList:
    """The list is marked incomplete, so that the editor asks again and gets the model's answer."""
    found = _locate(session, params.text_document.uri, params.position)
    if found is None:
        return types.CompletionList(True, [])
    document, buffer, cursor = found
    session.note_request(document, cursor)
    asked_at = time.monotonic()
    at_hand = asyncio.create_task(session.completer.suggest_from_repository(document, cursor))
    suggestions: list[Suggestion] | None = None
    with suppress(TimeoutError):
        asking = session.completer.suggest(document, cursor)
        suggestions = await asyncio.wait_for(asking, _MENU_SECONDS)
    if suggestions is None:
        suggestions = at_hand.result() if at_hand.done() else []
    at_hand.cancel()
    accepted = session.acceptance.note(params.text_document.uri, cursor, suggestions, asked_at)
    # Menus match items against the word that is being typed, so an item starts with it.
    word = last_word(cursor.head)
    start = buffer.moved(params.position, -len(word))
    edits = [_edit(buffer, params.position, word, suggestion) for suggestion in suggestions]
    return types.CompletionList(
        True, [_menu_item(text, types.Range(start, end), accepted) for text, end in edits]
    )


async def context(session: Session, params: types.TextDocumentPositionParams) -> dict[str, Any]:
    found = _locate(session, params.text_document.uri, params.position)
    if found is None:
        return {"snippets": [], "prompt": "", "in_use": []}
    document, _, cursor = found
    return asdict(await session.completer.explain(document, cursor))


def _locate(
    session: Session, uri: str, position: types.Position
) -> tuple[Document, Buffer, Cursor] | None:
    if uri not in session.buffers:
        return None
    document, buffer = session.workspace.document(uri), session.buffers[uri]
    return document, buffer, document.cursor_at(buffer.offset(position))


def _edit(
    buffer: Buffer, position: types.Position, lead: str, suggestion: Suggestion
) -> tuple[str, types.Position]:
    text = buffer.with_own_line_ends(lead + suggestion.edit.text)
    return text, buffer.moved(position, len(suggestion.edit.replaces))


def _menu_item(
    text: str, replaced: types.Range, accepted: types.Command | None
) -> types.CompletionItem:
    label = " ".join(text.split())
    return types.CompletionItem(
        label if len(label) <= _LABEL_CHARS else label[: _LABEL_CHARS - 1] + "…",
        kind=types.CompletionItemKind.Text,
        detail="repofill",
        filter_text=label,
        insert_text_format=types.InsertTextFormat.PlainText,
        insert_text_mode=types.InsertTextMode.AsIs,
        text_edit=types.TextEdit(replaced, text),
        command=accepted,
    )
