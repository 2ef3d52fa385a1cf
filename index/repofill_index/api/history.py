"""The fixes in a repository's history."""

from repofill_index.history.comments import without_comments
from repofill_index.history.fix_table import FixTable
from repofill_index.history.history import History, HistoryStatus
from repofill_index.history.hunks import (
    MAX_REMOVED_LINES,
    changed_runs,
    without_layout,
    without_whitespace,
)
from repofill_index.history.mining import PastFix, fixes_between
from repofill_index.languages.file_names import file_names
