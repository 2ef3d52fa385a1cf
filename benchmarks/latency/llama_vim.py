"""llama-server, driven as llama.vim drives it with its default settings.

One request is in flight at a time, and the latest cursor waits for it. Answers are cached, and
serve while the user types along. Showing one prefetches what would follow it. Chunks of visited
files go along as extra context, and a new chunk is read in once the cursor has rested.
"""

import random
import threading
import time
from collections import deque
from pathlib import Path
from typing import Any

import httpx2

from benchmarks.latency.llama_server import infill_request
from benchmarks.tools import Offer

_RING_CHUNKS = 16
_CHUNK_LINES = 32
_REST_SECONDS = 3.0
_MAX_TYPED_ALONG = 128


class LlamaVim:
    def __init__(self, http: httpx2.Client, answer_tokens: int | None) -> None:
        """With `answer_tokens`, every answer has just that length."""
        self.evaluated_tokens = 0
        self._client = http
        self._length: dict[str, Any] = {"n_predict": 128, "t_max_predict_ms": 250}
        if answer_tokens is not None:
            self._length = {"n_predict": answer_tokens, "ignore_eos": True}
        self._changed = threading.Condition()
        self._cache: dict[tuple[str, str], str] = {}
        self._ring: deque[dict[str, str]] = deque(maxlen=_RING_CHUNKS)
        self._queued: deque[dict[str, str]] = deque(maxlen=_RING_CHUNKS)
        self._random = random.Random(0)
        self._place = ("", 0)
        self._wanted: tuple[str, int] | None = None
        self._shown: str | None = None
        self._moved = time.monotonic()
        self._closed = False
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def open(self, file: Path, text: str, cursor: int) -> None:
        lines = text.split("\n")
        start = max(0, text.count("\n", 0, cursor) - self._random.randint(0, _CHUNK_LINES))
        chunk = "\n".join(lines[start : start + _CHUNK_LINES]) + "\n"
        self._queued.append({"filename": file.name, "text": chunk})

    def replace(self, start: int, end: int, text: str) -> None:
        """Each request carries the text."""

    def suggestion(self, timeout: float | None) -> Offer:
        with self._changed:
            if not self._changed.wait_for(lambda: self._shown is not None, timeout):
                raise TimeoutError("llama-server did not answer")
            return Offer((self._shown or "").rstrip())

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()

    def ask(self, text: str, cursor: int) -> None:
        with self._changed:
            self._place = self._wanted = (text, cursor)
            self._moved = time.monotonic()
            self._shown = None
            self._show_from_cache()
            self._changed.notify_all()

    def _show_from_cache(self) -> None:
        text, cursor = self._place
        for start in range(cursor, max(-1, cursor - _MAX_TYPED_ALONG), -1):
            answer, typed = self._cache.get((text[:start], text[cursor:])), text[start:cursor]
            if answer is not None and answer.startswith(typed) and (answer != typed or not typed):
                self._shown = rest = answer[len(typed) :]
                self._wanted = (text[:cursor] + rest + text[cursor:], cursor + len(rest))
                return

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._wanted or self._closed, timeout=1.0)
                wanted, self._wanted = self._wanted, None
            if self._closed:
                return
            if wanted is not None:
                self._complete(*wanted)
            elif self._queued and time.monotonic() - self._moved > _REST_SECONDS:
                self._ring.append(self._queued.popleft())
                self._post({"input_prefix": "", "input_suffix": "", "prompt": "", "n_predict": 0})

    def _complete(self, text: str, cursor: int) -> None:
        key = (text[:cursor], text[cursor:])
        if key not in self._cache:
            self._cache[key] = self._post(infill_request(text, cursor) | self._length)
        with self._changed:
            if self._shown is None:
                self._show_from_cache()
                self._changed.notify_all()

    def _post(self, request: dict[str, Any]) -> str:
        request = request | {"input_extra": list(self._ring), "cache_prompt": True}
        reply = self._client.post("/infill", json=request).raise_for_status().json()
        self.evaluated_tokens += reply["timings"]["prompt_n"]
        return str(reply["content"])
