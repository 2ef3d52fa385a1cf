"""A searchable table of past fixes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from posixpath import splitext

import numpy as np
from numpy.typing import NDArray

from repofill_index.history.mining import PastFix
from repofill_index.languages.registry import parsed_language
from repofill_index.search.encoder import Encoder, Passage
from repofill_index.search.table import PassageTable, Scores

# How many fixes are encoded in one batch. The encoder's memory grows with the batch.
_ENCODED_AT_ONCE = 500


@dataclass(frozen=True, slots=True, eq=False)
class FixTable:
    """An immutable table of at least one fix, which any thread may read."""

    fixes: Sequence[PastFix]
    """The fixes, newest first."""
    encoder: Encoder
    table: PassageTable
    families: NDArray[np.str_]
    ages: Sequence[int]
    """For each fix, how many commits with fixes are newer."""
    commit_sizes: Sequence[int]
    """How many fixes each commit has, indexed by the commit's age."""

    is_wanted: Callable[[str], bool] = lambda path: True
    """Whether a file may still be read, since an ignore file may have changed after the mining."""

    @staticmethod
    def of(fixes: Sequence[PastFix], encoder: Encoder, earlier: "FixTable | None") -> "FixTable":
        """Builds a table, encoding only the fixes that the earlier table lacks."""
        known, tables, families = [], [], []
        if earlier is not None and earlier.encoder is encoder:
            known, tables, families = list(earlier.fixes), [earlier.table], [earlier.families]
        rows = {fix: row for row, fix in enumerate(known)}
        new = [fix for fix in fixes if fix not in rows]
        for start in range(0, len(new), _ENCODED_AT_ONCE):
            some = new[start : start + _ENCODED_AT_ONCE]
            tables.append(PassageTable.of(encoder, list(map(_buggy_side, some))))
            families.append(np.array([family_of(fix.path) for fix in some]))
        rows |= {fix: row for row, fix in enumerate(new, len(known))}
        order = [rows[fix] for fix in fixes]
        table = PassageTable.joined(tables).take(order)
        commits: dict[str, int] = {}
        ages = [commits.setdefault(fix.commit, len(commits)) for fix in fixes]
        sizes = np.bincount(ages).tolist()
        return FixTable(fixes, encoder, table, np.concatenate(families)[order], ages, sizes)

    def scores(self, code: str) -> Scores:
        return self.table.scores(self.encoder, Passage(code))

    def scores_for_message(self, rows: Sequence[int], message: str) -> Scores:
        """Scores those rows against a diagnostic, by their commit subjects and their code."""
        fixes = (self.fixes[row] for row in rows)
        texts = ("\n".join((fix.subject, *fix.hunk.before, *fix.hunk.after)) for fix in fixes)
        table = PassageTable.of(self.encoder, list(map(Passage, texts)))
        return table.scores(self.encoder, Passage(message))

    def best_rows(self, path: str, scores: NDArray[np.float64], limit: int) -> list[int]:
        """The highest-scoring fixes in that file's language. Of equals, the newer comes first."""
        rows, is_wanted = self.rows_for(path), cache(self.is_wanted)
        best: list[int] = rows[np.argsort(-scores[rows], kind="stable")[:limit]].tolist()
        return [row for row in best if is_wanted(self.fixes[row].path)]

    def rows_for(self, path: str) -> NDArray[np.intp]:
        """The rows of the fixes that are in this file's language family."""
        return np.flatnonzero(self.families == family_of(path))


def family_of(path: str) -> str:
    language = parsed_language(path)
    return language.family if language else splitext(path)[1].lower()


def _buggy_side(fix: PastFix) -> Passage:
    """The code before a fix, or the neighbouring lines if the fix only adds lines."""
    hunk = fix.hunk
    return Passage("\n".join(hunk.before or hunk.above[-1:] + hunk.below[:1]))
