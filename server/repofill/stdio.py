"""Protects a protocol on standard input and output from native libraries."""

import os
from typing import BinaryIO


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
