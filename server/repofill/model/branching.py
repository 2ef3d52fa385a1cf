"""Where a second answer is most likely to part from the first."""

from collections.abc import Sequence
from typing import NamedTuple

from repofill.model.engine import Piece


class Branch(NamedTuple):
    chance: float
    """The probability that the pieces before `place` are right, and the one there is wrong."""
    place: int


def likeliest_branches(pieces: Sequence[Piece], count: int) -> list[Branch]:
    """Up to `count` branches, the likeliest first. An answer's end can be one too."""
    branches, so_far = [], 1.0
    for place, piece in enumerate(pieces):
        if piece.text or place == len(pieces) - 1:
            branches.append(Branch(so_far * (1 - piece.probability), place))
        so_far *= piece.probability
    return sorted(branches, reverse=True)[:count]
