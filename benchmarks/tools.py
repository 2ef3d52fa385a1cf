"""What the typist types into: any completion tool, and repofill as VS Code drives it."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple, Protocol

from benchmarks.editor import Editor, Json
from repofill_index.api.files import changed_span
from repofill_index.languages.registry import editor_id_of


class Offer(NamedTuple):
    text: str = ""
    replaced_chars: int = 0
    """How many characters after the cursor the text replaces."""


class Tool(Protocol):
    def open(self, file: Path, text: str, cursor: int) -> None: ...

    def replace(self, start: int, end: int, text: str) -> None: ...

    def ask(self, text: str, cursor: int) -> None: ...

    def suggestion(self, timeout: float | None) -> Offer:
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
            start, end, old_end = changed_span(self._editor.texts[self._uri], text)
            self.replace(start, old_end, text[start:end])
        else:
            self._editor.open(file, text, editor_id_of(file.name))

    def replace(self, start: int, end: int, text: str) -> None:
        # Typing over a closing bracket only moves the cursor.
        self.replace_all([(start, end, text)] if text or start != end else [])

    def replace_all(self, replacements: Sequence[tuple[int, int, str]]) -> None:
        self._cancel()
        if replacements:
            self._editor.replace_all(self._uri, replacements)

    def ask(self, text: str, cursor: int) -> None:
        assert self._editor.texts[self._uri] == text
        place = self._editor.place(self._uri, cursor)
        self._number, self._reply = self._editor.ask("textDocument/inlineCompletion", place)

    def suggestion(self, timeout: float | None) -> Offer:
        try:
            items = self._reply.result(timeout)["result"]["items"]
        except TimeoutError:
            self._cancel()
            raise
        if not items:
            return Offer()
        start, end = (items[0]["range"][side]["character"] for side in ("start", "end"))
        return Offer(items[0]["insertText"], end - start)

    def _cancel(self) -> None:
        if self._number and not self._reply.done():
            self._editor.notify("$/cancelRequest", {"id": self._number})
        self._number = 0
