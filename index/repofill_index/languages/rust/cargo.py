"""Resolves a crate's name to its source, by reading Cargo's manifests."""

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from posixpath import dirname, join, normpath
from typing import Any

from repofill_index.languages.locating import (
    ImportContext,
    Libraries,
    first_file,
    folders_above,
    is_installed,
    table_in,
)

STANDARD_CRATES = ("std", "core", "alloc")

_KINDS = ("dependencies", "dev-dependencies", "build-dependencies")
_RUST_SRC = "lib/rustlib/src/rust/library"

_Table = dict[str, Any]


def find_libraries() -> Libraries:
    rustup = Path(os.environ.get("RUSTUP_HOME") or "~/.rustup").expanduser()
    cargo = Path(os.environ.get("CARGO_HOME") or "~/.cargo").expanduser()
    named = filter(None, [os.environ.get("RUST_SRC_PATH")])
    # Sort in reverse, so that `stable` comes before `nightly`, and a newer version before an older.
    toolchains = sorted(rustup.glob(f"toolchains/*/{_RUST_SRC}"), reverse=True)
    standard = [*map(Path, named), *toolchains, Path("/usr", _RUST_SRC)]
    return Libraries.of(standard, [*cargo.glob("registry/src/*"), cargo / "git/checkouts"])


def crate_root(name: str, importer: str, project: ImportContext) -> str | None:
    """The root file of the library that code in `importer` knows by that name."""
    if name in STANDARD_CRATES:
        roots = (f"{folder}/{name}/src/lib.rs" for folder in project.libraries.standard)
        return first_file(roots, project)
    for folder in _crate_folders(name, importer, project):
        path = str(table_in(_manifest(folder, project), "lib").get("path", "src/lib.rs"))
        if found := first_file([normpath(join(folder, path))], project):
            return found
    return None


def crate_name(path: str, project: ImportContext) -> str:
    """The library name of the package that holds the file."""
    return _library_name(_own_manifest(path, project))


def depends_on(name: str, path: str, project: ImportContext) -> bool:
    return name in _dependencies(_own_manifest(path, project))


def _own_manifest(path: str, project: ImportContext) -> _Table:
    return next(filter(None, (_manifest(each, project) for each in folders_above(path))), {})


def _crate_folders(name: str, importer: str, project: ImportContext) -> Iterator[str]:
    package, folder, wanted = name, "", _Table()
    # A dependency with `workspace = true` gets its details from the workspace's manifest above.
    for above in folders_above(importer):
        if entry := _dependencies(_manifest(above, project)).get(name):
            folder, wanted = above, wanted | entry
            package = str(wanted.get("package", entry["key"]))
            if not entry.get("workspace"):
                break
    if isinstance(wanted.get("path"), str):
        yield normpath(join(folder, wanted["path"]))
    for path in () if is_installed(importer) else project.files_named("Cargo.toml"):
        manifest = _manifest(dirname(path), project)
        is_named = wanted and table_in(manifest, "package").get("name") == package
        if is_named or (_library_name(manifest) == name and "package" not in wanted):
            yield dirname(path)
    if wanted and re.fullmatch(r"[\w-]+", package):
        yield from project.installed_folders(f"vendor/{package}")
        yield from _downloaded(package, str(wanted.get("version", "")), project)


def _downloaded(package: str, version: str, project: ImportContext) -> list[str]:
    """The folders of a package's downloaded versions that are compatible, the newest first."""
    compatible = re.match(r"[\^~= ]*(0\.\d+|\d+)", version)
    start = f"{compatible[1]}." if compatible else "[0-9]"
    in_registry, in_git = [f"{package}-{start}*"], [f"{package}-*/*/{package}", f"{package}-*/*"]
    found = []
    for folder in project.libraries.packages:
        patterns = in_git if folder.endswith("/checkouts") else in_registry
        found += project.installed_folders(folder, *patterns)
    return sorted(found, key=lambda each: [-int(n) for n in re.findall(r"(?<=[-.])\d+", each)[-3:]])


def _dependencies(manifest: _Table) -> dict[str, _Table]:
    """A manifest's dependencies of all kinds, by the names that code uses for them."""
    targets = table_in(manifest, "target")
    by_target = (table_in(targets, key) for key in targets)
    holders = [table_in(manifest, "workspace"), *by_target, manifest]
    found: dict[str, _Table] = {}
    for table in (table_in(holder, kind) for holder in holders for kind in _KINDS):
        for key, entry in table.items():
            details = entry if isinstance(entry, dict) else {"version": entry}
            name = key.replace("-", "_")
            found[name] = found.get(name, {}) | details | {"key": key}
    return found


def _library_name(manifest: _Table) -> str:
    name = table_in(manifest, "lib").get("name") or table_in(manifest, "package").get("name", "")
    return str(name).replace("-", "_")


def _manifest(folder: str, project: ImportContext) -> _Table:
    return project.config(join(folder, "Cargo.toml"), tomllib.loads) or {}
