"""Kotlin. It shares Java's family, so each language sees the other's classes."""

import re

from repofill_index.languages.declarations import declare_variable, shorten_defaults, without_types
from repofill_index.languages.facts import CALLABLE_FORMS, CLASS_FORMS, Definition
from repofill_index.languages.kotlin.reader import KotlinReader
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
    # In a run of more than three quotes, the last three close the string.
    string('"""', multiline=True, skip=Lexeme('"(?=""")', '"'), embeds=_TEMPLATE),
    string('"', embeds=_TEMPLATE),
    string("`", skip=None),
    CHARACTER,
)
_OMITTED_MODIFIERS = re.compile(
    r"@[\w.:]+(?:\((?:[^()]|\([^()]*\))*\))? ?"
    r"|\b(?:public|internal|final|inline|actual|expect|lateinit|override) "
)


def _declare(definition: Definition, head: str) -> tuple[str, str]:
    head = _OMITTED_MODIFIERS.sub("", head).rstrip("; ")
    if definition.form in CLASS_FORMS:
        return head, re.split(r" ?:(?![^<]*>)", head)[0]
    if definition.form in CALLABLE_FORMS:
        return shorten_defaults(head), without_types(head)
    return (f"{head},",) * 2 if head == definition.name else declare_variable(head, end="")


KOTLIN = Language(
    name="kotlin",
    family="java",
    suffixes=(".kt", ".kts"),
    lexicon=_LEXICON,
    finished_line=ENDS_WITH_VALUE,
    grammar_function="tree_sitter_kotlin.language",
    reader=KotlinReader,
    named_argument="{} = ",
    declare=_declare,
    accessors=(".", "::"),
    statement_ends=("", "()", ",", " {}", " -> 0", " else 0"),
    has_implicit_this=True,
    has_getter_properties=True,
    has_folder_packages=True,
    has_bare_modules=True,
)

LANGUAGES = (KOTLIN,)
