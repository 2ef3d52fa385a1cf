"""Makes seeded cases from any repository, without the resolver that they will grade.

Every answer starts after its line's indentation and ends before trailing blanks.
"""

import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from benchmarks.quality.cases import BadCases, Case, Kind, cut_case
from benchmarks.quality.grammars import LANGUAGES
from benchmarks.quality.receivers import Receivers, words_in
from benchmarks.quality.sources import Source, Span, declaring_files, read_sources
from benchmarks.quality.standard_names import is_standard_name

# Longer lines are tables and messages, which no context can predict.
MAX_ANSWER_LINE_CHARS = 160
# `else:` and `return x` say little about a completer.
MIN_LINE_WORDS = 3
# A body of one line is a line case, and a very long one is past any suggestion's length.
MIN_BODY_LINES = 2
MAX_BODY_LINES = 30
MAX_CALL_LINES = 5
# Keeps one popular helper from standing in for the whole repository.
MAX_CASES_PER_NAME = 2

_TEST_PATH = re.compile(r"(?:^|[/_.-])(?:tests?|testing|specs?)[/_.-]|Tests?[./]")
_ACCESS_OPERATORS = (".", "->", "::")


def make_cases(
    root: Path, repository: str, kind: Kind, count: int, *, seed: int = 0, language: str = ""
) -> list[Case]:
    """Up to `count` cases with different answers, one from each file in turn. Raises `BadCases`.

    - line: a line of code that is no import.
    - api: from the start of a line to the end of its call to a function of another file.
    - function: a function's whole body, below its signature and docstring.
    - cross-file: the rest of a line after a member access. The member is declared in another
      file, and is spelled nowhere else in this one.

    With no resolver, a name that the repository shares with a library can't be told from the
    library's. So api and cross-file cases pass over the common members of standard types, and any
    name that is accessed anywhere on a receiver that visibly comes from outside, as `np.mean` is.
    """
    if not root.is_dir():
        raise BadCases(f"{root} is not a folder")
    if language and language not in LANGUAGES:
        raise BadCases(f"unknown language {language!r}: choose from {', '.join(LANGUAGES)}")
    root = root.resolve()
    places = _find_places(read_sources(root), repository, kind, language)
    if not places:
        raise BadCases(f"{root} has no {language or 'code'} to make {kind} cases from")
    return [
        cut_case(repository, root, place.source.path, place.source.text, place.answer, kind)
        for place in _choose(places, count, random.Random(seed))
    ]


def checkout_commit(root: Path) -> str:
    """The commit that `root` is at, or nothing if git doesn't know it."""
    command = ["git", "-C", str(root), "rev-parse", "--verify", "--quiet", "HEAD"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


@dataclass(frozen=True, slots=True)
class _Place:
    """`topic` is what the case asks for: the needed name, or else the answer itself."""

    source: Source
    answer: Span
    topic: str


@dataclass(frozen=True, slots=True)
class _Names:
    declaring_files: dict[str, set[str]]
    outside_members: set[str]

    def belongs_to_another_file(self, name: str, source: Source) -> bool:
        files = self.declaring_files.get(name, set())
        if source.path in files or name in self.outside_members:
            return False
        if is_standard_name(name, source.grammar.family):
            return False
        # Tests declare all sorts of names, and only tests can mean them.
        is_test = bool(_TEST_PATH.search(source.path))
        return any(is_test or not _TEST_PATH.search(path) for path in files)


def _find_places(
    sources: list[Source], repository: str, kind: Kind, language: str
) -> list[list[_Place]]:
    """The possible cases, grouped by file."""
    find = {
        Kind.LINE: _lines,
        Kind.API: _api_calls,
        Kind.FUNCTION: _function_bodies,
        Kind.CROSS_FILE: _cross_file_accesses,
    }[kind]
    by_file = []
    for family in sorted({source.grammar.family for source in sources}):
        related = [source for source in sources if source.grammar.family == family]
        names = _gather_names(related, repository)
        by_file += [
            [place for place in find(source, names) if _has_ordinary_lines(place)]
            for source in related
            if language in ("", source.grammar.language)
        ]
    return [places for places in by_file if places]


def _gather_names(sources: list[Source], repository: str) -> _Names:
    declared = declaring_files(sources)
    path_words = words_in(" ".join([repository, *(source.path for source in sources)]))
    outside = (Receivers(source, declared, path_words).outside_members() for source in sources)
    return _Names(declared, set().union(*outside))


def _choose(by_file: list[list[_Place]], count: int, rng: random.Random) -> list[_Place]:
    shuffled = [rng.sample(places, len(places)) for places in by_file]
    rng.shuffle(shuffled)
    chosen: list[_Place] = []
    answers: set[str] = set()
    line_ends: set[tuple[str, int]] = set()
    topics: Counter[str] = Counter()
    for place in filter(None, chain.from_iterable(zip_longest(*shuffled))):
        if len(chosen) >= count:
            break
        answer, line_end = place.source.at(place.answer), (place.source.path, place.answer[1])
        if answer in answers or line_end in line_ends or topics[place.topic] >= MAX_CASES_PER_NAME:
            continue
        chosen.append(place)
        answers.add(answer)
        line_ends.add(line_end)
        topics[place.topic] += 1
    return sorted(chosen, key=lambda place: (place.source.path, place.answer))


def _lines(source: Source, _: _Names) -> Iterator[_Place]:
    code = source.code(without=("prose", "import"))
    for line in re.finditer(r"\S(?:.*\S)?", source.text):
        words = re.findall(r"\w+", code[line.start() : line.end()])
        if len(words) >= MIN_LINE_WORDS and code[line.start()] != " ":
            yield _Place(source, line.span(), line[0])


def _api_calls(source: Source, names: _Names) -> Iterator[_Place]:
    code = source.code(without=("prose", "import"))
    for callee, call in source.pairs("callee", "call"):
        name = source.at(callee)
        if code[callee[0]] == " " or not names.belongs_to_another_file(name, source):
            continue
        start = source.text.rfind("\n", 0, call[0]) + 1
        answer = _stripped(source, start, _line_end(source, call[1]))
        if source.at(answer).count("\n") < MAX_CALL_LINES:
            yield _Place(source, answer, name)


def _function_bodies(source: Source, _: _Names) -> Iterator[_Place]:
    code = source.code(without=("prose",))
    for start, end in source.spans("body"):
        if source.grammar.family != "python":
            start, end = start + 1, end - 1
        first_code = re.compile(r"\S").search(code, start, end)
        if first_code is None:
            continue
        answer = _stripped(source, first_code.start(), end)
        indentation = source.text[source.text.rfind("\n", 0, answer[0]) + 1 : answer[0]]
        line_count = source.at(answer).count("\n") + 1
        if not indentation.strip() and MIN_BODY_LINES <= line_count <= MAX_BODY_LINES:
            yield _Place(source, answer, source.at(answer))


def _cross_file_accesses(source: Source, names: _Names) -> Iterator[_Place]:
    code = source.code(without=("prose", "import"))
    occurrences = Counter(re.findall(r"\w+", source.text))
    for access in source.spans("access"):
        name, start = source.at(access), access[0]
        if occurrences[name] != 1 or not code.endswith(_ACCESS_OPERATORS, 0, start):
            continue
        if names.belongs_to_another_file(name, source):
            yield _Place(source, _stripped(source, start, _line_end(source, start)), name)


def _has_ordinary_lines(place: _Place) -> bool:
    lines = place.source.at(place.answer).split("\n")
    return all(len(line) <= MAX_ANSWER_LINE_CHARS for line in lines)


def _line_end(source: Source, offset: int) -> int:
    end = source.text.find("\n", offset)
    return len(source.text) if end < 0 else end


def _stripped(source: Source, start: int, end: int) -> Span:
    text = source.text[start:end]
    return end - len(text.lstrip()), start + len(text.rstrip())
