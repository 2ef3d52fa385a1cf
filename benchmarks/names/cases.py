"""Names in the lines that commits added, where no dot comes before. No resolver is asked."""

import builtins
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path

from tree_sitter import Node

from benchmarks.commits import newest_commits, parent_files, read_blobs
from benchmarks.passages import Passage, passages_of
from benchmarks.quality.grammars import grammar_for
from benchmarks.quality.sources import parse, source_of
from benchmarks.quality.standard_names import is_standard_name
from repofill_index.files.text import decode

# Keeps one large commit from standing in for the repository.
_MAX_PER_COMMIT = 16
_MIN_PER_COMMIT = 6
# A name this near above the cursor is in any prompt, so it isn't worth asking about.
_NEAR_CHARS = 900
_WORD = re.compile(r"(?<![\w$])(?<!\.)(?<!->)(?<!::)[A-Za-z_]\w\w+")
_DECLARES = re.compile(r"declarat|definition|parameter|_item$|_spec$|signature|enumerator")


@dataclass(frozen=True, slots=True)
class NameCase:
    """The passage is typed as far as `typed` characters, and the name comes next."""

    passage: Passage
    typed: int
    name: str


def draw_cases(repository: Path, commits: int) -> list[list[NameCase]]:
    """The cases of each of the newest commits that have enough of them."""
    found = (_cases_of(repository, commit) for commit in newest_commits(repository))
    return list(islice((cases for cases in found if len(cases) >= _MIN_PER_COMMIT), commits))


def _cases_of(repository: Path, commit: str) -> list[NameCase]:
    passages = [each for each in passages_of(repository, commit) if grammar_for(each.path)]
    cases = {(case.passage.path, case.name): case for each in passages for case in _names_in(each)}
    if len(cases) < _MIN_PER_COMMIT:
        return []
    blobs = {path: blob for path, blob in parent_files(passages[0]).items() if grammar_for(path)}
    contents = zip(blobs, read_blobs(repository, list(blobs.values())), strict=True)
    names = {path: _declared_and_imported(path, content) for path, content in contents}
    declared = set[str]().union(*(own for own, _ in names.values()))
    defined = [
        case
        for (path, name), case in cases.items()
        if name in names[path][1] or (name in declared and not _is_built_in(name, path))
    ]
    return random.Random(commit).sample(defined, min(len(defined), _MAX_PER_COMMIT))


def _names_in(passage: Passage) -> Iterator[NameCase]:
    """The first use of each name, except those that the commit declares in this file."""
    grammar, old = grammar_for(passage.path), passage.before + passage.after
    assert grammar is not None
    [blob] = read_blobs(passage.repository, [f"{passage.commit}:{passage.path}"])
    text = decode(blob).text
    if (start := text.find(passage.text)) < 0:
        return
    source, root = source_of(passage.path, text, grammar), parse(text, grammar)
    code = source.code(without=("prose", "import"))

    def node_at(word: re.Match[str]) -> Node | None:
        first = len(text[: word.start()].encode())
        return root.descendant_for_byte_range(first, first + len(word[0]))

    for word in _WORD.finditer(code, start, start + len(passage.text)):
        near = passage.before[-_NEAR_CHARS:] + text[start : word.start()]
        if word[0] in re.findall(r"\w+", near):
            continue
        is_old = word[0] in re.findall(r"\w+", old)
        spelled = [word] if is_old else re.finditer(rf"\b{word[0]}\b", code)
        if all(node and _is_use(node) for node in map(node_at, spelled)):
            yield NameCase(passage, word.start() - start, word[0])


def _is_built_in(name: str, path: str) -> bool:
    """The repository may happen to declare a member of that name too."""
    grammar = grammar_for(path)
    return is_standard_name(name, grammar.family if grammar else "") or name in dir(builtins)


def _is_use(node: Node) -> bool:
    parent = node.parent
    if parent is None or not ("identifier" in node.type or node.type in ("name", "constant")):
        return False
    fields = {
        f
        for f in ("name", "pattern", "declarator", "left")
        if parent.child_by_field_name(f) == node
    }
    is_assigned = "left" in fields and "assignment" in parent.type
    return not (
        is_assigned
        or parent.type.endswith(("parameter", "parameters", "_pattern"))
        or (fields and _DECLARES.search(parent.type))
    )


@lru_cache(maxsize=4_096)
def _declared_and_imported(path: str, content: bytes) -> tuple[set[str], set[str]]:
    grammar = grammar_for(path)
    assert grammar is not None
    source = source_of(path, decode(content).text, grammar)
    imports = " ".join(map(source.at, source.spans("import")))
    return set(map(source.at, source.spans("member"))), set(re.findall(r"\w+", imports))
