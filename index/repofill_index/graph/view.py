"""The repository as one query sees it: the live buffer in place of its stored copy."""

from collections.abc import Callable, Collection, Iterator, Sequence
from posixpath import dirname, join
from typing import NamedTuple, TypeVar

from repofill_index.graph.installed import Installed
from repofill_index.graph.parsed import ParsedFile
from repofill_index.graph.reading import read_file
from repofill_index.graph.store import Store
from repofill_index.graph.summary import (
    Stub,
    Summary,
    SummaryTable,
    listed_definitions,
    qualified,
    summary_columns,
)
from repofill_index.graph.summary_index import SummaryIndex
from repofill_index.languages.facts import Definition, FileFacts, Form
from repofill_index.languages.file_roles import is_test_path
from repofill_index.languages.import_style import Load
from repofill_index.languages.locating import Guess, Libraries, Namespace, distance, is_installed
from repofill_index.languages.registry import detect_language, parsed_language

# A package's `__init__` can pull in hundreds of modules; a query stops parsing after this much.
MAX_INSTALLED_BYTES = 300_000
# The most files read of one library package. Go's `net/http` has about 30; more means generated.
MAX_PACKAGE_FILES = 80
# While a large build is under way, a query parses at most this many files of one folder, and
# as many to follow their imports.
MAX_FOLDER_PARSES = 40

Parsed = TypeVar("Parsed")


class Overlay(NamedTuple):
    """A version of a file that replaces the stored one during a query."""

    file: FileFacts
    listed: list[Definition]
    summary: Summary

    @staticmethod
    def of(file: FileFacts) -> "Overlay":
        listed = listed_definitions(file)
        return Overlay(file, listed, Summary.of(file.path, summary_columns(file, listed)))


class View:
    """Implements `ImportContext`. Use one view at a time, while holding the store's lock."""

    def __init__(
        self, store: Store, installed: Installed, live: FileFacts, earlier: Sequence[Overlay] = ()
    ) -> None:
        """`earlier` holds old versions of other files, which replace their stored copies."""
        store.parsed.trim()
        installed.trim()
        self.live = live
        self.language = detect_language(live.path)
        self.sees_installed = self.sees_standard = True
        """Whether the files of packages, and of the standard library, may be read."""
        self.guessed_imports: set[tuple[str, str]] = set()
        """The (specifier, importer) pairs for which `module` returned a guess."""
        self._store = store
        self._installed = installed
        self._installed_bytes = 0
        self._parses_left = MAX_FOLDER_PARSES
        self._stored = store.indexes[self.language.family]
        self._overlay = SummaryIndex()
        self._listed: dict[str, list[Definition]] = {}
        self._files: dict[str, FileFacts | None] = {}
        for file, listed, summary in (*earlier, Overlay.of(live)):
            self._overlay.add(summary)
            self._listed[file.path], self._files[file.path] = listed, file
        self._modules: dict[tuple[str, str], Definition | None] = {}
        self._namespaces: dict[str, Definition] = {}
        self._library_index = installed.indexes[self.language.family]

    @property
    def is_built(self) -> bool:
        return self._store.pending.keys() <= self._listed.keys()

    @property
    def libraries(self) -> Libraries:
        return self._installed.libraries(self.live.path)

    def is_standard(self, path: str) -> bool:
        return self._installed.is_standard(path)

    def stubs(self, table: SummaryTable, key: str, near: str = "") -> list[Stub]:
        """A table's rows for a key, unordered. Libraries count if `key` or `near` is in one."""
        if is_installed(key) or is_installed(near):
            own = [] if is_installed(key) else self.stubs(table, key)
            return own + self._library_index.get(table, key)
        others = [s for s in self._stored.get(table, key) if s.file.path not in self._listed]
        return self._overlay.get(table, key) + others

    def definition(self, stub: Stub) -> Definition:
        if stub.file.path in self._listed:
            return self._listed[stub.file.path][stub.number]
        if is_installed(stub.file.path) and (kept := self._installed.file(stub.file.path)):
            return kept.listed[stub.number]
        return self._store.parsed.unpacked(stub.file.path).listed[stub.number]

    def get(self, table: SummaryTable, key: str) -> list[Definition]:
        """The unpacked definitions for a key, unordered. To unpack only a few, use `stubs`."""
        return list(map(self.definition, self.stubs(table, key)))

    def nearest(self, stubs: list[Stub], path: str, limit: int | None = None) -> list[Definition]:
        """Unpacks at most `limit` stubs, those nearest to `path` first."""
        if len(stubs) > 1:
            stubs = sorted(stubs, key=lambda s: (distance(s.file.path, path), s.file.path, s.start))
        return list(map(self.definition, stubs[:limit]))

    def extensions_of_libraries(self, limit: int) -> list[Definition]:
        """The repository's extensions of types that it doesn't define, the nearest first."""
        names = self._stored.keys_in(SummaryTable.EXTENSIONS)
        outside = (name for name in names if not self.is_defined_elsewhere(name))
        stubs = [stub for name in outside for stub in self.stubs(SummaryTable.EXTENSIONS, name)]
        return self.nearest(stubs, self.live.path, limit)

    def other_files(self) -> Iterator[ParsedFile]:
        parsed = self._store.parsed.by_path
        return (parsed[path] for path in self._stored.files if path != self.live.path)

    def file(self, path: str) -> FileFacts:
        """The facts of the live file, or of one of the `other_files`."""
        return self.live if path == self.live.path else self._store.parsed.unpacked(path).file

    def loads_of(self, path: str) -> list[Load]:
        """The imports that run when one of the other files is loaded."""
        if path in self._store.pending and self._parses_left:
            self._parses_left -= 1
            self._store.parse_now([path])
        parsed = self._store.parsed.by_path.get(path)
        return parsed.loads if parsed else []

    def is_library(self, specifier: str, importer: str) -> bool:
        """Whether an import refers to an installed library. The module is not read."""
        target = detect_language(importer).locate(specifier, importer, self)
        if isinstance(target, Namespace):
            return is_installed(target.name)
        return isinstance(target, str) and is_installed(target)

    def is_fully_indexed(self, package: str) -> bool:
        """Whether the graph has every source file in a package's folder, apart from tests."""
        on_disk = self._installed.folder_entries(package)
        names = [n for n in on_disk if n.endswith(self.language.suffixes) and not is_test_path(n)]
        is_read = self._installed.is_parsed if is_installed(package) else self.has_file
        return all(is_read(join(package, name)) for name in names)

    def uses(self, name: str) -> int:
        stale = self._stored.files.get(self.live.path)
        stale_uses = stale.uses.get(name, 0) if stale else 0
        return self._stored.uses.get(name, 0) - stale_uses + self.live.uses.get(name, 0)

    def is_defined_elsewhere(self, name: str) -> bool:
        return self._stored.has_outside(SummaryTable.BY_NAME, name, self.live.path)

    def is_shared_elsewhere(self, name: str) -> bool:
        """Whether another file seems to define the name at its top level."""
        if name[0].isupper():
            return self.is_defined_elsewhere(name)
        key = qualified(self.live.module.namespace or "", name)
        return self._stored.has_outside(SummaryTable.BY_QUALIFIED_NAME, key, self.live.path)

    def module(self, specifier: str, importer: FileFacts) -> Definition | None:
        key = specifier, importer.path
        if key not in self._modules:
            self._modules[key] = self._locate(specifier, importer)
        return self._modules[key]

    def module_at(self, path: str) -> Definition | None:
        if path not in self._files:
            self._files[path] = self._load(path)
        file = self._files[path]
        return file.module if file else None

    def namespace(self, name: str) -> Definition | None:
        """A single definition that represents all the parts of a namespace."""
        indexes = self._stored, self._overlay, self._library_index
        if name and not any(name in index.namespaces for index in indexes):
            return None
        if name not in self._namespaces:
            whole = Definition(self.live, None, Form.NAMESPACE, name, 0, 0, namespace=name)
            self._namespaces[name] = whole
        return self._namespaces[name]

    def parse_folder(self, folder: str) -> None:
        if is_installed(folder):
            self._read_package(folder)
        elif not self.is_built:
            paths = (join(folder, name) for name in sorted(self.folder_entries(folder)))
            waiting = [path for path in paths if path in self._store.pending]
            self._store.parse_now(p for p in waiting[:MAX_FOLDER_PARSES] if p != self.live.path)

    def has_unindexed_siblings(self, file: FileFacts) -> bool:
        """Whether a file's folder has source that is not indexed, such as generated code."""
        folder = dirname(file.path)
        unseen = set(self._installed.folder_entries(folder)) - set(self.folder_entries(folder))
        language = detect_language(file.path)
        suffixes = (*language.suffixes, *language.binary_suffixes)
        return any(n.endswith(suffixes) and join(folder, n) != self.live.path for n in unseen)

    def has_file(self, path: str) -> bool:
        if is_installed(path):
            return self._installed.has_file(path)
        return path in self._store.paths or path == self.live.path

    def folder_entries(self, folder: str) -> Collection[str]:
        if is_installed(folder):
            return self._installed.folder_entries(folder)
        return self._store.folder_entries.get(folder, ())

    def files_named(self, name: str) -> list[str]:
        return sorted(self._store.files_by_name.get(name, ()))

    def folders_named(self, name: str) -> list[str]:
        return sorted(self._store.folders_by_name.get(name, ()))

    def config(self, path: str, parse: Callable[[str], Parsed]) -> Parsed | None:
        if not self.has_file(path):
            return None
        if is_installed(path):
            return self._installed.config(path, lambda: _parsed(self._installed.text(path), parse))
        kept = self._store.configs.setdefault(path, {})
        if parse not in kept:
            kept[parse] = _parsed(self._store.read(path), parse)
        parsed: Parsed | None = kept[parse]
        return parsed

    def installed_folders(self, folder: str, *patterns: str) -> list[str]:
        may_look = self.sees_installed or self.sees_standard
        return self._installed.folders(folder, patterns or ("",)) if may_look else []

    def _locate(self, specifier: str, importer: FileFacts) -> Definition | None:
        target = detect_language(importer.path).locate(specifier, importer.path, self)
        if isinstance(target, Namespace):
            self.parse_folder(target.name)
            return self.namespace(target.name)
        if target is None:
            return None
        if isinstance(target, Guess):
            self.guessed_imports.add((specifier, importer.path))
            target = target.path
        return self.module_at(target)

    def _load(self, path: str) -> FileFacts | None:
        if not self.has_file(path):
            language = parsed_language(path)
            return read_file(path, language, "")[0] if language else None
        if not is_installed(path):
            return self._store.file(path)
        return self._read_installed(path) if self._may_read(path) else None

    def _read_package(self, folder: str) -> None:
        """Reads all of a library's package or none of it, since a part would hide members."""
        names = filter(self.language.is_in_package, sorted(self.folder_entries(folder)))
        paths = [join(folder, name) for name in names][:MAX_PACKAGE_FILES]
        for path in paths if paths and self._may_read(paths[0]) else ():
            self._read_installed(path)

    def _may_read(self, path: str) -> bool:
        if not (self.sees_standard if self.is_standard(path) else self.sees_installed):
            return False
        return self._installed.is_parsed(path) or self._installed_bytes < MAX_INSTALLED_BYTES

    def _read_installed(self, path: str) -> FileFacts | None:
        is_new, kept = not self._installed.is_parsed(path), self._installed.file(path)
        self._installed_bytes += len(kept.file.source) if kept and is_new else 0
        return kept.file if kept else None


def _parsed(text: str | None, parse: Callable[[str], Parsed]) -> Parsed | None:
    try:
        return None if text is None else parse(text)
    except (ValueError, RecursionError):
        return None
