"""Finds the names that some code uses and that nothing binds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from repofill_index.graph.name_use import word_pattern
from repofill_index.graph.reading import read_tree
from repofill_index.graph.repair import PLACEHOLDER, Split, parse_repaired, syntax_error_size
from repofill_index.graph.resolver import Resolver
from repofill_index.graph.values import Environment
from repofill_index.languages import code_patterns
from repofill_index.languages.facts import CALLABLE_FORMS, Definition, FileFacts
from repofill_index.languages.identifiers import declares_variable, is_reference
from repofill_index.languages.nodes import nodes_with_text, text_of
from repofill_index.languages.registry import detect_language
from repofill_index.languages.scanner import Scanner, literal_in
from repofill_index.languages.syntax import SyntaxSnapshot
from repofill_index.languages.syntax_errors import syntax_errors

# How many names, or uses of one name, are checked. A suggestion seldom has more.
MAX_NAMES = 60

_MAX_CHAIN_CHARS = 200
_WORD = re.compile(r"(?<![\w$])(?!\d)[\w$]+")
_CHAIN = re.compile(rf"\w+(?:(?:\.|::)(?!{PLACEHOLDER})\w+)+")
_CHAIN_START = re.compile(r"[\w$.:]*\Z")


class Need(NamedTuple):
    """How a file uses a name that it has not imported yet."""

    name: str
    chains: Sequence[str]
    """The dotted chains that start with the name, such as `os.path.join`, nearest first."""
    first_use: int
    """The byte offset that the import has to be above."""
    row: int
    """The row of `first_use`, counted from 0."""
    is_value: bool
    """False if the name is used only as a type."""
    is_deferred: bool
    """No use of the name runs while the file is being loaded."""
    type_import: Definition | None
    """An existing import that binds the name only for type checkers."""

    @property
    def members(self) -> set[str]:
        return {chain.split(".")[1] for chain in self.chains}


@lru_cache(1)
def read_repaired(path: str, text: str, offset: int) -> tuple[FileFacts, Node]:
    """A file's full facts and tree, with the line at the offset repaired if it is unfinished."""
    language = detect_language(path)
    source = language.parsable(text)
    root = language.parse(source).root_node
    if root.has_error:
        parse = parse_repaired(language, Split(f"{text[:offset]} ", text[offset:]), None)
        before, after = syntax_errors(root), syntax_errors(parse.tree.root_node)
        if syntax_error_size(after) < syntax_error_size(before):
            source, root = parse.source, parse.tree.root_node
    return read_tree(FileFacts(path, source), root, all_bodies=True), root


def words_in_code(path: str, text: str, start: int, end: int) -> list[int]:
    """The byte offsets of a span's words, and of a dotted chain that it continues.

    Words in strings, comments and imports are left out. They are found with the scanner, because a
    parser can't tell where an unfinished one ends.
    """
    lead = _CHAIN_START.search(text, max(0, start - _MAX_CHAIN_CHARS), start)
    line_start = text.rfind("\n", 0, start) + 1
    scanner = Scanner(detect_language(path), SyntaxSnapshot(path, text).open_at(line_start))
    offsets, scanned = [], line_start
    for word in islice(_WORD.finditer(text, lead.start() if lead else start, end), MAX_NAMES):
        stack, scanned = scanner.advance(text, scanned, word.start()), word.start()
        is_import = code_patterns.IMPORT_START.match(text, text.rfind("\n", 0, word.start()) + 1)
        if not (literal_in(stack) or is_import):
            offsets.append(len(text[: word.start()].encode(errors="replace")))
    return offsets


def unbound_names(file: FileFacts, root: Node, resolver: Resolver, offsets: list[int]) -> list[str]:
    nodes = filter(None, (root.descendant_for_byte_range(at, at + 1) for at in offsets))
    return list(dict.fromkeys(map(text_of, _needing_imports(file, root, resolver, nodes))))


def need_for(name: str, file: FileFacts, root: Node, resolver: Resolver, offset: int) -> Need:
    """How the file uses a name. `offset` is the byte offset at which the new text ends."""
    style = resolver.view.language.import_style
    nodes = list(nodes_with_text(name.encode(errors="replace"), root, file.source))
    nearest = sorted(
        nodes, key=lambda node: (node.start_byte > offset, abs(offset - node.end_byte))
    )
    chosen = dict.fromkeys(nearest[:MAX_NAMES] + nodes[:MAX_NAMES])
    uses = list(_needing_imports(file, root, resolver, chosen))
    following = (file.source[use.start_byte : use.end_byte + _MAX_CHAIN_CHARS] for use in uses)
    chains = (_CHAIN.match(each.decode(errors="ignore")) for each in following)
    values = [use.start_byte for use in uses if style and style.is_evaluated(use, file)]
    load_time_uses = [at for at in values if not file.scope_at(at).enclosing(CALLABLE_FORMS)]
    first_use = min([*load_time_uses, offset, *(use.start_byte for use in uses[:1])])
    return Need(
        name,
        [chain[0].replace("::", ".") for chain in chains if chain],
        first_use,
        file.line_at(first_use) - 1,
        is_value=bool(values) or not uses,
        is_deferred=not load_time_uses,
        type_import=_type_import(file, name),
    )


def _needing_imports(
    file: FileFacts, root: Node, resolver: Resolver, nodes: Iterable[Node]
) -> Iterator[Node]:
    style = resolver.view.language.import_style
    resolver.view.sees_installed = resolver.view.sees_standard = False
    for node in nodes:
        name = text_of(node)
        if style is None or name in style.builtins or not is_reference(file, node):
            continue
        if style.imports_modules_alone and not file.source.startswith(b".", node.end_byte):
            continue
        resolver.reset_steps()
        place = Environment(file.scope_at(node.start_byte), node.start_byte)
        is_bound = resolver.names.is_bound(name, place)
        if is_bound and _type_import(file, name) and style.is_evaluated(node, file):
            found = resolver.names.look_up(name, place, as_type=False)
            is_bound = any(each.definition.parent is not file.module for each in found)
        if not (is_bound or _may_be_local(file, root, name, place)):
            yield node


def _type_import(file: FileFacts, name: str) -> Definition | None:
    named = file.module.named(name)
    is_only_type = named and all(each.is_type_only for each in named)
    return named[0] if is_only_type else None


def _may_be_local(file: FileFacts, root: Node, name: str, place: Environment) -> bool:
    """Whether the enclosing function declares the name. Readers omit some untyped locals."""
    function, scope = None, place.scope.enclosing(CALLABLE_FORMS)
    while scope:
        function, scope = scope, scope.parent and scope.parent.enclosing(CALLABLE_FORMS)
    if function is None:
        return False
    pattern = re.compile(word_pattern(name).encode())
    words = pattern.finditer(file.source, function.start, function.end)
    nodes = (root.descendant_for_byte_range(*word.span()) for word in words)
    return any(node and text_of(node) == name and declares_variable(file, node) for node in nodes)
