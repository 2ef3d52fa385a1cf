"""Functions with their comments taken out, each with what its documentation said of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from benchmarks.search.trees import Tree, simplified
from repofill_index.languages.functions import Function, functions_under
from repofill_index.languages.language import Language
from repofill_index.languages.registry import parsed_language
from repofill_index.search.functions import comment_above

# As in CodeSearchNet: shorter functions and descriptions say too little.
MIN_LINES = 3
MIN_WORDS = 3
# A query is a sentence, not a page.
MAX_WORDS = 40
MAX_LINES = 150

_NOT_A_PROJECTS_OWN_CODE = re.compile(
    r"(?i:(?:^|/)(?:_*tests?_*|testdata|testing|spec|fixtures|_?vendor(?:ed)?|extern(?:als?)?|deps"
    r"|(?:third|3rd)[-_]?party|node_modules|dist|generated)/|(?:^|/)test_|[._-](?:test|spec)s?\.)"
    r"|Tests?\.\w+$"
)
_COMMENT_LINE = re.compile(r"\s*(?://[/!]?|/\*[*!]?|\*(?!/)|#(?!\[))(.*)")
_MARKUP = re.compile(r"</?\w+[^>]*>|\{@\w+|[@\\]brief|:\w+:(?=`)|https?://\S+|[`*{}]|[-=/]{3,}")
_END_OF_SUMMARY = re.compile(r"(?<=[a-z)\]]{2})\.\s|\n\s*\n|\n\s*(?:[@:\\]\w|Args:|>>>)")
_NOT_A_DESCRIPTION = re.compile(
    r"(?i)^(?:@|todo|fixme|deprecated|see |nolint|go:|eslint)|copyright|inheritdoc|non-javadoc"
)
_BINDING_FIELDS = ("left", "pattern", "name", "declarator")
_BINDERS = re.compile(
    r"parameter|^(?:variable|init|pointer)_declarator$|^assignment$|^let_declaration$|^for_"
    r"|^short_var_declaration$|^var_spec$|^range_clause$|^declaration$"
)
_LISTS = re.compile(r"^(?:expression|pattern)_list$|^tuple_pattern$")


@dataclass(frozen=True, slots=True)
class Sample:
    project: str
    language: str
    owner: str
    name: str
    code: str
    description: str
    variables: tuple[str, ...]
    tree: Tree


def is_own_code(path: str) -> bool:
    return parsed_language(path) is not None and not _NOT_A_PROJECTS_OWN_CODE.search(path)


def samples_in(project: str, path: str, text: str) -> Iterator[Sample]:
    """The documented functions."""
    language = parsed_language(path)
    assert language is not None
    source = language.parsable(text)
    for function in functions_under(language, language.parse(source).root_node):
        node = function.node
        if not MIN_LINES <= node.end_point.row - node.start_point.row + 1 <= MAX_LINES:
            continue
        if not (description := _description(language, source, function)):
            continue
        comments, variables = _comments_and_variables(node)
        code = _without(source, node, comments)
        if code.count("\n") + 1 >= MIN_LINES:
            names = project, language.name, function.owner, function.name
            yield Sample(*names, code, description, variables, simplified(node))


def distinct(samples: list[Sample]) -> list[Sample]:
    """Drops each sample whose code or description is that of an earlier one."""
    seen: set[str] = set()
    kept = []
    for sample in samples:
        keys = {"".join(sample.code.split()), sample.description.lower()}
        if seen.isdisjoint(keys):
            kept.append(sample)
            seen |= keys
    return kept


def _description(language: Language, source: bytes, function: Function) -> str:
    """The first sentence, less the function's name where it opens with that, as Go's do."""
    if docstring := _docstring(function.node):
        written = (docstring.text or b"").decode().lstrip("rRuU").strip("\"'")
    else:
        lines = comment_above(language, source, function).replace("*/", "").split("\n")
        written = "\n".join(found[1] for found in map(_COMMENT_LINE.match, lines) if found)
    summary = _END_OF_SUMMARY.split(written.replace("</summary>", "\n\n").strip(), maxsplit=1)[0]
    words = _MARKUP.sub(" ", summary).split()
    if words and words[0].strip("():") == function.name:
        del words[0]
    description = " ".join(words[:MAX_WORDS])
    is_prose = sum(word.isascii() and word.isalpha() for word in words) >= MIN_WORDS
    return description if is_prose and not _NOT_A_DESCRIPTION.search(description) else ""


def _docstring(function: Node) -> Node | None:
    body = function.child_by_field_name("body")
    first = body.named_child(0) if body and body.named_child_count else None
    return first if first and _is_docstring(first) else None


def _is_docstring(node: Node) -> bool:
    return node.type == "expression_statement" and [c.type for c in node.children] == ["string"]


def _comments_and_variables(function: Node) -> tuple[list[Node], tuple[str, ...]]:
    comments: list[Node] = []
    variables: set[str] = set()
    pending = [function]
    while pending:
        node = pending.pop()
        if "comment" in node.type or _is_docstring(node):
            comments.append(node)
        elif node.named_child_count:
            pending += reversed(node.named_children)
            if _BINDERS.search(node.type):
                variables.update(_bound_by(node))
    return comments, tuple(sorted(variables - {"self", "cls", "_"}))


def _bound_by(binder: Node) -> Iterator[str]:
    fields = [child for name in _BINDING_FIELDS for child in binder.children_by_field_name(name)]
    for target in fields or binder.named_children:
        for node in target.named_children if _LISTS.match(target.type) else [target]:
            if node.type == "identifier":
                yield (node.text or b"").decode()


def _without(source: bytes, function: Node, comments: list[Node]) -> str:
    edges = [function.start_byte, *(e for c in comments for e in c.byte_range), function.end_byte]
    kept = b"".join(source[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return "\n".join(line.rstrip() for line in kept.decode().split("\n") if line.strip())
