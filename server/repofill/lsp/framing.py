"""Splits the editor's stream into messages, and recovers after a malformed one."""

import re
from typing import BinaryIO

# The largest accepted Content-Length. A larger one is a mistake, and would swallow later messages.
_MAX_BODY_BYTES = 1_000_000_000
# The header may start in mid-line, since the rest of a malformed message has no final newline.
_LENGTH = re.compile(rb"content-length: *(\d{1,10})\s*\Z", re.IGNORECASE)


def read_body(source: BinaryIO) -> bytes | None:
    """Blocks until a message arrives, and returns its body. None at the end of the stream."""
    length = None
    while line := source.readline():
        if (found := _LENGTH.search(line)) and int(found[1]) <= _MAX_BODY_BYTES:
            length = int(found[1])
        elif length is not None and not line.strip():
            return source.read(length)
    return None
