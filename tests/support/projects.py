"""A project in one string: `--- path` starts a file, and `‸` is the cursor."""

import re
from pathlib import Path
from textwrap import dedent

from repofill.settings import SettingSources
from repofill.workspace.cursor import Cursor
from repofill.workspace.document import Document, Project
from repofill_index.repository import Repository


def split_files(project, default_path="main.py"):
    parts = re.split(r"(?m)^--- (\S+)\n", dedent(project).removeprefix("\n"))
    files = dict(zip(parts[1::2], parts[2::2], strict=True))
    return {default_path: parts[0], **files} if parts[0] else files


# A short file in each language, with the strings and comments that mislead a scanner.
SAMPLES = split_files(Path(__file__).with_name("samples.txt").read_text("utf-8"))


def write_files(root, project):
    """Returns the cursor, if the project has one."""
    cursor = None
    for path, text in split_files(project).items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text.replace("‸", ""), encoding="utf-8")
        cursor = cursor_in(text, path) if "‸" in text else cursor
    return cursor


def cursor_in(text, path="main.py"):
    return Cursor(path, text.replace("‸", ""), text.index("‸"))


def open_project(root, project, **settings):
    cursor = write_files(root, project)
    sources = SettingSources({"min_confidence": 0, **settings}, "the test")
    repository = Repository(root, sources.user_rules())
    repository.scan()
    settings = sources.load().settings
    return Document(Project(repository), cursor.path, "python", cursor.text, settings), cursor


def applied(cursor, edit):
    after = cursor.text[cursor.offset :]
    assert after.startswith(edit.replaces)
    return cursor.text[: cursor.offset] + edit.text + after[len(edit.replaces) :]
