"""`python -m repofill.installer.cleanup` deletes older builds that no process is running from."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from repofill.installer.builds import builds_in, program_in
from repofill.remedies import is_own_launcher


def remove_superseded(build: Path) -> None:
    root = build.parent
    pointer = program_in(root, "repofill")
    builds = [folder for _, folder in sorted(builds_in(root).items())]
    if build not in builds or not is_own_launcher(pointer):
        return
    in_use = _environments_in_use()
    # Later builds are kept, since one may be an install in progress.
    for earlier in builds[: builds.index(build)]:
        if earlier.resolve() not in in_use:
            shutil.rmtree(earlier, ignore_errors=True)
    # Earlier releases made the root folder itself the virtual environment.
    if (root / "pyvenv.cfg").exists() and root.resolve() not in in_use:
        names = ("lib", "Lib", "lib64", "include", "Include", "share", "pyvenv.cfg")
        programs = [each for each in pointer.parent.iterdir() if each.stem != pointer.stem]
        for entry in [*programs, *(root / name for name in names)]:
            shutil.rmtree(entry, ignore_errors=True)
            with suppress(OSError):
                entry.unlink()


def _environments_in_use() -> set[Path]:
    """The virtual environments of all running processes, whichever editor started them."""
    pythons: list[str] = []
    for process in psutil.process_iter(["cmdline", "environ"]):
        pythons += (process.info["cmdline"] or [])[:1]
        # On macOS, Python may re-execute itself, and keeps its original path in this variable.
        pythons.append((process.info["environ"] or {}).get("__PYVENV_LAUNCHER__", ""))
    return {path.parent.parent.resolve() for path in map(Path, pythons) if path.is_absolute()}


if __name__ == "__main__":
    remove_superseded(Path(sys.prefix))
