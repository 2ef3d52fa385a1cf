"""C#."""

import re

from repofill_index.languages.csharp.reader import CSharpReader
from repofill_index.languages.declarations import declare_variable, shorten_defaults
from repofill_index.languages.facts import CALLABLE_FORMS, CLASS_FORMS, Definition, Form
from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import (
    C_COMMENTS,
    CHARACTER,
    DOUBLE_QUOTED,
    Lexeme,
    generic_code,
    interpolation,
    string,
)

_FIELD = (interpolation(r"\{"),)
_LEXICON = generic_code(
    *C_COMMENTS,
    string(lambda opener: opener, '"""+', multiline=True, skip=None),
    string(
        '"', r'(?:(?<=\$@)|(?<=@\$))"', multiline=True, skip=Lexeme(r'""|\{\{', '"{'), embeds=_FIELD
    ),
    string('"', '(?<=@)"', multiline=True, skip=Lexeme('""', '"')),
    string('"', r'(?<=\$)"', skip=Lexeme(r"\\.|\{\{", "\\{"), embeds=_FIELD),
    DOUBLE_QUOTED,
    CHARACTER,
)
_OMITTED_MODIFIERS = re.compile(
    r"\b(?:public|internal|sealed|readonly|partial|unsafe|extern|async) "
)
_OMITTED_IN_BRIEF = re.compile(r"\b(?:virtual|override) | where \w+ ?:.*")


def _declare(definition: Definition, head: str) -> tuple[str, str]:
    head = _OMITTED_MODIFIERS.sub("", head).rstrip("; ")
    brief = _OMITTED_IN_BRIEF.sub("", head)
    if definition.form in CLASS_FORMS:
        return head, brief.partition(":")[0].rstrip()
    if definition.form is Form.PROPERTY:
        return head, brief.partition(" {")[0] + ";"
    if definition.form in CALLABLE_FORMS:
        return f"{shorten_defaults(head)};", re.sub(r" ?= ?[^,()]+(?=[,)])", "", brief) + ";"
    return declare_variable(head, "," if head.partition("=")[0].strip() == definition.name else ";")


CSHARP = Language(
    name="csharp",
    family="csharp",
    suffixes=(".cs", ".csx"),
    grammar_function="tree_sitter_c_sharp.language",
    reader=CSharpReader,
    named_argument="{}: ",
    has_folder_packages=True,
    declare=_declare,
    lexicon=_LEXICON,
    statement_ends=("", ";", "();", " {}", ",", " x;", ":"),
    has_implicit_this=True,
    index_methods=("this[]",),
    has_bare_modules=True,
    wrappers=frozenset({"Task", "ValueTask", "Nullable", "Expression"}),
    # Any package may add extension methods to an object, so only a class's static members are
    # known.
    class_members=frozenset({"Equals", "ReferenceEquals"}),
)

LANGUAGES = (CSHARP,)
