"""Whether an edit is finished and changes live code, so that anything may follow from it."""

import re
from collections.abc import Sequence

from repofill.rewrite.replacement import Alignment, line_span, word_spans
from repofill.workspace.recent_edits import RecentEdit
from repofill_index.api.files import changed_span
from repofill_index.api.languages import comments, detect_language
from repofill_index.api.syntax import NameQueries, is_commented_out

# Code that doesn't parse until its last line is typed may take so many edits.
_MAX_UNFINISHED_EDITS = 12
_COMMENTED_OUT_CODE = re.compile(r"\s*(?://(?![/!])|# ).*[;{]\s*")


def added_errors(names: NameQueries, path: str, old: str, new: str) -> int:
    """How many syntax errors an edit adds, or removes. With no grammar, only brackets count."""
    if (before := names.parse(path, old)) and (after := names.parse(path, new)):
        return after.error_count - before.error_count
    if detect_language(path).is_prose:
        return 0
    return _unpaired(new) - _unpaired(old)


def unfinished_before(
    names: NameQueries, edit: RecentEdit, recent: Sequence[RecentEdit]
) -> list[RecentEdit]:
    """The edits whose code didn't parse until this one, the newest first."""
    found, start = list[RecentEdit](), edit.old
    earlier = list(recent[: recent.index(edit)][-_MAX_UNFINISHED_EDITS:])
    while added_errors(names, edit.path, start, edit.new) < 0:
        if not earlier or (earlier[-1].path, earlier[-1].new) != (edit.path, start):
            return []
        found.append(earlier.pop())
        start = found[-1].old
    return found


def _unpaired(text: str) -> int:
    return sum(
        abs(text.count(opener) - text.count(closer)) for opener, closer in ("()", "[]", "{}")
    )


def toggles_comment(names: NameQueries, path: str, old: str, new: str) -> bool:
    """Whether code has been commented out, or a comment has become code."""
    start, _, old_end = changed_span(old, new)
    alignment = Alignment(old, new)
    for first, last in word_spans(old, *line_span(old, start, old_end)):
        moved = alignment.moved(first, last) if old[first:last].isidentifier() else None
        if moved is not None:
            return _is_comment(names, path, old, first) != _is_comment(names, path, new, moved)
    return False


def changes_comment(names: NameQueries, path: str, old: str, new: str) -> bool:
    """Whether the first difference lies in a comment."""
    start, text = changed_span(old, new)[0], max(old, new, key=len)
    first, last = line_span(text, start, start)
    code_start = last - len(text[first:last].lstrip())
    return _is_comment(names, path, text, max(code_start, start - 1))


def is_commented_out_code(line: str) -> bool:
    """Whether a line looks like commented-out code. Examples in doc comments don't count."""
    return bool(_COMMENTED_OUT_CODE.fullmatch(line))


def _is_comment(names: NameQueries, path: str, text: str, offset: int) -> bool:
    if parsed := names.parse(path, text):
        return is_commented_out(parsed, offset)
    return any(start <= offset < end for start, end in comments(detect_language(path), text))
