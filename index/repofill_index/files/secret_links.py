"""Tracks symbolic links with secret names, such as `.env`, whose targets are secret too."""

import os
from contextlib import suppress
from pathlib import Path

from repofill_index.files.folders import real_path
from repofill_index.files.secret_files import is_secret


class SecretLinks:
    """The secret links seen so far. Thread-safe. Paths are absolute."""

    def __init__(self) -> None:
        self._targets: dict[str, str] = {}
        """Each link's target. Any thread may add entries, so loops iterate over a copy."""
        self._listed: dict[str, int] = {}
        """Each folder's mtime when it was last searched for links."""

    def note(self, link: str) -> None:
        if is_secret(link) or (Path(link).is_dir() and is_secret(f"{link}/file")):
            self._targets[link] = real_path(link).as_posix()

    def look_in(self, folder: str) -> None:
        with suppress(OSError):
            if (changed := Path(folder).stat().st_mtime_ns) != self._listed.get(folder):
                with os.scandir(folder) as entries:
                    links = [folder + entry.name for entry in entries if entry.is_symlink()]
                for link in links:
                    self.note(link)
                self._listed[folder] = changed

    def targets(self) -> set[str]:
        found: set[str] = set()
        for link, target in self._targets.copy().items():
            if target not in found and _still_points_to(link, target):
                found.add(target)
        return found

    def link_to(self, file: str) -> str | None:
        """A secret link that points to the file or to one of its parent folders, if any."""
        for link, target in self._targets.copy().items():
            if (file == target or file.startswith(f"{target}/")) and _still_points_to(link, target):
                return link
        return None


def _still_points_to(link: str, target: str) -> bool:
    return real_path(link).as_posix() == target
