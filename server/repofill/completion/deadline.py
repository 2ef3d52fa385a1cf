"""How long a suggestion may wait for the model: until just before the user's next key is due."""

import asyncio
from collections import deque

# The assumed seconds between keys, within a line and at its start, until they are measured.
_FIRST_GAPS = {False: 0.18, True: 0.7}
_REMEMBERED_GAPS = 40
# The deadline plans for a short gap between keys: three in four are longer.
_QUANTILE = 0.25
# The model gets this share of the gap. The rest is for building and sending the reply.
_SHARE_OF_GAP = 0.8
_MIN_SECONDS, _MAX_SECONDS = 0.05, 0.7


def now() -> float:
    """The event loop's time. All deadlines go by it, so that a test's loop can control them."""
    return asyncio.get_running_loop().time()


class KeyTimer:
    def __init__(self) -> None:
        self._gaps = {
            starts_line: deque([gap] * 4, _REMEMBERED_GAPS)
            for starts_line, gap in _FIRST_GAPS.items()
        }
        self.last_key = 0.0
        self._starts_line = True

    def note_key(self, *, starts_line: bool) -> None:
        self._gaps[self._starts_line].append(now() - self.last_key)
        self.last_key, self._starts_line = now(), starts_line

    def deadline(self) -> float:
        """The time by which a request that comes now should be answered."""
        gaps = sorted(self._gaps[self._starts_line])
        if now() > self.last_key + _MAX_SECONDS:
            return now() + _MAX_SECONDS
        seconds = _SHARE_OF_GAP * gaps[int(_QUANTILE * len(gaps))]
        return self.last_key + max(_MIN_SECONDS, min(_MAX_SECONDS, seconds))
