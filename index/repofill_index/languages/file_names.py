"""Finds the names that a file imports or defines, without parsing: mining can't afford that."""

import re

from repofill_index.languages.code_patterns import IMPORT_LINE

# Longer lines are data, and are not searched for imports.
_MAX_LINE_CHARS = 240
_IMPORT_SOURCE = re.compile(r"\bfrom\s+\S+|require\(.*|(?:#|//|/\*).*")
# An imported name: the last part of a path, or the first in Python's `import os.path`.
_IMPORTED = re.compile(r"\b\w+\b(?![./:-])|(?<=^import )\w+(?=[\w.]*$)")
_IMPORT_LIST = re.compile(r"\bimport (?:type )?[({]\n([^)}]*)")
_DEFINED = re.compile(
    r"""\n (?: (?:\w+\ ){0,3}? (?:class|def|\#define|enum|fn|func|function|struct|type)\ (\w+)
    | static\ [\w\ *]*?(\w+)\( | (?:\w+\ ){0,2}([A-Z]\w*)\ ?[:=] )""",
    re.VERBOSE,
)


def file_names(text: str) -> frozenset[str]:
    lines = [line for line in text.split("\n") if len(line) <= _MAX_LINE_CHARS]
    imports = [*filter(IMPORT_LINE.match, lines), *_IMPORT_LIST.findall(text)]
    imported = (_IMPORTED.findall(_IMPORT_SOURCE.sub("", line).strip()) for line in imports)
    return frozenset[str]().union(*imported, map("".join, _DEFINED.findall(f"\n{text}")))
