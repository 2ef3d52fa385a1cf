"""Makes the edits that come just before a passage in its commit, as its author may have."""

from dataclasses import replace
from pathlib import Path

from benchmarks.editor import Editor
from benchmarks.edits.commits import Replay, read_commit
from benchmarks.keys.passages import Passage
from repofill_index.languages.registry import editor_id_of

_EDITS = 5


def after_earlier_edits(editor: Editor, root: Path, passage: Passage) -> Passage:
    """Returns the passage, with the text before it as those edits leave it."""
    commit, row = read_commit(passage.repository, passage.commit), passage.before.count("\n")
    earlier = [e for e in commit.edits if (e.path, e.start + len(e.before)) < (passage.path, row)]
    state = Replay(commit)
    for edit in earlier[-_EDITS:]:
        uri = (root / edit.path).as_uri()
        if uri not in editor.texts:
            editor.open(root / edit.path, commit.texts[edit.path], editor_id_of(edit.path))
        editor.replace(uri, *state.make(edit))
    if passage.path not in commit.texts:
        return passage
    text, margin = state.texts[passage.path], passage.before.rpartition("\n")[2]
    below = len(commit.texts[passage.path]) - len(passage.before) + len(margin)
    return replace(passage, before=text[: len(text) - below] + margin)
