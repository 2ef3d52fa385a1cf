"""Go."""

import re
from posixpath import dirname, join

from repofill_index.languages.declarations import declare_variable
from repofill_index.languages.facts import Definition, Form
from repofill_index.languages.go.reader import GoReader
from repofill_index.languages.language import (
    ENDS_WITH_VALUE,
    ImportContext,
    Language,
    Namespace,
)
from repofill_index.languages.lexicon import C_COMMENTS, CHARACTER, DOUBLE_QUOTED, code, string


def _locate(specifier: str, importer: str, project: ImportContext) -> Namespace | None:
    """A package's namespace is its folder."""
    manifests = project.files_named("go.mod")
    modules = [(project.config(path, _module_path) or "", dirname(path)) for path in manifests]
    for module, folder in sorted(modules, key=lambda entry: -len(entry[0])):
        if f"{specifier}/".startswith(f"{module}/"):
            return Namespace(join(folder, specifier[len(module) + 1 :]).rstrip("/"))
    # Before modules, a repository's folders were imported under its three-part address.
    folder = "/".join(specifier.split("/")[3:])
    return Namespace(folder) if folder and not manifests else None


def _module_path(manifest: str) -> str:
    match = re.search(r'(?m)^module\s+"?([^\s"]+)', manifest)
    return match[1] if match else ""


def _declare(definition: Definition, head: str) -> tuple[str, str]:
    if definition.form is Form.VARIABLE:
        return declare_variable(head, end="")
    return head, head


GO = Language(
    name="go",
    family="go",
    suffixes=(".go",),
    grammar_function="tree_sitter_go.language",
    reader=GoReader,
    has_folder_packages=True,
    locate=_locate,
    declare=_declare,
    lexicon=code(*C_COMMENTS, string("`", multiline=True, skip=None), DOUBLE_QUOTED, CHARACTER),
    finished_line=ENDS_WITH_VALUE,
    enclosures=(("func f() {", "}"), ("type T struct {", "}"), ("var x = T{", "}")),
    statement_ends=("", ",", " {}", "()", ":"),
    has_package_privacy=True,
    # `x.(` starts a type assertion, which only an interface allows; those are never closed.
    object_members=frozenset(),
    module_members=frozenset(),
)

LANGUAGES = (GO,)
