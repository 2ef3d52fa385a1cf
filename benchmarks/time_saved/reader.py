"""The typist's eyes: waiting for a suggestion, and paying for each new one."""

import time
from contextlib import suppress

from benchmarks.time_saved.costs import MIN_READ_CHARS, Costs, Shown, Tally
from benchmarks.tools import Offer, Tool

# A pause for thought gives the server time, and counts on neither side.
PAUSE_SECONDS = 0.9


class Reader:
    """Without `real_time`, every reply is waited for, and nothing else."""

    def __init__(self, tool: Tool, costs: Costs, tally: Tally, *, real_time: bool) -> None:
        self._tool, self._costs, self._tally, self._real_time = tool, costs, tally, real_time
        self._still_shown, self._offer = "", Offer()
        self._next_key_at = 0.0

    def wait(self, gap: float) -> Offer:
        """Call it just after asking. Returns what is shown within `gap` seconds, if it is read."""
        asked_at, offer = time.perf_counter(), Offer()
        self._next_key_at = asked_at + gap
        self._tally.requests += 1
        with suppress(TimeoutError):
            offer = self._tool.suggestion(gap if self._real_time else None)
            self._tally.milliseconds.append(1000 * (time.perf_counter() - asked_at))
        self._offer = offer if len(offer.text.strip()) >= MIN_READ_CHARS else Offer()
        return self._offer

    def read(self, shown: Shown, right_chars: int) -> None:
        """Reads up to the first wrong character, unless this is the rest of the last suggestion."""
        # An editor's own closers take the place of those at a suggestion's end.
        is_rest = shown.text.rstrip(")]}\"'") == self._still_shown.rstrip(")]}\"'")
        if shown.text and (shown.is_right or not is_rest):
            seconds = self._costs.of_reading(right_chars)
            self._tally.seconds += seconds
            self._tally.shown.append(shown)
            read_at = time.perf_counter() + seconds + self._costs.key
            self._next_key_at = max(self._next_key_at, read_at)

    def spend(self, seconds: float, typed: str) -> None:
        """Pays for the next move, which types that text, and waits until it is due."""
        self._tally.seconds += seconds
        text = self._offer.text
        self._still_shown = text[len(typed) :] if text.startswith(typed) else ""
        self._offer = Offer()
        if self._real_time:
            time.sleep(max(0.0, self._next_key_at - time.perf_counter()))
