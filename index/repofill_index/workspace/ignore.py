"""gitignore patterns, from files at several depths or from the `exclude` setting."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from repofill_index.workspace.text import UnreadableFile, read_text

# Later ones win, as in ripgrep.
IGNORE_FILE_NAMES = (".gitignore", ".ignore")
GIT_EXCLUDE_FILE = ".git/info/exclude"
# The rules are read afresh whenever they are needed, so only compiling them is worth saving.
CACHED_PATTERNS = 4_096
# Each `**/` multiplies the ways to match a deep path. Real patterns have three at most.
MAX_DOUBLE_STARS = 5


@dataclass(frozen=True, slots=True)
class IgnoreRules:
    """Patterns in order of precedence. Paths are absolute, in POSIX form."""

    layers: tuple[tuple[str, tuple["_Pattern", ...]], ...] = ()

    def with_patterns(self, folder: str, lines: Iterable[str]) -> "IgnoreRules":
        """Adds patterns relative to `folder`, which ends in a slash. They outrank earlier ones."""
        patterns = tuple(filter(None, map(_compile, lines)))[::-1]
        return IgnoreRules(((folder, patterns), *self.layers)) if patterns else self

    def with_files(self, folder: str, names: Iterable[str]) -> "IgnoreRules":
        rules = self
        for name in names:
            path = Path(folder, name)
            with suppress(UnreadableFile, OSError):
                if not path.is_symlink():  # git doesn't follow these either.
                    rules = rules.with_patterns(folder, read_text(path).split("\n"))
        return rules

    def ignores(self, path: str, *, is_folder: bool) -> bool:
        """Judges the last name only. As in git, nothing below an ignored folder is asked about."""
        ending = "/" if is_folder else ""
        name = path.rpartition("/")[2] + ending
        for folder, patterns in self.layers:
            relative = path[len(folder) :] + ending
            for pattern in patterns:
                regex = pattern.regex
                if regex.fullmatch(relative) if pattern.anchored else regex.search(name):
                    return pattern.ignores
        return False


def covers(patterns: Iterable[str], root: Path, file: Path) -> bool:
    """Whether patterns that hold in `root` match the file, or a folder between the two."""
    rules = IgnoreRules().with_patterns(folder_prefix(root), patterns)
    within = [path for path in (file, *file.parents) if root in path.parents]
    return any(rules.ignores(path.as_posix(), is_folder=path != file) for path in within)


def rules_above(root: Path) -> IgnoreRules:
    """What the enclosing git repository says, down to but without the root's own ignore files."""
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    folder = folder_prefix(top)
    rules = IgnoreRules().with_files(folder, [GIT_EXCLUDE_FILE])
    for name in root.relative_to(top).parts:
        rules = rules.with_files(folder, IGNORE_FILE_NAMES)
        if rules.ignores(folder + name, is_folder=True):
            # The user opened a folder that the repository disowns, as dotfiles repositories do.
            return IgnoreRules()
        folder += f"{name}/"
    return rules


def folder_prefix(folder: Path) -> str:
    return folder.as_posix().removesuffix("/") + "/"


@dataclass(frozen=True, slots=True)
class _Pattern:
    regex: re.Pattern[str]
    anchored: bool
    ignores: bool


@lru_cache(maxsize=CACHED_PATTERNS)
def _compile(line: str) -> _Pattern | None:
    """None for a comment, a blank or a malformed line, all of which git passes over.

    pathspec's patterns also match everything below what they name, so `!logs/` would bring back
    `logs/a.log` from under `*.log`. Matching the name alone, or the path in full, avoids that.
    """
    if line.count("**/") > MAX_DOUBLE_STARS:
        return None
    line = re.sub(r"/\*\*(/?) *$", r"/**/*\1", line)
    unanchored = re.fullmatch(r"!?(?:/?(?:\*\*/)+)?[^/]+/? *", line)
    try:
        pattern = GitIgnoreSpecPattern(line)
    except (ValueError, re.error):
        return None
    if pattern.regex is None or pattern.include is None:
        return None
    regex = re.compile(_without_backtracking(pattern.regex.pattern))
    return _Pattern(regex, anchored=not unanchored, ignores=pattern.include)


def _without_backtracking(regex: str) -> str:
    """Between two `*`, the first place that fits is as good as any, so no other is tried."""
    first, *rest = re.split(r"(?:\[\^/\]\*)+", regex)
    middle = [f"[^/]*{piece}" if "(?:" in piece else f"(?>[^/]*?{piece})" for piece in rest[:-1]]
    return "".join([first, *middle, *(f"[^/]*{piece}" for piece in rest[-1:])])
