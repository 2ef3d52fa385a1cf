"""A model hub of our own on the loopback interface."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def hub(test_model, tmp_path):
    content = test_model.read_bytes()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.answer()

        def do_GET(self):
            body = self.answer()
            if server.fault and "/resolve/" in self.path:
                self.wfile.write(body[:1000])
                if server.fault == "stall":
                    self.rfile.read(1)
            else:
                self.wfile.write(body)

        def answer(self):
            server.paths.append(self.path)
            names = ["README.md", "big-f16.gguf", "small-q8_0.gguf"]
            listing = [{"type": "file", "path": name, "size": 1, "oid": "0"} for name in names]
            body = json.dumps(listing).encode() if "/tree/" in self.path else content
            body = body if server.status == 200 else b"{}"
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", "b" * 64)
            self.end_headers()
            return body

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    # `fault` is "cut" or "stall": what happens after the first bytes of a file.
    server.paths, server.status, server.fault = [], 200, None
    server.environment = {
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
    }
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
