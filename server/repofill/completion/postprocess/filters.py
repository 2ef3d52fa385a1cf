"""Filters that fix a source's raw text. Each leaves the text unchanged unless it is sure."""

import re
from collections.abc import Callable

from repofill.completion.postprocess.brackets import ScannedText
from repofill.completion.postprocess.edit import errors_with
from repofill.completion.postprocess.indentation import doubled_indent, is_in_list
from repofill.completion.postprocess.position import Extent, Position, indent_of
from repofill_index.api.languages import STATEMENT_KEYWORDS, RegionKind, literal_in


def control_characters(position: Position, text: str) -> str:
    """Removes control characters, including carriage returns: the editor chooses line ends."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", text)


def repeated_head(position: Position, text: str) -> str:
    """Removes a repeat of the line's start, unless it may be intended, as in `f(f(x))`."""
    head, code = position.cursor.head.lstrip(), text.lstrip(" \t")
    # The text may be only part of the way through the repeat. Two words are enough to tell.
    is_begun = head.startswith(code) and len(code.split()) > 1
    if not (re.search(r"\w", head) and (code.startswith(head) or is_begun)):
        return text
    rest = code[len(head) :]
    in_comment = position.literal and position.literal.region.kind is RegionKind.COMMENT
    if re.split(r"\W", head)[0] in STATEMENT_KEYWORDS or re.search(r"\s:?=\s", head) or in_comment:
        return rest
    return rest if errors_with(position, rest) < errors_with(position, text) else text


def indent_characters(position: Position, text: str) -> str:
    """Converts indentation to tabs or to spaces, where all the nearby lines agree on one."""
    unit, language = position.indent_unit, position.language
    foreign = "    " if unit == "\t" else "\t"
    if not unit or foreign not in text or language.is_prose or language.has_significant_tabs:
        return text
    stacks = ScannedText(position, text).line_ends
    if not position.cursor.head.strip():
        stacks[-1] = position.open_above

    def converted(found: re.Match[str]) -> str:
        stack = stacks.get(found.start() - 1)
        # Spaces after tabs are for alignment, so keep them.
        is_aligned = unit == "\t" and "\t" in found[0]
        is_kept = stack is None or is_aligned or literal_in(stack) or is_in_list(stack)
        return found[0] if is_kept else found[0].replace(foreign, unit)

    return re.sub(r"(?m)^[ \t]+", converted, text)


def leading_blank_line(position: Position, text: str) -> str:
    """Removes a line break before a body, where the cursor's line is already indented for it."""
    head = position.cursor.head
    if position.extent is not Extent.BODY or not head.isspace():
        return text
    found = re.match(rf"\s*\n{re.escape(head)}(?=[ \t]*\S)", text)
    if found and indent_of(head + text[found.end() :]) > position.outer_indent:
        return text[found.end() :]
    return text


FILTERS: tuple[Callable[[Position, str], str], ...] = (
    control_characters,
    repeated_head,
    indent_characters,
    leading_blank_line,
    doubled_indent,
)


def apply_filters(position: Position, text: str) -> str:
    for apply in FILTERS:
        text = apply(position, text)
    return text
