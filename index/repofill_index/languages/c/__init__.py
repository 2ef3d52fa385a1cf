"""C and C++."""

import re
from dataclasses import replace
from posixpath import basename, dirname, join, normpath

from repofill_index.languages.c.macros import without_macros
from repofill_index.languages.c.reader import CReader
from repofill_index.languages.declarations import declare_variable, shorten_defaults
from repofill_index.languages.facts import CALLABLE_FORMS, Definition, Form
from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import (
    C_COMMENTS,
    CHARACTER,
    DOUBLE_QUOTED,
    code,
    generic_code,
    string,
)
from repofill_index.languages.locating import ImportContext, nearest_first

_RAW_STRING = string(
    lambda opener: f'){opener[1:-1]}"', r'(?<=R)"\w{0,16}\(', starts='"', multiline=True, skip=None
)
_LITERALS = (*C_COMMENTS, _RAW_STRING, DOUBLE_QUOTED, CHARACTER)
_OMITTED_MODIFIERS = re.compile(r"\b(?:extern|inline|explicit|constexpr|mutable) |\[\[.*?\]\] ?")
_OMITTED_IN_BRIEF = re.compile(r"\bvirtual | (?:override|final|noexcept)\b| ?= ?[^,()]+(?=[,)]|$)")


def _locate(specifier: str, importer: str, project: ImportContext) -> str | None:
    """Finds an included file. The include paths are unknown, so any matching path will do."""
    beside = normpath(join(dirname(importer), specifier))
    if project.has_file(beside):
        return beside
    paths = project.files_named(basename(specifier))
    fitting = [path for path in paths if f"/{path}".endswith(f"/{specifier.lstrip('./')}")]
    return next(iter(nearest_first(fitting, importer)), None)


def _declare(definition: Definition, head: str) -> tuple[str, str]:
    head = _OMITTED_MODIFIERS.sub("", head).rstrip("; ")
    if head.startswith("#"):
        return head, head
    if definition.form is Form.CLASS:
        return head, re.split(r"(?<!:):(?!:)", head)[0].rstrip()
    if definition.form in CALLABLE_FORMS:
        return f"{shorten_defaults(head)};", f"{_OMITTED_IN_BRIEF.sub('', head)};"
    if definition.form is Form.ALIAS:
        return f"{head};", f"{head};"
    return declare_variable(head, "," if head.partition("=")[0].strip() == definition.name else ";")


C = Language(
    name="c",
    family="c",
    suffixes=(".c",),
    grammar_function="tree_sitter_c.language",
    reader=CReader,
    locate=_locate,
    declare=_declare,
    lexicon=code(*_LITERALS),
    rewrite=without_macros,
    accessors=(".", "->"),
    index_methods=("operator[]",),
    statement_ends=("", ";", " {}", ",", ":", " x;"),
    object_members=frozenset(),
)
# A header may be either language, and C++'s grammar reads nearly all of C.
CPP = replace(
    C,
    name="cpp",
    suffixes=(
        ".cpp", ".cc", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tpp",
        ".cu", ".cuh", ".ino",
    ),
    editor_ids={".h": "c", ".cu": "cuda-cpp", ".cuh": "cuda-cpp"},
    lexicon=generic_code(*_LITERALS),
    grammar_function="tree_sitter_cpp.language",
    accessors=(".", "->", "::"),
    has_implicit_this=True,
    wrappers=frozenset(
        {"unique_ptr", "shared_ptr", "optional", "scoped_refptr", "reference_wrapper"}
    ),
    object_members=frozenset({"operator", "template"}),
)  # fmt: skip

LANGUAGES = (C, CPP)
