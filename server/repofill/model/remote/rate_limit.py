"""Spaces out the requests to a server that has answered "too many requests"."""

import math
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

_FIRST_GAP_SECONDS, _MAX_GAP_SECONDS = 1.0, 60.0
# Each accepted request shortens the gap a little, so it settles near the server's own limit.
_EASING = 0.97
_MAX_PAUSE_SECONDS = 3_600.0


class RateLimit:
    def __init__(self) -> None:
        self.refusals = 0
        """How many requests in a row were refused."""
        self._gap, self._next_at = 0.0, -math.inf

    @property
    def seconds_left(self) -> float:
        """The time until the next request may be sent."""
        return max(0.0, self._next_at - time.monotonic())

    def note_sent(self) -> None:
        self._next_at = time.monotonic() + self._gap

    def note_accepted(self) -> None:
        self.refusals, self._gap = 0, self._gap * _EASING

    def note_refused(self, retry_after: str) -> None:
        """`retry_after` is that header: seconds, a date, or empty."""
        self.refusals += 1
        self._gap = min(_MAX_GAP_SECONDS, max(_FIRST_GAP_SECONDS, 2 * self._gap))
        pause = min(_MAX_PAUSE_SECONDS, max(self._gap, _seconds_in(retry_after)))
        self._next_at = time.monotonic() + pause


def _seconds_in(header: str) -> float:
    with suppress(ValueError):
        return float(header)
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0.0
