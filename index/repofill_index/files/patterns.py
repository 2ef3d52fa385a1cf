"""Compiles and matches gitignore patterns. They match bytes, as in git."""

import codecs
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from dulwich import wildmatch

# Ignore files are reread whenever they are needed; only the compiled patterns are cached.
CACHED_FILES = 1_024

_STAR, _FOLDERS = b"[^/]*", b"(?:[^/]+/)*"
_TRAILING_SPACES = re.compile(rb"(\\.)| ++\Z", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Pattern:
    regex: re.Pattern[bytes]
    is_anchored: bool
    is_for_folders: bool
    is_negated: bool


@dataclass(frozen=True, slots=True)
class PatternList:
    folder: str
    """The folder that the patterns are relative to: an absolute POSIX path ending in a slash."""
    patterns: tuple[Pattern, ...]


def last_match(lists: Iterable[PatternList], path: str, *, is_folder: bool) -> bool | None:
    """True if the last matching pattern ignores the path, False if negated, None if none matches.

    Earlier lists take precedence. Only the path itself is matched, not its parent folders.
    """
    for each in lists:
        relative = os.fsencode(path[len(each.folder) :])
        name = relative.rpartition(b"/")[2]
        for pattern in reversed(each.patterns):
            found = pattern.regex.fullmatch(relative if pattern.is_anchored else name)
            if found and (is_folder or not pattern.is_for_folders):
                return not pattern.is_negated
    return None


@lru_cache(maxsize=CACHED_FILES)
def parse_patterns(data: bytes, ignore_case: bool) -> tuple[Pattern, ...]:
    """Compiles an ignore file. Skips comments, blank lines and malformed patterns, as git does."""
    lines = data.removeprefix(codecs.BOM_UTF8).split(b"\n")
    return tuple(filter(None, (compile_pattern(line, ignore_case) for line in lines)))


def compile_pattern(line: bytes, ignore_case: bool) -> Pattern | None:
    line = _TRAILING_SPACES.sub(rb"\1", line.removesuffix(b"\r").partition(b"\0")[0])
    glob = line.removeprefix(b"!").removesuffix(b"/")
    if not glob or line.startswith(b"#"):
        return None
    try:
        # dulwich reads `**` as any number of folders only after a slash.
        regex = wildmatch.translate(b"/" + re.sub(rb"\*{3,}", b"**", glob.removeprefix(b"/")))[1:]
    except wildmatch.MalformedPattern:
        return None
    flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
    return Pattern(
        re.compile(_without_backtracking(regex, [_FOLDERS, _STAR]), flags),
        is_anchored=b"/" in glob,
        is_for_folders=line.endswith(b"/"),
        is_negated=line.startswith(b"!"),
    )


def _without_backtracking(regex: bytes, wildcards: list[bytes]) -> bytes:
    """Makes wildcards atomic, since between two wildcards the first match is as good as any."""
    if not wildcards:
        return regex
    wildcard, *inner = wildcards
    first, *rest = (_without_backtracking(piece, inner) for piece in regex.split(wildcard))
    middle = [b"(?>%b?%b)" % (wildcard, piece) for piece in rest[:-1]]
    return b"".join([first, *middle, *(wildcard + piece for piece in rest[-1:])])
