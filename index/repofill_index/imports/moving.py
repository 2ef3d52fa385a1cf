"""The specifiers that imports need once some files or folders have been renamed."""

from collections.abc import Callable, Collection, Iterator, Mapping
from posixpath import basename, dirname, join
from typing import NamedTuple

from rapidfuzz import fuzz

from repofill_index.graph.declarations import declarations_in
from repofill_index.graph.graph import Graph
from repofill_index.graph.view import View
from repofill_index.imports.section import import_of
from repofill_index.imports.unbound import read_repaired
from repofill_index.languages.facts import FileFacts, Form
from repofill_index.languages.language import Language
from repofill_index.languages.locating import (
    Guess,
    Libraries,
    Namespace,
    Parsed,
    folders_above,
    is_installed,
)
from repofill_index.languages.registry import detect_language


class Respecified(NamedTuple):
    old: str
    new: str
    member: str = ""
    """The old name of a module that is imported from its package. `new` ends with its new name."""


def moved(path: str, renames: Mapping[str, str]) -> str:
    """Where a file or folder will be. `renames` has each renamed file's or folder's new path."""
    old = next((each for each in (path, *folders_above(path)) if each in renames), None)
    return path if old is None else renames[old] + path[len(old) :]


def respecified(
    graph: Graph, path: str, text: str, renames: Mapping[str, str]
) -> list[Respecified]:
    """The imports of one file that would break, each with a specifier that works."""
    language = detect_language(path)
    style = language.import_style
    if style is None:
        return []
    file, root = read_repaired(path, text, 0)
    imports = (import_of(e, style) for e in declarations_in(file) if e.form is Form.IMPORT)
    written = {(each.module, each.member) for each in imports if each}
    written |= {(load.specifier, "") for load in style.loads(root, file.source)}
    written |= {(each, "") for each in style.other_specifiers(text)}
    with graph.resolving(file) as resolver:
        view, found = resolver.view, set[Respecified]()
        view.sees_installed = view.sees_standard = False
        renamed = _RenamedProject(view, renames)
        for module, member in written:
            if new := _updated_specifier(language, module, path, view, renamed):
                found.add(Respecified(module, new))
            inner = module + "." * (not module.endswith(".")) + member
            is_module = language.package_file and member and _target(language, inner, path, view)
            if is_module and (new := _updated_specifier(language, inner, path, view, renamed)):
                found.add(Respecified(module, new, member))
    return sorted(found)


def _target(
    language: Language, specifier: str, importer: str, project: "View | _RenamedProject"
) -> str | Namespace | None:
    """The repository's file or package that a specifier names."""
    found = language.locate(specifier, importer, project)
    found = found.path if isinstance(found, Guess) else found
    if isinstance(found, Namespace):
        return found if language.has_package_privacy and not is_installed(found.name) else None
    exists = found and (project.has_file(found) or project.folder_entries(dirname(found)))
    return found if found and exists and not is_installed(found) else None


def _updated_specifier(
    language: Language, specifier: str, importer: str, view: View, renamed: "_RenamedProject"
) -> str:
    """The specifier to write after the renames. Empty if the old one still works, or none does."""
    style, target = language.import_style, _target(language, specifier, importer, view)
    if style is None or target is None:
        return ""
    importer, module = moved(importer, renamed.renames), FileFacts("", b"").module
    if isinstance(target, Namespace):
        target = Namespace(moved(target.name, renamed.renames))
        module.namespace = target.name
    else:
        target = module.file.path = moved(target, renamed.renames)
    if _target(language, specifier, importer, renamed) == target:
        return ""
    options = style.specifiers(module, importer, renamed, [specifier])
    working = (each for each in options if _target(language, each, importer, renamed) == target)
    form = style.form_of(specifier)
    return max(
        working, key=lambda e: (style.form_of(e) == form, fuzz.ratio(e, specifier)), default=""
    )


class _RenamedProject:
    """An `ImportContext` in which the renames have been made."""

    def __init__(self, view: View, renames: Mapping[str, str]) -> None:
        self._view, self.renames = view, renames
        self._back = {new: old for old, new in renames.items()}
        self._new = {each for new in self._back for each in (new, *folders_above(new))}
        """The new paths, and the folders that hold them."""

    def has_file(self, path: str) -> bool:
        old = moved(path, self._back)
        return self._view.has_file(old) and moved(old, self.renames) == path

    def folder_entries(self, folder: str) -> Collection[str]:
        old = moved(folder, self._back)
        paths = [moved(join(old, name), self.renames) for name in self._view.folder_entries(old)]
        return {basename(each) for each in {*paths, *self._new} if each and dirname(each) == folder}

    def files_named(self, name: str) -> list[str]:
        return [each for each in self._named(name, self._view.files_named) if self.has_file(each)]

    def folders_named(self, name: str) -> list[str]:
        return list(filter(self.folder_entries, self._named(name, self._view.folders_named)))

    def config(self, path: str, parse: Callable[[str], Parsed]) -> Parsed | None:
        return self._view.config(moved(path, self._back), parse) if self.has_file(path) else None

    def installed_folders(self, folder: str, *patterns: str) -> list[str]:
        return []

    @property
    def libraries(self) -> Libraries:
        return Libraries()

    def _named(self, name: str, find: Callable[[str], list[str]]) -> Iterator[str]:
        paths = {moved(each, self.renames) for each in find(name)} | self._new
        return (each for each in sorted(paths) if basename(each) == name)
