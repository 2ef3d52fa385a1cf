"""Reads a file's text into facts, with as few of its function bodies as are needed."""

import re
import sys
from collections import Counter
from collections.abc import Sequence

from tree_sitter import Node

from repofill_index.languages.facts import Definition, FileFacts
from repofill_index.languages.language import Language
from repofill_index.languages.reader import Reader
from repofill_index.languages.registry import detect_language, parsed_language
from repofill_index.syntax.trees import ParsedText, Span

# A larger buffer is not parsed, because that would visibly delay a keystroke.
MAX_BUFFER_CHARS = 1_000_000

_MEMBER_USE = re.compile(rb"(?:\.|->|::)([A-Za-z_]\w*)")
# Matches `name(` in the reversed text. There it starts with a literal, which is several times
# faster.
_REVERSED_PLAIN_CALL = re.compile(rb"\((\w++)(?![.>:])")


def language_to_read(path: str, text: str) -> Language | None:
    """A buffer's language. None if it has no grammar, or the buffer is too large to parse."""
    return parsed_language(path) if len(text) <= MAX_BUFFER_CHARS else None


def read_file(
    path: str, language: Language, text: str, *, all_bodies: bool = False
) -> tuple[FileFacts, Node]:
    """A file's facts and tree. `read_skipped_body` adds a function's body on demand."""
    source = language.parsable(text)
    root = language.parse(source).root_node
    return read_tree(FileFacts(path, source), root, all_bodies=all_bodies), root


def read_tree(
    file: FileFacts, root: Node, focus: int = -1, *, all_bodies: bool = False
) -> FileFacts:
    """Fills `file` from its tree, with the function bodies that contain `focus`, or with all."""
    detect_language(file.path).reader(file, focus, all_bodies=all_bodies).read(root)
    uses = Counter(_MEMBER_USE.findall(file.source))
    for name, count in Counter(_REVERSED_PLAIN_CALL.findall(file.source[::-1])).items():
        uses[name[::-1]] += count
    file.uses = {sys.intern(name.decode()): count for name, count in uses.items()}
    return file


def read_around(parsed: ParsedText, positions: Sequence[int]) -> tuple[FileFacts, list[Span]]:
    """A file's facts with the bodies around the sorted positions, and the byte spans not read."""
    reader = parsed.language.reader(FileFacts(parsed.path, parsed.source))
    reader.positions = positions
    reader.read(parsed.root)
    return reader.file, reader.skipped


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
        file, language = function.file, detect_language(function.file.path)
        root = language.parse(file.source, span).root_node
        language.reader(file).read_skipped_body(function, root)
