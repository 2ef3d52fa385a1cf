"""Speaks as llama-server does on the loopback interface, with a real tokenizer and no model.

So a server chooses its context as it would for that model, and no time goes into reading it.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from llama_cpp import Llama

# So small that the prompt has as much of the current file as it has on a CPU.
_WINDOW = 1_536


class SilentServer(ThreadingHTTPServer):
    def __init__(self, model: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.vocabulary = Llama(str(model), vocab_only=True, verbose=False)
        self.pieces = [
            list(self.vocabulary.detokenize([token], special=True))
            for token in range(self.vocabulary.n_vocab())
        ]
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, request: object, client_address: object) -> None:
        """A client hangs up on whatever a newer key has made useless."""


class _Handler(BaseHTTPRequestHandler):
    server: SilentServer

    def do_GET(self) -> None:
        models = [{"id": "silent", "owned_by": "llamacpp"}]
        self._reply(json.dumps({"data": models, "default_generation_settings": {"n_ctx": _WINDOW}}))

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/tokenize":
            end = json.dumps({"content": "", "stop": True, "stop_type": "eos"})
            return self._reply(f"data: {end}\n\n", "text/event-stream")
        text, server = body["content"].encode(), self.server
        tokens = server.vocabulary.tokenize(text, body["add_special"], body["parse_special"])
        found = [{"id": token, "piece": server.pieces[token]} for token in tokens]
        return self._reply(json.dumps({"tokens": found}))

    def log_message(self, format: str, *args: object) -> None:
        """Nothing is logged."""

    def _reply(self, text: str, kind: str = "application/json") -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()
        self.wfile.write(text.encode())
