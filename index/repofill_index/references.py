"""Converts between paths in a read-only reference folder and paths from the workspace's root."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from repofill_index.files.rules import SkipReason
from repofill_index.retrieval.fragments import Fragment
from repofill_index.search.functions import Hit

_LEFT_TO_REFERENCES = (SkipReason.IGNORED, SkipReason.DEPENDENCY)
_Found = TypeVar("_Found", Fragment, Hit)


@dataclass(frozen=True, slots=True)
class ReferencePaths:
    """For one reference and one workspace folder, either of which may contain the other."""

    folder: Path
    workspace_folder: Path
    workspace_skip_reason: Callable[[str], SkipReason | None]

    def own_path(self, path: str) -> str | None:
        """A workspace path, as a path in the reference. None if the reference doesn't show it."""
        file = Path(os.path.normpath(self.workspace_folder / path))
        if not file.is_relative_to(self.folder):
            return None
        own = file.relative_to(self.folder).as_posix()
        return own if self.shows(own) else None

    def shows(self, own_path: str) -> bool:
        """False for a file in the workspace, unless it is ignored or a dependency there."""
        file = self.folder / own_path
        if not file.is_relative_to(self.workspace_folder):
            return True
        if self.workspace_folder.is_relative_to(self.folder):
            return False
        reason = self.workspace_skip_reason(file.relative_to(self.workspace_folder).as_posix())
        return reason in _LEFT_TO_REFERENCES

    def renamed(self, results: Iterable[_Found]) -> Iterator[_Found]:
        shown = (found for found in results if self.shows(found.path))
        return (replace(found, path=self._from_workspace(found.path)) for found in shown)

    def _from_workspace(self, own_path: str) -> str:
        file = self.folder / own_path
        if file.drive != self.workspace_folder.drive:
            return file.as_posix()
        return Path(os.path.relpath(file, self.workspace_folder)).as_posix()
