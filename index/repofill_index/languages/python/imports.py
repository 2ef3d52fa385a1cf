"""Where Python finds a module, without knowing how the program is started."""

import os
import sys
from collections.abc import Iterable
from glob import escape
from posixpath import basename, dirname, join

from repofill_index.languages.language import (
    Guess,
    ImportContext,
    first_file,
    is_installed,
    nearest_first,
)

_ENVIRONMENTS = (".venv", "venv")
_SITE_PACKAGES = ("lib/python*/site-packages", "Lib/site-packages")


def locate(specifier: str, importer: str, project: ImportContext) -> str | Guess | None:
    """The module's file. For a package without one, the `__init__.py` that it would have."""
    name = specifier.lstrip(".")
    relative = name.replace(".", "/")
    if dots := len(specifier) - len(name):
        folder = importer
        for _ in range(dots):
            folder = dirname(folder)
        target = join(folder, relative) if relative else folder
        return _module_file(target, project) or _bare_package(target, project)
    roots = [] if is_installed(importer) else _roots(relative, importer, project)
    on_path = [root for root in roots if _is_on_path(root, importer, project)]
    if found := _first_module((join(root, relative) for root in on_path), project):
        return found
    if name.partition(".")[0] in sys.stdlib_module_names:
        return None
    if found := _first_module(_installed_targets(relative, project), project):
        return found
    bare = (_bare_package(join(root, relative), project) for root in on_path)
    guess = _first_module((join(root, relative) for root in roots), project)
    guess = guess or next(filter(None, bare), None)
    return Guess(guess) if guess else None


def submodules(path: str, project: ImportContext) -> Iterable[str]:
    if not basename(path).startswith("__init__."):
        return ()
    entries = project.folder_entries(dirname(path))
    names = {entry.removesuffix(".py").removesuffix(".pyi") for entry in entries}
    return sorted(name for name in names if name.isidentifier() and not name.startswith("__"))


def _roots(relative: str, importer: str, project: ImportContext) -> list[str]:
    """The folders that hold something of that name, and that a script could put on the path."""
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
    return next(filter(None, (_module_file(target, project) for target in targets)), None)


def _installed_targets(relative: str, project: ImportContext) -> Iterable[str]:
    active = os.environ.get("VIRTUAL_ENV")
    top, slash, rest = relative.partition("/")
    for environment in (*_ENVIRONMENTS, *([escape(active)] if active else [])):
        for layout in _SITE_PACKAGES:
            for folder in project.installed_folders(f"{environment}/{layout}"):
                yield f"{folder}/{top}-stubs{slash}{rest}"
                yield f"{folder}/{relative}"


def _module_file(target: str, project: ImportContext) -> str | None:
    # An installed stub says more than its source; the repository's own source is what is edited.
    suffixes = (".pyi", ".py") if is_installed(target) else (".py", ".pyi")
    paths = (stem + suffix for stem in (join(target, "__init__"), target) for suffix in suffixes)
    return first_file(paths, project)


def _bare_package(target: str, project: ImportContext) -> str | None:
    return join(target, "__init__.py") if project.folder_entries(target) else None
