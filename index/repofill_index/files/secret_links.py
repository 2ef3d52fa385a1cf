"""A file that a link such as `.env` leads to is a secret under its own name too."""

import os
from contextlib import suppress
from pathlib import Path

from repofill_index.files.folders import real_path
from repofill_index.files.secret_files import is_secret


class SecretLinks:
    """The links with a secret's name that have been seen. Thread-safe; paths are absolute."""

    def __init__(self) -> None:
        self._targets: dict[str, str] = {}
        """By link. Any thread may add to it, so loops go over a copy."""
        self._listed: dict[str, int] = {}
        """When each folder had last changed, as of looking in it."""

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
        """One that leads to the file, or to a folder that it is in."""
        for link, target in self._targets.copy().items():
            if (file == target or file.startswith(f"{target}/")) and _still_points_to(link, target):
                return link
        return None


def _still_points_to(link: str, target: str) -> bool:
    """It may have been removed or pointed elsewhere since it was seen."""
    return real_path(link).as_posix() == target
