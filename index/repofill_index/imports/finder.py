"""Finds the imports that new text in a file needs. All of these functions block."""

from repofill_index.files.text import LineEdit
from repofill_index.graph.graph import Graph
from repofill_index.graph.reading import language_to_read
from repofill_index.imports.origins import Origins
from repofill_index.imports.spelling import ImportSpeller
from repofill_index.imports.unbound import need_for, read_repaired, unbound_names, words_in_code
from repofill_index.languages.registry import detect_language


def unimported_names(graph: Graph, path: str, text: str, start: int, end: int) -> list[str]:
    """The names that the span uses, and that nothing binds when the program runs."""
    language = language_to_read(path, text)
    if language is None or language.import_style is None:
        return []
    file, root = read_repaired(path, text, end)
    offsets = words_in_code(path, text, start, end)
    with graph.resolving(file) as resolver:
        return unbound_names(file, root, resolver, offsets)


def import_for(graph: Graph, path: str, text: str, offset: int, name: str) -> LineEdit | None:
    """The edit that imports an unbound name, which is used just before the offset.

    Returns None if the name's source is ambiguous, or if no import of it would work.
    """
    file, root = read_repaired(path, text, offset)
    style = detect_language(path).import_style
    assert style is not None
    with graph.resolving(file) as resolver:
        need = need_for(name, file, root, resolver, len(text[:offset].encode(errors="replace")))
    # A new resolver, since the first has cached its answers without seeing any library.
    with graph.resolving(file) as resolver:
        speller = ImportSpeller(resolver, style, need, text, root)
        new = Origins(speller).unambiguous_import()
        return speller.section.with_import(new) if new else None
