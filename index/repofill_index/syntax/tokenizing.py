"""Reads tokens from a syntax tree or, for a language without a grammar, with the scanner."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from repofill_index.languages import node_types
from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import RegionKind
from repofill_index.languages.registry import detect_language
from repofill_index.languages.scanner import literals
from repofill_index.languages.vocabulary import RESERVED
from repofill_index.syntax.lists import label_of
from repofill_index.syntax.tokens import NAME_ROLES, CodeTokens, Slot, Span, TokenLine, TokenRole
from repofill_index.syntax.trees import ParsedText, is_name, reparse
from repofill_index.syntax.words import WORD_OR_SIGN

_ACCESSORS = (".", "->", "::")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}


class _Leaf(NamedTuple):
    start: int
    end: int
    role: TokenRole | None
    """None for a comment. `_role_at` may refine the role by the neighbouring tokens."""


def read_tokens(
    path: str,
    text: str,
    span: Span | None = None,
    file_names: Collection[str] = (),
) -> CodeTokens:
    """The tokens that touch a span. Names in `file_names` are never treated as variables."""
    language, span = detect_language(path), span or (0, len(text))
    # The grammar of a page, such as a Vue component, parses only its scripts.
    if language.grammar_function and not language.script:
        # Parse the text as it is written, because the language's `rewrite` would hide tokens.
        source = text.encode(errors="replace")
        parsed = ParsedText(path, text, source, language.parse(source))
        leaves, nodes = _walk(parsed, span)
    else:
        parsed, leaves, nodes = None, list(_scanned_leaves(language, text, span)), []
    tokens = [leaf for leaf in leaves if leaf.role]
    texts = [text[start:end] for start, end, _ in tokens]
    roles = [_role_at(tokens, texts, place, file_names) for place in range(len(tokens))]
    firsts = {leaf.start: place for place, leaf in enumerate(tokens)}
    lasts = {leaf.end: place for place, leaf in enumerate(tokens, 1)}
    operands: dict[Span, Slot] = {}
    lists: set[Span] = set()
    unparsed = [(0, len(tokens))] if parsed is None else []
    for (start, end), kind, slot in nodes:
        if start in firsts and end in lasts:
            places = firsts[start], lasts[end]
            if _is_operand(kind):
                operands.setdefault(places, slot)
            elif kind in node_types.ARGUMENT_LISTS:
                lists.add(places)
            elif kind == node_types.MACRO_TOKENS:
                unparsed.append(places)
    for places in unparsed:
        _add_by_brackets(texts, roles, range(*places), operands, lists)
    offsets = [(start, end) for start, end, _ in tokens]
    lines = _lines(text, leaves)
    return CodeTokens(text, texts, roles, offsets, lines, operands, frozenset(lists), parsed)


def needs_brackets(parsed: ParsedText | None, text: str, start: int, end: int) -> bool:
    """Whether the operators around an operand would split it. `parsed` is an earlier version."""
    if parsed is not None:
        edited = reparse(parsed, text, text.encode(errors="replace"))
        if (node := edited.node_at(start, end)).type != node_types.MACRO_TOKENS:
            return edited.span(node) != (start, end) and not node.has_error
    alone = read_tokens("", text[start:end])
    return (0, len(alone.texts)) not in alone.operands


def _walk(parsed: ParsedText, span: Span) -> tuple[list[_Leaf], list[tuple[Span, str, Slot]]]:
    """The span's leaves in order, and its named nodes with their types, outer ones first."""
    first, last = map(parsed.position, span)
    leaves, nodes = [], []
    pending = [(child, parsed.root, Slot.WHOLE) for child in reversed(parsed.root.children)]
    while pending:
        node, parent, slot = pending.pop()
        start, end = node.byte_range
        if end <= first or start >= last:
            continue
        kind, start, end = node.type, parsed.offset(start), parsed.offset(end)
        is_whole = not node.child_count or _is_one_token(kind)
        if is_whole and (word := parsed.text[start:end].strip()):
            start = parsed.text.index(word[0], start)
            end = start + len(word)
            leaves.append(_Leaf(start, end, _role_of(node, parent, word)))
        elif not is_whole:
            inner = Slot.PART if _is_operand(kind) else Slot.WHOLE
            inner = Slot.ARGUMENT if "argument" in kind else inner
            pending += [(child, node, inner) for child in reversed(node.children)]
        if node.is_named:
            nodes.append(((start, end), kind, slot))
    return leaves, nodes


@cache
def _is_one_token(kind: str) -> bool:
    return bool(node_types.SINGLE_TOKEN.search(kind))


@cache
def _is_operand(kind: str) -> bool:
    return not node_types.NOT_OPERAND.search(kind)


def _role_of(node: Node, parent: Node, word: str) -> TokenRole | None:
    kind, is_named = node.type, node.is_named
    if "comment" in kind:
        return None
    if word[0].isdigit() or (is_named and _is_one_token(kind) and "variable" not in kind):
        return TokenRole.LITERAL
    if not (is_named and (is_name(node) or "variable" in kind)):
        return TokenRole.KEYWORD if word[-1].isalnum() else TokenRole.SIGN
    is_key = node in (label_of(parent), parent.child_by_field_name("key"))
    if is_key or kind in node_types.MEMBER_NAMES:
        return TokenRole.KEY
    return TokenRole.NAME if kind == node_types.TYPE_NAME else TokenRole.VARIABLE


def _role_at(
    tokens: Sequence[_Leaf], texts: Sequence[str], place: int, file_names: Collection[str]
) -> TokenRole:
    role, text = tokens[place].role or TokenRole.SIGN, texts[place]
    if role not in NAME_ROLES:
        return role
    before = "".join(texts[max(0, place - 2) : place])
    if before.endswith(_ACCESSORS) and not before.endswith(".."):
        return TokenRole.MEMBER
    is_called = texts[place + 1 : place + 2] in (["("], ["!"], ["::"])
    is_fixed = is_called or text in file_names or text.lstrip("_")[:1].isupper()
    return TokenRole.NAME if is_fixed and role is TokenRole.VARIABLE else role


def _scanned_leaves(language: Language, text: str, span: Span) -> Iterator[_Leaf]:
    place, last = span
    for start, end, region in literals(language, text):
        if start >= last:
            break
        if end > place:
            yield from _plain_leaves(text, place, start)
            is_comment = region.kind is RegionKind.COMMENT
            yield _Leaf(start, end, None if is_comment else TokenRole.LITERAL)
            place = end
    yield from _plain_leaves(text, place, last)


def _plain_leaves(text: str, start: int, end: int) -> Iterator[_Leaf]:
    for found in WORD_OR_SIGN.finditer(text, start, end):
        word, role = found[0], TokenRole.SIGN
        if word[0].isdigit():
            role = TokenRole.LITERAL
        elif word.lstrip("$").isidentifier():
            role = TokenRole.KEYWORD if word in RESERVED else TokenRole.VARIABLE
        yield _Leaf(*found.span(), role)


def _add_by_brackets(
    texts: Sequence[str],
    roles: Sequence[TokenRole],
    places: range,
    operands: dict[Span, Slot],
    lists: set[Span],
) -> None:
    """Finds operands without a tree: arguments, and names with their members and calls."""
    opened: list[tuple[int, int, int | None]] = []
    """For each open bracket: its index, its current item's start, and its callee's start."""
    chain: int | None = None
    for place in places:
        text = texts[place]
        if opened and text in (",", _BRACKETS[texts[opened[-1][0]]]):
            opener, item, outer = opened.pop()
            if item < place and texts[opener] == "(":
                operands[item, place] = Slot.ARGUMENT
                lists.update([(opener, place + 1)] if text == ")" else [])
            opened += [(opener, place + 1, outer)] if text == "," else []
            chain = None if text in (",", "}") else outer
        elif text in _BRACKETS:
            opened.append((place, place + 1, chain))
            chain = None
        elif roles[place] in (TokenRole.VARIABLE, TokenRole.NAME, TokenRole.LITERAL):
            chain = place
        elif text.strip(".:->") == "" and TokenRole.MEMBER in roles[place + 1 : place + 3]:
            continue
        elif roles[place] is TokenRole.MEMBER:
            operands.setdefault((place, place + 1), Slot.PART)
        else:
            chain = None
        if chain is not None:
            operands.setdefault((chain, place + 1), Slot.PART)


def _lines(text: str, leaves: Sequence[_Leaf]) -> list[TokenLine]:
    lines: list[TokenLine] = []
    first = place = 0
    start = text.rfind("\n", 0, leaves[0].start) + 1 if leaves else 0
    for number, leaf in enumerate(leaves, 1):
        place += leaf.role is not None
        is_last = number == len(leaves)
        following = len(text) if is_last else leaves[number].start
        end = text.find("\n", leaf.end, following)
        if end >= 0 or is_last:
            if first < place:
                lines.append(TokenLine(first, place, start, following if end < 0 else end))
            first, start = place, text.rfind("\n", 0, following) + 1
    return lines
