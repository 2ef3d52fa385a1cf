"""The user's last edits as short diffs, for the prompt."""

from collections.abc import Iterator
from functools import lru_cache

from repofill.context.gathering import Diff
from repofill.workspace.recent_edits import RecentEdit
from repofill.workspace.snapshot import Snapshot
from repofill_index.api.files import LineEdit, Use, has_filler, redact

_SHOWN_EDITS = 3
# More at once is a tool's work, or a paste.
_MAX_CHANGED_CHARS = 2_000


def recent_diffs(snapshot: Snapshot) -> Iterator[Diff]:
    """The newest first, without what is being typed. Blocks, since whole texts are redacted."""
    cursor, edits, policy = snapshot.cursor, list(snapshot.edits), snapshot.repository.policy
    while edits and edits[-1].path == cursor.path and _is_near(edits[-1], cursor.line):
        edits.pop()
    for edit in edits[: -_SHOWN_EDITS - 1 : -1]:
        texts = edit.old, edit.new
        is_allowed = not any(policy.reason_against(Use.INDEX, edit.path, text=t) for t in texts)
        if is_allowed and (diff := _diff_of(edit.path, *texts)):
            yield diff


def _is_near(edit: RecentEdit, line: int) -> bool:
    first = edit.new.count("\n", 0, edit.start) + 1
    return first - 1 <= line <= first + edit.new.count("\n", edit.start, edit.end) + 1


@lru_cache(_SHOWN_EDITS)
def _diff_of(path: str, old: str, new: str) -> Diff | None:
    old_lines, new_lines = (redact(text, path).split("\n") for text in (old, new))
    edit = LineEdit.between(0, old_lines, new_lines)
    removed = tuple(old_lines[edit.start : edit.start + edit.removed])
    changed = "".join(removed + edit.lines)
    if has_filler(changed) or not changed.strip() or len(changed) > _MAX_CHANGED_CHARS:
        return None
    return Diff(path, edit.start + 1, removed, edit.lines)
