"""Finds the arguments that the repository's calls pass for a parameter that has no type."""

import re
from collections.abc import Iterator
from itertools import islice

from repofill_index.graph.arguments import explicit_parameters
from repofill_index.graph.reading import read_skipped_body
from repofill_index.graph.values import Environment
from repofill_index.graph.view import View
from repofill_index.languages import code_patterns
from repofill_index.languages.expressions import Call, Expression
from repofill_index.languages.facts import Definition, FileFacts, Form
from repofill_index.languages.locating import is_installed, nearest_first
from repofill_index.languages.registry import detect_language

# How many call sites are read. Each one costs a parse of the function around it.
MAX_SITES = 4
# Enough text for the arguments of one call.
MAX_CALL_BYTES = 1_000
# Enough text before a name to hold the keyword that defines it.
_KEYWORD_BYTES = 10


def arguments_passed_to(
    parameter: Definition, view: View
) -> Iterator[tuple[Expression, Environment]]:
    """The arguments passed for a parameter. Calls are matched by name, so these are guesses."""
    function = parameter.parent
    if function is None or parameter not in function.parameters or is_installed(function.file.path):
        return
    owner = function.parent
    name = owner.name if owner and function.form is Form.CONSTRUCTOR else function.name
    explicit = explicit_parameters(function)
    for file, start in islice(_sites(name, function, view), MAX_SITES):
        call = _call_at(file, start)
        if call is None:
            continue
        passed = dict(zip((each.name for each in explicit), call.arguments, strict=False))
        if argument := (passed | dict(call.keywords)).get(parameter.name):
            while (scope := file.scope_at(start)).unread_body:
                read_skipped_body(scope)
            yield argument, Environment(scope, start)


def _sites(name: str, function: Definition, view: View) -> Iterator[tuple[FileFacts, int]]:
    pattern = re.compile(re.escape(name.encode()) + rb"\(")
    texts = {
        file.summary.path: file.text for file in view.other_files() if name in file.summary.uses
    }
    paths = [*texts, view.live.path] if name in view.live.uses else list(texts)
    for path in nearest_first(paths, function.file.path):
        if path in texts and not _is_called(name, texts[path]):
            continue
        file = view.file(path)
        for match in pattern.finditer(file.source):
            before = file.source[max(0, match.start() - _KEYWORD_BYTES) : match.start()]
            is_longer_name = re.match(rb"\w", before[-1:])
            if not (is_longer_name or code_patterns.BEFORE_DEFINED_NAME.search(before)):
                yield file, match.start()


def _is_called(name: str, text: str) -> bool:
    """A quick test for a call, so that files that only define the name need not be unpacked."""
    return text.count(f"{name}(") > text.count(code_patterns.FUNCTION_START.format(name))


def _call_at(file: FileFacts, start: int) -> Call | None:
    depth = 0
    for bracket in re.finditer(rb"[()]", file.source[start : start + MAX_CALL_BYTES]):
        depth += 1 if bracket[0] == b"(" else -1
        if depth == 0:
            alone = FileFacts(file.path, file.source[start : start + bracket.end()])
            language = detect_language(file.path)
            root = language.parse(alone.source).root_node
            node = root.named_descendant_for_byte_range(0, len(alone.source))
            call = language.reader(alone).expression(node)
            return call if isinstance(call, Call) else None
    return None
