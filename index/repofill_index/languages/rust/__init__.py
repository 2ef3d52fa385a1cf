"""Rust."""

import re

from repofill_index.languages.declarations import declare_variable
from repofill_index.languages.facts import CLASS_FORMS, Definition, Form
from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import (
    CHARACTER_OR_NAME,
    NESTING_C_COMMENTS,
    generic_code,
    string,
)
from repofill_index.languages.rust.cargo import find_libraries
from repofill_index.languages.rust.import_style import RustImports
from repofill_index.languages.rust.imports import locate
from repofill_index.languages.rust.name_rules import RustNames
from repofill_index.languages.rust.reader import RustReader
from repofill_index.languages.rust.results import RustResults
from repofill_index.languages.rust.visibility import has_visibility_in_trait

_RAW_STRING = string(
    lambda opener: opener[::-1],
    r'(?:(?<=\br)|(?<=\b[bc]r))#*"',
    starts='#"',
    multiline=True,
    skip=None,
)
_LEXICON = generic_code(
    *NESTING_C_COMMENTS, _RAW_STRING, string('"', multiline=True), CHARACTER_OR_NAME
)


def _declare(definition: Definition, head: str) -> tuple[str, str]:
    head = re.sub(r"\bpub(?:\([^)]*\))? |#\[[^\]]*\] ?", "", head)
    plain = head.partition(" where ")[0].rstrip(";, ")
    if definition.form in CLASS_FORMS:
        return (head, head) if head.endswith(";") else (plain, plain)
    if definition.form is Form.FUNCTION:
        return f"{head.rstrip(';, ')};", f"{plain};"
    if definition.form is Form.ALIAS:
        return head, head
    return declare_variable(head, ";" if head.startswith(("const ", "static ")) else ",")


def _compiles(source: str) -> bool:
    return not has_visibility_in_trait(RUST.parse(RUST.parsable(source)).root_node)


# Rust sets no `object_members`, because traits and macros can add members to anything.
RUST: Language = Language(
    name="rust",
    family="rust",
    suffixes=(".rs",),
    grammar_function="tree_sitter_rust.language",
    reader=RustReader,
    name_rules=RustNames(),
    results=RustResults(),
    locate=locate,
    import_style=RustImports(),
    find_libraries=find_libraries,
    declare=_declare,
    compiles=_compiles,
    lexicon=_LEXICON,
    accessors=(".", "::"),
    statement_ends=("", ";", ",", " {}", " => 0,", " = x {}"),
    this="self",
    has_bare_modules=True,
    wrappers=frozenset(
        {"Box", "Rc", "Arc", "Cow", "Pin", "Ref", "RefMut", "MutexGuard", "Option", "Result"}
        | {"RwLockReadGuard", "RwLockWriteGuard", "Lazy", "LazyLock"}
    ),
)

LANGUAGES = (RUST,)
