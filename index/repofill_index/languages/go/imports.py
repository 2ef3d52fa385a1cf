"""Where Go finds a package. Its namespace is its folder."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from posixpath import dirname, join, normpath
from typing import NamedTuple

from repofill_index.languages.locating import (
    ImportContext,
    Libraries,
    Namespace,
    folders_above,
    nearest_first,
)

_MODULE = re.compile(r'(?m)^module\s+"?([^\s"]+)')
_REQUIRED = re.compile(r'(?m)^(?:require)?\s+"?([^\s"]+)"?\s+(v[^\s/]+)\s*(?://.*)?$')
_REPLACED = re.compile(r'(?m)^(?:replace)?\s+"?([^\s"]+)"?(?: +v\S+)? +=> +"?([^\s"]+)"? *(v\S+)?')
# A library's tests, and its files for rarer systems, would only repeat what the others declare.
_LEFT_OUT = re.compile(
    r"_(?:test|aix|android|darwin|dragonfly|\w*bsd|illumos|ios|js|plan9|solaris|wasi\w*|wasm|windows"
    r"|zos|386|arm|arm64|loong64|mips\w*|ppc\w*|riscv64|s390x)[._]"
)


class GoModule(NamedTuple):
    path: str
    sources: dict[str, str]
    """For each module that it needs, a relative folder, or its `path@version`."""


def find_libraries() -> Libraries:
    program = shutil.which("go")
    toolchain = Path(program).resolve().parent.parent if program else Path("/usr/local/go")
    workspace = os.environ.get("GOPATH", "").split(os.pathsep)[0] or "~/go"
    cache = os.environ.get("GOMODCACHE") or f"{workspace}/pkg/mod"
    return Libraries.of([Path(os.environ.get("GOROOT") or toolchain, "src")], [Path(cache)])


def is_in_package(name: str) -> bool:
    return name.endswith(".go") and not _LEFT_OUT.search(name)


def package_name(specifier: str) -> str:
    """By convention."""
    name = re.sub(r"[/.]v\d+$", "", specifier).rpartition("/")[2]
    return name.removeprefix("go-").removesuffix("-go")


def locate(specifier: str, importer: str, project: ImportContext) -> Namespace | None:
    modules = modules_near(importer, project)
    own = [(module.path, folder) for folder, module in modules.items()]
    replaced = [
        (name, join(folder, source))
        for folder, module in list(modules.items())[:1]
        for name, source in module.sources.items()
        if source.startswith(".")
    ]
    for name, folder in sorted(replaced + own, key=lambda entry: -len(entry[0])):
        target = normpath(join(folder, specifier[len(name) + 1 :]))
        target = "" if target == "." else target
        if f"{specifier}/".startswith(f"{name}/"):
            return Namespace(target)
    for folder in _library_folders(specifier, modules, project):
        if found := project.installed_folders(folder):
            return Namespace(found[0])
    # Before modules, a repository's folders were imported under its three-part address.
    folder = "/".join(specifier.split("/")[3:])
    return Namespace(folder) if folder and not modules else None


def modules_near(importer: str, project: ImportContext) -> dict[str, GoModule]:
    """By their folders, the importer's own first."""
    paths = nearest_first(project.files_named("go.mod"), importer)
    above = set(folders_above(importer))
    paths.sort(key=lambda path: dirname(path) not in above)
    found = ((dirname(path), project.config(path, _read_module)) for path in paths)
    return {folder: module for folder, module in found if module and module.path}


def _library_folders(
    specifier: str, modules: dict[str, GoModule], project: ImportContext
) -> Iterator[str]:
    if "." not in specifier.partition("/")[0]:
        yield from (join(folder, specifier) for folder in project.libraries.standard)
    for folder, module in modules.items():
        yield join(folder, "vendor", specifier)
        for name in sorted(module.sources, key=len, reverse=True):
            if f"{specifier}/".startswith(f"{name}/"):
                # The cache spells a capital so, for file systems that ignore case.
                spelled = re.sub("[A-Z]", lambda c: f"!{c[0].lower()}", module.sources[name])
                for cache in project.libraries.packages:
                    yield f"{cache}/{spelled}{specifier[len(name) :]}"


def _read_module(manifest: str) -> GoModule:
    sources = {name: f"{name}@{version}" for name, version in _REQUIRED.findall(manifest)}
    for name, source, version in _REPLACED.findall(manifest):
        sources[name] = f"{source}@{version}" if version else source
    declared = _MODULE.search(manifest)
    return GoModule(declared[1] if declared else "", sources)
