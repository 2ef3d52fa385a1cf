"""Makes half-written code parse, by inserting what is missing at the cursor."""

import re
from dataclasses import dataclass

from tree_sitter import Node, Tree

from repofill_index.languages.language import Language
from repofill_index.languages.scanner import Scanner, literal_in
from repofill_index.languages.syntax import SyntaxSnapshot
from repofill_index.languages.syntax_errors import syntax_errors
from repofill_index.syntax.trees import parse_changed

# The identifier that replaces the name being typed.
PLACEHOLDER = "__cursor__"
# Syntax errors farther from the cursor than this are not blamed on the half-written line.
NEAR_BYTES = 600

_OPENERS = {")": "(", "]": "[", "}": "{"}
# The longest prefix of a string literal, as in `rf"` or `$@"`.
_STRING_PREFIX = re.compile(r"[A-Za-z$@]{0,2}\Z")


@dataclass(frozen=True, slots=True)
class Split:
    """The code on each side of the cursor."""

    before: str
    after: str


@dataclass(frozen=True, slots=True)
class Parse:
    source: bytes
    tree: Tree
    cursor: int


def split_code(syntax: SyntaxSnapshot, offset: int) -> tuple[Split, bool]:
    """Splits the text at the cursor, and says whether that is in code, not a comment or string.

    Code embedded in a string is lifted out of it. Any other literal at the cursor is removed.
    """
    text = syntax.text
    line_start = text.rfind("\n", 0, offset) + 1
    scanner = Scanner(syntax.language, syntax.open_at(line_start), brackets=False)
    stack = scanner.advance(text, line_start, offset)
    literals = [frame for frame in stack if frame.region.is_literal]
    if not literals:
        return Split(text[:offset], text[offset:]), True
    start = literals[0].start
    ends = (mark.end for mark in scanner.scan(text, offset) if mark.frame is literals[0])
    end = next(ends, len(text))
    after = "\n" * text.count("\n", offset, end) + text[end:]
    if literal_in(stack):
        return Split(text[:start], "\n" * text.count("\n", start, offset) + after), False
    embedded = stack[stack.index(literals[-1]) + 1]
    code_start = embedded.start + len(embedded.opener)
    prefix = _STRING_PREFIX.search(text, max(0, start - 2), start)
    outside = text[: prefix.start() if prefix else start]
    line_ends = "\n" * text.count("\n", start, code_start)
    return Split(f"{outside}({line_ends}{text[code_start:offset]}", after), True


def parse_repaired(language: Language, split: Split, earlier: Parse | None) -> Parse:
    """Tries a few ways to finish the line, and returns the parse with the smallest errors."""
    before = language.parsable(_indented(language, split))
    after = language.parsable(split.after)
    # If the line's brackets balance, first try without `_unmatched`, which scans the whole file.
    line = split.before.rpartition("\n")[2] + split.after.partition("\n")[0]
    if all(line.count(opener) == line.count(closer) for closer, opener in _OPENERS.items()):
        for end in language.statement_ends[:2]:
            source = before + f"{PLACEHOLDER}{end}".encode() + after
            earlier = _parse(language, source, len(before), earlier)
            if not earlier.tree.root_node.has_error:
                return earlier
    best: tuple[int, Parse] | None = None
    for insertion in _candidate_insertions(language, split):
        cursor = len(before) + max(0, insertion.find(PLACEHOLDER))
        earlier = _parse(language, before + insertion.encode() + after, cursor, earlier)
        errors = syntax_errors(earlier.tree.root_node)
        error_size = syntax_error_size(errors)
        if best is None or error_size < best[0]:
            best = error_size, earlier
        if not any(
            e.start_byte - NEAR_BYTES <= len(before) <= e.end_byte + NEAR_BYTES for e in errors
        ):
            break
    assert best is not None
    return best[1]


def syntax_error_size(errors: list[Node]) -> int:
    return sum(1 + error.end_byte - error.start_byte for error in errors)


def _indented(language: Language, split: Split) -> str:
    """The text before the cursor. An empty line gets the indentation of the next line."""
    is_empty = split.before.endswith("\n") and split.after[:1] in "\n"
    if not (language.has_offside_rule and is_empty):
        return split.before
    following = re.match(r"\s*\n([ \t]*)\S", split.after)
    return split.before + (following[1] if following else "")


def _candidate_insertions(language: Language, split: Split) -> list[str]:
    opened, closed = _unmatched(language, split)
    shared = 0
    while shared < min(len(opened), len(closed)) and opened[shared] == closed[shared]:
        shared += 1
    closers = "".join(reversed(opened[shared:]))
    openers = "".join(_OPENERS[closer] for closer in closed[shared:])
    inner, block, outer = closers.partition("}")
    ends = language.statement_ends
    insertions = [f"{PLACEHOLDER}{inner}{end}{block}{outer}{openers}" for end in ends]
    if openers:
        insertions += [f"{PLACEHOLDER}{closers};if(x){openers}", f"{PLACEHOLDER}(x=>{openers[1:]}"]
    if block:
        insertions += [f"{PLACEHOLDER}{closers}{end}{openers}" for end in ends[1:2]]
    if inner:
        insertions += [f"{PLACEHOLDER}{end}{closers}{openers}" for end in (":0", ";;")]
    if closers or openers:
        # Brackets in a regular expression or in markup can make balanced code look unbalanced.
        insertions.append(PLACEHOLDER)
    if split.before.endswith("=") and language.objects_are_maps:
        # A JSX attribute's value has to be in braces.
        insertions.insert(1, f"{{{PLACEHOLDER}}}{closers}{openers}")
    if not split.before.endswith(language.accessors):
        insertions.append(closers + openers)
    return list(dict.fromkeys(insertions))


def _unmatched(language: Language, split: Split) -> tuple[list[str], list[str]]:
    """The closers needed at the cursor, and the unmatched closers after it. Outermost first."""
    scanner = Scanner(language)
    around = scanner.advance(split.before)
    opened = [
        frame for frame in around if frame.closer in _OPENERS and not frame.region.is_optional
    ]
    # Keep the open brackets' lexical rules, but let their closers be reported as unmatched.
    scanner.stack = [frame._replace(closer="") if frame in opened else frame for frame in around]
    strays = (m for m in scanner.scan(split.after) if m.kind == "close" and m.frame is None)
    closed = [split.after[mark.start : mark.end] for mark in strays]
    return [frame.closer for frame in opened], [each for each in closed if each in _OPENERS][::-1]


def _parse(language: Language, source: bytes, cursor: int, earlier: Parse | None) -> Parse:
    if earlier is None:
        return Parse(source, language.parse(source), cursor)
    return Parse(source, parse_changed(language, earlier.tree, earlier.source, source), cursor)
