"""Kotlin's lexical rules."""

from repofill_index.languages.lexicon import (
    CHARACTER,
    NESTING_C_COMMENTS,
    Lexeme,
    generic_code,
    interpolation,
    string,
)

_TEMPLATE = (interpolation(r"\$\{"),)
LEXICON = generic_code(
    *NESTING_C_COMMENTS,
    # In a run of more than three quotes, the last three close the string.
    string('"""', multiline=True, skip=Lexeme('"(?=""")', '"'), embeds=_TEMPLATE),
    string('"', embeds=_TEMPLATE),
    string("`", skip=None),
    CHARACTER,
)
