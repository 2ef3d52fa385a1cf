"""Resolves Rust's module paths to files.

A specifier is `crate`, `super`, `./` and the path of a child module, `=` and the value of a
`#[path]` attribute, or the name of a crate.
"""

from posixpath import basename, dirname, join, normpath

from repofill_index.languages.locating import ImportContext, first_file
from repofill_index.languages.rust.cargo import crate_root

_ROOT_FILES = ("lib.rs", "main.rs")
# Each file directly in one of these folders is a crate of its own.
_TARGET_FOLDERS = ("bin", "tests", "examples", "benches")


def locate(specifier: str, importer: str, project: ImportContext) -> str | None:
    if specifier == "crate":
        return own_root(importer, project)
    if specifier == "super":
        return _parent(importer, project)
    if specifier.startswith("="):
        return first_file([normpath(join(dirname(importer), specifier[1:]))], project)
    if specifier.startswith("./"):
        folders = (importer.removesuffix(".rs"), dirname(importer))
        targets = [join(folder, specifier[2:]) for folder in folders]
        return first_file([t + end for t in targets for end in (".rs", "/mod.rs")], project)
    return crate_root(specifier, importer, project)


def _parent(path: str, project: ImportContext) -> str | None:
    if basename(path) in _ROOT_FILES:
        return None
    folder = dirname(dirname(path)) if basename(path) == "mod.rs" else dirname(path)
    inside = [join(folder, name) for name in ("mod.rs", *_ROOT_FILES)]
    return first_file([each for each in (*inside, f"{folder}.rs") if each != path], project)


def own_root(path: str, project: ImportContext) -> str:
    seen = {path}
    while (parent := _parent(path, project)) and parent not in seen:
        is_target = basename(dirname(path)) in _TARGET_FOLDERS
        if is_target and basename(parent) not in ("mod.rs", *_ROOT_FILES):
            break
        seen.add(path := parent)
    return path
