"""Kotlin."""

from repofill_index.languages.language import ENDS_WITH_VALUE, Language
from repofill_index.languages.lexicon import (
    CHARACTER,
    NESTING_C_COMMENTS,
    Lexeme,
    generic_code,
    interpolation,
    string,
)

_TEMPLATE = (interpolation(r"\$\{"),)
_LEXICON = generic_code(
    *NESTING_C_COMMENTS,
    # Of more than three quotes, the last three close it.
    string('"""', multiline=True, skip=Lexeme('"(?=""")', '"'), embeds=_TEMPLATE),
    string('"', embeds=_TEMPLATE),
    string("`", skip=None),
    CHARACTER,
)

LANGUAGES = (Language("kotlin", (".kt", ".kts"), _LEXICON, finished_line=ENDS_WITH_VALUE),)
