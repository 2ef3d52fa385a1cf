"""Reads a GGUF file's metadata, without llama.cpp and without touching the weights."""

import mmap
import struct
from pathlib import Path
from typing import Any

# The first bytes of GGUF versions 2 and 3. llama.cpp no longer loads version 1.
_SIGNATURES = (b"GGUF\2\0\0\0", b"GGUF\3\0\0\0")
_STRING, _ARRAY = 8, 9
_NUMBERS = {
    kind: struct.Struct(f"<{code}")
    for kind, code in zip((0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12), "BbHhIif?Qqd", strict=True)
}
_KIND, _LENGTH = _NUMBERS[4], _NUMBERS[10]
# A count or length past these limits means a damaged file, and reading on would fill the memory.
_MAX_STRINGS = 4_000_000
_MAX_STRING_BYTES = 64_000_000


def read_metadata(path: Path) -> dict[str, Any]:
    """The metadata, or {} if it can't be read. Strings are bytes; arrays of numbers are None."""
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if data.read(len(_SIGNATURES[0])) not in _SIGNATURES:
                return {}
            _tensors, entries = _number(data, _LENGTH), _number(data, _LENGTH)
            return dict(_entry(data) for _ in range(entries))
    except (OSError, ValueError, KeyError, OverflowError, struct.error):
        return {}


def _entry(data: mmap.mmap) -> tuple[str, Any]:
    [key], kind = _strings(data, 1), _number(data, _KIND)
    if not key:
        raise ValueError("zeros, as in a download that is under way")
    if kind == _STRING:
        return key.decode(), _strings(data, 1)[0]
    if kind != _ARRAY:
        return key.decode(), _number(data, _NUMBERS[kind])
    kind, count = _number(data, _KIND), _number(data, _LENGTH)
    if kind == _STRING:
        return key.decode(), _strings(data, count)
    data.seek(data.tell() + count * _NUMBERS[kind].size)
    return key.decode(), None


def _strings(data: mmap.mmap, count: int) -> list[bytes]:
    if count > _MAX_STRINGS:
        raise ValueError("no vocabulary is this large")
    read, strings = data.read, []
    for _ in range(count):
        [length] = _LENGTH.unpack(read(_LENGTH.size))
        if length > _MAX_STRING_BYTES:
            raise ValueError("no text is this long")
        strings.append(read(length))
    return strings


def _number(data: mmap.mmap, layout: struct.Struct) -> Any:
    return layout.unpack(data.read(layout.size))[0]
