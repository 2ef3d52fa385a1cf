"""Reads the options that affect imports from the tsconfig that applies to a file."""

from collections.abc import Iterator
from posixpath import dirname, join, normpath
from typing import Any

from repofill_index.languages.locating import ImportContext, first_file, folders_above, table_in
from repofill_index.languages.typescript.packages import (
    best_match,
    exported_targets,
    package_folders,
    parse_json,
    split_package,
    strings_in,
)

# How many configs are followed through `extends`. Real chains are two or three; this ends a cycle.
MAX_CONFIG_CHAIN = 6
MAX_REFERENCES = 40

_CONFIGS = ("tsconfig.json", "tsconfig.app.json", "tsconfig.base.json", "jsconfig.json")
_KEEPING_OPTIONS = ("verbatimModuleSyntax", "preserveValueImports")
_OPTION_TYPES = {"baseUrl": str, "paths": dict, **dict.fromkeys(_KEEPING_OPTIONS, bool)}
_CONFIG_DIR = "${configDir}"
# Common path aliases. Bundlers set them in code, which is never run here.
_USUAL_ALIASES = {"@/": "src", "~/": "src", "$lib/": "src/lib"}

_Option = tuple[str, Any]
"""The folder of the config that sets an option, and the option's value."""


def mapped_targets(specifier: str, importer: str, project: ImportContext) -> Iterator[str]:
    for folder in folders_above(importer):
        for config in _configs_in(folder, importer, project):
            yield from _through_config(specifier, config, project)
        for alias, target in _USUAL_ALIASES.items():
            if f"{specifier}/".startswith(alias):
                yield join(folder, target, specifier[len(alias) :])


def keeps_imports(importer: str, project: ImportContext) -> bool:
    """Whether the compiler erases only the imports that are marked as types."""
    configs = (c for f in folders_above(importer) for c in _configs_in(f, importer, project))
    options = _options(nearest, project, []) if (nearest := next(configs, None)) else {}
    return any(options[name][1] for name in _KEEPING_OPTIONS if name in options)


def _configs_in(folder: str, importer: str, project: ImportContext) -> Iterator[str]:
    for path in filter(project.has_file, (join(folder, name) for name in _CONFIGS)):
        yield from _with_references(path, importer, project)


def _with_references(path: str, importer: str, project: ImportContext) -> list[str]:
    """The configs in this one's `references` that include the importer, and then this one."""
    references = (project.config(path, parse_json) or {}).get("references")
    listed = references[:MAX_REFERENCES] if isinstance(references, list) else []
    written = (each.get("path") for each in listed if isinstance(each, dict))
    targets = (normpath(join(dirname(path), each)) for each in strings_in(list(written)))
    files = [each if each.endswith(".json") else join(each, "tsconfig.json") for each in targets]

    def includes(config: str) -> bool:
        patterns = strings_in((project.config(config, parse_json) or {}).get("include")) or [""]
        starts = (normpath(join(dirname(config), each.partition("*")[0])) for each in patterns)
        return any(start == "." or f"{importer}/".startswith(f"{start}/") for start in starts)

    return [*filter(includes, files), path]


def _through_config(specifier: str, path: str, project: ImportContext) -> Iterator[str]:
    options = _options(path, project, [])

    def placed(folder: str, target: str) -> str:
        if target.startswith(_CONFIG_DIR):
            return join(dirname(path), target.removeprefix(_CONFIG_DIR).lstrip("/"))
        return join(folder, target)

    base = placed(*options["baseUrl"]) if "baseUrl" in options else None
    folder, paths = options.get("paths", ("", {}))
    if found := best_match(specifier, paths):
        for target in strings_in(found[0]):
            yield placed(folder if base is None else base, target.replace("*", found[1]))
    if base is not None:
        yield join(base, specifier)


def _options(path: str, project: ImportContext, chain: list[str]) -> dict[str, _Option]:
    """A config's options, with those that it extends. Later parents and then itself override."""
    chain.append(path)
    config, options = project.config(path, parse_json) or {}, dict[str, _Option]()
    for written in reversed(strings_in(config.get("extends"))):
        parent = _extended(written, path, project)
        if parent and len(chain) < MAX_CONFIG_CHAIN:
            options = _options(parent, project, chain) | options
    own = table_in(config, "compilerOptions")
    for name, kind in _OPTION_TYPES.items():
        if isinstance(own.get(name), kind):
            options[name] = dirname(path), own[name]
    return options


def _extended(written: str, path: str, project: ImportContext) -> str | None:
    targets = [join(dirname(path), written)]
    if not written.startswith("."):
        name, rest = split_package(written)
        targets = [
            target
            for folder in package_folders(name, path, project)
            for target in (*exported_targets(folder, rest, project), join(folder, rest))
        ]
    ends = ("", ".json", "/tsconfig.json")
    return first_file((normpath(each + end) for each in targets for end in ends), project)
