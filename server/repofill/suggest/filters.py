"""From the model's raw text to text that fits the cursor. All of it is pure."""

import re
from collections.abc import Callable

from repofill.suggest.dialect import scan
from repofill.suggest.endings import find_end, find_loop, statement_ends
from repofill.suggest.position import Extent, Position, indent_of, opens_block

# A shorter start of a line, such as `f(`, may well be written twice.
_MIN_REPEATED_HEAD = 4
# After a name, a number, a string or a bracket, and not in the middle of a name.
_UNIT_END = re.compile(r"""(?<=[\w)\]}"'`;])(?=[^\w"'`$])|(?<=[)\]};])$""")
_AWAITS_MORE = re.compile(
    r"\b(?:and|or|not|in|is|if|elif|else|for|while|as|with|new|await|lambda|from|import)$"
)


def has_ended(position: Position, raw: str) -> bool:
    """Whether more text from the model could add nothing."""
    text = _filtered(position, raw)
    return find_end(position, text) is not None or find_loop(text) is not None


def finish(position: Position, raw: str, *, whole: bool) -> str:
    """`whole` says that the model ended the text itself, and was not cut short."""
    text = _filtered(position, raw)
    loop = find_loop(text)
    end = find_end(position, text + "\n" if whole else text)
    if loop is not None and (end is None or loop < end):
        return complete_part(position, text[: loop + 1])
    if end is None and not whole:
        return complete_part(position, text)
    text = text[:end].rstrip()
    # A bracket that the rest of the line has already is not the suggestion's to close.
    cursor = position.cursor
    new = text if cursor.tail_only_closes else text.removesuffix(cursor.tail.strip())
    # The end may have fallen inside a bracket that only a later line would have closed.
    return text if is_closed(position, new) else complete_part(position, text)


def complete_part(position: Position, text: str) -> str:
    """Whole statements if there are any, and else as much of the first as stands by itself."""
    for end in reversed(list(statement_ends(position, text))):
        lines = text[:end].rstrip()
        last = lines.rpartition("\n")[2]
        if lines and not ("\n" in lines and opens_block(position.dialect, last)):
            return lines
    for found in reversed(list(_UNIT_END.finditer(text))):
        unit = text[: found.start()]
        if is_closed(position, unit) and (position.inside or not _AWAITS_MORE.search(unit)):
            return unit
    return ""


def is_closed(position: Position, text: str) -> bool:
    """Whether the text closes every bracket and string that it opens."""
    if position.dialect.prose:
        return True
    depth = 0
    in_string = False
    for mark in scan(position.dialect, text, position.inside):
        in_string = mark.kind == "enter" and mark.span is not None and bool(mark.span.closer)
        if mark.kind == "open":
            depth += 1
        elif mark.kind == "close":
            depth = max(0, depth - 1)
    return not depth and not in_string


def control_characters(position: Position, text: str) -> str:
    """Line ends are the editor's to choose."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f]", "", text)


def repeated_head(position: Position, text: str) -> str:
    head, code = position.cursor.head.lstrip(), text.lstrip(" \t")
    if len(head) >= _MIN_REPEATED_HEAD and re.search(r"\w", head) and code.startswith(head):
        return code.removeprefix(head)
    return text


def indent_characters(position: Position, text: str) -> str:
    """Tabs or spaces, as the file has them."""
    unit = position.indent_unit
    if not unit or position.inside:
        return text
    indent = r"(?m)^[ \t]+" if not position.cursor.head.strip() else r"(?<=\n)[ \t]+"
    if unit == "\t":
        # Spaces after tabs line something up.
        return re.sub(
            indent,
            lambda found: found[0] if "\t" in found[0] else found[0].replace("    ", "\t"),
            text,
        )
    return re.sub(indent, lambda found: found[0].replace("\t", unit), text)


def doubled_indent(position: Position, text: str) -> str:
    """The model may add to the editor's indentation only as far as the line above allows."""
    head, above, code = position.cursor.head, position.line_above, text.lstrip(" \t")
    if not head or head.strip() or position.inside or not re.match(r"[\w#/@}\"']", code):
        return text
    if re.search(r"[,\\=+&|]$", above.rstrip()):
        return text
    deepest = indent_of(above)
    if opens_block(position.dialect, above):
        deepest += indent_of(position.indent_unit) or 4
    return code if deepest < indent_of(head + text) and deepest <= indent_of(head) else text


def leading_blank_line(position: Position, text: str) -> str:
    """On an empty line, a body starts on that line and not on the next."""
    head = position.cursor.head
    if position.extent is not Extent.BODY or head.strip():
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
