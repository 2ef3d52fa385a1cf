"""Which of several `exclude` settings covers a file. `Policy` says only that one does."""

import unicodedata
from pathlib import Path

from repofill_index.workspace.config import exclusions
from repofill_index.workspace.folders import folder_prefix
from repofill_index.workspace.patterns import last_match


def is_covered(file: Path, patterns: tuple[str, ...], start: Path) -> bool:
    """Whether patterns that start from a folder match the file, or a folder that it is in."""
    lists = [exclusions(patterns, folder_prefix(start))]
    return any(
        last_match(lists, unicodedata.normalize("NFC", path.as_posix()), is_folder=path != file)
        for path in (file, *file.parents)
        if start in path.parents
    )
