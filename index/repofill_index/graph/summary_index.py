"""Look-up tables over the definitions of many files of one language family."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from repofill_index.graph.summary import Stub, Summary, SummaryTable


class SummaryIndex:
    def __init__(self) -> None:
        self.files: dict[str, Summary] = {}
        self.uses: Counter[str] = Counter()
        self.namespaces: Counter[str] = Counter()
        # Each list alternates paths and numbers, which takes a third of the memory of pairs.
        self._tables: dict[int, dict[str, list[Any]]] = {table: {} for table in SummaryTable}

    def get(self, table: SummaryTable, key: str) -> list[Stub]:
        rows = self._tables[table].get(key)
        if not rows:
            return []
        return list(map(Stub, map(self.files.__getitem__, rows[::2]), rows[1::2]))

    def keys_in(self, table: SummaryTable) -> list[str]:
        return list(self._tables[table])

    def has_outside(self, table: SummaryTable, key: str, path: str) -> bool:
        return any(other != path for other in self._tables[table].get(key, [])[::2])

    def add(self, file: Summary) -> None:
        self.files[file.path] = file
        self.uses.update(file.uses)
        self.namespaces.update(file.namespaces)
        for table, key, number in zip(file.tables, file.keys, file.numbers, strict=True):
            if rows := self._tables[table].get(key):
                rows += file.path, number
            else:
                self._tables[table][key] = [file.path, number]

    def remove(self, path: str) -> None:
        file = self.files.pop(path, None)
        if file is None:
            return
        _subtract(self.uses, file.uses)
        _subtract(self.namespaces, Counter(file.namespaces))
        for (table, key), count in Counter(zip(file.tables, file.keys, strict=True)).items():
            rows = self._tables[table][key]
            # A file's rows were added together, so they are adjacent.
            first = rows.index(path)
            del rows[first : first + 2 * count]
            if not rows:
                del self._tables[table][key]


def _subtract(totals: Counter[str], counts: Mapping[str, int]) -> None:
    for name, count in counts.items():
        totals[name] -= count
        if not totals[name]:
            del totals[name]
