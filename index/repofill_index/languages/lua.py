"""Lua."""

from repofill_index.languages.language import ENDS_WITH_VALUE, Language
from repofill_index.languages.lexicon import (
    DOUBLE_QUOTED,
    SINGLE_QUOTED,
    block,
    block_comment,
    code,
    keywords,
    line_comment,
    string,
)


def _long_closer(opener: str) -> str:
    return f"]{'=' * opener.count('=')}]"


_LEXICON = code(
    block_comment(r"--\[=*\[", _long_closer),
    line_comment("--"),
    string(_long_closer, r"\[=*\[", multiline=True, skip=None),
    DOUBLE_QUOTED,
    SINGLE_QUOTED,
    block(keywords("function if do"), "end"),
    block(keywords("repeat"), "until"),
    closers=(keywords("end until"),),
)

LANGUAGES = (
    Language(
        "lua",
        (".lua", ".luau"),
        _LEXICON,
        line_comment="--",
        block_opener=r"(?:[{(]|\b(?:then|else))$",
        finished_line=ENDS_WITH_VALUE,
    ),
)
