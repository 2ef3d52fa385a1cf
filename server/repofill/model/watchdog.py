"""Telling a worker that hangs from one that is slow, by the progress that it reports."""

# Time is counted in ticks, because a clock also runs while the machine or editor is suspended.
TICK_SECONDS = 1.0
# The timeout for a decoding step, which takes 0.1 s. The rest allows for a swapping machine.
_STEP_TICKS = 30
_DOWNLOAD_TICKS = 60
# The timeout for loading. Reading from a slow disk or compiling GPU kernels reports no progress.
_LOAD_TICKS = 180


class Watchdog:
    def __init__(self) -> None:
        self._call: int | None = None
        self._silent_ticks = 0

    def note_progress(self) -> None:
        """Resets the timeout: a call may take any time as long as it reports progress."""
        self._silent_ticks = 0

    def finds_hung(self, number: int, method: str) -> bool:
        """Whether the worker is hung. Call at every tick, with the oldest unanswered call."""
        if number != self._call:
            self._call = number
            self.note_progress()
        self._silent_ticks += 1
        return self._silent_ticks >= _allowed_ticks(method)


def _allowed_ticks(method: str) -> int:
    if method in ("import_engine", "offloads", "load"):
        return _LOAD_TICKS
    return _DOWNLOAD_TICKS if method in ("find", "fetch") else _STEP_TICKS
