"""Real typing, with its slips, deletions, pastes and jumps.

The files are `rustcode.json.gz` and `sveltecomponent.json.gz` of josephg/editing-traces, recorded
in VS Code by Joseph Gentle (CC BY 4.0).
"""

import gzip
import json
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.editor import Editor
from repofill.rewrite.replacement import Replacement
from repofill_index.languages.registry import editor_id_of

_PATHS = {"rustcode": "src/skiplist.rs", "sveltecomponent": "src/App.svelte"}
# After a break this long, the file is opened afresh.
BREAK_SECONDS = 3_600


class RecordedChange(NamedTuple):
    replacements: list[Replacement]
    """One for each cursor, the last in the text first."""
    rest: float
    """Seconds until the next change. The recordings have whole seconds."""


class Recording(NamedTuple):
    name: str
    path: str
    """Of the edited file, which starts empty."""
    changes: list[RecordedChange]


def read_recording(file: Path) -> Recording:
    if (name := file.name.partition(".")[0]) not in _PATHS:
        raise click.UsageError(f"{file.name} is none of {', '.join(_PATHS)}.")
    recorded = json.loads(gzip.decompress(file.read_bytes()))["txns"]
    times = [datetime.fromisoformat(each["time"]).timestamp() for each in recorded]
    changes = [
        RecordedChange(
            [Replacement(start, start + size, text) for start, size, text in each["patches"]],
            later - time,
        )
        for each, time, later in zip(recorded, times, [*times[1:], float("inf")], strict=True)
    ]
    return Recording(name, _PATHS[name], changes)


def reopen(editor: Editor, file: Path) -> None:
    """The file is closed before it is saved, so that the server forgets its edits."""
    text = editor.texts[file.as_uri()]
    editor.close(file.as_uri())
    editor.status()
    file.write_text(text, "utf-8")
    editor.open(file, text, editor_id_of(file.name))
