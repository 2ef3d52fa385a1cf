"""Finds npm packages, and resolves the `exports` and `imports` of their package.json."""

import json
import re
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname, join
from typing import Any

from repofill_index.languages.locating import ImportContext, folders_above, is_installed, table_in

# How deeply nested export conditions are followed. Real ones nest two or three deep.
MAX_CONDITION_DEPTH = 6

# Export conditions in order of preference, declarations first. Others, such as `browser`, follow.
_CONDITIONS = ("types", "source", "import", "default", "require", "node")
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_COMMENT_OR_STRING = re.compile(f"({_STRING})|{_COMMENT}")


def split_package(specifier: str) -> tuple[str, str]:
    """Splits a specifier into the package, such as `@scope/name`, and the path inside it."""
    names, count = specifier.split("/"), 1 + specifier.startswith("@")
    return "/".join(names[:count]), "/".join(names[count:])


def package_folders(name: str, importer: str, project: ImportContext) -> Iterator[str]:
    """A package's folders: those in the workspace, and then those installed above the importer."""
    for path in project.files_named("package.json"):
        if manifest_in(dirname(path), project).get("name") == name:
            yield dirname(path)
    typed = "@types/" + name.removeprefix("@").replace("/", "__")
    for above in folders_above(importer):
        for package in (typed, name) if basename(above) != "node_modules" else ():
            yield from project.installed_folders(join(above, "node_modules", package))


def exported_targets(folder: str, rest: str, project: ImportContext) -> Iterator[str]:
    exports = manifest_in(folder, project).get("exports")
    if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
        exports = {".": exports}
    return (join(folder, target) for target in _targets(f"./{rest}".rstrip("/"), exports))


def private_targets(specifier: str, importer: str, project: ImportContext) -> Iterator[str]:
    """Resolves `#name` by the nearest package.json. A target without a leading dot is a package."""
    folder = package_around(importer, project)
    for target in _targets(specifier, table_in(manifest_in(folder, project), "imports")):
        if target.startswith("."):
            yield join(folder, target)
        elif not is_installed(target):
            name, rest = split_package(target)
            yield from (join(each, rest) for each in package_folders(name, importer, project))


def package_around(path: str, project: ImportContext) -> str:
    return next((folder for folder in folders_above(path) if manifest_in(folder, project)), "")


def manifest_in(folder: str, project: ImportContext) -> dict[str, Any]:
    return project.config(join(folder, "package.json"), parse_json) or {}


def best_match(specifier: str, patterns: Mapping[str, Any]) -> tuple[Any, str] | None:
    """The value of the exact key or the longest matching pattern, and the text that `*` matched."""
    if specifier in patterns:
        return patterns[specifier], ""
    for pattern in sorted(patterns, key=lambda key: (-key.find("*"), -len(key))):
        prefix, star, suffix = pattern.partition("*")
        if star and specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            return patterns[pattern], specifier[len(prefix) : len(specifier) - len(suffix)]
    return None


def _targets(specifier: str, table: Mapping[str, Any]) -> Iterator[str]:
    if found := best_match(specifier, table):
        yield from (target.replace("*", found[1]) for target in _conditional(found[0], 0))


def _conditional(target: object, depth: int) -> Iterator[str]:
    if isinstance(target, str):
        yield target
    elif isinstance(target, dict) and depth < MAX_CONDITION_DEPTH:
        for condition in dict.fromkeys([*_CONDITIONS, *target]):
            yield from _conditional(target.get(condition), depth + 1)
    elif isinstance(target, list) and depth < MAX_CONDITION_DEPTH:
        for each in target:
            yield from _conditional(each, depth + 1)


def parse_json(text: str) -> dict[str, Any]:
    """Parses a JSON object with comments and trailing commas, as in a tsconfig."""
    plain = _COMMENT_OR_STRING.sub(lambda match: match[1] or "", text)
    parsed = json.loads(re.sub(r",\s*(?=[}\]])", "", plain))
    return parsed if isinstance(parsed, dict) else {}


def strings_in(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str)]
