"""One install at a time. `filelock` can't be used, since it may not be installed yet."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from repofill.errors import UserError


@contextmanager
def install_lock(folder: Path) -> Iterator[None]:
    """The system releases it when the process ends, so a killed install leaves no stale lock."""
    with (folder / ".repofill.lock").open("a") as file:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError) as error:
            raise UserError(f"Another install into {folder} is running. Wait for it.") from error
        yield
