"""The lexical rules of TypeScript and JavaScript, with and without JSX."""

from repofill_index.languages.lexicon import (
    BLOCK_COMMENT,
    BRACKET_CLOSER,
    DOUBLE_QUOTED,
    SINGLE_QUOTED,
    SLASH_COMMENT,
    TEXT_PAIRS,
    Lexeme,
    Lexicon,
    Region,
    RegionKind,
    generic_code,
    interpolation,
    line_comment,
    string,
)
from repofill_index.languages.tags import END_TAG, NAME, end_tag, start_tag

# Where an operand is expected, so that `/` starts a regular expression and `<` starts JSX.
_EXPECTS_OPERAND = (
    r"""(?:(?<![\w$)\]<"'`])(?<![\w$)\]"'`] )(?<![\w)\]+-][!+-] )"""
    r"|(?<=\breturn )|(?<=\bcase )|(?<=\bdefault )|(?<=\byield ))"
)
# An escape or a character class in a regular expression. A slash in these doesn't close it.
_ESCAPE_OR_CLASS = Lexeme(r"\\.|\[(?:[^\]\\\n]|\\.)*+\]", "\\[")
_LITERALS = (
    line_comment(r"(?<![^\n])#!", "#"),
    SLASH_COMMENT,
    BLOCK_COMMENT,
    DOUBLE_QUOTED,
    SINGLE_QUOTED,
    string("`", multiline=True, embeds=(interpolation(r"\$\{"),)),
    # A slash and a space at the start of an indented line continue a division.
    string("/", rf"{_EXPECTS_OPERAND}(?!(?<=\s\s)/ )/", skip=_ESCAPE_OR_CLASS),
)

_EXPRESSION = interpolation(r"\{")
_TAG_EMBEDS = (_EXPRESSION, SLASH_COMMENT, BLOCK_COMMENT)
# A tag's name with any type arguments, so that their `>` doesn't close the tag.
_TAG_NAME = rf"<(?:{NAME}(?:<[^<>\n]*>)?|(?=>))"
_CHILDREN = Lexicon(
    (start_tag(_TAG_NAME, lambda _: _ELEMENT, *_TAG_EMBEDS), _EXPRESSION, *TEXT_PAIRS),
    (END_TAG, BRACKET_CLOSER),
    stop=Lexeme(r"(?<=\n)(?:\}|(?:export|function|const|class) )", "}efc"),
)
_ELEMENT: Region = Region(
    RegionKind.BLOCK, "", lambda opener: end_tag("<" + opener.split("<")[1]), inner=_CHILDREN
)
# `<T,>(`, `<T>(` and `<T extends` start a generic function.
_NO_TYPE_PARAMETER = r"(?!<\w+(?:,| extends | = )|<[A-Z]\w*>\()"
_JSX = start_tag(
    _EXPECTS_OPERAND + _NO_TYPE_PARAMETER + _TAG_NAME, lambda _: _ELEMENT, *_TAG_EMBEDS
)

WITHOUT_JSX = generic_code(*_LITERALS)
WITH_JSX = generic_code(*_LITERALS, _JSX)
