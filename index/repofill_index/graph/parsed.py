"""Holds the facts of all parsed files as packed bytes, and unpacks those in use."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from repofill_index.cache import Cache
from repofill_index.graph.reading import read_file
from repofill_index.graph.serialization import pack, unpack
from repofill_index.graph.summary import Summary, listed_definitions, summary_columns
from repofill_index.languages.facts import Definition, FileFacts
from repofill_index.languages.import_style import Load
from repofill_index.languages.language import Language
from repofill_index.plain_data import from_bytes, to_bytes

# How much source has its facts kept unpacked: some 100,000 lines, whose facts take about 30 MB.
MAX_UNPACKED_CHARS = 4_000_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, eq=False)
class ParsedFile:
    language: Language
    text: str
    summary: Summary
    packed: bytes
    packed_loads: bytes

    @staticmethod
    def of(path: str, language: Language, text: str, cache: Cache) -> "ParsedFile":
        columns, *packed = cache.value("facts", path, text, lambda: _read(path, language, text))
        return ParsedFile(language, text, Summary.of(path, columns), *packed)

    @property
    def loads(self) -> list[Load]:
        return [Load(*each) for each in from_bytes(self.packed_loads)]


@dataclass(frozen=True, slots=True)
class Unpacked:
    file: FileFacts
    listed: Sequence[Definition]
    """The file's definitions, indexed by `Stub.number`."""


class ParsedFiles:
    """Definitions are compared by identity, so `trim` must not be called during a query."""

    def __init__(self) -> None:
        self.by_path: dict[str, ParsedFile] = {}
        self._unpacked: dict[str, Unpacked] = {}

    def unpacked(self, path: str) -> Unpacked:
        unpacked = self._unpacked.pop(path, None)
        if unpacked is None:
            parsed = self.by_path[path]
            file = FileFacts(path, parsed.language.parsable(parsed.text))
            file.uses = parsed.summary.uses
            file.patched_attributes = frozenset(parsed.summary.patched_attributes)
            unpacked = Unpacked(file, unpack(parsed.packed, file))
        self._unpacked[path] = unpacked
        return unpacked

    def remove(self, path: str) -> None:
        self.by_path.pop(path, None)
        self._unpacked.pop(path, None)

    def trim(self) -> None:
        """Drops the least recently used unpacked facts, down to `MAX_UNPACKED_CHARS`."""
        total = 0
        for path in list(reversed(self._unpacked)):
            total += len(self.by_path[path].text)
            if total > MAX_UNPACKED_CHARS:
                del self._unpacked[path]


def _read(path: str, language: Language, text: str) -> tuple[Sequence[Any], bytes, bytes]:
    style = language.import_style
    try:
        file, root = read_file(path, language, text)
        loads = list(style.loads(root, file.source)) if style else []
    except Exception as error:
        # One file that a reader can't cope with must not end the indexing of all the others.
        logger.warning("The graph leaves out %s: %s", path, type(error).__name__)
        file, loads = read_file(path, language, "")[0], []
        file.module.is_open = True
    listed = listed_definitions(file)
    return summary_columns(file, listed), pack(file, listed), to_bytes(loads)
