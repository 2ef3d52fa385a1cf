"""Finds the names that a file imports or defines, where parsing it would be too slow."""

import re
from collections.abc import Iterable
from functools import lru_cache

from repofill_index.languages.code_patterns import IMPORT_LINE

# Longer lines are data, and are not searched for imports.
_MAX_LINE_CHARS = 240
# The names of so many paragraphs, some 30,000 lines, are cached. An edit changes few of them.
_CACHED_PARAGRAPHS = 4_096
_IMPORT_SOURCE = re.compile(r"\bfrom\s+\S+|require\(.*|(?:#|//|/\*).*")
# An imported name: the last part of a path, or the first in Python's `import os.path`.
_IMPORTED = re.compile(r"\b\w+\b(?![./:-])|(?<=^import )\w+(?=[\w.]*$)")
# The word boundary is checked last, because `re` searches faster for a leading literal.
_IMPORT_LIST = re.compile(r"import(?<=\bimport) (?:type )?[({]\n([^)}]*)")
_DEFINED = re.compile(
    r"""\n (?: (?:\w+\ ){0,3}? (?:class|def|\#define|enum|fn|func|function|struct|type)\ (\w+)
    | static\ [\w\ *]*?(\w+)\( | (?:\w+\ ){0,2}([A-Z]\w*)\ ?[:=] )""",
    re.VERBOSE,
)


def file_names(text: str) -> frozenset[str]:
    in_paragraphs = map(_names_in_paragraph, text.split("\n\n"))
    return _imported_by(_IMPORT_LIST.findall(text)).union(*in_paragraphs)


@lru_cache(_CACHED_PARAGRAPHS)
def _names_in_paragraph(text: str) -> tuple[str, ...]:
    lines = [line for line in text.split("\n") if len(line) <= _MAX_LINE_CHARS]
    defined = map("".join, _DEFINED.findall(f"\n{text}"))
    return *_imported_by(filter(IMPORT_LINE.match, lines)), *defined


def _imported_by(imports: Iterable[str]) -> frozenset[str]:
    imported = (_IMPORTED.findall(_IMPORT_SOURCE.sub("", each).strip()) for each in imports)
    return frozenset[str]().union(*imported)
