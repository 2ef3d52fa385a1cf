"""A lock that allows one install at a time. `filelock` may not be installed yet."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from repofill.errors import UserError


@contextmanager
def install_lock(folder: Path) -> Iterator[None]:
    """Locks a folder. The system releases the lock on exit, so a killed install leaves none."""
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
