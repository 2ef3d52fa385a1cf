"""Draws cases from a repository's later commits, each with a memory of its ancestors alone."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from repofill.rewrite.patterns.target import Target
from repofill_index.cache import Cache
from repofill_index.files.policy import Policy, Use
from repofill_index.files.text import LineEdit, decode
from repofill_index.history.comments import code_lines, without_comments
from repofill_index.history.fix_table import FixTable
from repofill_index.history.git import Objects, read_tip
from repofill_index.history.hunks import without_whitespace
from repofill_index.history.mining import Miner, PastFix
from repofill_index.history.reverts import unreverted_fixes
from repofill_index.languages.registry import parsed_language
from repofill_index.search.encoder import Encoder

# Results are also reported for only this many cases a commit, so that no large commit dominates.
CASES_A_COMMIT = 5
# A line is left alone if it and this many on each side are still there after the commit.
_UNTOUCHED_MARGIN = 2


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    memory: FixTable
    target: Target
    """The changed lines or, for added ones, the first line of code below them."""
    real: LineEdit
    """The commit's own edit, to the target's text without comments."""
    untouched: Target | None
    """A line of the same file that the commit left alone."""
    is_among_few: bool
    """Whether it is one of `CASES_A_COMMIT` distinct changes, drawn from its commit."""

    def is_fixed_by(self, edit: LineEdit) -> bool:
        """Whether the edit equals the real one, ignoring comments and trailing or blank space."""
        path, text = self.target.path, self.target.text
        ours = without_comments(path, edit.applied_to(text)).split("\n")
        real = self.real.applied_to(without_comments(path, text)).split("\n")
        return list(filter(None, ours)) == list(filter(None, real))


def draw_cases(repository: Path, encoder: Encoder, commits: int) -> Iterator[Case]:
    """From the newest commits, up to half of the history, oldest first."""
    tip = read_tip(repository.resolve())
    if tip is None:
        return
    policy = Policy(None)

    def is_wanted(path: str, text: str | None = None) -> bool:
        return not policy.reason_against(Use.INDEX, path, text=text)

    miner, is_path_wanted = Miner("", is_wanted, Cache()), cache(is_wanted)
    memory = None
    with Objects(tip, low_priority=False) as objects:
        mined = list(miner.mine(objects, tip.commit))
        for commit in reversed(mined[: min(commits, len(mined) // 2)]):
            chosen = [fix for fix in commit.fixes if parsed_language(fix.path)]
            ancestors = list(miner.mine(objects, f"{commit.name}^")) if chosen else []
            if not (fixes := unreverted_fixes(ancestors, is_path_wanted)):
                continue
            memory = FixTable.of(fixes, encoder, memory)
            few = _few(chosen)
            for fix in chosen:
                old, new = (
                    _text(objects, name, fix.path) for name in (f"{fix.commit}^", fix.commit)
                )
                yield _case(fix, memory, old, new, fix in few)


def _few(fixes: list[PastFix]) -> list[PastFix]:
    distinct = {
        (without_whitespace(fix.hunk.before), without_whitespace(fix.hunk.after)): fix
        for fix in fixes
    }
    count = min(CASES_A_COMMIT, len(distinct))
    return random.Random(fixes[0].commit).sample(list(distinct.values()), count)


def _text(objects: Objects, commit: str, path: str) -> str:
    return decode(objects.content(f"{commit}:{path}")).text


def _case(fix: PastFix, memory: FixTable, old: str, new: str, is_among_few: bool) -> Case:
    hunk, lines = fix.hunk, old.split("\n")
    name = f"{fix.commit[:10]}:{fix.path}:{hunk.line + 1}"
    code = code_lines(fix.path, old)
    below = [line for line in code if line.start >= hunk.line]
    selected = below[: len(hunk.before)] or [line for line in below if line.code][:1]
    selected = selected or [line for line in code if line.code][-1:] or code
    first, last = (selected[0].start + 1, selected[-1].end) if selected else (1, 1)
    real = LineEdit(len(code) - len(below), len(hunk.before), hunk.after)
    filled = [number for number, line in enumerate(lines, 1) if line.strip()] or [1]
    random.Random(name).shuffle(filled)
    line = next((number for number in filled if _is_untouched_code(lines, number, new)), None)
    untouched = Target(fix.path, old, line, line) if line else None
    return Case(name, memory, Target(fix.path, old, first, last), real, untouched, is_among_few)


def _is_untouched_code(lines: list[str], number: int, new: str) -> bool:
    line = lines[number - 1].strip()
    is_code = any(map(str.isalpha, line)) and not line.startswith(("//", "/*", "*", "# "))
    around = lines[max(0, number - 1 - _UNTOUCHED_MARGIN) : number + _UNTOUCHED_MARGIN]
    return is_code and "\n".join(around) in new
