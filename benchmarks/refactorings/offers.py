"""A user who makes a change over LSP, and then takes whatever a server offers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlparse
from urllib.request import url2pathname

from benchmarks.editor import Editor, Json
from benchmarks.refactorings.changes import Change
from benchmarks.refactorings.definitions import language_of

_MAX_OFFERS = 400
_SEARCHING_SECONDS = 0.5


class Jump(NamedTuple):
    path: str
    text: str
    """The file's text when the jump was offered."""
    line: int
    column: int
    reason: str


@dataclass(slots=True)
class Taken:
    texts: dict[str, str] = field(default_factory=dict)
    """The files that were opened, as they are at the end."""
    edits: int = 0
    jumps: list[Jump] = field(default_factory=list)


def take_offers(editor: Editor, root: Path, change: Change) -> Taken:
    with _session(editor, root) as taken:
        editor.settle()
        uri = _open(editor, root / change.path)
        editor.replace(uri, *change.span, change.text)
        cursor = change.span[0] + len(change.text)
        for _ in range(_MAX_OFFERS):
            if (offer := _next_offer(editor, uri, cursor)) is None:
                break
            file = _file_of(offer["textDocument"]["uri"])
            uri = _open(editor, file)
            cursor, end = _span(editor, uri, offer)
            # An editor asks again once it has opened the file.
            if offer["textDocument"]["version"] is None:
                continue
            if reason := offer.get("reason"):
                path, text = file.relative_to(root).as_posix(), editor.texts[uri]
                line, column = (
                    text.count("\n", 0, cursor) + 1,
                    cursor - text.rfind("\n", 0, cursor) - 1,
                )
                taken.jumps.append(Jump(path, text, line, column, reason))
            else:
                editor.replace(uri, cursor, end, offer["text"])
                cursor, taken.edits = cursor + len(offer["text"]), taken.edits + 1
            editor.call("workspace/executeCommand", offer["command"])
    return taken


def take_rename(editor: Editor, root: Path, change: Change) -> Taken:
    """Uses a language server's own rename. If that refuses, only the definition changes."""
    with _session(editor, root) as taken:
        uri = _open(editor, root / change.path)
        params = {**editor.place(uri, change.span[0]), "newName": change.text}
        result = editor.ask("textDocument/rename", params)[1].result().get("result") or {}
        changes = result.get("changes") or {
            each["textDocument"]["uri"]: each["edits"] for each in result.get("documentChanges", ())
        }
        if not changes:
            editor.replace(uri, *change.span, change.text)
        for file, edits in ((_file_of(target), edits) for target, edits in changes.items()):
            if not file.is_relative_to(root):
                continue
            uri = _open(editor, file)
            spans = [(_span(editor, uri, edit), edit["newText"]) for edit in edits]
            for span, text in sorted(spans, reverse=True):
                editor.replace(uri, *span, text)
            taken.edits += len({edit["range"]["start"]["line"] for edit in edits})
        taken.edits = max(0, taken.edits - 1)
    return taken


def _next_offer(editor: Editor, uri: str, cursor: int) -> Json | None:
    """Like the editors' plugins, it asks again while the server says that it is searching."""
    while True:
        answer = editor.call("repofill/nextEdit", editor.place(uri, cursor))
        if answer["edits"] or not answer.get("searching"):
            return next(iter(answer["edits"]), None)
        time.sleep(_SEARCHING_SECONDS)


@contextmanager
def _session(editor: Editor, root: Path) -> Iterator[Taken]:
    """On leaving, records the open files' texts and closes them without saving."""
    yield (taken := Taken())
    for uri, text in list(editor.texts.items()):
        taken.texts[_file_of(uri).relative_to(root).as_posix()] = text
        editor.close(uri)


def _open(editor: Editor, file: Path) -> str:
    if file.as_uri() not in editor.texts:
        editor.open(file, file.read_bytes().decode(), language_of(file.name) or "plaintext")
    return file.as_uri()


def _file_of(uri: str) -> Path:
    return Path(url2pathname(urlparse(uri).path))


def _span(editor: Editor, uri: str, edit: Json) -> tuple[int, int]:
    return editor.offset(uri, edit["range"]["start"]), editor.offset(uri, edit["range"]["end"])
