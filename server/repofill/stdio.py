"""Sets up the standard streams: their encoding, and keeping a protocol from native libraries."""

import io
import os
import sys
from typing import BinaryIO


def print_any_character() -> None:
    """On Windows a pipe has an encoding that lacks most characters, and editors expect UTF-8."""
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def take_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Returns copies of stdin and stdout, and redirects the originals to null and stderr.

    Native code prints to descriptor 1. And on Windows, a library such as numpy's inspects
    descriptor 0 as it loads, which waits for ever while another thread is reading that pipe.
    """
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    null = os.open(os.devnull, os.O_RDONLY)
    os.dup2(null, 0)
    os.close(null)
    os.dup2(2, 1)
    return reader, writer
