"""Checks whether a suggestion would add a syntax error."""

import re

from repofill.completion.postprocess.edit import Edit
from repofill.completion.postprocess.position import Position
from repofill_index.api.languages import (
    Scanner,
    count_syntax_errors,
    opens_block,
    whole_definitions,
)


def adds_syntax_error(position: Position, edit: Edit) -> bool:
    """Whether an edit that finishes its line adds a syntax error to the file."""
    cursor, language = position.cursor, position.file_language
    edited = cursor.head + edit.rest_of_line(position)
    line = edited.rpartition("\n")[2]
    # A block's header, a decorator or a directive can't parse until the next line is written.
    is_header = opens_block(language, line) or line.lstrip().startswith(("@", "#"))
    if is_header or not language.grammar_function:
        return False
    first, last = whole_definitions(cursor.text, cursor.line_start, cursor.line_end)
    above, below = cursor.text[first : cursor.line_start], cursor.text[cursor.line_end : last]

    def errors(middle: str) -> int:
        return count_syntax_errors(language, above + middle + below)

    after = errors(edited)
    if not after:
        return False
    allowed = errors(cursor.head + cursor.tail)
    # The half-typed line may already be an error, so compare a whole statement with no line at all.
    stack = Scanner(language).advance(line)
    whole_statement = not stack and re.search(r"[\w)\];]$", line)
    if whole_statement and not position.literal and after <= allowed:
        allowed = errors("")
    # Allow a header that only lacks its block.
    return after > allowed and errors(edited + " {}") > allowed
