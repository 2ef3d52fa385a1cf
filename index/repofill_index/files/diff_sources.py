"""Resolves a diff header's file names, whose base folder and `a/` prefixes are not stated."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from repofill_index.files.diffs import FileDiff
from repofill_index.redaction.secrets import has_filler

# Git's usual prefixes, and those of `diff.mnemonicPrefix`.
_PREFIXES = frozenset("abciow12")


def possible_sources(diff: FileDiff, tops: Sequence[Path], nearby: Sequence[Path]) -> list[Path]:
    """Every file that the diff may come from, most likely first. The rules of all of them apply.

    Names are resolved against each of `tops`, and against `nearby` folders where the file exists.
    """
    found = [file for top in tops for file in _paths_in(diff, top)]
    found += filter(os.path.isfile, (file for each in nearby for file in _paths_in(diff, each)))
    for prefix, _, rest in (name.partition("/") for name in diff.names):
        # `git diff --no-index /etc/hosts …` writes `a/etc/hosts`.
        is_here = any(os.path.lexists(top / rest) for top in tops)
        if prefix in _PREFIXES and not is_here and os.path.isfile(f"/{rest}"):  # noqa: PTH113
            found.append(Path("/", rest))
    return list(dict.fromkeys(found))


def is_identified(diff: FileDiff, sources: Sequence[Path]) -> bool:
    """Whether a diff's file is known. Git's paths start at the repository; others must exist."""
    if any(map(has_filler, diff.names)):
        return False
    has_prefixes = all(name.partition("/")[0] in _PREFIXES for name in diff.names)
    is_from_top = diff.is_from_git or has_prefixes
    return bool(sources) and (is_from_top or any(map(os.path.isfile, sources)))


def _paths_in(diff: FileDiff, folder: Path) -> Iterator[Path]:
    """The paths under `folder` that the diff's names may mean, with and without a prefix."""
    for name in reversed(diff.names):
        name = name.replace("\0", "")
        prefix, _, rest = name.partition("/")
        has_prefix = prefix in _PREFIXES and bool(rest)
        if has_prefix or (prefix and rest and not os.path.lexists(folder / name)):
            yield Path(os.path.normpath(folder / rest))
        if not has_prefix or os.path.lexists(folder / prefix):
            yield Path(os.path.normpath(folder / name))
