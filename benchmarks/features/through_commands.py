"""Each feature as a command, beside a peer that also starts a Python of its own."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.editor import private_folders
from benchmarks.features import peers
from benchmarks.features.cases import QUERIES, Cases
from benchmarks.features.timing import Sample, cost_of_command

_NO_MODEL = ("--model", "none")


def samples(
    root: Path, cases: Cases, program: Sequence[str], environment: Mapping[str, str]
) -> Iterator[Sample]:
    """The cache must be as a server has left it."""

    def compare(
        arguments: Sequence[str], peer: str, peer_command: Sequence[str], empty_cache: str = ""
    ) -> Sample:
        feature = f"`repofill {arguments[0]}`{', with no cache' * bool(empty_cache)}"
        variables = {**environment, **(private_folders(empty_cache) if empty_cache else {})}
        cost = cost_of_command([*program, *arguments], root, variables)
        peer_cost = cost_of_command(peer_command, root, variables)
        return Sample(feature, peer, cost, peer_cost)

    def job(name: str, *arguments: object) -> list[str]:
        return [*peers.PROGRAM, str(root), name, json.dumps(arguments)]

    yield compare(["--version"], "Python importing click", [sys.executable, "-c", "import click"])
    with TemporaryDirectory() as empty_cache:
        yield compare(["index"], "tree-sitter's parse", job("parse"), empty_cache)
    yield compare(["index"], "tree-sitter's parse", job("parse"))

    at = next(cases.member_accesses())
    completion = job("complete", str(at.file), None, at.line, at.column)
    for command in ("complete", "context"):
        arguments = [command, f"{at.file}:{at.line}:{at.column + 1}", *_NO_MODEL]
        yield compare(arguments, "jedi's completion", completion)

    at = next(cases.call_statements())
    history = job("search_history", at.text.split("\n")[at.line - 1])
    yield compare(
        ["fix", f"{at.file}:{at.line}", *_NO_MODEL], "`git log -p` into rank-bm25", history
    )

    ranking = job("search_functions", QUERIES[0])
    yield compare(["search", QUERIES[0]], "rank-bm25 over functions", ranking)

    at = next(cases.shared_definitions())
    references = job("references", str(at.file), at.line, at.column)
    yield compare(["graph", at.name], "jedi's references", references)
