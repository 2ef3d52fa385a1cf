"""A new parameter or field gets a line where the documentation has one for each of its siblings."""

import re
from collections.abc import Iterator

from repofill.rewrite.consequences.consequence import edit_at
from repofill.rewrite.consequences.family import Family
from repofill.rewrite.replacement import Replacement, Span, line_end, line_span, line_start
from repofill.rewrite.sites import UsageSite
from repofill.rewrite.spellings import respelled
from repofill_index.api.languages import code_patterns
from repofill_index.api.syntax import ParsedText, is_commented_out, is_in_string, word_pattern

# How far above a definition its documentation is looked for.
_MAX_CHARS_ABOVE = 3_000
_MARGIN = re.compile(r"[ \t/*#!]*")


def description_sites(family: Family, file: ParsedText, home: Span) -> Iterator[UsageSite]:
    text, name = file.text, family.subject.name
    span = _start_of_comments(file, home[0]), home[1]
    lines = [_description(file, each.name, span) for each in family.sibling_uses]
    found = sorted(filter(None, lines))
    if len(found) < len(lines) or _description(file, name, span):
        return
    # The lines have to be one list, and not each above its own field.
    between = text[found[0][0] : found[-1][1]].split("\n")
    is_in_string_or_comment = is_in_string(file, found[0][0], found[-1][1]) or all(
        code_patterns.COMMENT_START.match(each) for each in between
    )
    is_listed = (code_patterns.DESCRIPTION_LINE.match(text, start) for start, _ in found)
    if not (is_in_string_or_comment and all(is_listed)):
        return
    last = lines[max(0, len(family.above) - 1)] or found[-1]
    end = _paragraph_end(text, last)
    new = {
        respelled(text[slice(*line)], m.name, name)
        for m, line in zip(family.sibling_uses, lines, strict=True)
        if line
    }
    if len(new) == 1 and found[1:] and end == last[1]:
        yield edit_at((end, end), Replacement(end, end, "\n" + new.pop()), last)
    else:
        yield UsageSite(
            (end, end), last, None, f"the others are described here, and `{name}` is not"
        )


def _start_of_comments(file: ParsedText, offset: int) -> int:
    start = line_start(file.text, offset)
    while max(0, offset - _MAX_CHARS_ABOVE) < start and is_commented_out(file, max(0, start - 2)):
        start = line_start(file.text, start - 1)
    return start


def _description(file: ParsedText, name: str, span: Span) -> Span | None:
    """The first line of a comment or a string that has the name as its subject."""
    pattern = re.compile(code_patterns.BEFORE_DESCRIBED_NAME + word_pattern(name), re.MULTILINE)
    for found in pattern.finditer(file.text, *span):
        start, end = found.end() - len(name), found.end()
        if is_commented_out(file, start) or is_in_string(file, start, end):
            return line_span(file.text, start, end)
    return None


def _paragraph_end(text: str, line: Span) -> int:
    """The end of a line and of the more indented ones that continue it."""

    def depth(start: int) -> int:
        margin = _MARGIN.match(text, start)
        return margin.end() - start if margin and text[margin.end() :][:1] != "\n" else 0

    end = line[1]
    while end < len(text) and depth(end + 1) > depth(line[0]):
        end = line_end(text, end + 1)
    return end
