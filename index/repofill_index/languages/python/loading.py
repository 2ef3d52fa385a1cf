"""Finds which imports and names Python evaluates while it loads a module."""

import re
from collections.abc import Iterator
from posixpath import join

from tree_sitter import Node

from repofill_index.languages.import_style import Load, Loaded
from repofill_index.languages.locating import Guess, ImportContext, folders_above, is_installed
from repofill_index.languages.nodes import ancestors, child_of_type, text_of
from repofill_index.languages.python.imports import locate, submodules

IMPORTS = ("import_statement", "import_from_statement")

_TYPE_CHECKING = re.compile(r"(?:\w+\.)?TYPE_CHECKING")
_MAIN = re.compile(r"""__name__ *== *["']__main__["']""")
_COMPOUND = re.compile(r"block|(?:if|try|with|for)_statement|\w+_clause|(?:class|decorated)_def")
_LAZY_ANNOTATIONS = re.compile(rb"(?m)^from __future__ import[\s(\w,]*\bannotations\b")


def loads(root: Node) -> Iterator[Load]:
    for node in root.named_children:
        if node.type == "import_statement":
            yield from (Load(name, (), node.start_byte) for name in _imported_names(node))
        elif node.type == "import_from_statement":
            names = ["*"] if child_of_type(node, "wildcard_import") else _imported_names(node)
            yield Load(text_of(node.child_by_field_name("module_name")), names, node.start_byte)
        elif _COMPOUND.match(node.type) and not _is_guarded(node, _TYPE_CHECKING, _MAIN):
            yield from loads(node)


def loaded_by(load: Load, importer: str, project: ImportContext) -> Iterator[Loaded]:
    """The files that an import runs: the module, its packages, and any imported submodules."""
    found = locate(load.specifier, importer, project)
    path = found.path if isinstance(found, Guess) else found
    if path is None or is_installed(path):
        return
    started = packages_around(importer, project)
    inner = set(load.members).intersection(submodules(path, project))
    names = [name for name in load.members if name not in inner]
    if names or path not in started:
        yield Loaded(path, names)
    yield from (Loaded(each) for each in packages_around(path, project) if each not in started)
    for name in sorted(inner):
        yield from loaded_by(Load(f".{name}"), path, project)


def packages_around(path: str, project: ImportContext) -> list[str]:
    """The `__init__.py` files above a path, which start to run before the file itself."""
    files = (join(folder, "__init__.py") for folder in folders_above(path))
    return list(filter(project.has_file, files))


def is_for_type_checking(node: Node) -> bool:
    return any(_is_guarded(each, _TYPE_CHECKING) for each in ancestors(node))


def is_for_scripts(statement: Node) -> bool:
    return any(_is_guarded(each, _MAIN) for each in statement.named_children)


def is_evaluated(use: Node, source: bytes) -> bool:
    """Whether a name is evaluated at run time, and not just read by a type checker."""
    around = list(ancestors(use))
    annotation = next((each for each in reversed(around) if each.type == "type"), None)
    if annotation and annotation.parent:
        scopes = (each.type for each in around if each.type.endswith("_definition"))
        is_in_function = next(scopes, "") == "function_definition"
        is_local = is_in_function and annotation.parent.type == "assignment"
        is_alias = annotation.parent.type == "type_alias_statement"
        if is_local or is_alias or _LAZY_ANNOTATIONS.search(source):
            return False
    return not is_for_type_checking(use)


def _is_guarded(block: Node, *conditions: re.Pattern[str]) -> bool:
    holder = block.parent if block.type == "block" else None
    condition = text_of(holder.child_by_field_name("condition")) if holder else ""
    return any(each.fullmatch(condition) for each in conditions)


def _imported_names(statement: Node) -> list[str]:
    items = statement.children_by_field_name("name")
    return [text_of(item.child_by_field_name("name") or item) for item in items]
