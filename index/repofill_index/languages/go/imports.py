"""Resolves Go's import paths to packages. A package's namespace is its folder."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from posixpath import dirname, join, normpath, relpath
from typing import NamedTuple

from repofill_index.languages.locating import (
    ImportContext,
    Libraries,
    Namespace,
    first_file,
    folders_above,
    nearest_first,
)

_MODULE = re.compile(r'(?m)^module\s+"?([^\s"]+)')
_REQUIRED = re.compile(r'(?m)^(?:require)?\s+"?([^\s"]+)"?\s+(v[^\s/]+)\s*(?://.*)?$')
_REPLACED = re.compile(r'(?m)^(?:replace)?\s+"?([^\s"]+)"?(?: +v\S+)? +=> +"?([^\s"]+)"? *(v\S+)?')
# Library files that are not read: tests, and variants for rarer systems, which repeat declarations.
_SKIPPED_FILE = re.compile(
    r"_(?:test|aix|android|darwin|dragonfly|\w*bsd|illumos|ios|js|plan9|solaris|wasi\w*|wasm|windows"
    r"|zos|386|arm|arm64|loong64|mips\w*|ppc\w*|riscv64|s390x)[._]"
)


class GoModule(NamedTuple):
    path: str
    sources: dict[str, str]
    """For each required module, its relative folder or its `path@version`."""


def find_libraries() -> Libraries:
    program = shutil.which("go")
    toolchain = Path(program).resolve().parent.parent if program else Path("/usr/local/go")
    workspace = os.environ.get("GOPATH", "").split(os.pathsep)[0] or "~/go"
    cache = os.environ.get("GOMODCACHE") or f"{workspace}/pkg/mod"
    return Libraries.of([Path(os.environ.get("GOROOT") or toolchain, "src")], [Path(cache)])


def is_in_package(name: str) -> bool:
    return name.endswith(".go") and not _SKIPPED_FILE.search(name)


def package_name(specifier: str) -> str:
    """The name that a package has by convention: the last part of its path, without a version."""
    name = re.sub(r"[/.]v\d+$", "", specifier).rpartition("/")[2]
    return name.removeprefix("go-").removesuffix("-go")


def locate(specifier: str, importer: str, project: ImportContext) -> Namespace | None:
    modules = modules_near(importer, project)
    for name, folder in sorted(_local_modules(modules), key=lambda entry: -len(entry[0])):
        if _is_within(specifier, name):
            return Namespace(_normal(join(folder, specifier[len(name) + 1 :])))
    for folder in _library_folders(specifier, modules, project):
        if found := project.installed_folders(folder):
            return Namespace(found[0])
    # Without a go.mod, a repository's folders are imported under its `host/owner/name` prefix.
    folder = "/".join(specifier.split("/")[3:])
    return Namespace(folder) if folder and not modules else None


def import_paths(package: str, importer: str, project: ImportContext) -> Iterator[str]:
    """The import paths of one of the repository's folders, by the innermost module around it."""
    local = _local_modules(modules_near(importer, project))
    around = [(name, top) for name, top in local if not top or _is_within(package, top)]
    innermost = max((top for _, top in around), key=len, default="")
    rest = package.removeprefix(innermost).lstrip("/")
    return (f"{name}/{rest}".rstrip("/") for name, top in around if top == innermost)


def is_required(specifier: str, importer: str, project: ImportContext) -> bool:
    """Whether the importer's module, or a workspace around it, requires the package's module."""
    modules = modules_near(importer, project)
    own = next((modules[folder] for folder in folders_above(importer) if folder in modules), None)
    if own is None or _workspace_of(importer, project):
        return True
    known = [*own.sources, *(each.path for each in modules.values())]
    holder = max((name for name in known if _is_within(specifier, name)), key=len, default=None)
    return holder == own.path or holder in own.sources


def modules_near(importer: str, project: ImportContext) -> dict[str, GoModule]:
    """The modules by folder, the importer's own first, with its workspace's `replace` applied."""
    paths = nearest_first(project.files_named("go.mod"), importer)
    above = set(folders_above(importer))
    paths.sort(key=lambda path: dirname(path) not in above)
    found = ((dirname(path), project.config(path, _read_module)) for path in paths)
    modules = {folder: module for folder, module in found if module and module.path}
    path = _workspace_of(importer, project)
    if path and modules and (workspace := project.config(path, _read_module)):
        folder, own = next(iter(modules.items()))
        back = relpath(f"/{dirname(path)}", f"/{folder}")
        replaced = {
            name: join(back, source) if source.startswith(".") else source
            for name, source in workspace.sources.items()
        }
        modules[folder] = own._replace(sources=own.sources | replaced)
    return modules


def _workspace_of(importer: str, project: ImportContext) -> str | None:
    return first_file((join(folder, "go.work") for folder in folders_above(importer)), project)


def _local_modules(modules: dict[str, GoModule]) -> list[tuple[str, str]]:
    """The path and the folder of each module that the importer finds in the repository."""
    replaced = [
        (name, _normal(join(folder, source)))
        for folder, module in list(modules.items())[:1]
        for name, source in module.sources.items()
        if source.startswith(".")
    ]
    return replaced + [(module.path, folder) for folder, module in modules.items()]


def _is_within(path: str, top: str) -> bool:
    return f"{path}/".startswith(f"{top}/")


def _normal(folder: str) -> str:
    return "" if normpath(folder) == "." else normpath(folder)


def _library_folders(
    specifier: str, modules: dict[str, GoModule], project: ImportContext
) -> Iterator[str]:
    if "." not in specifier.partition("/")[0]:
        yield from (join(folder, specifier) for folder in project.libraries.standard)
    for folder, module in modules.items():
        yield join(folder, "vendor", specifier)
        for name in sorted(module.sources, key=len, reverse=True):
            if _is_within(specifier, name):
                # The module cache writes a capital as `!` and a small letter, for file systems that
                # ignore case.
                spelled = re.sub("[A-Z]", lambda c: f"!{c[0].lower()}", module.sources[name])
                for cache in project.libraries.packages:
                    yield f"{cache}/{spelled}{specifier[len(name) :]}"


def _read_module(manifest: str) -> GoModule:
    sources = {name: f"{name}@{version}" for name, version in _REQUIRED.findall(manifest)}
    for name, source, version in _REPLACED.findall(manifest):
        sources[name] = f"{source}@{version}" if version else source
    declared = _MODULE.search(manifest)
    return GoModule(declared[1] if declared else "", sources)
