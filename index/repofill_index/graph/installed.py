"""The files of installed packages, which are read on demand and never run."""

import os
from glob import escape, glob
from pathlib import Path

from repofill_index.graph.reading import read_file
from repofill_index.languages.facts import FileFacts
from repofill_index.languages.language import is_installed
from repofill_index.languages.registry import parsed_language
from repofill_index.workspace.policy import Policy, Use
from repofill_index.workspace.secrets import redact
from repofill_index.workspace.text import UnreadableFile, read_text

# A larger file is a bundle or a table, and parsing it would hold up a keystroke.
MAX_FILE_BYTES = 600_000
# Several libraries' public modules; beyond it the least recently used are dropped.
MAX_KEPT_FILES = 300

_PACKAGE_FOLDERS = ("/site-packages/", "/node_modules/")


class Installed:
    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._root = policy.root
        homes = filter(None, [policy.root, os.environ.get("VIRTUAL_ENV")])
        self._homes = [os.path.realpath(home) for home in homes]
        self._files: dict[str, tuple[int, FileFacts]] = {}

    def folders(self, pattern: str) -> list[str]:
        if not Path(pattern).is_absolute():
            if self._root is None:
                return []
            pattern = f"{escape(str(self._root))}/{pattern}"
        return sorted(Path(found).as_posix() for found in glob(pattern))  # noqa: PTH207

    def has_file(self, path: str) -> bool:
        try:
            return Path(path).is_file() and self._is_in_a_package(path)
        except OSError:
            return False

    def folder_entries(self, folder: str) -> list[str]:
        """What is on disk in an absolute folder, or in one of the repository."""
        try:
            return [entry.name for entry in ((self._root or Path("/")) / folder).iterdir()]
        except (OSError, ValueError):
            return []

    def text(self, path: str) -> str | None:
        try:
            if not self.has_file(path) or Path(path).stat().st_size > MAX_FILE_BYTES:
                return None
            return redact(read_text(Path(path)), path)
        except (OSError, UnreadableFile):
            return None

    def is_parsed(self, path: str) -> bool:
        return path in self._files

    def file(self, path: str) -> FileFacts | None:
        try:
            modified = Path(path).stat().st_mtime_ns
        except OSError:
            return None
        kept = self._files.pop(path, None)
        if kept is None or kept[0] != modified:
            language, text = parsed_language(path), self.text(path)
            if language is None or text is None:
                return None
            kept = modified, read_file(path, language, text)
        self._files[path] = kept
        if len(self._files) > MAX_KEPT_FILES:
            del self._files[next(iter(self._files))]
        return kept[1]

    def _is_in_a_package(self, path: str) -> bool:
        """A repository chooses its links and its imports, and they could point anywhere."""
        real = Path(os.path.realpath(path))
        return not self._policy.reason_against(Use.SUGGEST, path) and any(
            folder in f"/{real.relative_to(home).as_posix()}"
            for home in self._homes
            if real.is_relative_to(home)
            for folder in _PACKAGE_FOLDERS
        )


def readable_path(path: str) -> str:
    """`requests/sessions.py` for that file of an installed package."""
    if is_installed(path):
        for folder in _PACKAGE_FOLDERS:
            path = path.rpartition(folder)[2]
    return path
