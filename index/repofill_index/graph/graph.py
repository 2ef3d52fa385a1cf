"""The semantic graph of one repository."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from posixpath import splitext

from repofill_index.cache import Cache
from repofill_index.files.policy import Policy
from repofill_index.graph.candidates import outlines_for
from repofill_index.graph.catch_up import catch_up
from repofill_index.graph.cursor import LiveBuffer, follows_access, typed_key, typed_name
from repofill_index.graph.edge_finder import edges_in, is_node, symbol_of
from repofill_index.graph.edges import Edge, Symbol, SymbolKind
from repofill_index.graph.expected import Expected
from repofill_index.graph.installed import Installed
from repofill_index.graph.members import members_for
from repofill_index.graph.name_use import word_pattern
from repofill_index.graph.outline import Members, Outline
from repofill_index.graph.parsed import ParsedFile
from repofill_index.graph.reading import language_to_read, read_file
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.store import Store
from repofill_index.graph.summary import SummaryTable
from repofill_index.graph.use_queries import NameQueries
from repofill_index.graph.view import View
from repofill_index.languages.facts import FileFacts
from repofill_index.languages.registry import detect_language


class Graph:
    """Safe to share between threads. During a build, a query waits for one file at most."""

    def __init__(
        self, policy: Policy, read: Callable[[str], str | None], cache: Cache | None = None
    ) -> None:
        """`read` gives a repository file's current text; `policy` locates installed packages."""
        self._store = Store(read, cache or Cache())
        self._installed = Installed(policy)
        self._buffer = LiveBuffer()
        self.names = NameQueries(self._store, self._installed)

    def add(self, path: str) -> None:
        """Notes that a file of any type is new or has changed."""
        self._store.add(path)

    def remove(self, path: str) -> None:
        self._store.remove(path)

    def build(self, should_stop: Callable[[], bool]) -> None:
        """Parses the files that were added since the last build."""
        self._store.build(should_stop)

    def outlines_at(self, path: str, text: str, offset: int) -> list[Outline]:
        """The definitions relevant at the cursor. `text` replaces the stored copy of `path`."""
        language = language_to_read(path, text)
        if language is None:
            return []
        with self._store.lock:
            cursor = self._buffer.read(path, language, text, offset)
            return outlines_for(cursor, self._resolver_for(cursor.file), typed_name(text, offset))

    def members_at(self, path: str, text: str, offset: int) -> Members | None:
        """The members that may follow the access at the cursor. None if its type is unknown."""
        language = language_to_read(path, text)
        if language is None or not follows_access(language, text, offset):
            return None
        with self._store.lock:
            cursor = self._buffer.read(path, language, text, offset)
            if not cursor.is_access:
                return None
            return members_for(cursor, self._resolver_for(cursor.file), typed_name(text, offset))

    def expected_at(self, path: str, text: str, offset: int) -> Members | None:
        """The keys, keywords or strings expected at the cursor. None if others could come too."""
        language = language_to_read(path, text)
        if language is None or (typed := typed_key(text, offset)) is None:
            return None
        with self._store.lock:
            cursor = self._buffer.read(path, language, text, offset)
            expected = Expected(cursor, self._resolver_for(cursor.file))
            names = expected.names(text.endswith(('"', "'"), 0, offset - len(typed)))
        return Members(frozenset(names), False, typed) if names else None

    @contextmanager
    def resolving(self, live: FileFacts) -> Iterator[Resolver]:
        """Locks the graph for one query. `live` replaces the stored copy of its file."""
        with self._store.lock:
            yield self._resolver_for(live)

    def symbols(self, name: str) -> list[Symbol]:
        """Finds symbols by plain name, by dotted name (optionally with the module) or by path."""
        self.build(lambda: False)
        with self._store.lock:
            if file := self._store.file(name):
                return [symbol_of(file.module)]
            wanted = "." + name.replace("::", ".")
            store, found = self._store, []
            for index in store.indexes.values():
                for stub in index.get(SummaryTable.BY_NAME, wanted.rpartition(".")[2]):
                    store.parsed.trim()
                    definition = store.parsed.unpacked(stub.file.path).listed[stub.number]
                    found += [symbol_of(definition)] if is_node(definition) else []
            modules = [path for path in store.parsed.by_path if _module_name(path).endswith(wanted)]
            found += [symbol_of(store.parsed.unpacked(path).file.module) for path in modules]
        matching = [each for each in found if _full_name(each).endswith(wanted)]
        return sorted(matching, key=lambda symbol: (symbol.path, symbol.start_line))

    def edges(self, symbol: Symbol | None = None) -> list[Edge]:
        """The edges from and to a symbol, or all of them."""
        self.build(lambda: False)
        with self._store.lock:
            files = list(self._store.parsed.by_path.values())
            if symbol and symbol.kind is not SymbolKind.MODULE:
                files = self._files_naming(symbol, files)
        edges = []
        for stored in sorted(files, key=lambda file: file.summary.path):
            file, root = read_file(
                stored.summary.path, stored.language, stored.text, all_bodies=True
            )
            with self._store.lock:
                view = View(self._store, self._installed, file)
                view.sees_installed = view.sees_standard = False
                edges += edges_in(file, root, Resolver(view))
        return [edge for edge in edges if symbol in (None, edge.source, edge.target)]

    def _files_naming(self, symbol: Symbol, files: list[ParsedFile]) -> list[ParsedFile]:
        """The files that have the symbol's name as a word, or an alias of it, or one of that."""
        spellings, pending = set[str](), {symbol.name.rpartition(".")[2]}
        while pending:
            spellings |= pending
            pending = {
                alias.name
                for index in self._store.indexes.values()
                for name in pending
                for alias in index.get(SummaryTable.RENAMES, name)
            } - spellings
        words = re.compile("|".join(map(word_pattern, spellings)))
        return [file for file in files if words.search(file.text)]

    def _resolver_for(self, live: FileFacts) -> Resolver:
        view = View(self._store, self._installed, live)
        catch_up(self._store, view, {live.path})
        return Resolver(view)


def _module_name(path: str) -> str:
    package = "/" + detect_language(path).package_file
    return "." + splitext(path)[0].removesuffix(package).replace("/", ".")


def _full_name(symbol: Symbol) -> str:
    module = _module_name(symbol.path)
    return module if symbol.name == symbol.path else f"{module}.{symbol.name}"
