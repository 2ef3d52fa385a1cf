"""Java."""

import re

from repofill_index.languages.declarations import declare_variable
from repofill_index.languages.facts import CALLABLE_FORMS, Definition, Form
from repofill_index.languages.java.import_style import JavaImports
from repofill_index.languages.java.name_rules import JavaNames
from repofill_index.languages.java.reader import JavaReader
from repofill_index.languages.java.results import JavaResults
from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import (
    C_COMMENTS,
    CHARACTER,
    DOUBLE_QUOTED,
    TRIPLE_QUOTES,
    generic_code,
)

_OMITTED_MODIFIERS = re.compile(
    r"@(?!interface)[\w.]+(?:\((?:[^()]|\([^()]*\))*\))? ?"
    r"|\b(?:public|final|synchronized|transient|volatile|native|default) "
)
_OBJECT_MEMBERS = frozenset(
    {"equals", "hashCode", "toString", "getClass", "notify", "notifyAll", "wait", "clone"}
    | {"finalize", "new", "super"}
)


def _declare(definition: Definition, head: str) -> tuple[str, str]:
    head = _OMITTED_MODIFIERS.sub("", head).rstrip("; ")
    if definition.form is Form.CLASS:
        return head, re.split(r" (?:extends|implements) (?![^<]*>)", head)[0]
    if definition.form in CALLABLE_FORMS:
        return f"{head};", head.partition(" throws ")[0] + ";"
    if head.partition("(")[0] == definition.name:
        return f"{definition.name},", f"{definition.name},"
    return declare_variable(head)


JAVA = Language(
    name="java",
    family="java",
    suffixes=(".java",),
    grammar_function="tree_sitter_java.language",
    reader=JavaReader,
    name_rules=JavaNames(),
    results=JavaResults(),
    has_folder_packages=True,
    import_style=JavaImports(),
    declare=_declare,
    lexicon=generic_code(*C_COMMENTS, TRIPLE_QUOTES[0], DOUBLE_QUOTED, CHARACTER),
    accessors=(".", "::"),
    statement_ends=("", ";", "();", " {}", " x;", ":"),
    has_implicit_this=True,
    has_bare_modules=True,
    object_members=_OBJECT_MEMBERS,
    class_members=_OBJECT_MEMBERS | {"class", "this"},
)

LANGUAGES = (JAVA,)
