"""Choosing context, timed beside jedi's completion at the same cursor."""

import signal
import time
from contextlib import suppress

import jedi

from benchmarks.quality.cases import Case
from repofill.completion.completer import Completer
from repofill.model.engine import Engine
from repofill.settings import Settings
from repofill.workspace.cursor import Cursor
from repofill.workspace.document import Document, Project
from repofill_index.languages.registry import editor_id_of
from repofill_index.repository import Repository

# jedi takes a minute over some cases, and cutting those short leaves the median as it is.
_MAX_JEDI_SECONDS = 2


async def time_both(
    engine: Engine, repository: Repository, case: Case, cursor: Cursor
) -> tuple[float, float]:
    """Our seconds and jedi's, in a file just opened. Both keep caches from earlier cases."""
    settings, language = Settings(context_tokens=512), editor_id_of(case.path)
    document = Document(Project(repository), case.path, language, cursor.text, settings)
    completer, project = Completer(lambda: engine), jedi.Project(case.root)
    # Starts jedi's helper process, which stays broken if the alarm interrupts its start.
    project.get_environment().get_sys_path()
    started = time.perf_counter()
    await completer.explain(document, cursor)
    between = time.perf_counter()
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(_MAX_JEDI_SECONDS)
    with suppress(KeyboardInterrupt):
        script = jedi.Script(cursor.text, path=case.root / case.path, project=project)
        script.complete(cursor.line, len(cursor.head))
    signal.alarm(0)
    return between - started, time.perf_counter() - between
