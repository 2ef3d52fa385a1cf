"""Where TypeScript and Node find a module."""

import json
import re
from collections.abc import Iterator
from glob import escape
from posixpath import dirname, join, normpath, splitext
from typing import Any

from repofill_index.languages.language import (
    ImportContext,
    first_file,
    is_installed,
)

# A chain of `extends` is two or three long; this also ends a cycle.
MAX_CONFIG_CHAIN = 5

_SUFFIXES = (".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".d.mts", ".mjs", ".cts", ".cjs")
_OUTPUT_FOLDER = re.compile(r"(?<![^/])(?:dist|build|out|lib)(?:/(?:esm|cjs|types))?(?=/)")
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_COMMENT_OR_STRING = re.compile(f"({_STRING})|{_COMMENT}")


def locate(specifier: str, importer: str, project: ImportContext) -> str | None:
    folder = dirname(importer)
    if specifier.startswith("."):
        return _module_file(join(folder, specifier), project)
    for finder in (_mapped_targets, _workspace_targets, _installed_targets):
        for target in finder(specifier, folder, project):
            if found := _module_file(target, project):
                return found
    return None


def _module_file(target: str, project: ImportContext) -> str | None:
    target = normpath(target)
    target = "" if target == "." else target
    entries = (normpath(join(target, entry)) for entry in _entry_points(target, project))
    return _with_suffix(target, project) or next(
        filter(None, (_with_suffix(entry, project) for entry in entries)), None
    )


def _with_suffix(target: str, project: ImportContext) -> str | None:
    stem, suffix = splitext(target)
    if suffix in _SUFFIXES and not is_installed(target) and project.has_file(target):
        return target
    # TypeScript sources import each other by the names of their compiled files.
    stem = stem.removesuffix(".d") if suffix in _SUFFIXES else target
    # Build output is not indexed, but the sources that it mirrors are.
    stems = dict.fromkeys(
        (stem, stem if is_installed(stem) else _OUTPUT_FOLDER.sub("src", stem, 1))
    )
    paths = (each + suffix for each in stems for suffix in _SUFFIXES)
    return first_file(paths, project)


def _entry_points(folder: str, project: ImportContext) -> Iterator[str]:
    manifest = project.config(join(folder, "package.json"), _parse) or {}
    exports = _table(manifest, "exports")
    exports = _table(exports, ".") or exports
    for table in (manifest, exports, _table(exports, "import")):
        yield from _strings([table.get("types"), table.get("typings")])
    yield from _strings([manifest.get("main"), manifest.get("module"), exports.get(".")])
    yield "index"
    if manifest:
        name = str(manifest.get("name")).rpartition("/")[2]
        yield from ("src/index", f"src/{name}", f"src/{name.capitalize()}")


def _mapped_targets(specifier: str, folder: str, project: ImportContext) -> Iterator[str]:
    if is_installed(folder):
        return
    for above in _folders_above(folder):
        for name in ("tsconfig.json", "tsconfig.app.json", "tsconfig.base.json", "jsconfig.json"):
            yield from _through_config(specifier, join(above, name), project)
        if specifier.startswith(("@/", "~/")):
            # Bundlers set this alias in code, which is never run here.
            yield join(above, "src", specifier[2:])


def _through_config(specifier: str, path: str, project: ImportContext) -> Iterator[str]:
    base, mappings = None, None
    chain = [path]
    for link in chain:
        config = project.config(link, _parse) or {}
        options = _table(config, "compilerOptions")
        if base is None and isinstance(options.get("baseUrl"), str):
            base = join(dirname(link), options["baseUrl"])
        if mappings is None and _table(options, "paths"):
            mappings = dirname(link), options["paths"]
        for parent in _strings(config.get("extends"))[: MAX_CONFIG_CHAIN - len(chain)]:
            chain.append(normpath(join(dirname(link), parent.removesuffix(".json") + ".json")))
    for pattern in sorted(mappings[1], key=len, reverse=True) if mappings else ():
        prefix, star, suffix = pattern.partition("*")
        fits = specifier.startswith(prefix) and specifier.endswith(suffix)
        if mappings and (fits if star else specifier == pattern):
            middle = specifier[len(prefix) : len(specifier) - len(suffix)]
            for target in _strings(mappings[1][pattern]):
                yield join(mappings[0] if base is None else base, target.replace("*", middle))
    if base is not None:
        yield join(base, specifier)


def _workspace_targets(specifier: str, folder: str, project: ImportContext) -> Iterator[str]:
    for path in project.files_named("package.json"):
        name = (project.config(path, _parse) or {}).get("name")
        if isinstance(name, str) and f"{specifier}/".startswith(f"{name}/"):
            rest = specifier[len(name) + 1 :]
            yield join(dirname(path), rest)
            yield join(dirname(path), "src", rest)


def _installed_targets(specifier: str, folder: str, project: ImportContext) -> Iterator[str]:
    specifier = specifier.replace("node:", "node/")
    typed = "@types/" + (specifier[1:].replace("/", "__", 1) if specifier[:1] == "@" else specifier)
    for above in _folders_above(folder):
        for modules in project.installed_folders(join(escape(above), "node_modules")):
            yield join(modules, typed)
            yield join(modules, specifier)


def _folders_above(folder: str) -> Iterator[str]:
    yield folder
    while dirname(folder) != folder:
        folder = dirname(folder)
        yield folder


def _parse(text: str) -> dict[str, Any]:
    """JSON as tsconfig has it, with comments and trailing commas."""
    plain = _COMMENT_OR_STRING.sub(lambda match: match[1] or "", text)
    parsed = json.loads(re.sub(r",\s*(?=[}\]])", "", plain))
    return parsed if isinstance(parsed, dict) else {}


def _table(table: dict[str, Any], key: str) -> dict[str, Any]:
    value = table.get(key)
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]
