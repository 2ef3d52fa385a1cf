"""Where a person would end a suggestion: after a whole name, argument, line or block."""

import re

from repofill.completion.continuation import Continuation
from repofill.completion.postprocess.brackets import ScannedText
from repofill.completion.postprocess.edit import fit_to_line
from repofill.completion.postprocess.position import Position
from repofill.completion.postprocess.trimming import UNIT_END, is_left_open
from repofill.workspace.cursor import last_word
from repofill_index.api.languages import NEEDS_OPERAND, RegionKind

_LINE_END = re.compile(r"(?<=\S)[ \t]*\n")
# As in `List<string>`. The scanner takes `<` for an operator, which it may be.
_OPEN_TYPE_ARGUMENTS = re.compile(r"\w<[^\s<>=][^>\n]*\Z")
_TYPE_ARGUMENTS_END = re.compile(r"(?<=[\w>]>)(?=[(,;)])")


def places_to_cut(position: Position, continuation: Continuation, joint: int | None) -> list[int]:
    """The offsets, in order. None leaves a bracket or a quote open that the file doesn't close.

    `joint` is what `joint_with_tail` gives.
    """
    cursor, text = position.cursor, continuation.text
    ended, scanned = text + "\n" * continuation.is_whole, ScannedText(position, text)
    line_ends = {found.start() for found in _LINE_END.finditer(ended)}

    def is_complete(end: int) -> bool:
        if all(frame.region.kind is RegionKind.BLOCK for frame in scanned.left_open(end)):
            lacks_operand = last_word(text[:end]) in NEEDS_OPERAND
            is_open = lacks_operand or _OPEN_TYPE_ARGUMENTS.search(text, 0, end)
            return end in line_ends or not (is_open and position.is_in_code)
        return end == min(line_ends, default=0) and not is_left_open(position, text[:end])

    units = (*UNIT_END.finditer(ended), *_TYPE_ARGUMENTS_END.finditer(ended))
    ends = line_ends.union(found.start() for found in units)
    if joint is not None:
        ends = {end for end in ends if text[end:joint].strip()}
        # A copied line that ends without the code after the cursor can't stand in front of it.
        if joint not in line_ends or joint <= continuation.model_chars:
            ends.add(joint)
    found = {_before_own_closers(scanned, cursor.tail, end) for end in ends if is_complete(end)}
    return sorted(found - {0})


def joint_with_tail(position: Position, continuation: Continuation) -> int | None:
    """Where the text runs into the code after the cursor, or its line ends. None if neither."""
    if position.cursor.tail_only_closes:
        return None
    joint = len(fit_to_line(position, continuation.text).text)
    return joint if joint < len(continuation.text) or continuation.is_whole else None


def _before_own_closers(scanned: ScannedText, tail: str, end: int) -> int:
    """Leaves out the closers at a cut's end that follow the cursor already, as they save no key."""
    first = next((mark.start for mark in scanned.outer_closers), end)
    return first if first < end and tail.startswith(scanned.text[first:end]) else end
