"""What the chance of each segment of a continuation is estimated from.

The sources' probabilities already reflect the match, the syntax, recent edits and each other.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from repofill.completion.continuation import Continuation, Segment

# A source is never taken to be surer than these log-odds, 99.9%, either way.
_MAX_LOG_ODDS = 7.0
_SURE_LOG_ODDS = 2.0


class Evidence(NamedTuple):
    """The features of one segment. As a set of weights, it has one for each."""

    bias: float
    log_odds: float
    sure_log_odds: float
    """What the log-odds have above 2, since a source's last percent means less than it says."""
    is_first: float
    depth: float
    """The logarithm of how many characters come before it, all taken to be right."""


def evidence_for(continuation: Continuation) -> Iterator[tuple[Segment, Evidence]]:
    start = 0
    for segment in continuation.segments():
        odds = log_odds(segment.probability)
        sure_odds, depth = max(0, odds - _SURE_LOG_ODDS), math.log1p(start) / 3
        yield segment, Evidence(1, odds, sure_odds, start == 0, depth)
        start = segment.end


def log_odds(probability: float) -> float:
    odds = math.log((probability + 1e-9) / (1 - probability + 1e-9))
    return max(-_MAX_LOG_ODDS, min(_MAX_LOG_ODDS, odds))
