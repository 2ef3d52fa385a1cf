"""Finding, reading and writing files, and the rules for what may be read or sent."""

from repofill_index.changes import changed_span
from repofill_index.paths import is_test_path
from repofill_index.workspace.config import (
    LIMITS,
    REPOSITORY_FILE,
    ConfigFile,
    as_list,
    is_covered,
    problem_with_limits,
    read_config,
    split_patterns,
)
from repofill_index.workspace.diff_filter import DiffFilter
from repofill_index.workspace.discovery import MAX_ENTRIES, walk
from repofill_index.workspace.folders import real_path
from repofill_index.workspace.policy import (
    Policy,
    Refusal,
    TextKind,
    Use,
    UserRules,
    withheld_because,
)
from repofill_index.workspace.projects import enclosing_repository, why_no_project
from repofill_index.workspace.redaction.mentions import RECORD_CHARS
from repofill_index.workspace.redaction.shapes import MIN_RANDOM_CHARS
from repofill_index.workspace.rules import SkipReason
from repofill_index.workspace.secret_files import is_secret
from repofill_index.workspace.secrets import (
    FILLER,
    has_filler,
    redact,
    redact_edited,
    unfinished_credential,
)
from repofill_index.workspace.text import (
    LINE_END,
    NOT_UNICODE,
    LineEdit,
    UnreadableFile,
    UnwritableFile,
    decode,
    edit_file,
    normalise_line_ends,
    read_as_saved,
    read_source,
)
