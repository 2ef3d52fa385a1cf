"""The fixes in a repository's history, and the tokens by which they are compared."""

from repofill_index.history.comments import SourceLine, source_lines, without_comments
from repofill_index.history.fix_table import FixTable
from repofill_index.history.history import History, HistoryStatus
from repofill_index.history.hunks import (
    CONTEXT_LINES,
    IMPORT,
    MAX_REMOVED_LINES,
    changed_runs,
    squeezed,
    without_layout,
)
from repofill_index.history.mining import PastFix, fixes_between
from repofill_index.history.needs import imported_names
from repofill_index.history.tokens import (
    ACCESSORS,
    CLOSERS,
    LINE_BREAK,
    OPENERS,
    Tokens,
    indentation_step,
    is_declared,
    is_free_name,
    is_literal,
    is_name,
    is_variable,
    margin_of,
    tokenize,
)
