"""A file's import statements, and where a new one goes among them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from repofill_index.languages.expressions import Attribute, Expression, Imported, Name
from repofill_index.languages.facts import Definition, Form, Inline
from repofill_index.languages.import_style import Import, ImportStyle
from repofill_index.languages.registry import detect_language
from repofill_index.workspace.text import LineEdit

# These lines belong to the statement below them.
_ATTACHED = re.compile(r"\s*(?:#\[|///|//.*(?:next-line|@ts-|-ignore))")
_PASSES_ON = re.compile(r"\s*(?:export|pub|mod|extern|module|exports)\b")
_SCRIPT = re.compile(r"(?m)^<script\b(?:(?=[^>]*setup)|(?![\s\S]*^<script)).*>\n")


class Placed(NamedTuple):
    imported: Import
    rows: range


class ImportSection:
    def __init__(
        self, style: ImportStyle, text: str, scope: Definition, statements: Sequence[Placed]
    ) -> None:
        """`scope` is the module, which may be one inside the file."""
        self._style = style
        self._text = text
        self._lines = text.split("\n")
        self._scope = scope
        self._statements = list({each.rows: each for each in reversed(statements)}.values())[::-1]

    def with_import(self, new: Import) -> LineEdit:
        style, statements = self._style, self._statements
        modules = [each.imported.module for each in statements if each.imported.member]
        # Some projects give each name a line of its own.
        is_one_each = sum(a == b for a, b in pairwise(modules)) > len(modules) // 4 and not any(
            "," in each.imported.text for each in statements
        )
        for old, rows in statements if not is_one_each else ():
            if self._top_of(rows) == rows.start and (merged := style.merged(old, new)):
                return LineEdit.between(rows.start, old.text.split("\n"), merged.split("\n"))
        line = style.statement(new, [each.imported for each in statements], self._text)
        if not statements:
            return self._as_first(line)
        group = [
            each for each in statements if style.group_of(each.imported) == style.group_of(new)
        ]
        return self._in_group(new, line, group) if group else self._as_group(new, line)

    def _in_group(self, new: Import, line: str, group: list[Placed]) -> LineEdit:
        """In order, within the paragraph of the statement whose module is most like its own."""
        likest = max(group, key=lambda each: Prefix.similarity(each.imported.module, new.module))
        near = [each for each in group if not self._has_gap(each.rows, likest.rows)]
        keys = list(zip(*(self._style.sort_keys(each.imported) for each in near), strict=True))
        way = min(range(len(keys)), key=lambda n: sum(a > b for a, b in pairwise(keys[n])))
        own = self._style.sort_keys(new)[way]
        before = [each for each, key in zip(near, keys[way], strict=True) if key <= own]
        row = before[-1].rows.stop if before else self._top_of(near[0].rows)
        return LineEdit(row, 0, (_margin(likest.imported.text) + line,))

    def _as_group(self, new: Import, line: str) -> LineEdit:
        style, statements = self._style, self._statements
        groups = {style.group_of(each.imported) for each in statements}
        has_gaps = self._has_gap(statements[0].rows, statements[-1].rows)
        gap = ("",) if has_gaps or (style.separates_groups and len(groups) == 1) else ()
        lower = [each for each in statements if style.group_of(each.imported) < style.group_of(new)]
        line = _margin(statements[0].imported.text) + line
        if lower:
            return LineEdit(lower[-1].rows.stop, 0, (*gap, line))
        return LineEdit(self._top_of(statements[0].rows), 0, (line, *gap))

    def _as_first(self, line: str) -> LineEdit:
        is_component = detect_language(self._scope.file.path).script is not None
        if self._scope.parent:
            row = self._scope.lines[0]
        else:
            header = (_SCRIPT.search if is_component else self._style.header.match)(self._text)
            row = (
                self._text[: header.end()].rstrip("\n").count("\n") + 1
                if header and header[0]
                else 0
            )
        is_opening = is_component or self._scope.parent is not None
        below = next((each for each in self._lines[row:] if each.strip()), "")
        above = ("",) if row and not is_opening else ()
        after = ("",) if self._lines[row : row + 1] != [""] else ()
        return LineEdit(row, 0, (*above, _margin(below) * is_opening + line, *after))

    def _top_of(self, rows: range) -> int:
        row = rows.start
        while row and _ATTACHED.match(self._lines[row - 1]):
            row -= 1
        return row

    def _has_gap(self, one: range, other: range) -> bool:
        between = self._lines[min(one.stop, other.stop) : max(one.start, other.start)]
        return not all(map(str.strip, between))


def statements_in(scope: Definition, style: ImportStyle, text: str, row: int) -> list[Placed]:
    """Those above the row that always run, one for each name."""
    lines, found = text.split("\n"), list[Placed]()
    for each in scope.file.definitions:
        if (
            each.form is Form.IMPORT
            and each.parent is scope
            and (written := import_of(each, style))
        ):
            first, last = each.lines
            whole = "\n".join(lines[first - 1 : last])
            if last <= row and not _PASSES_ON.match(whole):
                found.append(Placed(replace(written, text=whole), range(first - 1, last)))
    margins = [_margin(each.imported.text) for each in found]
    is_indented = scope.parent or not detect_language(scope.file.path).has_offside_rule
    margin = margins[0] if margins and is_indented else ""
    return [each for each, own in zip(found, margins, strict=True) if own == margin]


def import_of(definition: Definition, style: ImportStyle) -> Import | None:
    """As it is written there."""
    names, target = list[str](), definition.value
    while isinstance(target, Attribute):
        names, target = [target.name, *names], target.base
    top = _spelled(target, definition)
    if top is None:
        return None
    source = definition.file.source
    text = source[source.rfind(b"\n", 0, definition.start) + 1 : definition.end + 1]
    module = style.separator.join(filter(None, [top, *names[:-1]]))
    return Import(module, "".join(names[-1:]), definition.name, text.decode(errors="ignore"))


def _spelled(top: Expression, definition: Definition) -> str | None:
    if isinstance(top, Inline):
        return "self" if top.definition is definition.parent else "super"
    if isinstance(top, Name) and isinstance(definition.value, Attribute):
        return top.name
    return top.specifier if isinstance(top, Imported) else None


def _margin(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]
