"""One run of a real server, measured from outside as an editor sees it."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.editor import Editor, private_folders
from benchmarks.processes import cpu_seconds, peak_bytes
from benchmarks.scale.corpus import Cursor

# Far more often than an editor asks, yet seldom enough not to slow the indexing.
_STATUS_SECONDS = 0.05
_QUERIES = ("delete a directory", "retry a request", "parse a date", "open a socket")
_ALL_READ = re.compile(r"(\d+) of \1 files")


@dataclass(frozen=True, slots=True)
class Elapsed:
    """Time since the server was launched."""

    seconds: float
    cpu_seconds: float


@dataclass(frozen=True, slots=True)
class ServerRun:
    searchable: Elapsed
    ready: Elapsed
    status_seconds: list[float]
    context_seconds: list[float]
    peak_bytes: int
    """Peak memory before any search."""
    search_seconds: list[float]
    peak_bytes_with_search: int


def serve(root: Path, cache: Path, cursors: Sequence[Cursor]) -> ServerRun:
    launched = time.perf_counter()
    with Editor([root], {"model": "none"}, environment=private_folders(cache)) as editor:
        pid, searchable, waits = editor.process.pid, None, []
        while True:
            asked = time.perf_counter()
            is_ready = editor.status()["index"]["state"] == "ready"
            waits.append(time.perf_counter() - asked)
            now = Elapsed(time.perf_counter() - launched, cpu_seconds(pid))
            if searchable is None and _has_read_all(editor):
                searchable = now
            if is_ready:
                break
            time.sleep(_STATUS_SECONDS)
        contexts = [_time_context(editor, cursor) for cursor in cursors]
        peak = peak_bytes(pid)
        searches = [_time_search(editor, query) for query in _QUERIES]
        return ServerRun(searchable or now, now, waits, contexts, peak, searches, peak_bytes(pid))


def _time_search(editor: Editor, query: str) -> float:
    asked = time.perf_counter()
    editor.call("repofill/search", {"query": query})
    return time.perf_counter() - asked


def _has_read_all(editor: Editor) -> bool:
    """Progress is reported once the files that it counts can be searched."""
    reports = (n["params"] for n in reversed(editor.notifications) if n["method"] == "$/progress")
    return any(_ALL_READ.fullmatch(report["value"].get("message", "")) for report in reports)


def _time_context(editor: Editor, cursor: Cursor) -> float:
    """The first request in a file that has just been opened, which is the slowest."""
    uri = editor.open(cursor.file, cursor.text)
    place = editor.place(uri, cursor.offset)
    asked = time.perf_counter()
    editor.call("repofill/context", place)
    seconds = time.perf_counter() - asked
    editor.close(uri)
    editor.status()
    return seconds
