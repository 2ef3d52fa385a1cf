"""What the typist types into: any completion tool, and repofill as VS Code drives it."""

from concurrent.futures import Future
from pathlib import Path
from typing import Protocol

from benchmarks.editor import Editor, Json
from repofill_index.languages.registry import editor_id_of


class Tool(Protocol):
    def open(self, file: Path, text: str, cursor: int) -> None: ...

    def replace(self, start: int, end: int, text: str) -> None: ...

    def ask(self, text: str, cursor: int) -> None: ...

    def suggestion(self, timeout: float | None) -> str:
        """The reply to the latest request, which may be empty. Raises `TimeoutError`."""
        ...


class Repofill:
    """Each key cancels the last request, if that is still unanswered."""

    def __init__(self, editor: Editor) -> None:
        self._editor, self._uri = editor, ""
        self._number, self._reply = 0, Future[Json]()

    def open(self, file: Path, text: str, cursor: int) -> None:
        self._cancel()
        self._uri = file.as_uri()
        if self._uri in self._editor.texts:
            self.replace(0, len(self._editor.texts[self._uri]), text)
        else:
            self._editor.open(file, text, editor_id_of(file.name))

    def replace(self, start: int, end: int, text: str) -> None:
        self._cancel()
        # Typing over a closing bracket only moves the cursor.
        if text or start != end:
            self._editor.replace(self._uri, start, end, text)

    def ask(self, text: str, cursor: int) -> None:
        assert self._editor.texts[self._uri] == text
        place = self._editor.place(self._uri, cursor)
        self._number, self._reply = self._editor.ask("textDocument/inlineCompletion", place)

    def suggestion(self, timeout: float | None) -> str:
        try:
            items = self._reply.result(timeout)["result"]["items"]
        except TimeoutError:
            self._cancel()
            raise
        return str(items[0]["insertText"]) if items else ""

    def _cancel(self) -> None:
        if self._number and not self._reply.done():
            self._editor.notify("$/cancelRequest", {"id": self._number})
        self._number = 0
