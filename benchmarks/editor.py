"""A small editor that talks to a real server process on standard input and output."""

import itertools
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import IO, Any

Json = dict[str, Any]
THIS_PROGRAM = (sys.executable, "-P", "-m", "repofill")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE_END = re.compile(r"\r\n|\r|\n")
_TIMEOUT_SECONDS = 120.0

# The capability of an editor that can be taken to a place to change by hand.
JUMPS = {"experimental": {"repofillJumps": True}}


def private_folders(home: Path | str) -> dict[str, str]:
    """An environment in which the user's settings, counts and caches are left alone."""
    names = [f"XDG_{kind}_HOME" for kind in ("CACHE", "CONFIG", "DATA", "STATE")]
    # platformdirs reads this one on Windows.
    return dict.fromkeys([*names, "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(home))


def framed(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Editor:
    """Texts are addressed by URI, and places in them by character offset."""

    def __init__(
        self,
        folders: Sequence[Path],
        settings: Json,
        *,
        encoding: str = "utf-16",
        inline: bool = True,
        abilities: Json | None = None,
        process_id: int | None = None,
        environment: Mapping[str, str] | None = None,
        log: IO[bytes] | None = None,
        program: Sequence[str] = THIS_PROGRAM,
        arguments: Sequence[str] = ("serve", "--stdio"),
        launch: Callable[..., "subprocess.Popen[bytes]"] = subprocess.Popen,
    ) -> None:
        self.process = launch(
            [*program, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env={**os.environ, **(environment or {})},
        )
        self.texts: dict[str, str] = {}
        self.versions: dict[str, int] = {}
        self.notifications: list[Json] = []
        self.requests: list[Json] = []
        self.unexpected_replies: list[Json] = []
        self._codec, self._unit = _CODECS[encoding]
        self._numbers = itertools.count(1)
        self._waiting: dict[int, Future[Json]] = {}
        self._sending = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()
        capabilities = {
            "general": {"positionEncodings": [encoding]},
            "window": {"workDoneProgress": True},
            "textDocument": {"inlineCompletion": {}} if inline else {},
            **(abilities or {}),
        }
        hello = {
            "processId": process_id,
            "rootUri": None,
            "capabilities": capabilities,
            "initializationOptions": settings,
            "workspaceFolders": [{"uri": f.as_uri(), "name": f.name} for f in folders] or None,
        }
        self.capabilities: Json = self.call("initialize", hello)["capabilities"]
        self.notify("initialized", {})

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def ask(self, method: str, params: Any) -> tuple[int, Future[Json]]:
        """Sends a request. Returns its id, and a future of the whole reply message."""
        number = next(self._numbers)
        reply = self._waiting[number] = Future()
        self._send({"id": number, "method": method, "params": params})
        return number, reply

    def call(self, method: str, params: Any) -> Any:
        reply = self.ask(method, params)[1].result(_TIMEOUT_SECONDS)
        if "error" in reply:
            raise RuntimeError(f"{method} failed: {reply['error']}")
        return reply["result"]

    def notify(self, method: str, params: Any) -> None:
        self._send({"method": method, "params": params})

    def status(self) -> Any:
        return self.call("repofill/status", {})

    def wait_until(self, holds: Callable[[Json], bool]) -> Json:
        """Polls the server's status until the condition holds, and returns that status."""
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while not holds(status := self.status()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"The server is stuck at {status}")
            time.sleep(0.02)
        return dict(status)

    def settle(self) -> Json:
        settled = ("ready", "off", "failed")
        return self.wait_until(
            lambda now: now["index"]["state"] == "ready" and now["model"]["state"] in settled
        )

    def messages(self) -> list[str]:
        shown = [n for n in self.notifications if n["method"] == "window/showMessage"]
        return [notification["params"]["message"] for notification in shown]

    def open(self, file: Path | str, text: str, language: str = "python") -> str:
        uri = file.as_uri() if isinstance(file, Path) else file
        self.texts[uri], self.versions[uri] = text, 0
        item = {"uri": uri, "languageId": language, "version": 0, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})
        return uri

    def close(self, uri: str) -> None:
        del self.texts[uri]
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri}})

    def replace(self, uri: str, start: int, end: int, text: str) -> None:
        self.replace_all(uri, [(start, end, text)])

    def replace_all(self, uri: str, replacements: Sequence[tuple[int, int, str]]) -> None:
        """Sends one message, as for several cursors. Each offset follows the earlier changes."""
        changes = []
        for start, end, text in replacements:
            span = {"start": self.position(uri, start), "end": self.position(uri, end)}
            self.texts[uri] = self.texts[uri][:start] + text + self.texts[uri][end:]
            changes.append({"range": span, "text": text})
        self.versions[uri] = next(self._numbers)
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def place(self, uri: str, offset: int, *, manual: bool = False) -> Json:
        """The parameters of a request at a cursor."""
        return {
            "textDocument": {"uri": uri},
            "position": self.position(uri, offset),
            "context": {"triggerKind": 1 if manual else 2},
        }

    def suggest(self, uri: str, offset: int, *, manual: bool = False) -> list[Json]:
        place = self.place(uri, offset, manual=manual)
        return list(self.call("textDocument/inlineCompletion", place)["items"])

    def with_item(self, uri: str, item: Json) -> str:
        """What the text would be with an inline or menu item accepted."""
        edit = item.get("textEdit", item)
        start, end = (self.offset(uri, edit["range"][side]) for side in ("start", "end"))
        inserted: str = edit.get("newText", edit.get("insertText"))
        return self.texts[uri][:start] + inserted + self.texts[uri][end:]

    def position(self, uri: str, offset: int) -> Json:
        above = self.texts[uri][:offset].replace("\r\n", "\n").replace("\r", "\n")
        head = above[above.rfind("\n") + 1 :].encode(self._codec, "surrogatepass")
        return {"line": above.count("\n"), "character": len(head) // self._unit}

    def offset(self, uri: str, position: Json) -> int:
        text = self.texts[uri]
        start: int = [0, *(end.end() for end in _LINE_END.finditer(text))][position["line"]]
        line = text[start : start + position["character"]].encode(self._codec, "surrogatepass")
        before = line[: position["character"] * self._unit].decode(self._codec, "surrogatepass")
        return start + len(before)

    def write(self, raw: bytes) -> None:
        """Sends bytes as they are, whether or not they are a message."""
        assert self.process.stdin is not None
        with self._sending:
            self.process.stdin.write(raw)
            self.process.stdin.flush()

    def _send(self, message: Json) -> None:
        self.write(framed(json.dumps({"jsonrpc": "2.0", **message}).encode()))

    def _listen(self) -> None:
        output = self.process.stdout
        assert output is not None
        while header := output.readline():
            while output.readline().strip():
                pass
            message = json.loads(output.read(int(header.split(b":")[1])))
            if "method" in message and "id" in message:
                self.requests.append(message)
                self._send({"id": message["id"], "result": None})
            elif "method" in message:
                self.notifications.append(message)
            elif reply := self._waiting.pop(message["id"], None):
                reply.set_result(message)
            else:
                self.unexpected_replies.append(message)
        for reply in list(self._waiting.values()):
            reply.set_result({"error": "the server has ended"})
