"""Resolves imports to files, as TypeScript and Node do."""

import re
from collections.abc import Iterator
from itertools import chain
from posixpath import dirname, join, normpath, splitext

from repofill_index.languages.locating import ImportContext, first_file, is_installed
from repofill_index.languages.typescript.packages import (
    exported_targets,
    manifest_in,
    package_folders,
    private_targets,
    split_package,
    strings_in,
)
from repofill_index.languages.typescript.tsconfig import mapped_targets

SUFFIXES = (
    ".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".d.mts", ".mjs", ".cts", ".d.cts", ".cjs",
    ".vue", ".svelte",
)  # fmt: skip
_OUTPUT_FOLDER = re.compile(r"(?<![^/])(?:dist|build|out|lib)(?:/(?:esm|cjs|types))?(?=/)")


def locate(specifier: str, importer: str, project: ImportContext) -> str | None:
    found = (_module_file(target, project) for target in _targets(specifier, importer, project))
    path = next(filter(None, found), None)
    # For a JavaScript importer, prefer the repository's source, which has more than its `.d.ts`.
    if path and path.endswith(".d.ts") and importer.endswith("js") and not is_installed(path):
        return first_file([path.removesuffix(".d.ts") + ".js", path], project)
    return path


def _targets(specifier: str, importer: str, project: ImportContext) -> Iterator[str]:
    if specifier.startswith("."):
        yield join(dirname(importer), specifier)
        return
    if not is_installed(importer):
        yield from mapped_targets(specifier, importer, project)
    if specifier.startswith("#"):
        yield from private_targets(specifier, importer, project)
        return
    name, rest = split_package(specifier.replace("node:", "node/"))
    for folder in package_folders(name, importer, project) if name else ():
        yield from exported_targets(folder, rest, project)
        yield join(folder, rest)
        if not is_installed(folder):
            yield join(folder, "src", rest)
    # Node's own modules may be named without `node:`.
    if not rest and name.isalpha():
        yield from (join(each, name) for each in package_folders("node", importer, project))


def _module_file(target: str, project: ImportContext) -> str | None:
    target = normpath(target)
    target = "" if target == "." else target
    entries = (normpath(join(target, entry)) for entry in _entry_points(target, project))
    found = (_with_suffix(each, project) for each in chain([target], entries))
    return next(filter(None, found), None)


def _with_suffix(target: str, project: ImportContext) -> str | None:
    stem, suffix = splitext(target)
    if suffix in SUFFIXES and not is_installed(target) and project.has_file(target):
        return target
    # TypeScript sources import each other by the names of their compiled files.
    stem = stem.removesuffix(".d") if suffix in SUFFIXES else target
    # Build output is not indexed, so also try the source file that it was compiled from.
    mirrored = stem if is_installed(stem) else _OUTPUT_FOLDER.sub("src", stem, 1)
    stems = dict.fromkeys((stem, target, mirrored))
    return first_file((each + suffix for each in stems for suffix in SUFFIXES), project)


def _entry_points(folder: str, project: ImportContext) -> Iterator[str]:
    manifest = manifest_in(folder, project)
    yield from strings_in([manifest.get(key) for key in ("types", "typings", "main", "module")])
    yield "index"
    if manifest:
        name = str(manifest.get("name")).rpartition("/")[2]
        yield from ("src/index", f"src/{name}", f"src/{name.capitalize()}")
