"""What differs between two versions of a text."""

from typing import AnyStr

from rapidfuzz.distance import Postfix, Prefix


def changed_span(old: AnyStr, new: AnyStr) -> tuple[int, int, int]:
    """Where the change starts, where it ends in the new text, and where in the old."""
    start = Prefix.similarity(old, new)
    kept = min(Postfix.similarity(old, new), len(old) - start, len(new) - start)
    return start, len(new) - kept, len(old) - kept
