"""A model hub of our own on the loopback interface."""

import hashlib
import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.waiting import PATIENCE_SECONDS


class Hub(ThreadingHTTPServer):
    """Like the real one, it keeps its files in Xet, and redirects plain requests to a storage."""

    def __init__(self, content, cache):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.content, self.cache = content, cache
        self.sha256 = hashlib.sha256(content).hexdigest()
        self.names = ["README.md", "big-f16.gguf", "small-q8_0.gguf"]
        self.status = 200
        # "cut" or "stall": what happens once a file has been sent up to `fault_at`.
        self.fault, self.fault_at = None, 1000
        # A connection breaks after this many bytes.
        self.most_bytes = len(content)
        self.heeds_ranges = True
        # Of waiting before each megabyte.
        self.pause_seconds = 0
        self.is_sending = threading.Event()
        self.paths = []
        # Where each transfer of a file began.
        self.starts = []
        url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {"HF_ENDPOINT": url, "HF_HUB_CACHE": str(cache)}
        # The developer's own may be too long for a socket on Windows.
        self.environment["HF_HUB_ETAG_TIMEOUT"] = str(PATIENCE_SECONDS)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def parts(self):
        return list(self.cache.rglob("*.incomplete"))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.paths.append(self.path)
        size = len(hub.content)
        if hub.status != 200:
            self.reply(hub.status, b"{}")
        elif "/tree/" in self.path:
            lfs = {"oid": hub.sha256, "size": size, "pointerSize": 134}
            file = {"type": "file", "size": size, "oid": "0", "lfs": lfs}
            self.reply(200, json.dumps([file | {"path": name} for name in hub.names]).encode())
        elif self.path.startswith("/storage/") and "Authorization" not in self.headers:
            with suppress(ConnectionError):
                self.send_file()
        elif "/resolve/" in self.path and not self.path.startswith("/storage/"):
            headers = {
                "Location": f"http://localhost:{hub.server_port}/storage{self.path}",
                "X-Repo-Commit": "a" * 40,
                "X-Linked-Etag": hub.sha256,
                "X-Linked-Size": size,
                "X-Xet-Hash": "c" * 64,
                "X-Xet-Refresh-Route": f"{hub.environment['HF_ENDPOINT']}/xet-read-token",
            }
            self.reply(302, b"", headers)
        else:
            self.reply(404, b"{}")

    def do_HEAD(self):
        self.do_GET()

    def send_file(self):
        hub, size = self.server, len(self.server.content)
        asked = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        start = int(asked[1]) if asked and hub.heeds_ranges else 0
        fault = hub.fault
        hub.starts.append(start)
        headers = {"Content-Length": size - start}
        if start:
            headers["Content-Range"] = f"bytes {start}-{size - 1}/{size}"
        self.reply(206 if start else 200, b"", headers)
        end = min(hub.fault_at if fault else size, start + hub.most_bytes)
        hub.is_sending.set()
        for offset in range(start, end, 10**6):
            time.sleep(hub.pause_seconds)
            self.wfile.write(hub.content[offset : min(end, offset + 10**6)])
        hub.is_sending.clear()
        if fault == "stall":
            self.rfile.read(1)

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(test_model, tmp_path):
    with Hub(test_model.read_bytes(), tmp_path / "hub") as server:
        yield server
        server.shutdown()
