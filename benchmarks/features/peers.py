"""The peers: each feature's job, done with a well-known tool in the plainest way.

`python peers.py FOLDER` answers in a bare language server, and `python peers.py FOLDER JOB JSON`
runs one job as a command. A job imports its own libraries, so that a command pays for no others.
"""

import json
import re
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

PROGRAM = (sys.executable, "-P", __file__)
RUN_JOB = "peer/run"

# As many as repofill mines.
_COMMITS = 3_000
_RESULTS = 10
# jedi takes minutes at a few places. Stopping it early counts in its favour.
_MAX_JEDI_CPU_SECONDS = 2
# An interruption there would damage jedi's disk cache or its pipe, so it is tried again soon.
_UNSAFE_TO_INTERRUPT = re.compile(r"parso/cache\.py|jedi/inference/compiled/subprocess/")
_INTERRUPT_AGAIN_SECONDS = 0.05
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


class Peer:
    """Each public method is a job in the folder. Lines count from 1, and columns from 0."""

    def __init__(self, folder: str) -> None:
        self._root = Path(folder)
        self._rankers: dict[str, Any] = {}

    def parse(self) -> None:
        for _ in self._trees():
            pass

    def complete(self, path: str, text: str | None, line: int, column: int) -> None:
        self._ask_jedi(path, text, lambda script: script.complete(line, column))

    def rename(self, path: str, line: int, column: int) -> None:
        self._ask_jedi(path, None, lambda script: script.rename(line, column, new_name="renamed"))

    def references(self, path: str, line: int, column: int) -> None:
        self._ask_jedi(path, None, lambda script: script.get_references(line, column))

    def find_definition(self, name: str) -> None:
        import jedi

        _with_time_limit(lambda: list(jedi.Project(self._root).search(name)))

    def find_text(self, pattern: str) -> None:
        for file in self._root.rglob("*.py"):
            re.findall(pattern, file.read_text("utf-8", "replace"))

    def search_functions(self, query: str) -> None:
        self._rank(self._functions, query)

    def search_history(self, query: str) -> None:
        self._rank(self._removed_lines, query)

    def _rank(self, documents: Callable[[], Iterator[str]], query: str) -> None:
        """The first query reads the documents and indexes them."""
        from rank_bm25 import BM25Okapi

        if documents.__name__ not in self._rankers:
            self._rankers[documents.__name__] = BM25Okapi([_words(each) for each in documents()])
        self._rankers[documents.__name__].get_scores(_words(query)).argsort()[-_RESULTS:]

    def _trees(self) -> Iterator[Any]:
        import tree_sitter
        import tree_sitter_python

        parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_python.language()))
        return (parser.parse(file.read_bytes()) for file in self._root.rglob("*.py"))

    def _functions(self) -> Iterator[str]:
        """Those at the top of a file or of a class."""
        containers = ("class_definition", "decorated_definition", "block")
        for tree in self._trees():
            nodes = list(tree.root_node.children)
            for node in nodes:
                if node.type == "function_definition":
                    yield node.text.decode(errors="replace")
                elif node.type in containers:
                    nodes.extend(node.children)

    def _removed_lines(self) -> Iterator[str]:
        """Each hunk's."""
        command = ["git", "log", "--patch", "--unified=0", "--no-merges", f"-{_COMMITS}"]
        log = subprocess.run(command, cwd=self._root, capture_output=True, check=True).stdout
        for hunk in re.finditer(rb"(?m)^@@ .*\n((?:-.*\n)+)", log):
            yield hunk[1].decode(errors="replace")

    def _ask_jedi(self, path: str, text: str | None, ask: Callable[[Any], object]) -> None:
        import jedi

        project = jedi.Project(self._root)
        _with_time_limit(lambda: ask(jedi.Script(text, path=self._root / path, project=project)))


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def _with_time_limit(job: Callable[[], object]) -> None:
    from traceback import walk_stack

    def interrupt(_signal: int, frame: FrameType | None) -> None:
        files = (each.f_code.co_filename for each, _ in walk_stack(frame))
        if not any(map(_UNSAFE_TO_INTERRUPT.search, files)):
            raise KeyboardInterrupt

    signal.signal(signal.SIGPROF, interrupt)
    signal.setitimer(signal.ITIMER_PROF, _MAX_JEDI_CPU_SECONDS, _INTERRUPT_AGAIN_SECONDS)
    with suppress(KeyboardInterrupt):
        job()
    signal.setitimer(signal.ITIMER_PROF, 0)


def _serve(peer: Peer) -> None:
    from pygls.lsp.server import LanguageServer

    server = LanguageServer("peer", "1")

    @server.feature(RUN_JOB)
    def run_job(params: Any) -> None:
        getattr(peer, params.job)(*params.arguments)

    server.start_io()


if __name__ == "__main__":
    if len(sys.argv) == 2:
        _serve(Peer(sys.argv[1]))
    else:
        getattr(Peer(sys.argv[1]), sys.argv[2])(*json.loads(sys.argv[3]))
