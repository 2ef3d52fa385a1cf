"""Reads a file's import statements, and places a new one among them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Prefix
from tree_sitter import Node

from repofill_index.files.text import LineEdit
from repofill_index.imports.header import FileHeader, rows_of
from repofill_index.imports.unbound import Need
from repofill_index.languages import code_patterns
from repofill_index.languages.expressions import Attribute, Expression, Imported, Name
from repofill_index.languages.facts import Definition, Form, Inline
from repofill_index.languages.import_style import Import, ImportStyle
from repofill_index.languages.registry import detect_language


class Placed(NamedTuple):
    imported: Import
    rows: range


class ImportSection:
    def __init__(
        self,
        style: ImportStyle,
        text: str,
        root: Node,
        header: FileHeader,
        need: Need,
        statements: Sequence[Placed],
    ) -> None:
        self._style, self._text, self._root = style, text, root
        self._header, self._need = header, need
        self._lines = text.split("\n")
        self._statements = list({each.rows: each for each in reversed(statements)}.values())[::-1]

    def with_import(self, new: Import) -> LineEdit | None:
        """The edit that adds an import. None if no place is below its setup and above its use."""
        if self._need.type_import is None:
            return self._added(new)
        old = placed(self._need.type_import, self._style, self._lines)
        assert old is not None
        if old.imported.module == new.module and (changed := self._style.as_value(old.imported)):
            return _replaced(old, changed)
        if (added := self._added(new)) is None:
            return None
        old = old._replace(imported=replace(new, text=old.imported.text))
        removed = without_import(old, self._need.type_import, self._style, self._root, self._lines)
        text = self._text
        for edit in sorted([added, removed], key=lambda e: (e.start, e.removed), reverse=True):
            text = edit.applied_to(text)
        return LineEdit.between(0, self._lines, text.split("\n"))

    def _added(self, new: Import) -> LineEdit | None:
        style, statements = self._style, self._statements
        modules = [each.imported.module for each in statements if each.imported.member]
        # Some projects give each imported name its own statement, and then nothing is merged.
        is_one_each = sum(a == b for a, b in pairwise(modules)) > len(modules) // 4 and not any(
            "," in each.imported.text for each in statements
        )
        # Try merging first. A module that is already imported needs no further setup.
        for old in statements if not is_one_each else ():
            is_plain = self._header.whole_statement(old.rows).start == old.rows.start
            if is_plain and (merged := style.merged(old.imported, new)):
                return _replaced(old, merged)
        line = style.statement(new, [each.imported for each in statements], self._text)
        use = self._need.first_use
        top = max(self._header.header_end(), self._header.setup_end(new, use))
        below = [each for each in statements if each.rows.start >= top]
        if group := [e for e in below if style.group_of(e.imported) == style.group_of(new)]:
            edit = self._in_group(new, line, group)
        else:
            edit = self._as_group(new, line, below) if below else self._as_first(line, top)
        return edit if edit.start <= self._need.row else None

    def _in_group(self, new: Import, line: str, group: list[Placed]) -> LineEdit:
        """Inserts the line in sorted order, in the paragraph with the most similar module."""
        closest = max(group, key=lambda each: Prefix.similarity(each.imported.module, new.module))
        near = [each for each in group if not self._has_gap(each.rows, closest.rows)]
        keys = list(zip(*(self._style.sort_keys(each.imported) for each in near), strict=True))
        way = min(range(len(keys)), key=lambda n: sum(a > b for a, b in pairwise(keys[n])))
        own = self._style.sort_keys(new)[way]
        before = [each for each, key in zip(near, keys[way], strict=True) if key <= own]
        whole = self._header.whole_statement
        row = whole(before[-1].rows).stop if before else whole(near[0].rows).start
        return LineEdit(row, 0, (_indentation(closest.imported.text) + line,))

    def _as_group(self, new: Import, line: str, statements: list[Placed]) -> LineEdit:
        style, whole = self._style, self._header.whole_statement
        groups = {style.group_of(each.imported) for each in statements}
        has_gaps = self._has_gap(statements[0].rows, statements[-1].rows)
        gap = ("",) if has_gaps or (style.separates_groups and len(groups) == 1) else ()
        lower = [each for each in statements if style.group_of(each.imported) < style.group_of(new)]
        line = _indentation(statements[0].imported.text) + line
        if lower:
            return LineEdit(whole(lower[-1].rows).stop, 0, (*gap, line))
        return LineEdit(whole(statements[0].rows).start, 0, (line, *gap))

    def _as_first(self, line: str, row: int) -> LineEdit:
        opening = self._header.opening_row
        below = next((each for each in self._lines[row:] if each.strip()), "")
        above = ("",) if row > opening else ()
        after = ("",) if self._lines[row : row + 1] != [""] else ()
        return LineEdit(row, 0, (*above, _indentation(below) * bool(opening) + line, *after))

    def _has_gap(self, one: range, other: range) -> bool:
        between = self._lines[min(one.stop, other.stop) : max(one.start, other.start)]
        return not all(map(str.strip, between))


def statements_in(scope: Definition, style: ImportStyle, text: str, row: int) -> list[Placed]:
    """A scope's unconditional imports above the row, one for each imported name."""
    lines = text.split("\n")
    imports = (e for e in scope.file.definitions if e.form is Form.IMPORT and e.parent is scope)
    found = [
        each
        for each in filter(None, (placed(definition, style, lines) for definition in imports))
        if each.rows.stop <= row
        and each.imported.module not in style.fixed_modules
        and not code_patterns.REEXPORT_START.match(each.imported.text)
    ]
    margins = [_indentation(each.imported.text) for each in found]
    is_indented = scope.parent or not detect_language(scope.file.path).has_offside_rule
    margin = margins[0] if margins and is_indented else ""
    return [each for each, own in zip(found, margins, strict=True) if own == margin]


def without_import(
    old: Placed, written: Definition, style: ImportStyle, root: Node, lines: Sequence[str]
) -> LineEdit:
    """Removes a name from an import, and the whole statement if it has no other.

    The edit is empty if the import has to stay.
    """
    if rest := style.without(old.imported):
        return _replaced(old, rest)
    statement = root.descendant_for_byte_range(written.start, written.end)
    whole = statement and style.removed_with(statement)
    if not whole or not _has_its_own_lines(whole):
        return LineEdit(0, 0, ())
    start, stop = rows_of(whole).start, rows_of(whole).stop
    is_paragraph = start and not any([lines[start - 1], *lines[stop : stop + 1]])
    start -= bool(is_paragraph)
    return LineEdit(start, stop - start, ())


def placed(definition: Definition, style: ImportStyle, lines: Sequence[str]) -> Placed | None:
    """An import with its rows and its full text, taken from the file's `lines`."""
    written, (first, last) = import_of(definition, style), definition.lines
    whole = "\n".join(lines[first - 1 : last])
    return Placed(replace(written, text=whole), range(first - 1, last)) if written else None


def import_of(definition: Definition, style: ImportStyle) -> Import | None:
    """Converts an import's definition to an `Import`, as its own file writes it."""
    names, target = list[str](), definition.value
    while isinstance(target, Attribute):
        names, target = [target.name, *names], target.base
    top = _spelled(target, definition, style)
    if top is None:
        return None
    source = definition.file.source
    text = source[source.rfind(b"\n", 0, definition.start) + 1 : definition.end + 1]
    module = style.separator.join(filter(None, [top, *names[:-1]]))
    return Import(module, "".join(names[-1:]), definition.name, text.decode(errors="ignore"))


def _spelled(top: Expression, definition: Definition, style: ImportStyle) -> str | None:
    if isinstance(top, Inline):
        return style.own_module if top.definition is definition.parent else style.parent_module
    if isinstance(top, Name) and isinstance(definition.value, Attribute):
        return top.name
    return top.specifier if isinstance(top, Imported) else None


def _replaced(old: Placed, statement: str) -> LineEdit:
    return LineEdit.between(old.rows.start, old.imported.text.split("\n"), statement.split("\n"))


def _has_its_own_lines(node: Node) -> bool:
    others = filter(None, [node.prev_named_sibling, node.next_named_sibling])
    return all(e.is_extra or set(rows_of(e)).isdisjoint(rows_of(node)) for e in others)


def _indentation(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" \t"))]
