"""Reading a settings file, and the two settings that limit what may be used."""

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
# Settings files are read afresh whenever they are needed, so only parsing them is worth saving.
CACHED_FILES = 256

# People also write several patterns in one string. A class or braces keep their commas.
_LIST_ITEM = re.compile(r"""(?:\\.?|\[[^\]/ "']*\]|\{[^{}]*\}|[^,;\n])+""")
_PATTERN_LIKE = re.compile(r"[*.!].+|.+/\**")
_ALTERNATIVES = re.compile(r"(?<!\\)\{[^{}]*,[^{}]*\}")
_SWITCHES: TypeAdapter[bool | dict[str, bool]] = TypeAdapter(bool | dict[str, bool])


@dataclass(frozen=True, slots=True)
class ConfigFile:
    path: Path
    text: str
    problem: str = ""
    """Why its `exclude` or `enabled` can't be read."""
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
    """Why these settings may have been meant to rule out more than they do. Empty if they can't."""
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
    """A single pattern needs no brackets."""
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def split_patterns(text: str) -> list[str]:
    """At commas, semicolons and line ends, and at spaces between what are plainly patterns."""
    lines = "\n".join(line for line in text.split("\n") if not line.startswith("#"))
    patterns = []
    for item in _LIST_ITEM.findall(lines):
        words = [word.strip("\"'") for word in item.split()]
        is_list = all(map(_PATTERN_LIKE.fullmatch, words))
        patterns += words if is_list else [item.strip().strip("\"'")]
    return list(filter(None, patterns))


@lru_cache(maxsize=CACHED_FILES)
def exclusions(patterns: Sequence[str], folder: str) -> PatternList:
    """They match paths in Unicode's composed form."""
    compiled = (_compile(pattern, folder) for pattern in _with_split_patterns(patterns))
    return PatternList(unicodedata.normalize("NFC", folder), tuple(filter(None, compiled)))


def is_covered(file: Path, patterns: tuple[str, ...], start: Path) -> bool:
    """Whether patterns that start from a folder match the file, or a folder that it is in."""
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
    """A name may hold a comma, so a string counts both as one pattern and as a list of them."""
    for pattern in patterns:
        listed = split_patterns(pattern)
        yield from listed if listed == [pattern] else [pattern, *listed]


def _compile(pattern: str, folder: str) -> Pattern | None:
    """Also takes a path as a shell or a file manager spells it, which git would never match."""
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
