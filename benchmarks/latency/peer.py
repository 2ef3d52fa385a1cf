"""llama-server, started as llama.vim's documentation has it."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2

_LINES_BEFORE = 256
_LINES_AFTER = 64
_START_SECONDS = 120


@dataclass(frozen=True, slots=True)
class Peer:
    url: str
    process: subprocess.Popen[bytes]


@contextmanager
def llama_server(program: Path, model: Path, threads: int) -> Iterator[Peer]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", port, "-t", threads]
    command += ["-b", 1024, "-ub", 1024, "--cache-reuse", 256, "-c", 8192, "-np", 1]
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    try:
        url = f"http://127.0.0.1:{port}"
        _wait_until_healthy(url, process)
        yield Peer(url, process)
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


def _wait_until_healthy(url: str, process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx2.TransportError):
            if httpx2.get(f"{url}/health", trust_env=False).is_success:
                return
        time.sleep(0.1)
    raise RuntimeError("llama-server did not start")
