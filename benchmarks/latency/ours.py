"""repofill over standard input and output, driven as VS Code drives it."""

from concurrent.futures import Future
from pathlib import Path

from benchmarks.editor import Editor, Json
from benchmarks.latency.script import Reply
from benchmarks.latency.typist import Edit


class Ours:
    """Every key cancels the last request and makes a new one."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._uri = ""
        self._request: tuple[int, Future[Json]] | None = None

    @property
    def evaluated_tokens(self) -> int:
        return int(self._editor.status()["model"]["evaluated_tokens"])

    def jump(self, file: Path, text: str, cursor: int) -> None:
        self._uri = self._editor.open(file, text)
        self._ask(cursor)

    def edit(self, edit: Edit, text: str, cursor: int) -> None:
        # Typing over a closer only moves the cursor.
        if edit.text or edit.start != edit.end:
            self._editor.replace(self._uri, edit.start, edit.end, edit.text)
        assert self._editor.texts[self._uri] == text
        self._ask(cursor)

    def wait(self, seconds: float) -> Reply:
        assert self._request is not None
        items = self._request[1].result(seconds)["result"]["items"]
        last = self._editor.status()["last"]
        text = items[0]["insertText"] if items else ""
        return Reply(text, last["source"], last["generated_tokens"])

    def _ask(self, cursor: int) -> None:
        if self._request is not None and not self._request[1].done():
            self._editor.notify("$/cancelRequest", {"id": self._request[0]})
        place = self._editor.place(self._uri, cursor)
        self._request = self._editor.ask("textDocument/inlineCompletion", place)
