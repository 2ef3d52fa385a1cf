"""Checks a suggestion's indentation against the lines around it."""

import re

from repofill.completion.postprocess.position import Position, indent_of
from repofill_index.api.languages import CONTINUATION_KEYWORDS, Stack, opens_block

_CLOSER = re.compile(r"[)\]}]|</|/?>")
# Lines that may be indented less than their block: closers, directives, comments, decorators and
# YAML list items.
_MAY_BE_OUTDENTED = re.compile(rf"{_CLOSER.pattern}|[#@-]|/[/*]|<!--")
# The first character of a statement. A line that starts otherwise continues the line above.
_STARTS_STATEMENT = re.compile(r"""[\w#/@$<{}\["'`]""")


def doubled_indent(position: Position, text: str) -> str:
    """Removes leading indentation that repeats what the editor has already inserted."""
    head, code = position.cursor.head, text.lstrip(" \t")
    margin = text.removesuffix(code)
    if not (margin and head.isspace() and position.is_in_code and _STARTS_STATEMENT.match(code)):
        return text
    max_indent = _max_indent(position, is_repeated=margin == head)
    if max_indent is None or indent_of(head + margin) <= max_indent:
        return text
    if indent_of(head) >= max_indent or margin == head:
        return code
    # If the model wrote the whole line's indentation, keep only the part that is missing.
    return text.removeprefix(head) if indent_of(margin) == max_indent else text


def is_too_shallow(position: Position, text: str) -> bool:
    """Whether the suggestion starts a line that is indented too little for its block."""
    head, above, below = position.cursor.head, position.code_above, position.line_below
    line, language = head + text.partition("\n")[0], position.language
    code = line.strip()
    starts_line = code and not head.strip()
    if not (starts_line and above and position.is_in_code) or _MAY_BE_OUTDENTED.match(code):
        return False
    is_closed_below = bool(_CLOSER.match(below.lstrip())) or continues_statement(below)
    if opens_block(language, above):
        if language.has_offside_rule:
            return indent_of(line) <= indent_of(above)
        # Some styles leave the body of a namespace or a page unindented.
        is_indented = is_closed_below or indent_of(below) > indent_of(above)
        least = indent_of(above) + is_indented
    else:
        least = min(indent_of(above), indent_of(below) + is_closed_below)
    # A branch such as `else`, or a label, is indented less than the lines around it.
    is_branch = continues_statement(line) or opens_block(language, line)
    return indent_of(line) < least and not is_branch


def continues_statement(line: str) -> bool:
    """Whether the line starts with a keyword such as `else` or `end`."""
    return re.split(r"\W", line.strip())[0] in CONTINUATION_KEYWORDS


def is_in_list(stack: Stack) -> bool:
    """Whether the innermost region is `(`, `[` or a tag, where any indentation is allowed."""
    return bool(stack) and stack[-1].closer in (")", "]", ">")


def _max_indent(position: Position, *, is_repeated: bool) -> int | None:
    """The most that a new line may be indented. None if it may continue the line above."""
    above, stack, language = position.code_above, position.open_above, position.language
    opened = position.cursor.text[stack[-1].start : position.cursor.line_start] if stack else ""
    is_in_markup = bool(stack) and stack[-1].closer.endswith(">")
    # The items of a list, a tag's attributes and an element's children line up with each other.
    if (above.endswith(",") or is_in_markup) and above in opened.partition("\n")[2]:
        return indent_of(above)
    if above.endswith(","):
        return None
    if opens_block(language, above) or is_in_markup:
        is_free = is_in_list(stack) and not is_repeated
        return None if is_free else indent_of(above) + (indent_of(position.indent_unit) or 4)
    is_finished = re.search(language.finished_line, above) and not is_in_list(stack)
    return indent_of(above) if is_finished else None
