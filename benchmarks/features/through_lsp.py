"""Each feature as an editor uses it, beside a peer in a bare language server."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from benchmarks.editor import Editor, Json
from benchmarks.features import peers
from benchmarks.features.cases import QUERIES, Cases, Place
from benchmarks.features.timing import Cost, Sample, cost_in_server, cost_since_launch

_ABILITIES = {"workspace": {"applyEdit": True}}
_POLL_SECONDS = 0.01
_ADDED_ARGUMENT = ", fresh=True"
# Cases in which repofill offers nothing are passed over, up to this many for each that is wanted.
_TRIES_PER_CASE = 10


def samples(
    root: Path, cases: Cases, count: int, program: Sequence[str], environment: Mapping[str, str]
) -> Iterator[Sample]:
    """The cache must be empty. `count` is the number of cases for each request."""

    def answered(tries: Iterator[Sample | None]) -> Iterator[Sample]:
        return islice(filter(None, islice(tries, count * _TRIES_PER_CASE)), count)

    cursors = (place.without_rest_of_line() for place in cases.member_accesses())
    with _Servers(root, program, environment) as servers:
        yield from servers.start("First index")
        yield servers.mine(next(cases.call_statements()))
        yield from answered(map(servers.fix, cases.call_statements()))
        yield from answered(map(servers.suggest, cursors))
        yield from answered(map(servers.choose_context, cursors))
        yield from answered(map(servers.add_import, cases.missing_imports()))
        yield from answered(map(servers.rename, cases.shared_definitions()))
        yield from answered(map(servers.repeat, cases.repeated_calls()))
    with _Servers(root, program, environment) as servers:
        yield from servers.start("Restart")
        servers.mine(next(cases.call_statements()))
        yield servers.search("First search", QUERIES[0], shows_memory=True)
        yield from (servers.search("Later searches", query) for query in QUERIES[1:])


class _Servers:
    """repofill and its peer, in one folder."""

    def __init__(self, root: Path, program: Sequence[str], environment: Mapping[str, str]) -> None:
        self._root, self._program, self._environment = root, program, environment
        self._editors: list[Editor] = []

    def __enter__(self) -> "_Servers":
        return self

    def __exit__(self, *_: object) -> None:
        for editor in self._editors:
            editor.__exit__()

    def start(self, feature: str) -> Iterator[Sample]:
        """The peer goes first, because repofill starts mining as soon as it has indexed."""
        self._peer, peer_start = self._launch(peers.PROGRAM, str(self._root))
        parsing = self._peer_cost("parse")
        self._editor, own_start = self._launch(self._program, "serve")
        indexing = self._own_cost(lambda: self._wait_for("index"))
        yield Sample("Start-up", "a bare pygls server", own_start, peer_start, shows_memory=True)
        yield Sample(feature, "tree-sitter's parse", indexing, parsing, shows_memory=True)

    def mine(self, place: Place) -> Sample:
        def wait() -> None:
            # Mining takes half a core until somebody asks for a fix.
            self._ask_for_fixes(uri, place)
            if (history := self._editor.status()["history"])["state"] == "off":
                raise RuntimeError(history["detail"])
            self._wait_for("history")

        with self._opened(place) as uri:
            cost = self._own_cost(wait)
        peer_cost = self._peer_cost("search_history", "")
        return Sample("Mining the history", "`git log -p` into rank-bm25", cost, peer_cost)

    def fix(self, place: Place) -> Sample:
        with self._opened(place) as uri:
            cost = self._own_cost(lambda: self._ask_for_fixes(uri, place))
        peer_cost = self._peer_cost("search_history", place.text.split("\n")[place.line - 1])
        return Sample("A quick fix", "rank-bm25 over removed lines", cost, peer_cost)

    def suggest(self, place: Place) -> Sample:
        return self._at_cursor(
            "A suggestion, with no model", "textDocument/inlineCompletion", place
        )

    def choose_context(self, place: Place) -> Sample:
        return self._at_cursor("Choosing context", "repofill/context", place)

    def add_import(self, place: Place) -> Sample | None:
        editor = self._editor
        with self._opened(place) as uri:
            if not (items := editor.suggest(uri, place.offset, manual=True)):
                return None
            editor.replace(uri, 0, len(place.text), editor.with_item(uri, items[0]))
            editor.requests.clear()
            cost = self._request_cost("workspace/executeCommand", items[0]["command"])
        if not any(request["method"] == "workspace/applyEdit" for request in editor.requests):
            return None
        peer_cost = self._peer_cost("find_definition", place.name)
        return Sample("Adding an import", "jedi's project search", cost, peer_cost)

    def rename(self, place: Place) -> Sample | None:
        cost = self._next_edit_cost(place, [place.offset + len(place.name)], "_now")
        if cost is None:
            return None
        peer_cost = self._peer_cost("rename", str(place.file), place.line, place.column)
        return Sample("A next edit after a rename", "jedi's rename", cost, peer_cost)

    def repeat(self, places: tuple[Place, Place]) -> Sample | None:
        first, second = places
        offsets = [first.offset, second.offset + len(_ADDED_ARGUMENT)]
        if (cost := self._next_edit_cost(first, offsets, _ADDED_ARGUMENT)) is None:
            return None
        peer_cost = self._peer_cost("find_text", rf"\.{first.name}\(\w+\)")
        return Sample("A next edit after a repeat", "a regex over the files", cost, peer_cost)

    def search(self, feature: str, query: str, *, shows_memory: bool = False) -> Sample:
        cost = self._request_cost("repofill/search", {"query": query})
        peer_cost = self._peer_cost("search_functions", query)
        return Sample(feature, "rank-bm25 over functions", cost, peer_cost, shows_memory)

    def _at_cursor(self, feature: str, method: str, place: Place) -> Sample:
        """The first request in a file that has just been opened, which is the slowest."""
        with self._opened(place) as uri:
            cost = self._request_cost(method, self._editor.place(uri, place.offset))
        arguments = str(place.file), place.text, place.line, place.column
        return Sample(feature, "jedi's completion", cost, self._peer_cost("complete", *arguments))

    def _next_edit_cost(self, place: Place, offsets: Sequence[int], added: str) -> Cost | None:
        """Of the request after the last insertion. None if it offers nothing."""
        editor, answers = self._editor, []

        def ask() -> None:
            answers.append(editor.call("repofill/nextEdit", params))

        with self._opened(place) as uri:
            for offset in offsets:
                editor.replace(uri, offset, offset, added)
                params = editor.place(uri, offset + len(added))
                cost = self._own_cost(ask)
        return cost if answers[-1]["edits"] else None

    def _ask_for_fixes(self, uri: str, place: Place) -> None:
        position = self._editor.position(uri, place.offset)
        params = {
            "textDocument": {"uri": uri},
            "range": {"start": position, "end": position},
            "context": {"diagnostics": [], "triggerKind": 1},
        }
        self._editor.call("textDocument/codeAction", params)

    def _wait_for(self, part: str) -> None:
        """Reads the status notifications, since asking for the status would slow the server."""
        while self._editor.process.poll() is None:
            sent = [n for n in self._editor.notifications if n["method"] == "repofill/status"]
            status = sent[-1]["params"][part] if sent else {"state": "unknown"}
            if status["state"] == "ready":
                return
            if status["state"] == "failed":
                raise RuntimeError(f"The {part} has failed: {status['detail']}")
            time.sleep(_POLL_SECONDS)
        raise RuntimeError("The server has ended")

    @contextmanager
    def _opened(self, place: Place) -> Iterator[str]:
        uri = self._editor.open(place.file, place.text)
        yield uri
        self._editor.close(uri)
        self._editor.status()

    def _launch(self, program: Sequence[str], argument: str) -> tuple[Editor, Cost]:
        launched = time.perf_counter()
        editor = Editor(
            [self._root],
            {"model": "none"},
            abilities=_ABILITIES,
            environment=self._environment,
            program=program,
            arguments=[argument],
        )
        self._editors.append(editor)
        return editor, cost_since_launch(editor.process.pid, launched)

    def _own_cost(self, job: Callable[[], object]) -> Cost:
        return cost_in_server(self._editor.process.pid, job)

    def _request_cost(self, method: str, params: Json) -> Cost:
        return self._own_cost(lambda: self._editor.call(method, params))

    def _peer_cost(self, job: str, *arguments: object) -> Cost:
        params = {"job": job, "arguments": arguments}
        return cost_in_server(
            self._peer.process.pid, lambda: self._peer.call(peers.RUN_JOB, params)
        )
