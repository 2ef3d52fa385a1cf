"""Resolves Python's imports to files, without knowing how the program is started."""

import sys
from collections.abc import Iterable
from posixpath import basename, dirname, join

from repofill_index.languages.locating import (
    Guess,
    ImportContext,
    first_file,
    folders_above,
    is_installed,
    nearest_first,
)
from repofill_index.languages.python.environments import site_packages
from repofill_index.languages.python.fixtures import CONFTEST_PREFIX, conftest_with

# Modules whose stubs are not read. They hold mostly special forms, which the reader knows already.
_LANGUAGE_MODULES = (
    "typing",
    "typing_extensions",
    "collections.abc",
    "builtins",
    "_typeshed",
    "abc",
)


def locate(specifier: str, importer: str, project: ImportContext) -> str | Guess | None:
    """The module's file. For a package without one, the `__init__.py` that it would have."""
    if specifier.startswith(CONFTEST_PREFIX):
        return conftest_with(specifier.removeprefix(CONFTEST_PREFIX), importer, project)
    name = specifier.lstrip(".")
    relative = name.replace(".", "/")
    if dots := len(specifier) - len(name):
        folder = importer
        for _ in range(dots):
            folder = dirname(folder)
        targets = [join(each, relative).rstrip("/") for each in _portions(folder, project)]
        return _first_module(targets, project) or _bare_package(targets, project)
    roots = [] if is_installed(importer) else _roots(relative, importer, project)
    on_path = [root for root in roots if _is_on_path(root, importer, project)]
    if found := _first_module((join(root, relative) for root in on_path), project):
        return found
    if name in _LANGUAGE_MODULES:
        return None
    installed = list(_installed_targets(relative, importer, project))
    if found := _first_module(installed, project):
        return found
    guess = _first_module((join(root, relative) for root in roots), project)
    spread = [root for root in roots if _portions(join(root, relative), project)[1:]]
    guess = guess or _bare_package((join(root, relative) for root in on_path + spread), project)
    if _is_standard(relative) or not guess:
        return _bare_package(installed, project)
    return Guess(guess)


def submodules(path: str, project: ImportContext) -> Iterable[str]:
    if not basename(path).startswith("__init__."):
        return ()
    portions = _portions(dirname(path), project)
    entries = (entry for folder in portions for entry in project.folder_entries(folder))
    names = {entry.removesuffix(".py").removesuffix(".pyi") for entry in entries}
    return sorted(name for name in names if name.isidentifier() and not name.startswith("__"))


def _roots(relative: str, importer: str, project: ImportContext) -> list[str]:
    """The folders that hold a module or package of that name, and that could be on `sys.path`."""
    top, _, rest = relative.partition("/")
    files = [] if rest else project.files_named(f"{top}.py") + project.files_named(f"{top}.pyi")
    roots = {dirname(path) for path in files + project.folders_named(top) if path != importer}
    return [
        root
        for root in nearest_first(roots, importer)
        if rest or importer.startswith(f"{root}/") or not _is_package(root, project)
    ]


def _is_on_path(root: str, importer: str, project: ImportContext) -> bool:
    is_usual = basename(root) in ("", "src") or importer.startswith(f"{root}/")
    return is_usual and not _is_package(root, project)


def _is_package(folder: str, project: ImportContext) -> bool:
    return bool(folder) and project.has_file(join(folder, "__init__.py"))


def _first_module(targets: Iterable[str], project: ImportContext) -> str | None:
    return first_file((path for target in targets for path in _module_files(target)), project)


def _portions(folder: str, project: ImportContext) -> list[str]:
    """A package's folders: several if it is a namespace package spread over source roots."""
    if not folder or is_installed(folder) or not _is_namespace(folder, project):
        return [folder]
    named = (each for each in project.folders_named(basename(folder)) if each != folder)
    others = (each for each in named if _share_a_name(folder, each, project))
    return [folder, *(each for each in others if _is_namespace(each, project))]


def _is_namespace(folder: str, project: ImportContext) -> bool:
    path = join(folder, "__init__.py")
    return not project.has_file(path) or bool(project.config(path, _extends_path))


def _extends_path(text: str) -> bool:
    """Whether an `__init__.py` says that its package is one part of a namespace package."""
    return "extend_path(" in text or "declare_namespace(" in text


def _share_a_name(folder: str, other: str, project: ImportContext) -> bool:
    """Whether two folders have one dotted name, under roots that are siblings or projects."""
    for roots in zip(folders_above(folder), folders_above(other), strict=False):
        if not any(_is_package(root, project) for root in roots) and (
            (all(roots) and dirname(roots[0]) == dirname(roots[1]))
            or all(_is_source_root(root, project) for root in roots)
        ):
            return True
        if basename(roots[0]) != basename(roots[1]):
            break
    return False


def _is_source_root(folder: str, project: ImportContext) -> bool:
    manifests = (join(folder, name) for name in ("pyproject.toml", "setup.py", "setup.cfg"))
    return basename(folder) in ("", "src") or any(map(project.has_file, manifests))


def _is_standard(relative: str) -> bool:
    return relative.partition("/")[0] in sys.stdlib_module_names


def _installed_targets(relative: str, importer: str, project: ImportContext) -> Iterable[str]:
    if _is_standard(relative):
        yield from (f"{folder}/{relative}" for folder in project.libraries.standard)
        return
    top, slash, rest = relative.partition("/")
    for folder in filter(None, site_packages(importer, project)):
        yield f"{folder}/{top}-stubs{slash}{rest}"
        yield f"{folder}/{relative}"


def _module_files(target: str) -> Iterable[str]:
    # Prefer a library's stub, which has the types, but the repository's source, which gets edited.
    suffixes = (".pyi", ".py") if is_installed(target) else (".py", ".pyi")
    return (stem + suffix for stem in (join(target, "__init__"), target) for suffix in suffixes)


def _bare_package(targets: Iterable[str], project: ImportContext) -> str | None:
    folders = filter(project.folder_entries, targets)
    return next((join(each, "__init__.py") for each in folders), None)
