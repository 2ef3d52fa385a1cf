"""Telling a worker that hangs from one that is slow, by the progress that it reports."""

# Ticks are counted, not the clock, which also runs while the machine or the editor is suspended.
TICK_SECONDS = 1.0
# A step takes a tenth of a second. This allows for a machine that is swapping.
_STEP_TICKS = 30
_DOWNLOAD_TICKS = 60
# Some stages report nothing until they end: reading a large file from a slow disk, or a GPU
# driver compiling its kernels.
_LOAD_TICKS = 180


class Watchdog:
    def __init__(self) -> None:
        self._call: int | None = None
        self._silent_ticks = 0

    def note_progress(self) -> None:
        """A call may take as long as it likes while it reports progress."""
        self._silent_ticks = 0

    def finds_hung(self, number: int, method: str) -> bool:
        """Call at every tick, with the oldest call that has no reply."""
        if number != self._call:
            self._call = number
            self.note_progress()
        self._silent_ticks += 1
        return self._silent_ticks >= _allowed_ticks(method)


def _allowed_ticks(method: str) -> int:
    if method in ("import_engine", "offloads", "load"):
        return _LOAD_TICKS
    return _DOWNLOAD_TICKS if method in ("find", "fetch") else _STEP_TICKS
