"""Turns the user's finished edits into examples, of the same kind as a past commit's hunks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from repofill.next_edit.excerpts import excerpt_around
from repofill.next_edit.substitutions import Neighbours, Substitution, substitutions_in
from repofill.rewrite.replacement import line_span, words_in
from repofill.rewrite.settled import added_errors, changes_comment, toggles_comment
from repofill.rewrite.sites import uses_within
from repofill.workspace.recent_edits import MAX_WHOLE_CHARS, RecentEdit
from repofill_index.api.files import changed_span, has_filler, redact
from repofill_index.api.history import PastFix, changed_runs, fixes_between, without_layout
from repofill_index.api.syntax import NameQueries, NameUse, UseKind

# An edit with more hunks is a formatter's work, or a replace-all that is already complete.
_MAX_HUNKS = 4


class TokenDiff(NamedTuple):
    """The tokens that a change removes and adds. Repetitions of one change have equal diffs."""

    removed: frozenset[str]
    added: frozenset[str]


@dataclass(frozen=True, slots=True, eq=False)
class EditExample:
    """A change to neighbouring lines, none of which has a secret."""

    edit: RecentEdit
    before: tuple[str, ...]
    after: tuple[str, ...]
    diff: TokenDiff
    substitutions: Mapping[Substitution, Neighbours]
    subject: NameUse | None
    """The name that the change replaces, or else the function whose arguments it changes."""
    is_comment: bool
    fix: PastFix | None
    """The change as a past fix, if it is small enough to be mined from a commit."""


def without_rework(examples: Sequence[EditExample]) -> Iterator[EditExample]:
    """Leaves out edits to lines that an earlier example added, as when a copy is adapted."""
    added = set[tuple[str, str]]()
    for each in examples:
        old = {(each.edit.path, line) for line in each.before}
        if old <= added:
            added |= {(each.edit.path, line) for line in each.after}
            if old:
                continue
        yield each


def examples_in(names: NameQueries, edit: RecentEdit) -> Iterator[EditExample]:
    versions = names, edit.path, edit.old, edit.new
    is_large = max(edit.end, edit.old_end) - edit.start > MAX_WHOLE_CHARS
    if is_large or added_errors(*versions) or toggles_comment(*versions):
        return
    start, end, _ = excerpt_around(edit.new, edit.start, edit.end)
    old, new = edit.old[start : end + len(edit.old) - len(edit.new)], edit.new[start:end]
    old_lines, new_lines = (redact(text, edit.path).split("\n") for text in (old, new))
    runs = list(changed_runs(old_lines, new_lines))
    if len(runs) > _MAX_HUNKS:
        return
    fixes = fixes_between(edit.path, old, new, "", "your recent edit")
    for row, before, after in runs:
        last = row + len(before)
        above, below = "".join(old_lines[row - 1 : row]), "".join(old_lines[last : last + 1])
        is_secret = has_filler("".join([above, *before, *after, below]))
        if without_layout(before) != without_layout(after) and not is_secret:
            first = start + sum(len(line) + 1 for line in old_lines[:row])
            # An insertion has no old lines, so the line above stands for it.
            span = max(0, first - (not before)), first + len("\n".join(before))
            uses = uses_within(names, edit.path, edit.old, [line_span(edit.old, *span)])
            yield EditExample(
                edit,
                before,
                after,
                _diff_of(before, after, uses),
                substitutions_in(above, before, after, below),
                subject_of(uses, first, before, after),
                changes_comment(*versions),
                next((fix for fix in fixes if row - (not before) <= fix.hunk.line <= last), None),
            )


def subject_of(
    uses: Sequence[NameUse], offset: int, before: Sequence[str], after: Sequence[str]
) -> NameUse | None:
    """The `EditExample.subject` of a change to the lines that start at that offset."""
    start, _, end = (offset + n for n in changed_span("\n".join(before), "\n".join(after)))
    renamed = [use for use in uses if use.start <= start and end <= use.end]
    calls = [u for u in uses if u.call and u.call.arguments.start <= start <= u.call.arguments.end]
    is_swap = len(words_in("".join(before))) == len(words_in("".join(after)))
    return next(reversed(renamed if renamed and is_swap else calls), None) if before else None


def _diff_of(before: Sequence[str], after: Sequence[str], uses: Sequence[NameUse]) -> TokenDiff:
    """The change's tokens, without the variables that would differ from place to place."""
    old, new = (Counter(words_in("\n".join(lines))) for lines in (before, after))
    variables = (use for use in uses if use.kind is UseKind.VARIABLE and not use.call)
    own = {use.name for use in variables if use.is_local or use.name.islower()}
    removed, added = frozenset(old - new), frozenset(new - old)
    if any(map(str.isidentifier, added - own)):
        added -= own
    if not after and any(use.call for use in uses):
        removed -= own
    return TokenDiff(removed - own.intersection(new), added)
