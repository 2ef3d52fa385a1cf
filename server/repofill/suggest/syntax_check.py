"""Whether a suggestion would add a syntax error."""

import re

from repofill.suggest.edit import Edit
from repofill.suggest.position import Position
from repofill_index.api.languages import Scanner, count_syntax_errors, opens_block

# This much is parsed in a millisecond or two.
_MAX_PARSED_CHARS = 10_000
_TOP_LEVEL = re.compile(r"\n\n(?=[^\s)\]}])")


def adds_syntax_error(position: Position, edit: Edit) -> bool:
    """The edit is meant as all the rest of its line."""
    cursor, language = position.cursor, position.file_language
    edited = cursor.head + edit.rest_of_line(position)
    line = edited.rpartition("\n")[2]
    # These are wrong until the next line is written, and right then.
    is_header = opens_block(language, line) or line.lstrip().startswith(("@", "#"))
    if is_header or not language.grammar_function:
        return False
    above, below = _surroundings(position)

    def errors(middle: str) -> int:
        return count_syntax_errors(language, above + middle + below)

    after = errors(edited)
    if not after:
        return False
    allowed = errors(cursor.head + cursor.tail)
    # Half a line is an error already, which a whole one has to mend.
    stack = Scanner(language).advance(line)
    whole_statement = not stack and re.search(r"[\w)\];]$", line)
    if whole_statement and not position.literal and after <= allowed:
        allowed = errors("")
    # A header is waiting for its block.
    return after > allowed and errors(edited + " {}") > allowed


def _surroundings(position: Position) -> tuple[str, str]:
    """The text before and after the cursor's line; in a big file, only the nearest definitions."""
    cursor = position.cursor
    text, half = cursor.text, _MAX_PARSED_CHARS // 2
    above = text[max(0, cursor.line_start - half - 1) : cursor.line_start]
    below = text[cursor.line_end : cursor.line_end + half + 1]
    if len(above) > half:
        above = _TOP_LEVEL.split(above[-half:], maxsplit=1)[-1]
    if len(below) > half:
        ends = [found.start() for found in _TOP_LEVEL.finditer(below, 0, half)]
        below = below[: ends[-1] if ends else half]
    return above, below
