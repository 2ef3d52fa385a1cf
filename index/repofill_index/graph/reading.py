"""Reads a file's text into facts, with as few of its function bodies as are needed."""

import re
import sys
from collections import Counter
from collections.abc import Sequence

from tree_sitter import Node

from repofill_index.languages.facts import Definition, FileFacts
from repofill_index.languages.language import Language
from repofill_index.languages.reader import Reader
from repofill_index.languages.registry import detect_language

_MEMBER_USE = re.compile(rb"(?:\.|->|::)([A-Za-z_]\w*)")
# Matches `name(` in the reversed text. There it starts with a literal, which is several times
# faster.
_REVERSED_PLAIN_CALL = re.compile(rb"\((\w++)(?![.>:])")


def read_file(path: str, language: Language, text: str) -> FileFacts:
    """A file's facts without its function bodies, which `read_skipped_body` adds on demand."""
    return read_bodies(path, language, text, None)[0]


def read_bodies(
    path: str, language: Language, text: str, word: str | None
) -> tuple[FileFacts, Node]:
    """A file's facts and syntax tree. Only the function bodies that contain `word` are read."""
    source = language.parsable(text)
    root = language.parse(source).root_node
    return read_tree(FileFacts(path, source), root, word=word), root


def read_tree(file: FileFacts, root: Node, focus: int = -1, word: str | None = None) -> FileFacts:
    """Fills `file` from its tree, with the bodies that contain `focus` or `word` ("" for all)."""
    detect_language(file.path).reader(file, focus, word).read(root)
    uses = Counter(_MEMBER_USE.findall(file.source))
    for name, count in Counter(_REVERSED_PLAIN_CALL.findall(file.source[::-1])).items():
        uses[name[::-1]] += count
    file.uses = {sys.intern(name.decode()): count for name, count in uses.items()}
    return file


def read_around(
    file: FileFacts,
    root: Node,
    positions: Sequence[int],
    skipped: list[tuple[int, int]] | None = None,
) -> FileFacts:
    """Fills `file` from its tree, with the bodies that contain any of the sorted positions.

    The byte spans that it leaves unread are added to `skipped`.
    """
    reader = detect_language(file.path).reader(file)
    reader.positions = positions
    reader.read(root)
    if skipped is not None:
        skipped += reader.skipped
    return file


def expression_reader(scope: Definition) -> Reader:
    """A reader that converts nodes of a file to expressions, without changing the file's facts."""
    file = scope.file
    reader = detect_language(file.path).reader(FileFacts(file.path, file.source))
    reader.scope = scope
    return reader


def read_skipped_body(function: Definition) -> None:
    """Reads a function's body for its locals, if it was skipped when the file was read."""
    span, function.unread_body = function.unread_body, None
    if span:
        file = function.file
        root = detect_language(file.path).parse(file.source, span).root_node
        detect_language(file.path).reader(file).read_skipped_body(function, root)
