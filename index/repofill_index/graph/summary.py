"""A compact summary of a file's definitions, searchable without unpacking its facts."""

import re
import sys
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any

from repofill_index.languages.expressions import last_name
from repofill_index.languages.facts import Definition, FileFacts, Form

_FORMS = tuple(Form)


class SummaryTable(IntEnum):
    BY_NAME = auto()
    BY_QUALIFIED_NAME = auto()
    """The members of shared namespaces, by their dotted names."""
    NAMESPACE_PARTS = auto()
    """The scopes that add to a namespace, by the namespace's name."""
    EXTENSIONS = auto()
    """Extensions, by the last name of the type that they extend."""
    SUBCLASSES = auto()
    """Classes, by the last name of each base."""
    CLASS_ENDINGS = auto()
    """Classes, by the last word of their names in lower case."""
    RENAMES = auto()
    """Aliased imports, by the original name."""
    IMPORTS = auto()
    """Module-level imports, by the name that they bind."""


@dataclass(frozen=True, slots=True, eq=False)
class Summary:
    """A file's definitions, stored in columns because a large repository has millions."""

    path: str
    names: Sequence[str]
    """`names`, `forms`, `starts` and `parents` are indexed like `listed_definitions`."""
    forms: bytes
    starts: Sequence[int]
    parents: Sequence[int]
    """The index of each definition's parent, or -1 for none."""
    tables: bytes
    """`tables`, `keys` and `numbers` are the rows that the file adds to the look-up tables."""
    keys: Sequence[str]
    numbers: Sequence[int]
    namespaces: Sequence[str]
    """The namespaces that the file adds to, with their prefixes: `a`, `a.b` and `a.b.c`."""
    uses: dict[str, int]
    patched_attributes: Sequence[str]

    @staticmethod
    def of(path: str, columns: Sequence[Any]) -> "Summary":
        (
            names,
            forms,
            starts,
            parents,
            tables,
            keys,
            numbers,
            namespaces,
            uses,
            patched_attributes,
        ) = columns
        return Summary(
            path,
            tuple(map(sys.intern, names)),
            forms,
            array("i", starts),
            array("i", parents),
            tables,
            tuple(map(sys.intern, keys)),
            array("i", numbers),
            tuple(namespaces),
            uses,
            tuple(patched_attributes),
        )


@dataclass(frozen=True, slots=True)
class Stub:
    """A reference to a definition in a summary, for choosing among many without unpacking."""

    file: Summary
    number: int

    @property
    def name(self) -> str:
        return self.file.names[self.number]

    @property
    def form(self) -> Form:
        return _FORMS[self.file.forms[self.number]]

    @property
    def start(self) -> int:
        return self.file.starts[self.number]

    @property
    def parent(self) -> "Stub | None":
        parent = self.file.parents[self.number]
        return Stub(self.file, parent) if parent >= 0 else None


def listed_definitions(file: FileFacts) -> list[Definition]:
    """The file's module, its non-local definitions, and their parents."""
    own = [file.module, *file.definitions]
    return list(dict.fromkeys([*own, *(each.parent for each in own if each.parent)]))


def summary_columns(file: FileFacts, listed: Sequence[Definition]) -> Sequence[Any]:
    """A file's summary as plain data, which `Summary.of` loads."""
    numbers: dict[Definition | None, int] = {each: number for number, each in enumerate(listed)}
    rows = list(_rows(file))
    return (
        [each.name for each in listed],
        bytes(map(_FORMS.index, [each.form for each in listed])),
        [each.start for each in listed],
        [numbers.get(each.parent, -1) for each in listed],
        bytes([table for table, _, _ in rows]),
        [key for _, key, _ in rows],
        [numbers[definition] for _, _, definition in rows],
        list(_namespaces(file)),
        file.uses,
        sorted(file.patched_attributes),
    )


def qualified(namespace: str, name: str) -> str:
    return f"{namespace}.{name}" if namespace else name


def last_word(name: str) -> str:
    return "".join(re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", name)[-1:]).lower()


def _rows(file: FileFacts) -> Iterator[tuple[SummaryTable, str, Definition]]:
    for definition in (file.module, *file.definitions):
        form, parent = definition.form, definition.parent
        if definition.namespace is not None:
            yield SummaryTable.NAMESPACE_PARTS, definition.namespace, definition
        elif form is Form.EXTENSION:
            yield SummaryTable.EXTENSIONS, last_name(definition.value), definition
        elif form is Form.IMPORT:
            if parent and parent.form is Form.MODULE:
                yield SummaryTable.IMPORTS, definition.name, definition
            if (original := last_name(definition.value)) not in ("", definition.name):
                yield SummaryTable.RENAMES, original, definition
        elif parent and form is not Form.TYPE_PARAMETER:
            yield SummaryTable.BY_NAME, definition.name, definition
            if parent.namespace is not None:
                key = qualified(parent.namespace, definition.name)
                yield SummaryTable.BY_QUALIFIED_NAME, key, definition
            if form is Form.CLASS:
                yield SummaryTable.CLASS_ENDINGS, last_word(definition.name), definition
                for base in definition.bases:
                    yield SummaryTable.SUBCLASSES, last_name(base), definition


def _namespaces(file: FileFacts) -> Iterator[str]:
    for definition in (file.module, *file.definitions):
        name = definition.namespace
        while name:
            yield name
            name = name.rpartition(".")[0]
