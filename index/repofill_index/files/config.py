"""Reads settings files, and validates the two that restrict files: `exclude` and `enabled`."""

import difflib
import os
import re
import sys
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from repofill_index.files.folders import folder_prefix
from repofill_index.files.patterns import Pattern, PatternList, compile_pattern, last_match
from repofill_index.files.text import UnreadableFile, read_source

REPOSITORY_FILE = ".repofill.toml"
RESTRICTION_KEYS = ("exclude", "enabled")
# Settings files are reread whenever they are needed; only the parsed result is cached.
CACHED_FILES = 256

# One pattern of a string that lists several. Commas inside `[]` or `{}` don't separate patterns.
_LIST_ITEM = re.compile(r"""(?:\\.?|\[[^\]/ "']*\]|\{[^{}]*\}|[^,;\n])+""")
_PATTERN_LIKE = re.compile(r"[*.!].+|.+/\**")
_ALTERNATIVES = re.compile(r"(?<!\\)\{[^{}]*,[^{}]*\}")
_SWITCHES: TypeAdapter[bool | dict[str, bool]] = TypeAdapter(bool | dict[str, bool])


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    text: str
    problem: str = ""
    """Why the file's `exclude` or `enabled` setting can't be read. Empty if both are valid."""
    values: Mapping[str, Any] = field(default_factory=dict, compare=False)


def read_config(path: Path) -> ConfigFile | None:
    if not os.path.lexists(path):
        return None
    try:
        source = read_source(path)
    except UnreadableFile as error:
        return ConfigFile(path, "", str(error))
    return _parse(path, source.text, source.is_unicode)


def restriction_problem(values: Mapping[str, Any]) -> str:
    """Describes a mistake that may make `exclude` or `enabled` restrict too little, or is empty."""
    for key, value in values.items():
        close = difflib.get_close_matches(key.lower(), RESTRICTION_KEYS, n=1)
        if close and key not in RESTRICTION_KEYS:
            return f"there is no setting `{key:.60}`. Did you mean `{close[0]}`?"
        if misplaced := next((k for k in _keys_in(value) if k in RESTRICTION_KEYS), None):
            return f"`{misplaced}` is inside `{key:.60}`. Move it to the top, above every table."
    try:
        if values.get("enabled") is not None:
            _SWITCHES.validate_python(values["enabled"])
    except ValidationError:
        return "`enabled` should be true, false, or a table of those by language."
    patterns = as_list(values.get("exclude"))
    if not all(isinstance(pattern, str) for pattern in patterns):
        return "`exclude` should be a list of gitignore patterns."
    for pattern in _with_split_patterns(patterns):
        is_blank = not pattern.strip() or pattern.startswith("#")
        if not is_blank and (".." in re.split(r"[/\\]", pattern) or not _compile(pattern, "/")):
            return f"{pattern!r:.60} in `exclude` is not a gitignore pattern."
        if not is_blank and _ALTERNATIVES.search(pattern):
            return f"{pattern!r:.60} in `exclude` has braces. Write a pattern for each choice."
    return ""


def as_list(value: Any) -> list[Any]:
    """A setting's value as a list, so that users can give a single pattern without brackets."""
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def split_patterns(text: str) -> list[str]:
    """Splits patterns at commas, semicolons and newlines, and at spaces between obvious globs."""
    lines = "\n".join(line for line in text.split("\n") if not line.startswith("#"))
    patterns = []
    for item in _LIST_ITEM.findall(lines):
        words = [word.strip("\"'") for word in item.split()]
        is_list = all(map(_PATTERN_LIKE.fullmatch, words))
        patterns += words if is_list else [item.strip().strip("\"'")]
    return list(filter(None, patterns))


@lru_cache(maxsize=CACHED_FILES)
def exclusions(patterns: Sequence[str], folder: str) -> PatternList:
    """Compiles `exclude` patterns relative to `folder`. They expect NFC-normalized paths."""
    compiled = (_compile(pattern, folder) for pattern in _with_split_patterns(patterns))
    return PatternList(unicodedata.normalize("NFC", folder), tuple(filter(None, compiled)))


def is_covered(file: Path, patterns: tuple[str, ...], start: Path) -> bool:
    """Whether patterns relative to `start` match the file or one of its parent folders."""
    lists = [exclusions(patterns, folder_prefix(start))]
    return any(
        last_match(lists, unicodedata.normalize("NFC", path.as_posix()), is_folder=path != file)
        for path in (file, *file.parents)
        if start in path.parents
    )


@lru_cache(maxsize=CACHED_FILES)
def _parse(path: Path, text: str, is_unicode: bool) -> ConfigFile:
    try:
        values = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        return ConfigFile(path, text, f"{path} can't be read: {error}")
    problem = restriction_problem(values)
    if not is_unicode and not str(values.get("exclude")).isascii():
        problem = "`exclude` has characters that can't be read. Save the file as UTF-8."
    return ConfigFile(path, text, problem and f"{path}: {problem}", values)


def _with_split_patterns(patterns: Sequence[str]) -> Iterator[str]:
    """Yields each string whole and also split into patterns, since file names may have commas."""
    for pattern in patterns:
        listed = split_patterns(pattern)
        yield from listed if listed == [pattern] else [pattern, *listed]


def _compile(pattern: str, folder: str) -> Pattern | None:
    """Compiles a gitignore pattern. Unlike git, also accepts `~`, `./`, `\\` and absolute paths."""
    sign, path = ("!", pattern[1:]) if pattern.startswith("!") else ("", pattern)
    path = re.sub(r"\\(?=[\w.]|$)", "/", path.strip())
    whole = Path(os.path.expanduser(path)).as_posix()  # noqa: PTH111
    if whole.startswith(folder) and Path(folder).name:
        path = whole[len(folder) - 1 :]
    path = "/*" if path in (".", "./", "/") else re.sub(r"^\./+", "/", path)
    line = unicodedata.normalize("NFC", sign + path).encode(errors="replace")
    return compile_pattern(line, ignore_case=sys.platform in ("darwin", "win32"))


def _keys_in(value: Any) -> Iterator[str]:
    pending = [value]
    while pending:
        if isinstance(table := pending.pop(), Mapping):
            yield from table
            pending += table.values()
