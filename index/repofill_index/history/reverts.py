"""Leaves out the fixes that were later reverted."""

import re
from collections.abc import Callable, Iterator, Sequence

from repofill_index.history.hunks import without_whitespace
from repofill_index.history.mining import MinedCommit, Moves, PastFix

_SHORTEST_NAME = 7
_REVERT = re.compile(r"revert(?:s|ed|ing)?\b", re.IGNORECASE)


def unreverted_fixes(
    commits: Sequence[MinedCommit], is_wanted: Callable[[str], bool]
) -> list[PastFix]:
    """The fixes that were not undone, without repeats within a commit. Both lists are newest first.

    The edit that undoes another is kept unless its commit is called a revert, because its content
    alone doesn't distinguish it from the fix of a mistake.
    """
    fixes: dict[tuple[str, str, str, str], PastFix] = {}
    later: set[tuple[str, str, str]] = set()
    moved = Moves()
    for commit, is_unreverted in zip(commits, _unreverted_by_message(commits), strict=True):
        edits = set()
        for fix in commit.fixes if is_unreverted else ():
            path, hunk = moved.current_path(fix.path), fix.hunk
            before, after = without_whitespace(hunk.before), without_whitespace(hunk.after)
            edits.add((path, before, after))
            if fix.needs_other_hunk or _REVERT.match(fix.subject):
                continue
            if (path, after, before) not in later and is_wanted(path) and is_wanted(fix.path):
                place = "" if before else without_whitespace(hunk.above[-1:] + hunk.below[:1])
                fixes.setdefault((commit.name, before, after, place), fix)
        later |= edits
        moved.add(commit)
    return list(fixes.values())


def new_uncommitted_fixes(
    fixes: tuple[PastFix, ...], committed: Sequence[PastFix]
) -> list[PastFix]:
    """The uncommitted fixes, except those that undo a committed fix, which are likely mistakes."""
    paths = {fix.path for fix in fixes}
    reversals = {(f.path, f.hunk.after, f.hunk.before) for f in committed if f.path in paths}
    kept = tuple(f for f in fixes if (f.path, f.hunk.before, f.hunk.after) not in reversals)
    return unreverted_fixes([MinedCommit("", kept)], lambda path: True)


def _unreverted_by_message(commits: Sequence[MinedCommit]) -> Iterator[bool]:
    """For each commit, whether it neither reverts nor is reverted. A reverted revert is void."""
    reverted: set[str] = set()
    for commit in commits:
        is_reverted = commit.name[:_SHORTEST_NAME] in reverted
        if not is_reverted:
            reverted.update(name[:_SHORTEST_NAME] for name in commit.reverts)
        yield not (is_reverted or commit.reverts)
