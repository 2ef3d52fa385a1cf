"""Every language's reader, on source that is cut, spliced and repeated at random."""

import random
import re

import pytest

from repofill_index.files.policy import Policy
from repofill_index.graph.graph import Graph
from repofill_index.graph.repair import PLACEHOLDER
from repofill_index.imports.finder import import_for, unimported_names
from tests.index.graph.project import split_files
from tests.index.graph.samples import SHOPS, shop

ROUNDS = 60
NOISE = [*"(){}[]<>.,:;=\"'`#\\\n\t", "/*", "::", "->", "=>", "é😀", "\ud800", "\u2028", "\f"]
ALL_PIECES = re.findall(r"\w+|\s+|.", "".join(SHOPS.values()))


def mutated(text, chance):
    pieces = re.findall(r"\w+|\s+|.", text)
    for _ in range(chance.randint(1, 6)):
        start, source = chance.randint(0, len(pieces)), chance.randint(0, len(pieces))
        foreign = chance.randrange(len(ALL_PIECES))
        pieces[start : start + chance.choice([0, 1, 1, 5])] = chance.choice(
            [
                [],
                [chance.choice(NOISE)],
                pieces[source : source + chance.randint(1, 12)],
                pieces[source : source + chance.randint(1, 6)] * 80,
                ALL_PIECES[foreign : foreign + 6],
            ]
        )
    return "".join(pieces)


def check_well_formed(files, path, chance):
    graph = Graph(Policy(None), files.get)
    for each in files:
        graph.add(each)
    for edge in graph.edges():
        assert 1 <= edge.line <= files[edge.path].count("\n") + 1
    for typed in ("", ".", "(", "{ "):
        offset = chance.randint(0, len(files[path]))
        cursor = path, files[path][:offset] + typed + files[path][offset:], offset + len(typed)
        members = graph.members_at(*cursor) or graph.expected_at(*cursor)
        for name in unimported_names(graph, *cursor[:2], 0, cursor[2])[:2]:
            edit = import_for(graph, *cursor, name)
            assert edit is None or name in "".join(edit.lines)
        outlines = graph.outlines_at(*cursor)
        assert all(1 <= outline.start_line <= outline.end_line for outline in outlines)
        assert PLACEHOLDER not in repr((members, outlines))


@pytest.mark.slow
@pytest.mark.parametrize("language", SHOPS)
def test_mutated_source_gives_well_formed_answers(language, caplog):
    chance = random.Random(language)
    for _ in range(ROUNDS):
        files = split_files(shop(language, "x.first().price"))
        path = chance.choice(sorted(files))
        files[path] = mutated(files[path], chance)
        check_well_formed(files, chance.choice([path, *sorted(files)]), chance)
    assert caplog.messages == []
