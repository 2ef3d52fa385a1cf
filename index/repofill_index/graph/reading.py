"""From a file's text to its facts."""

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
# Matched on the reversed text, where it starts with a literal and so is several times quicker.
_REVERSED_PLAIN_CALL = re.compile(rb"\((\w++)(?![.>:])")


def read_file(path: str, language: Language, text: str) -> FileFacts:
    """Without the bodies of its functions, which `read_skipped_body` adds on demand."""
    return read_bodies(path, language, text, None)[0]


def read_bodies(
    path: str, language: Language, text: str, word: str | None
) -> tuple[FileFacts, Node]:
    """The facts, with the bodies that hold the word, and the syntax tree."""
    source = language.parsable(text)
    root = language.parse(source).root_node
    return read_tree(FileFacts(path, source), root, word=word), root


def read_tree(file: FileFacts, root: Node, focus: int = -1, word: str | None = None) -> FileFacts:
    """Only the bodies that hold `focus` or `word` are read. All hold the empty word."""
    detect_language(file.path).reader(file, focus, word).read(root)
    uses = Counter(_MEMBER_USE.findall(file.source))
    for name, count in Counter(_REVERSED_PLAIN_CALL.findall(file.source[::-1])).items():
        uses[name[::-1]] += count
    file.uses = {sys.intern(name.decode()): count for name, count in uses.items()}
    return file


def read_around(file: FileFacts, root: Node, positions: Sequence[int]) -> FileFacts:
    """With the bodies that hold those positions, which come in order."""
    reader = detect_language(file.path).reader(file)
    reader.positions = positions
    reader.read(root)
    return file


def expression_reader(scope: Definition) -> Reader:
    """For nodes of a file that has been read. Their literals don't add to its definitions again."""
    file = scope.file
    reader = detect_language(file.path).reader(FileFacts(file.path, file.source))
    reader.scope = scope
    return reader


def read_skipped_body(function: Definition) -> None:
    """Adds the function's locals to it, if they were left out."""
    span, function.unread_body = function.unread_body, None
    if span:
        file = function.file
        root = detect_language(file.path).parse(file.source, span).root_node
        detect_language(file.path).reader(file).read_skipped_body(function, root)
