"""A repository's own source files, reduced to the places that cases can be cut from."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from benchmarks.quality.grammars import COMPONENTS, Grammar, grammar_for
from repofill_index.files.discovery import walk
from repofill_index.files.policy import Policy
from repofill_index.files.rules import reason_from_text
from repofill_index.files.text import UnreadableFile, read_text

# Start and end, in characters.
Span = tuple[int, int]

# Checked-in copies of other projects, build output and hidden files, which the product may
# well index, but which nobody types in.
_NOT_WRITTEN_HERE = re.compile(
    r"(?:^|/)(?:_?vendor(?:ed)?|third[-_]?party|3rdparty|extern(?:al)?|deps|dist|generated)/"
    r"|(?:^|/)\.",
    re.IGNORECASE,
)
_OUTSIDE_SCRIPTS = re.compile(rb"(?s)(?:\A|</script>).*?(?:<script\b[^>]*>|\Z)")


@dataclass(frozen=True, slots=True)
class Source:
    """`matches` holds each match of the grammar's query, as its spans by capture name."""

    path: str
    text: str
    grammar: Grammar
    matches: tuple[dict[str, Span], ...]

    def spans(self, capture: str) -> list[Span]:
        return sorted({match[capture] for match in self.matches if capture in match})

    def pairs(self, first: str, second: str) -> list[tuple[Span, Span]]:
        found = (match for match in self.matches if first in match and second in match)
        return sorted({(match[first], match[second]) for match in found})

    def at(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    def code(self, *, without: tuple[str, ...]) -> str:
        """The text, with the named captures turned to spaces and every offset kept."""
        characters = list(self.text)
        for start, end in (span for capture in without for span in self.spans(capture)):
            characters[start:end] = " " * (end - start)
        return "".join(characters)


def read_sources(root: Path, *, own_only: bool = True) -> list[Source]:
    """The files that have a grammar, by path. `own_only` drops vendored and generated ones."""
    listing = walk(Policy(root.resolve()))
    sources = []
    for path in sorted(listing.files):
        grammar = grammar_for(path)
        if grammar is None or (own_only and _NOT_WRITTEN_HERE.search(path)):
            continue
        try:
            text = read_text(root / path)
        except UnreadableFile:
            continue
        if not (own_only and reason_from_text(text)):
            sources.append(source_of(path, text, grammar))
    return sources


def source_of(path: str, text: str, grammar: Grammar) -> Source:
    return Source(path, text, grammar, tuple(_matches(text, grammar)))


def declaring_files(sources: list[Source]) -> dict[str, set[str]]:
    """For each name that other files can reach, the paths that declare it."""
    files = defaultdict(set)
    for source in sources:
        for span in source.spans("member"):
            files[source.at(span)].add(source.path)
    return dict(files)


def parse(text: str, grammar: Grammar) -> Node:
    code = text.encode()
    if grammar.language in COMPONENTS:
        code = _OUTSIDE_SCRIPTS.sub(lambda page: re.sub(rb"[^\n]", b" ", page[0]), code)
    return Parser(Language(grammar.load())).parse(code).root_node


def _matches(text: str, grammar: Grammar) -> Iterator[dict[str, Span]]:
    # A character starts at every UTF-8 byte that is not of the form 10xxxxxx.
    offsets = list(accumulate((byte & 0xC0 != 0x80 for byte in text.encode()), initial=0))
    for _, captures in QueryCursor(_compiled_query(grammar)).matches(parse(text, grammar)):
        yield {
            name: (offsets[nodes[0].start_byte], offsets[nodes[0].end_byte])
            for name, nodes in captures.items()
        }


@cache
def _compiled_query(grammar: Grammar) -> Query:
    return Query(Language(grammar.load()), grammar.query)
