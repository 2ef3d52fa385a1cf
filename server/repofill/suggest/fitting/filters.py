"""From the model's raw text to text that fits the cursor. All of it is pure."""

import re
from collections.abc import Callable

from repofill.suggest.fitting.brackets import ScannedText, imbalance
from repofill.suggest.fitting.edit import fit_to_line
from repofill.suggest.fitting.endings import find_end, find_loop
from repofill.suggest.fitting.position import Extent, Position, indent_of
from repofill_index.api.languages import (
    AWAITING,
    STARTING,
    UNSPACED,
    RegionKind,
    Stack,
    literal_in,
    opens_block,
)

# After a name, a number, a string or a bracket, and not in the middle of a name.
_UNIT_END = re.compile(
    rf"""(?<=[\w)\]}}"'`;])(?=[^\w"'`$])|(?<=[)\]}};])$|(?<={UNSPACED})|(?<=[\w"'/]>)(?!\S)"""
)


def has_ended(position: Position, raw: str) -> bool:
    """Whether more text from the model could add nothing."""
    text = _filtered(position, raw)
    return find_end(position, text) is not None or find_loop(text) is not None


def finish(position: Position, raw: str, *, whole: bool) -> str:
    """`whole` says that the model ended the text itself, and was not cut short."""
    text = filtered = _filtered(position, raw)
    loop = find_loop(text)
    end = find_end(position, text + "\n" if whole else text)
    if loop is not None and (end is None or loop < end):
        return complete_part(position, text[: loop + 1])
    if end is None and not whole:
        return complete_part(position, text)
    text = text[:end]
    # A space that ends an infill parts it from the code that follows.
    if text != filtered or not position.cursor.tail[:1].strip():
        text = text.rstrip()
    return complete_part(position, text + " ") if _is_left_open(position, text) else text


def finish_start(position: Position, raw: str, rest: str) -> str:
    """For the likely start of a longer text. At a line's end it may stop inside a bracket."""
    if not rest.partition("\n")[0].strip() and "\n" in rest:
        lines = finish(position, raw, whole=True)
        if position.cursor.tail.strip() or not _is_left_open(position, _filtered(position, raw)):
            return lines
    text = _filtered(position, raw)
    end = find_end(position, text + "\n")
    if position.cursor.tail.strip() or find_loop(text) is not None:
        return finish(position, raw + " " * (not rest[:1].isalnum()), whole=False)
    lines, _, last = text[:end].rstrip().rpartition("\n")
    # It may be about to repeat the line below.
    if lines and position.line_below.strip().startswith(last.strip()):
        return lines.rstrip()
    return text[:end].rstrip()


def complete_part(position: Position, text: str) -> str:
    """Whole statements if there are any, and else as much of the first as stands by itself."""
    scanned = ScannedText(position, text)
    for end in reversed(scanned.statement_ends):
        lines = text[:end].rstrip()
        last = lines.rpartition("\n")[2]
        if lines and not ("\n" in lines and opens_block(position.language, last)):
            return lines
    for found in reversed(
        list(_UNIT_END.finditer(text.partition("\n")[0] + "\n" * ("\n" in text)))
    ):
        unit = text[: found.start()]
        # A header stands without its block, as `if (x)` does without its brace.
        is_closed = all(f.region.kind is RegionKind.BLOCK for f in scanned.left_open(len(unit)))
        if is_closed and (position.literal or re.split(r"\W", unit)[-1] not in AWAITING):
            return unit
    return ""


def _is_left_open(position: Position, text: str) -> bool:
    """Whether the text opens something that neither it nor the file closes."""
    if position.language.is_prose or not ScannedText(position, text).left_open():
        return False
    last = (position.cursor.head + text).rpartition("\n")[2]
    # A body that follows may be too long for its closer to be seen.
    if not position.cursor.tail.strip() and indent_of(position.line_below) > indent_of(last):
        return False
    return _errors_with(position, text) > _errors_with(position, "")


def _errors_with(position: Position, text: str) -> int:
    return imbalance(position, fit_to_line(position, text).rest_of_line(position)).errors


def control_characters(position: Position, text: str) -> str:
    """Line ends are the editor's to choose."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", text)


def repeated_head(position: Position, text: str) -> str:
    """The model has started the line again, unless that may be meant, as in `f(f(x))`."""
    head, code = position.cursor.head.lstrip(), text.lstrip(" \t")
    if not (re.search(r"\w", head) and code.startswith(head)):
        return text
    rest = code.removeprefix(head)
    in_comment = position.literal and position.literal.region.kind is RegionKind.COMMENT
    if re.split(r"\W", head)[0] in STARTING or re.search(r"\s:?=\s", head) or in_comment:
        return rest
    return rest if _errors_with(position, rest) < _errors_with(position, text) else text


def indent_characters(position: Position, text: str) -> str:
    """Tabs or spaces for statements, where all the nearby lines agree on one."""
    unit, language = position.indent_unit, position.language
    foreign = "    " if unit == "\t" else "\t"
    if not unit or foreign not in text or language.is_prose or language.has_significant_tabs:
        return text
    stacks = ScannedText(position, text).line_ends
    if not position.cursor.head.strip():
        stacks[-1] = position.open_above

    def converted(found: re.Match[str]) -> str:
        stack = stacks.get(found.start() - 1)
        # Spaces after tabs line something up.
        is_aligned = unit == "\t" and "\t" in found[0]
        is_kept = stack is None or is_aligned or literal_in(stack) or _is_in_list(stack)
        return found[0] if is_kept else found[0].replace(foreign, unit)

    return re.sub(r"(?m)^[ \t]+", converted, text)


def doubled_indent(position: Position, text: str) -> str:
    """The model may not add to the editor's indentation where the line above rules that out."""
    head, above, code = position.cursor.head, position.code_above, text.lstrip(" \t")
    language, stack = position.language, position.open_above
    if code == text or not head or head.strip() or position.literal or language.is_prose:
        return text
    deepest = indent_of(above)
    if above.endswith(","):
        # Items line up with each other, unless the line above is where their list starts.
        opened = position.cursor.text[stack[-1].start : position.cursor.line_start] if stack else ""
        is_sure = above in opened.partition("\n")[2]
    elif opens_block(language, above):
        deepest += indent_of(position.indent_unit) or 4
        is_sure = not _is_in_list(stack) or text.removesuffix(code) == head
    else:
        is_sure = bool(re.search(language.finished_line, above)) and not _is_in_list(stack)
    # A line that starts with an operator goes on with the one above.
    is_sure = is_sure and bool(re.match(r"""[\w#/@$<{}\["'`]""", code))
    return code if is_sure and deepest <= indent_of(head) else text


def _is_in_list(stack: Stack) -> bool:
    """In round or square brackets, or in a tag, any indentation is allowed."""
    return bool(stack) and stack[-1].closer in (")", "]", ">")


def leading_blank_line(position: Position, text: str) -> str:
    """On a line that is indented for it, a body starts on that line and not on the next."""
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


def _filtered(position: Position, text: str) -> str:
    for apply in FILTERS:
        text = apply(position, text)
    return text
