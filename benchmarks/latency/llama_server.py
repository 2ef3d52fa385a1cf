"""llama-server, started as llama.vim's documentation has it."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import httpx2

from benchmarks.tools import Offer

_LINES_BEFORE = 256
_LINES_AFTER = 64
_START_SECONDS = 120


class Server(NamedTuple):
    http: httpx2.Client
    process_id: int


class InfillClient:
    """A tool that sends one plain request for each key, for an answer of a fixed length."""

    def __init__(self, http: httpx2.Client, answer_tokens: int) -> None:
        self._http, self._request = http, {"n_predict": answer_tokens, "ignore_eos": True}
        self.timings: dict[str, int] = {}

    def open(self, file: Path, text: str, cursor: int) -> None:
        """Each request carries the text."""

    def replace(self, start: int, end: int, text: str) -> None:
        """Each request carries the text."""

    def ask(self, text: str, cursor: int) -> None:
        self._request |= infill_request(text, cursor)

    def suggestion(self, timeout: float | None) -> Offer:
        reply = self._http.post("/infill", json=self._request, timeout=timeout).raise_for_status()
        self.timings = reply.json()["timings"]
        return Offer(reply.json()["content"])


@contextmanager
def llama_server(program: Path, model: Path, threads: int) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", port, "-t", threads]
    command += ["-b", 1024, "-ub", 1024, "--cache-reuse", 256, "-c", 8192, "-np", 1]
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        url = f"http://127.0.0.1:{port}"
        with httpx2.Client(base_url=url, timeout=None, trust_env=False) as http:
            _wait_until_healthy(http, process)
            yield Server(http, process.pid)
    finally:
        process.kill()
        process.wait()


def infill_request(text: str, offset: int) -> dict[str, Any]:
    """The text around a cursor, cut as llama.vim cuts it."""
    *above, head = text[:offset].split("\n")
    below = text[offset:].split("\n")[: _LINES_AFTER + 1]
    return {
        "input_prefix": "\n".join(above[-_LINES_BEFORE:]) + "\n",
        "prompt": head,
        "input_suffix": "\n".join(below) + "\n",
        "temperature": 0,
        "cache_prompt": True,
    }


def _wait_until_healthy(http: httpx2.Client, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            if http.get("/health", timeout=5).is_success:
                return
        time.sleep(0.1)
    raise RuntimeError("llama-server did not start")
