"""Copying one large file from the hub, in a way that survives being killed at any moment."""

import hashlib
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

from huggingface_hub import constants, get_session, hf_raise_for_status
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

_HASHED_BYTES = 2**20


def resume(url: str, part: Path, size: int, on_progress: Callable[[int], None]) -> None:
    """Downloads until `part` has `size` bytes. Reconnects as long as each attempt makes progress.

    huggingface_hub's own download restarts in each process, and leaves its partial file if killed.
    """
    while (before := size_of(part)) < size:
        try:
            _append(url, part, on_progress)
        # huggingface_hub raises the errors of whichever HTTP library it is built on.
        except Exception:
            if size_of(part) <= before:
                raise
        if size_of(part) <= before:
            raise OSError("the server sent only part of the file")


def sha256_of(file: Path, on_progress: Callable[[], None]) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as content:
        while block := content.read(_HASHED_BYTES):
            digest.update(block)
            on_progress()
    return digest.hexdigest()


def size_of(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def _append(url: str, part: Path, on_progress: Callable[[int], None]) -> None:
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if start := size_of(part):
        headers["Range"] = f"bytes={start}-"
    # The hub redirects to its storage, and the HTTP library doesn't send the user's token there.
    with get_session().stream(
        "GET",
        url,
        headers=headers,
        follow_redirects=True,
        timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT,
    ) as response:
        hf_raise_for_status(response)
        # A server that ignores the range sends the file from its start.
        with part.open("ab" if response.status_code == HTTPStatus.PARTIAL_CONTENT else "wb") as out:
            for chunk in response.iter_bytes():
                out.write(chunk)
                out.flush()
                on_progress(out.tell())
