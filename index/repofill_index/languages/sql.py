"""SQL."""

from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import (
    BLOCK_COMMENT,
    Lexeme,
    block,
    code,
    keywords,
    line_comment,
    string,
)

# `BEGIN;` starts a transaction and not a block. `END IF` closes nothing, as `IF` is not tracked.
_NO_TRANSACTION = r"\b(?!\s*;| (?i:tran|work|deferred|immediate|exclusive))"
_PLAIN_END = r"\b(?! (?i:if|loop|while|repeat)\b)"

_LEXICON = code(
    line_comment("--"),
    BLOCK_COMMENT,
    string("'", skip=Lexeme("''", "'")),
    string('"', skip=None),
    block(keywords("CASE BEGIN", r"(?<![\w.])(?<!END )", _NO_TRANSACTION), "END"),
    block(keywords("case begin", r"(?<![\w.])(?<!end )", _NO_TRANSACTION), "end"),
    closers=(keywords("END end", after=_PLAIN_END),),
)

LANGUAGES = (Language("sql", (".sql", ".psql", ".pgsql"), _LEXICON, line_comment="--"),)
