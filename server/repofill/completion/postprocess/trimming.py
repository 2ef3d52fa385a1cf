"""Turns a source's raw text into what may be shown: filtered, and cut where it should end."""

import re

from repofill.completion.continuation import Continuation
from repofill.completion.postprocess.brackets import ScannedText
from repofill.completion.postprocess.edit import errors_with
from repofill.completion.postprocess.endings import find_end, find_loop
from repofill.completion.postprocess.filters import apply_filters
from repofill.completion.postprocess.indentation import is_too_shallow
from repofill.completion.postprocess.markers import find_begun_marker, find_marker
from repofill.completion.postprocess.position import Position, indent_of
from repofill.workspace.cursor import last_word
from repofill_index.api.languages import NEEDS_OPERAND, UNSPACED_SCRIPT, RegionKind, opens_block

# Where a partial line may be cut: after a whole name, a number, a string or a bracket.
UNIT_END = re.compile(
    rf"""(?<=[\w)\]}}"'`;])(?=[^\w"'`$])|(?<=[)\]}};])$"""
    rf"""|(?<={UNSPACED_SCRIPT})|(?<=[\w"'/]>)(?!\S)"""
)


def has_ended(position: Position, raw: str) -> bool:
    """Whether more text from the model could add nothing."""
    text = apply_filters(position, raw)
    return find_end(position, text) is not None or find_loop(text) is not None


def showable(position: Position, continuation: Continuation) -> Continuation:
    """The continuation without the text that must never be shown, so the gate can't pick it."""
    continuation = without_markers(position, continuation)
    text = apply_filters(position, continuation.text)
    if is_too_shallow(position, text):
        return continuation.up_to(0)
    loop, end = find_loop(text), find_end(position, text + "\n" * continuation.is_whole)
    if loop is not None and (end is None or loop < end):
        end = len(_complete_part(position, text[: loop + 1]))
    if end is None or end >= len(text):
        return continuation
    return continuation.up_to(continuation.end_of(text[:end]), is_whole=True)


def without_markers(position: Position, continuation: Continuation) -> Continuation:
    """Cuts the continuation at a prompt marker, after which the model's text is meaningless."""
    text = continuation.text
    if (start := find_marker(position, text)) is not None:
        return continuation.up_to(start, is_whole=True)
    if not continuation.is_whole and (start := find_begun_marker(position, text)) is not None:
        return continuation.up_to(start)
    return continuation


def finish(position: Position, raw: str, *, whole: bool) -> str:
    """Filters and trims raw text. `whole` says that the source ended it, and was not cut short."""
    text = filtered = apply_filters(position, raw)
    loop = find_loop(text)
    end = find_end(position, text + "\n" if whole else text)
    if loop is not None and (end is None or loop < end):
        return _complete_part(position, text[: loop + 1])
    if end is None and not whole:
        return _complete_part(position, text)
    text = text[:end]
    # Keep a trailing space only where it separates the text from code right after the cursor.
    if text != filtered or not position.cursor.tail[:1].strip():
        text = text.rstrip()
    return _complete_part(position, text + " ") if is_left_open(position, text) else text


def finish_start(position: Position, raw: str, rest: str) -> str:
    """Like `finish`, for a prefix that `rest` follows. At a line's end, brackets may stay open."""
    text, has_tail = apply_filters(position, raw), position.cursor.tail.strip()
    ends_line = "\n" in rest and not rest.partition("\n")[0].strip()
    if ends_line and (has_tail or not is_left_open(position, text)):
        return finish(position, raw, whole=True)
    end = find_end(position, text + "\n")
    if has_tail or find_loop(text) is not None:
        return finish(position, raw + " " * (not rest[:1].isalnum()), whole=False)
    lines, _, last = text[:end].rstrip().rpartition("\n")
    # Drop a last line that may be the start of a repeat of the line below.
    if lines and position.line_below.strip().startswith(last.strip()):
        return lines.rstrip()
    return text[:end].rstrip()


def _complete_part(position: Position, text: str) -> str:
    """The text's whole statements or, if it has none, the longest complete start of the first."""
    scanned = ScannedText(position, text)
    for end in reversed(scanned.statement_ends):
        lines = text[:end].rstrip()
        last = lines.rpartition("\n")[2]
        if lines and not ("\n" in lines and opens_block(position.language, last)):
            return lines
    first_line = text.partition("\n")[0] + "\n" * ("\n" in text)
    for found in reversed(list(UNIT_END.finditer(first_line))):
        unit = text[: found.start()]
        # An open keyword block is allowed, just as `if (x)` is allowed without its brace.
        is_closed = all(f.region.kind is RegionKind.BLOCK for f in scanned.left_open(len(unit)))
        if is_closed and (position.literal or last_word(unit) not in NEEDS_OPERAND):
            return unit
    return ""


def is_left_open(position: Position, text: str) -> bool:
    """Whether the text opens something that neither it nor the file closes."""
    if position.language.is_prose or not ScannedText(position, text).left_open():
        return False
    last = (position.cursor.head + text).rpartition("\n")[2]
    # An indented body follows, whose closer may be too far down to be seen.
    if not position.cursor.tail.strip() and indent_of(position.line_below) > indent_of(last):
        return False
    return errors_with(position, text) > errors_with(position, "")
