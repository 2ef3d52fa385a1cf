"""Suggests how a new file starts, from its siblings' header, package line and usual imports."""

import re
from collections import Counter
from itertools import islice
from posixpath import basename, splitext

from repofill.workspace.cursor import Cursor
from repofill_index.api.files import has_filler, is_test_path
from repofill_index.api.languages import PACKAGE_FILE_STEMS, code_patterns, detect_language
from repofill_index.api.view import IndexView

# A file with more text than this doesn't count as new.
_MAX_NEW_CHARS = 3_000
_SIBLINGS = 8
# A line is usual if this share of the siblings has it, and at least two do.
_USUAL_SHARE = 2 / 3


def is_new_file(cursor: Cursor) -> bool:
    is_new = len(cursor.text) <= _MAX_NEW_CHARS and not cursor.text[cursor.offset :].strip()
    return is_new and detect_language(cursor.path).is_code


def siblings_of(index: IndexView, cursor: Cursor) -> dict[str, str]:
    """The texts of a few files of the same kind in the cursor's folder, by path."""
    alike = index.paths_beside(cursor.path, lambda path: _kind_of(path) == _kind_of(cursor.path))
    return {path: text for path in islice(alike, _SIBLINGS) if (text := index.text(path))}


def rest_of_opening(cursor: Cursor, siblings: dict[str, str]) -> str:
    """The next part of the siblings' shared opening, if the new file matches it so far."""
    opening, written = _shared_opening(list(siblings.values())), cursor.text[: cursor.offset]
    if not opening.startswith(written) or has_filler(opening):
        return ""
    packages = [
        found.end()
        for found in code_patterns.PACKAGE_LINE.finditer(opening)
        if found.end() > len(written) + 1
    ]
    ends = (found.start() for found in re.finditer(r"\n\n(?!\t)|\Z", opening))
    end = max(packages, default=0) or next(
        (e for e in ends if opening[len(written) : e].strip()), 0
    )
    return opening[len(written) : end].rstrip()


def _shared_opening(texts: list[str]) -> str:
    preambles = list(map(_preamble_of, texts))
    counts = Counter(unit for units in preambles for unit in set(units))

    def is_usual(unit: str) -> bool:
        if code_patterns.PACKAGE_LINE.fullmatch(unit):
            return counts[unit] > len(texts) / 2
        return counts[unit] >= max(2, _USUAL_SHARE * len(texts))

    kept = ([u for u in units if u == "\n" or is_usual(u)] for units in preambles)
    opening = "".join(max(kept, key=lambda units: len(set(units)), default=[]))
    opening = code_patterns.IMPORT_GROUP_GAPS.sub("", opening)
    return re.sub(r"\n{3,}", "\n\n", opening).lstrip("\n") if re.search(r"\w", opening) else ""


def _preamble_of(text: str) -> list[str]:
    units, offset = list[str](), 0
    while offset < _MAX_NEW_CHARS and (found := code_patterns.PREAMBLE_UNIT.match(text, offset)):
        units.append(found[0])
        offset = found.end()
    return units


def _kind_of(path: str) -> tuple[str, bool, bool]:
    """A file's suffix, and whether it is a test or a package's file, judged by its name alone."""
    name = basename(path)
    stem, suffix = splitext(name)
    return suffix, is_test_path(name), stem in PACKAGE_FILE_STEMS
