"""A stand-in for vLLM on the loopback interface, with a toy tokenizer and a toy model."""

import codecs
import json
import math
import re
import select
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ADDED = [
    *("<|endoftext|>", "<|repo_name|>", "<|file_sep|>", "<|fim_prefix|>", "<|fim_suffix|>"),
    *("<|fim_middle|>", "<tool_call>", "<s>"),
]
WORDS = [
    *("cart", ".total", ".count", ".t", "ot", "()", " =", "   ", "    "),
    *(" s", " sum", " r", " ret", " return"),
    *("\t\t", "\tr", "\tret", "\treturn"),
]
PIECES = [bytes([byte]) for byte in range(256)] + [word.encode() for word in WORDS + ADDED]
END, BEGINNING = PIECES.index(b"<|endoftext|>"), PIECES.index(b"<s>")
_LONGEST = b"|".join(map(re.escape, sorted(PIECES[256:], key=len, reverse=True)))
_HIDDEN = [*range(33), *range(127, 161), 173]
_MAX_LOGPROBS = 20


def tokenize(text):
    """Like vLLM's, it finds added tokens in any text."""
    pieces = re.findall(b"(?s)   (?= [a-z])|\t(?=\t[a-z])|" + _LONGEST + b"|.", text.encode())
    return [PIECES.index(piece) for piece in pieces]


class MockVllm(ThreadingHTTPServer):
    """The model knows the texts in `believes`, each with a weight, and only as tokenized whole.

    `fault` is an HTTP status, or "stall", "cut", "error" or "html". It hits paths in `fault_at`.
    """

    def __init__(self, port=0, *, key=None, sentencepiece=False, handler=None):
        super().__init__(("127.0.0.1", port), handler or Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key, self.sentencepiece = key, sentencepiece
        self.believes = {}
        self.fault, self.fault_at, self.location = None, "/", None
        self.tokens_a_chunk = 1
        self.requests = []
        self.hung_up = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def bodies(self, path):
        return [body for asked, body in self.requests if asked == path]

    def spell(self, token):
        piece = PIECES[token]
        if not self.sentencepiece:
            return "".join(chr(256 + _HIDDEN.index(b) if b in _HIDDEN else b) for b in piece)
        is_byte = token < 32 or 127 < token < 256
        return f"<0x{token:02X}>" if is_byte else piece.decode().replace(" ", "▁")

    def next_tokens(self, prompt):
        """Log probabilities, the likeliest first."""
        weights = {}
        for text, weight in self.believes.items():
            known = [*tokenize(text), END]
            sizes = [size for size in range(1, len(known)) if prompt[-size:] == known[:size]]
            if sizes:
                weights[known[sizes[-1]]] = weights.get(known[sizes[-1]], 0) + weight
        ranked = sorted((weights or {END: 1}).items(), key=lambda pair: -pair[1])
        return [(token, math.log(weight / sum(dict(ranked).values()))) for token, weight in ranked]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.admits(None):
            card = {"id": "coder", "owned_by": "vllm", "root": "team/Toy", "max_model_len": 8192}
            self.reply(200, {"object": "list", "data": [card]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.admits(body):
            return
        if body["model"] != "coder" or body.get("logprobs", 0) > _MAX_LOGPROBS:
            self.reply(400, {"error": {"message": "Bad request", "code": 400}})
        elif self.path == "/tokenize":
            self.tokenize(body)
        else:
            self.complete(body)

    def admits(self, body):
        server = self.server
        server.requests.append((self.path, body))
        given = self.headers["Authorization"]
        self.fault = server.fault if self.path.startswith(server.fault_at) else None
        if self.path not in ("/v1/models", "/v1/completions", "/tokenize"):
            self.reply(404, {"detail": "Not Found"})
        elif server.key and self.path.startswith("/v1") and given != f"Bearer {server.key}":
            self.reply(401, {"error": "Unauthorized"})
        elif isinstance(self.fault, int):
            self.reply(self.fault, {"error": {"message": f"Out of\nmemory for {given}"}})
        elif self.fault == "html":
            self.start(200, "text/html")
            self.wfile.write(b"<html>Sign in</html>")
        elif self.fault == "stall" and self.path != "/v1/completions":
            self.stall()
        else:
            return True
        return False

    def tokenize(self, body):
        sentencepiece = self.server.sentencepiece
        tokens = tokenize(" " * sentencepiece + body["prompt"])
        tokens = [BEGINNING] * (sentencepiece and body.get("add_special_tokens", True)) + tokens
        spelled = list(map(self.server.spell, tokens)) if body.get("return_token_strs") else None
        self.reply(200, {"count": len(tokens), "tokens": tokens, "token_strs": spelled})

    def complete(self, body):
        self.start(200, "text/event-stream; charset=utf-8")
        characters = codecs.getincrementaldecoder("utf-8")(errors="replace")
        prompt, steps = list(body["prompt"]), []
        for count in range(1, body["max_tokens"] + 1):
            steps.append(self.server.next_tokens(prompt)[: body["logprobs"]])
            prompt.append(steps[-1][0][0])
            finish = "length" if count == body["max_tokens"] else None
            finish = "stop" if prompt[-1] == END else finish
            if finish or len(steps) == self.server.tokens_a_chunk:
                self.send_steps(steps, characters, finish)
                steps = []
            if finish:
                self.wfile.write(b"data: [DONE]\n\n")
            elif self.fault == "stall":
                self.stall()
            elif self.fault == "error":
                self.send_event({"error": {"message": "The engine died", "code": 500}})
            if finish or self.fault:
                return

    def send_steps(self, steps, characters, finish):
        def name(token):
            return PIECES[token].decode(errors="replace")

        chosen = [step[0] for step in steps]
        logprobs = {
            "tokens": [name(token) for token, _ in chosen],
            "token_logprobs": [logprob for _, logprob in chosen],
            "top_logprobs": [{name(token): value for token, value in step} for step in steps],
        }
        text = characters.decode(b"".join(PIECES[token] for token, _ in chosen if token != END))
        choice = {"index": 0, "text": text, "logprobs": logprobs, "finish_reason": finish}
        self.send_event({"object": "text_completion", "choices": [choice]})

    def stall(self):
        if select.select([self.connection], [], [], 60)[0]:
            self.server.hung_up.set()

    def send_event(self, event):
        self.wfile.write(f"data: {json.dumps(event, ensure_ascii=False)}\n\n".encode())

    def reply(self, status, body):
        self.start(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def start(self, status, kind):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        if self.server.location:
            self.send_header("Location", self.server.location)
        self.end_headers()

    def log_message(self, *_):
        pass


def received(remote):
    prompts = [
        body[k] for _, body in remote.requests for k in ("prompt", "suffix") if k in (body or ())
    ]
    return "\n".join(
        p if isinstance(p, str) else b"".join(PIECES[n] for n in p).decode(errors="replace")
        for p in prompts
    )
