"""Removes the import of one name from a file."""

from collections.abc import Sequence

from repofill_index.files.text import LineEdit
from repofill_index.graph.declarations import declarations_in
from repofill_index.graph.reading import read_around
from repofill_index.imports.section import placed, without_import
from repofill_index.languages import code_patterns
from repofill_index.languages.facts import Form
from repofill_index.syntax.trees import ParsedText


def import_removal(parsed: ParsedText, name: str, offset: int) -> LineEdit | None:
    """The edit that removes a name from the import at an offset. None if it has to stay."""
    if (style := parsed.language.import_style) is None:
        return None
    position, lines = parsed.position(offset), parsed.text.split("\n")
    file, _ = read_around(parsed, (position,))
    imports = (e for e in declarations_in(file) if e.form is Form.IMPORT and e.name == name)
    for each in imports:
        if each.start <= position < each.end and (old := placed(each, style, lines)):
            text = old.imported.text
            if code_patterns.REEXPORT_START.match(text) or code_patterns.KEEPS_IMPORT.search(text):
                return None
            edit = without_import(old, each, style, parsed.root, lines)
            return _with_blank_lines(edit, lines) if edit.removed else None
    return None


def _with_blank_lines(edit: LineEdit, lines: Sequence[str]) -> LineEdit:
    """Also removes blank lines that would be left at the start of the file, or beside a bracket."""
    start, stop = edit.start, edit.start + edit.removed
    if edit.lines:
        return edit
    if not start or lines[start - 1].endswith("("):
        stop = next((row for row in range(stop, len(lines)) if lines[row].strip()), stop)
    elif not lines[start - 1].strip() and lines[stop : stop + 1] == [")"]:
        start -= 1
    return LineEdit(start, stop - start, ())
