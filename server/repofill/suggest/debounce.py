"""How long to hold back an answer that the next key would most likely make useless."""

import time
from collections import deque
from itertools import pairwise

# Keys this close together, this many times in a row, are a burst.
_BURST_GAP_SECONDS = 0.12
_BURST_KEYS = 4
_GAP_MARGIN = 1.25


class Debouncer:
    def __init__(self) -> None:
        self._keys: deque[float] = deque(maxlen=_BURST_KEYS)
        self.answer_seconds = 0.0
        """What the last answer took to write."""

    def note_key(self) -> None:
        self._keys.append(time.monotonic())

    def delay(self) -> float:
        """Counted from the last key, so an editor that has waited already waits no longer."""
        gaps = [later - earlier for earlier, later in pairwise(self._keys)]
        if len(self._keys) < _BURST_KEYS or max(gaps) > min(
            _BURST_GAP_SECONDS, self.answer_seconds
        ):
            return 0.0
        return max(0.0, self._keys[-1] + _GAP_MARGIN * max(gaps) - time.monotonic())
