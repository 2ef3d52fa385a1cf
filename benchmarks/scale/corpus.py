"""The source files of a folder, the yardstick of parsing them, and cursors in them."""

import random
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from repofill_index.files.discovery import walk
from repofill_index.files.policy import Policy
from repofill_index.files.rules import reason_from_text
from repofill_index.files.text import UnreadableFile, read_text
from repofill_index.languages.language import Language
from repofill_index.languages.registry import parsed_language

_MEMBER_ACCESS = re.compile(r"(?m)^[ \t]+[\w =(]*[a-z]\.(?=[a-z_])")


@dataclass(frozen=True, slots=True)
class Corpus:
    root: Path
    lines: int
    parse_seconds: float
    """CPU time to parse the files, so that a busy machine doesn't flatter the ratios."""
    files: int
    by_content: dict[bytes, str]
    """The path of each file that has a place for a cursor, by the hash of its content."""


@dataclass(frozen=True, slots=True)
class Cursor:
    file: Path
    text: str
    offset: int


def parse_once(root: Path) -> Corpus:
    """Only the parser is timed, on the files that the graph reads."""
    files, lines, seconds, by_content = 0, 0, 0.0, {}
    for path, language, text in _sources(root):
        source = text.encode()
        started = time.process_time()
        language.parse(source)
        seconds += time.process_time() - started
        files, lines = files + 1, lines + text.count("\n")
        if _MEMBER_ACCESS.search(text):
            by_content[sha256(source).digest()] = path
    return Corpus(root, lines, seconds, files, by_content)


def cursors(corpus: Corpus, all_corpora: Sequence[Corpus], count: int) -> list[Cursor]:
    """Cursors after a dot. They are in files common to all folders, if there are enough."""
    shared = set.intersection(*(set(each.by_content) for each in all_corpora))
    chosen = []
    for digest in sorted(shared if len(shared) >= count else corpus.by_content)[:count]:
        file = corpus.root / corpus.by_content[digest]
        text = read_text(file)
        offset = random.Random(digest).choice([dot.end() for dot in _MEMBER_ACCESS.finditer(text)])
        below = text[offset:].partition("\n")[2]
        chosen.append(Cursor(file, f"{text[:offset]}\n{below}", offset))
    return chosen


def _sources(root: Path) -> Iterator[tuple[str, Language, str]]:
    for path in walk(Policy(root.resolve())).files:
        if language := parsed_language(path):
            try:
                text = read_text(root / path)
            except UnreadableFile:
                continue
            if not reason_from_text(text):
                yield path, language, text
