"""Stand-ins for servers that take text, each after its makers' documentation, with a toy model."""

import json
import math
from dataclasses import dataclass, field

from tests.support.vllm import ADDED, END, PIECES, Handler, MockVllm, tokenize


@dataclass(frozen=True)
class Dialect:
    path: str
    models: list[dict] | None
    suffix: str
    """Whether a suffix is "read", "ignored" or "refused"."""
    logprobs: str | None
    """They come as parallel "lists", as a chat's "content", or all "certain", or are "refused"."""
    tokens_an_event: int = 1
    pulled: list[dict] = field(default_factory=list)


_FILLS = {"capabilities": {"completion_fim": True}}
DIALECTS = {
    "lm-studio": Dialect(
        "/v1/completions",
        [{"id": "text-embedding-nomic"}, {"id": "qwen2.5-coder"}],
        "ignored",
        None,
    ),
    "deepseek": Dialect("/beta/completions", [{"id": "deepseek-chat"}], "read", "certain"),
    "mistral": Dialect(
        "/v1/fim/completions",
        [{"id": "large"}, {"id": "codestral", **_FILLS}],
        "read",
        "refused",
        3,
    ),
    "codestral": Dialect("/v1/fim/completions", None, "read", "refused", 3),
    "gateway": Dialect("/v1/completions", [{"id": "toy"}], "refused", "lists"),
    "llama-swap": Dialect("/v1/completions", [{"id": "toy"}], "ignored", "content"),
    "ollama": Dialect(
        "/api/generate",
        [],
        "refused",
        "content",
        pulled=[
            {"name": "qwen3-coder:480b-cloud", "remote_host": "https://cloud.example"},
            {"name": "llama3:latest"},
            {"name": "qwen2.5-coder:1.5b"},
            {"name": "qwen2.5-coder:1.5b-base"},
        ],
    ),
}


class MockService(MockVllm):
    """`fault` is an HTTP status, or "cut", "empty", "error" or "whole" for a reply in one piece.

    It hits the next `faults` completions.
    """

    def __init__(self, dialect, **options):
        self.dialect, self.faults, self.retry_after = DIALECTS[dialect], math.inf, None
        super().__init__(handler=_Handler, **options)

    @property
    def completions(self):
        return self.bodies(self.dialect.path)

    def generate(self, body, most):
        """Each token with the probabilities of all, up to the end token."""
        text, suffix = body["prompt"], body.get("suffix", "") * (self.dialect.suffix == "read")
        if "textwrap" in suffix or ("textwrap" in text and text.endswith("<|fim_middle|>")):
            return [[(token, -0.1)] for token in tokenize(" textwrap")][:9]
        prompt, steps = tokenize(text), []
        if text.endswith("numpy as"):
            return [[(token, -0.1)] for token in tokenize(" np")]
        while len(steps) < most and (step := self.next_tokens(prompt))[0][0] != END:
            steps.append(step)
            prompt.append(step[0][0])
        return steps


def _spell(token):
    return PIECES[token].decode(errors="replace")


def _entries(steps, top):
    def entry(token, logprob):
        return {"token": _spell(token), "logprob": logprob}

    return [entry(*s[0]) | {"top_logprobs": [entry(*each) for each in s[:top]]} for s in steps]


class _Handler(Handler):
    def do_GET(self):
        dialect = self.server.dialect
        if not self.admits(None):
            return
        if self.path == "/v1/models" and dialect.models is not None:
            self.reply(200, {"object": "list", "data": dialect.models or None})
        elif self.path == "/api/tags" and dialect.pulled:
            self.reply(200, {"models": dialect.pulled})
        else:
            self.reply_unknown()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server, dialect = self.server, self.server.dialect
        if not self.admits(body):
            return
        if self.path == "/api/show" and dialect.pulled:
            vocabulary = {
                "tokenizer.ggml.tokens": ["a", "<b>", *ADDED],
                "general.architecture": "t",
            }
            kinds = {"tokenizer.ggml.token_type": [1, 1] + [3] * len(ADDED)}
            self.reply(200, {"model_info": vocabulary | kinds})
            return
        if self.path != dialect.path:
            self.reply_unknown()
            return
        self.fault = server.fault if server.faults > 0 else None
        server.faults -= 1
        refused = [key for key in ("suffix", "logprobs") if getattr(dialect, key) == "refused"]
        if isinstance(self.fault, int):
            self.reply(self.fault, {"error": {"message": "Not now"}})
        elif set(refused) & set(body):
            self.reply(422, {"message": "Extra inputs are not permitted"})
        elif dialect.pulled:
            self.generate(body)
        else:
            self.complete(body)

    def admits(self, body):
        server = self.server
        server.requests.append((self.path, body))
        if server.key and self.headers["Authorization"] != f"Bearer {server.key}":
            self.reply(401, {"message": "Unauthorized"})
            return False
        return True

    def reply_unknown(self):
        is_lm_studio = self.server.dialect is DIALECTS["lm-studio"]
        self.reply(200 if is_lm_studio else 404, {"error": "Unexpected endpoint or method."})

    def end_headers(self):
        if self.server.retry_after:
            self.send_header("Retry-After", self.server.retry_after)
        super().end_headers()

    def generate(self, body):
        assert body["raw"]
        most = body["options"]["num_predict"]
        steps = [] if self.fault == "empty" else self.server.generate(body, most)
        events = [
            {"response": each["token"], "done": False, "logprobs": [each]}
            for each in _entries(steps, body["top_logprobs"])
        ]
        reason = "length" if len(steps) == most else "stop"
        last = {"error": "It died"} if self.fault == "error" else {"response": "", "done": True}
        self.start(200, "application/x-ndjson")
        for event in events + [last | {"done_reason": reason}] * (self.fault != "cut"):
            self.wfile.write(json.dumps(event, ensure_ascii=False).encode() + b"\n")

    def complete(self, body):
        steps = self.server.generate(body, body["max_tokens"])
        finish = "length" if len(steps) == body["max_tokens"] else "stop"
        if self.fault == "whole":
            self.reply(200, {"choices": [self.choice(body, steps, finish)]})
            return
        self.start(200, "text/event-stream")
        self.wfile.write(b": keep-alive\n\n")
        size = self.server.dialect.tokens_an_event
        for start in range(0, len(steps) * (self.fault != "empty"), size):
            self.send_event({"choices": [self.choice(body, steps[start : start + size], None)]})
        if self.fault == "error":
            self.send_event({"error": {"message": "It died"}})
        if self.fault != "cut":
            self.send_event({"choices": [self.choice(body, [], finish)] * (self.fault != "empty")})
            self.wfile.write(b"data: [DONE]\n\n")

    def choice(self, body, steps, finish):
        text = b"".join(PIECES[step[0][0]] for step in steps).decode(errors="replace")
        kind, entries = self.server.dialect.logprobs, _entries(steps, body.get("logprobs", 0))
        logprobs = {
            "tokens": [each["token"] for each in entries],
            "token_logprobs": [each["logprob"] * (kind != "certain") for each in entries],
            "top_logprobs": [
                {t["token"]: t["logprob"] for t in e["top_logprobs"]} for e in entries
            ],
        }
        logprobs = {"content": entries} if kind == "content" else logprobs
        content = {"delta": {"content": text}} if "fim" in self.path else {"text": text}
        given = logprobs if kind and "logprobs" in body else None
        return {"index": 0, **content, "logprobs": given, "finish_reason": finish}
