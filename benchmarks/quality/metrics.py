"""Scores one prediction, or one choice of context, against a case's answer."""

import keyword
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein
from tree_sitter import Language, Node

from benchmarks.quality.cases import Case, Kind
from benchmarks.quality.grammars import Grammar, grammar_for
from benchmarks.quality.sources import parse

_IDENTIFIER = re.compile(r"\b[^\W\d]\w*")
_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
# The grammars give these nodes of their own, so they are not among the anonymous keywords.
_LITERAL_AND_TYPE_KEYWORDS = frozenset({
    "true", "false", "null", "nil", "this", "super", "void", "bool", "boolean", "int", "char",
    "float", "double", "string",
})  # fmt: skip


@dataclass(frozen=True, slots=True)
class Scores:
    """`edit_similarity` runs from 0 to 100, `identifier_f1` from 0 to 1."""

    exact_match: bool
    edit_similarity: float
    identifier_f1: float
    first_name_right: bool


def score(case: Case, prediction: str) -> Scores:
    """Scores the text that would be inserted at the cursor.

    Cross-file cases follow CrossCodeEval: the prediction is cut after its first statement,
    comments are dropped, and ES is `fuzz.ratio`. The others follow RepoEval: the prediction is
    cut to the answer's number of lines, and ES is 1 - Levenshtein / the longer length.
    """
    grammar = grammar_for(case.path)
    if case.kind is Kind.CROSS_FILE:
        predicted = _without_comments(_cut_like_answer(case, prediction, grammar), grammar).strip()
        expected = _without_comments(case.answer, grammar).strip()
        similarity = fuzz.ratio(predicted, expected)
    else:
        expected_lines = _stripped_lines(case.answer)
        predicted = "\n".join(_stripped_lines(prediction)[: len(expected_lines)])
        expected = "\n".join(expected_lines)
        similarity = 100 * Levenshtein.normalized_similarity(predicted, expected)
    first_name = first_identifier(predicted)
    return Scores(
        exact_match=_stripped_lines(predicted) == _stripped_lines(expected),
        edit_similarity=similarity,
        identifier_f1=_f1(_identifiers(predicted, grammar), _identifiers(expected, grammar)),
        first_name_right=first_name is not None and first_name == first_identifier(expected),
    )


def first_identifier(code: str) -> str | None:
    """The first word outside a string. Keywords count: after a dot, `get` and `type` are names."""
    found = _IDENTIFIER.search(re.sub(_STRING, " ", code))
    return found[0] if found else None


def has_needed_name(case: Case, snippets: Iterable[tuple[str, str]]) -> bool:
    """Whether a (path, text) snippet from another file has the answer's first identifier.

    The share of cases where it does is the needed-name recall.
    """
    name = first_identifier(case.answer)
    return any(path != case.path and name in _IDENTIFIER.findall(text) for path, text in snippets)


def stands_verbatim(answer: str, text: str) -> bool:
    """Whether `text` holds the answer, but for indentation and blank lines, and not mid-word."""
    wanted = re.escape("\n".join(_stripped_lines(answer)))
    return bool(wanted and re.search(rf"(?<!\w){wanted}(?!\w)", "\n".join(_stripped_lines(text))))


def _cut_like_answer(case: Case, prediction: str, grammar: Grammar | None) -> str:
    """A made case's answer ends with its line, perhaps mid-statement; then so does the cut."""
    answer = _without_comments(case.answer, grammar).rstrip()
    if grammar and _first_statement(case.before, answer, grammar) == answer:
        return _first_statement(case.before, prediction, grammar) or prediction
    return "\n".join(prediction.split("\n")[: answer.count("\n") + 1])


def _first_statement(before: str, completion: str, grammar: Grammar) -> str | None:
    if grammar.family != "python":
        statement = re.match(r".[^;{}]*[;{}]", completion, re.DOTALL)
        return statement[0] if statement else None
    for line_end in re.finditer(r"(?<=.)$", completion, re.MULTILINE):
        lines = completion[: line_end.start()]
        if not _has_error_node(parse(before + lines, grammar)):
            return lines
    return None


def _has_error_node(node: Node) -> bool:
    """Unlike `has_error`, and like CrossCodeEval, this lets a merely missing token pass."""
    return node.is_error or any(_has_error_node(part) for part in node.children if part.has_error)


def _without_comments(code: str, grammar: Grammar | None) -> str:
    """CrossCodeEval cuts at any `#` or `//`, which would cut `a // b` and `this.#size`."""
    marker = "#" if grammar and grammar.family == "python" else "//"
    return re.sub(rf"({_STRING})|{marker}.*", lambda found: found[1] or "", code)


def _identifiers(code: str, grammar: Grammar | None) -> set[str]:
    words = set(_IDENTIFIER.findall(re.sub(_STRING, " ", _without_comments(code, grammar))))
    return words - _keywords(grammar) if grammar else words


@cache
def _keywords(grammar: Grammar) -> frozenset[str]:
    if grammar.family == "python":
        return frozenset(keyword.kwlist)
    language = Language(grammar.load())
    anonymous = (
        language.node_kind_for_id(kind) or ""
        for kind in range(language.node_kind_count)
        if language.node_kind_is_visible(kind) and not language.node_kind_is_named(kind)
    )
    return _LITERAL_AND_TYPE_KEYWORDS.union(anonymous)


def _f1(predicted: set[str], expected: set[str]) -> float:
    total = len(predicted) + len(expected)
    return 2 * len(predicted & expected) / total if total else 0.0


def _stripped_lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]
