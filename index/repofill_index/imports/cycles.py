"""Detects whether a new import would create an import cycle."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from posixpath import dirname

from repofill_index.graph.resolver import Resolver
from repofill_index.graph.values import Value
from repofill_index.languages.import_style import ImportStyle, Load, Loaded
from repofill_index.languages.locating import Namespace, distance

# The most imports followed in one search. The nearest files go first, as most cycles are local.
MAX_FOLLOWED_IMPORTS = 4_000


class Cycles:
    def __init__(self, resolver: Resolver, style: ImportStyle, own_loads: Sequence[Load]) -> None:
        """`own_loads` are the imports that run when the resolver's live file is loaded."""
        self._resolver, self._view, self._style = resolver, resolver.view, style
        self._own_loads = own_loads
        self._path = self._view.live.path
        namespace = self._view.live.module.namespace
        self._unit = self._path if namespace is None else Namespace(namespace)
        self._started = set(style.started_before(self._path, self._view))
        self._loaded: dict[tuple[str, tuple[str, ...], str], list[Loaded]] = {}

    def creates_cycle(self, new: Load) -> bool:
        first = self._loaded_by(new, self._path)
        tests = map(Loaded, self._style.loaded_for_tests(new, self._path, self._view))
        named = {each.unit for each in first if each.members}
        return self._leads_back([*first, *tests], self._started - named)

    def is_harmless(self, new: Load, is_deferred: bool) -> bool:
        """Whether an import only joins an existing cycle, and its names are bound in time."""
        known = {e.unit for load in self._own_loads for e in self._loaded_by(load, self._path)}
        first = self._loaded_by(new, self._path)
        started = self._started | (known & {each.unit for each in first})
        if is_deferred and all(each.unit in started for each in first):
            return True
        return bool(first) and first[0].unit in started and not self._leads_back(first, started)

    def _leads_back(self, first: Iterable[Loaded], started: Iterable[str | Namespace]) -> bool:
        """Whether these loads reach the live file again.

        In a file that has already started loading, only the imports above the wanted names count.
        """
        started, seen = set(started), set[str]()
        queue: list[tuple[tuple[int, int], str, Sequence[str]]] = []
        reached, limit = first, len(self._loaded) + MAX_FOLLOWED_IMPORTS
        while True:
            for unit, members in reached:
                if unit == self._unit:
                    return True
                if isinstance(unit, str) and unit not in seen:
                    seen.update(() if unit in started else [unit])
                    heappush(queue, (distance(unit, self._path), unit, tuple(members)))
            if not queue or len(self._loaded) > limit:
                # A search that is cut short has not ruled a cycle out.
                return bool(queue)
            _, path, members = heappop(queue)
            loads = self._view.loads_of(path)
            if path in started:
                wanted = [name for name in members if f"{path}:{name}" not in seen]
                seen.update(f"{path}:{name}" for name in wanted)
                last = max(self._bound_at(path, wanted, loads), default=-1)
                loads = [load for load in loads if load.start <= last]
            reached = [each for load in loads for each in self._loaded_by(load, path)]

    def _bound_at(self, path: str, names: Sequence[str], loads: Sequence[Load]) -> Iterator[int]:
        """The offset of the statement that binds each name, which may be a wildcard import."""
        module, member = self._view.module_at(path), self._resolver.names.member
        if module is None:
            return
        for name in names:
            self._resolver.reset_steps()
            sources = ((self._view.module(e.specifier, module.file), e.start) for e in loads)
            passing = (start for each, start in sources if each and member(Value(each), name))
            own = module.named(name)
            yield own[0].start if own else next(passing, module.end)

    def _loaded_by(self, load: Load, importer: str) -> list[Loaded]:
        key = load.specifier, tuple(load.members), dirname(importer)
        if key not in self._loaded:
            self._loaded[key] = list(self._style.loaded_by(load, importer, self._view))
        return self._loaded[key]
