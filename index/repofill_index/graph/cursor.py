"""Parses the edited buffer, and finds the receiver, callee and expected type at the cursor."""

import re
from dataclasses import dataclass

from tree_sitter import Node

from repofill_index.graph.reading import expression_reader, read_tree
from repofill_index.graph.repair import PLACEHOLDER, Parse, Split, parse_repaired, split_code
from repofill_index.graph.values import Environment
from repofill_index.languages import code_patterns, node_types
from repofill_index.languages.expectations import Expectation, expectation_at
from repofill_index.languages.expressions import Attribute, Call, Expression, Item, Name, This
from repofill_index.languages.facts import FileFacts
from repofill_index.languages.language import Language
from repofill_index.languages.reader import Reader
from repofill_index.languages.registry import detect_language
from repofill_index.languages.scanner import strip_comments
from repofill_index.languages.syntax import SyntaxSnapshot
from repofill_index.redaction.secrets import redact_edited

# How far back from the cursor the typed name and the receiver are looked for.
MAX_NAME_CHARS = 200
MAX_RECEIVER_CHARS = 400
# How many tree levels above the placeholder its member access may be. Each dotted part adds one.
MAX_ACCESS_NESTING = 5
# How many tree levels above the cursor the enclosing call may be.
MAX_CALL_NESTING = 10

_NAME_CHARACTERS = re.compile(r"[\w$]*")
_REVERSED_STEP = re.compile(r"\s*(?:\.[?!]?|>-|::)\s*")


@dataclass(frozen=True, slots=True)
class CursorContext:
    file: FileFacts
    place: Environment
    is_access: bool
    receiver: Expression
    receiver_text: str
    callee: Expression
    expectation: Expectation


@dataclass(frozen=True, slots=True)
class _LastReading:
    split: Split
    parse: Parse
    cursor: CursorContext


class LiveBuffer:
    """Reads the cursor's context, and reuses it for as long as only the typed name changes."""

    def __init__(self) -> None:
        self._path = self._text = self._redacted = ""
        self._syntax: SyntaxSnapshot | None = None
        self._last: _LastReading | None = None

    def read(self, path: str, language: Language, text: str, offset: int) -> CursorContext:
        if path != self._path:
            self._path, self._text, self._redacted, self._last = path, "", "", None
        self._redacted = redact_edited(text, path, self._text, self._redacted)
        self._text = text
        self._syntax = SyntaxSnapshot(language, self._redacted, self._syntax)
        split, is_code = split_code(self._syntax, offset)
        if is_code:
            typed = len(typed_name(split.before, len(split.before)))
            rest = _NAME_CHARACTERS.match(split.after)
            before = split.before[: len(split.before) - typed]
            split = Split(before, split.after[rest.end() if rest else 0 :])
        is_access = is_code and follows_access(language, text, offset)
        if self._last and self._last.split == split and self._last.cursor.is_access == is_access:
            return self._last.cursor
        parse = parse_repaired(language, split, self._last.parse if self._last else None)
        cursor = _read(FileFacts(path, parse.source), parse, split.before, is_access)
        self._last = _LastReading(split, parse, cursor)
        return cursor


def typed_name(text: str, offset: int) -> str:
    match = _NAME_CHARACTERS.match(text[max(0, offset - MAX_NAME_CHARS) : offset][::-1])
    return match[0][::-1] if match else ""


def typed_key(text: str, offset: int) -> str | None:
    """The typed part of the key or string at the cursor. None if the cursor is in neither."""
    found = code_patterns.KEY_START.search(text, max(0, offset - MAX_NAME_CHARS), offset)
    return None if found is None else found[1] if found[1] is not None else found[2]


def follows_access(language: Language, text: str, offset: int) -> bool:
    """Whether a member access, and perhaps the start of a name, ends at `offset`."""
    typed = typed_name(text, offset)
    start = offset - len(typed)
    if typed[:1].isdigit() or not text.endswith(language.accessors, 0, start):
        return False
    if text[start - 1] != ".":
        return True
    is_number = typed_name(text, start - 1).isdigit()
    is_tuple_field = text.endswith(".", 0, start - 1 - len(typed_name(text, start - 1)))
    return not text.endswith("..", 0, start) and (is_tuple_field or not is_number)


def _read(file: FileFacts, parse: Parse, before: str, is_access: bool) -> CursorContext:
    root = parse.tree.root_node
    read_tree(file, root, focus=parse.cursor)
    place = Environment(file.scope_at(parse.cursor), parse.cursor)
    reader = expression_reader(place.scope)
    node = root.descendant_for_byte_range(parse.cursor, parse.cursor + 1)
    receiver: Expression = None
    receiver_text = ""
    if is_access:
        chain, receiver_text = _chain_before(before, detect_language(file.path))
        receiver = _receiver(reader, node) or chain
    callee = _enclosing_callee(reader, node, parse.cursor)
    is_named = node is not None and node.text == PLACEHOLDER.encode()
    expectation = expectation_at(reader, node) if is_named and not receiver else Expectation()
    return CursorContext(file, place, is_access, receiver, receiver_text, callee, expectation)


def _receiver(reader: Reader, node: Node | None) -> Expression:
    receiver = None
    for _ in range(MAX_ACCESS_NESTING):
        node = node.parent if node else None
        access = reader.expression(node)
        access = access.callee if isinstance(access, Call) else access
        if isinstance(access, Attribute) and access.name == PLACEHOLDER:
            receiver = access.base
        elif receiver:
            break
    return receiver


def _chain_before(before: str, language: Language) -> tuple[Expression, str]:
    """The receiver and its text, read without a tree: for macro arguments and broken code."""
    lines = before[before.rfind("\n", 0, max(0, len(before) - MAX_RECEIVER_CHARS)) + 1 :]
    text = strip_comments(language, lines)[-MAX_RECEIVER_CHARS:][::-1]
    steps: list[str] = []
    start = position = step.end() if (step := _REVERSED_STEP.match(text)) else 0
    while True:
        while text[position : position + 1] in (")", "]"):
            steps.append(text[position])
            position = _skip_brackets(text, position)
        name = _NAME_CHARACTERS.match(text, position)
        if not name or not name[0]:
            return None, text[start:position][::-1]
        steps.append(name[0][::-1])
        position = name.end()
        if not (step := _REVERSED_STEP.match(text, position)) or text.startswith("..", position):
            break
        position = step.end()
    top = steps.pop()
    chain: Expression = This() if top == language.this else Name(top)
    for each in reversed(steps):
        if each == ")":
            chain = Call(chain)
        elif each == "]":
            chain = Item(chain)
        else:
            chain = Attribute(chain, each)
    return chain, " ".join(text[start:position][::-1].split())


def _skip_brackets(reversed_text: str, position: int) -> int:
    depth = 0
    for index in range(position, len(reversed_text)):
        depth += (reversed_text[index] in ")]") - (reversed_text[index] in "([")
        if depth == 0:
            return index + 1
    return len(reversed_text)


def _enclosing_callee(reader: Reader, node: Node | None, cursor: int) -> Expression:
    for _ in range(MAX_CALL_NESTING):
        parent = node.parent if node else None
        if node is None or parent is None or node.type in reader.blocks:
            break
        is_argument = parent.start_byte < node.start_byte < cursor
        is_attribute = node.type == node_types.JSX_ATTRIBUTE
        if parent.type in reader.calls and (is_argument or is_attribute):
            return reader.callee(parent)
        node = parent
    return None
