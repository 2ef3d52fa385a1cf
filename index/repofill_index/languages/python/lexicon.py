"""Python's lexical rules."""

from repofill_index.languages.lexicon import (
    DOUBLE_QUOTED,
    SINGLE_QUOTED,
    TRIPLE_QUOTES,
    Lexeme,
    code,
    interpolation,
    line_comment,
    string,
)

# The code in an f-string's braces. It has no comments, so that `{mask:#x}` is read correctly.
_FIELD = interpolation(r"\{", inner=code(DOUBLE_QUOTED, SINGLE_QUOTED))
_FORMATTED = tuple(
    string(
        quotes,
        rf"(?:(?<=\b[fFtT])|(?<=\b[fFtT][rR])|(?<=\b[rR][fFtT])){quotes}",
        multiline=len(quotes) > 1,
        skip=Lexeme(r"\\[^{]|\{\{|\}\}", "\\{}"),
        embeds=(_FIELD,),
    )
    for quotes in ('"""', "'''", '"', "'")
)

LEXICON = code(line_comment("#"), *_FORMATTED, *TRIPLE_QUOTES, DOUBLE_QUOTED, SINGLE_QUOTED)
