"""Packs a file's facts into bytes, which take less memory and need no garbage collection."""

import zlib
from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

from msgpack import ExtType

from repofill_index.languages.expressions import Term
from repofill_index.languages.facts import Definition, FileFacts, Form
from repofill_index.plain_data import from_bytes, to_bytes

# `dataclass(slots=True)` replaces a class with a copy. Both are subclasses; only the copy is used.
_TERMS = [kind for kind in Term.__subclasses__() if "__slots__" in vars(kind)]
_KINDS: tuple[Any, ...] = (Definition, *sorted(_TERMS, key=attrgetter("__name__")))
_FIELDS = {kind: tuple(field.name for field in fields(kind)) for kind in _KINDS}
_definition_fields = attrgetter(*_FIELDS[Definition])
_KIND_NUMBERS = {kind: number for number, kind in enumerate(_KINDS)}
_REFERENCE_BYTES = 4


def pack(file: FileFacts, listed: Sequence[Definition]) -> bytes:
    """Serializes a file's facts. `listed` starts with the module; `unpack` keeps its order.

    Objects refer to each other by number, so cycles, sharing and deep nesting are all cheap.
    """
    given = [file, *Form]
    objects: list[Any] = []
    references = {id(each): _reference(number) for number, each in enumerate(given)}

    def refer(target: Any) -> Any:
        reference = references.get(id(target))
        if reference is None:
            reference = references[id(target)] = _reference(len(references))
            objects.append(target)
        return reference

    parts = [to_bytes((listed, file.definitions, file.scopes, file.includes), refer)]
    done = 0
    while batch := objects[done:]:
        done += len(batch)
        values = [
            _definition_fields(each)
            if type(each) is Definition
            else [getattr(each, name) for name in _FIELDS[type(each)]]
            for each in batch
        ]
        parts.append(to_bytes(values, refer))
    kinds = bytes(_KIND_NUMBERS[type(each)] for each in objects)
    return zlib.compress(to_bytes((kinds, parts)), 1)


def unpack(packed: bytes, file: FileFacts) -> Sequence[Definition]:
    """Fills an empty `file` from packed facts, and returns the listed definitions."""
    kinds, (top, *batches) = from_bytes(zlib.decompress(packed))
    blanks = [object.__new__(_KINDS[kind]) for kind in kinds]
    objects = [file, *Form, *blanks]

    def follow(_: int, number: bytes) -> Any:
        return objects[int.from_bytes(number)]

    values = (row for batch in batches for row in from_bytes(batch, follow))
    for blank, row in zip(blanks, values, strict=True):
        blank.__init__(*row)
        if type(blank) is Definition and blank.members:
            blank.members = {name: list(named) for name, named in blank.members.items()}
    listed, *lists = from_bytes(top, follow)
    file.module = listed[0]
    file.definitions, file.scopes, file.includes = map(list, lists)
    return tuple(listed)


def _reference(number: int) -> Any:
    # Bypass `ExtType`'s constructor, whose argument checks would take a third of the time.
    return tuple.__new__(ExtType, (0, number.to_bytes(_REFERENCE_BYTES)))
