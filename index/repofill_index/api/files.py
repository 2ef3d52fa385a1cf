"""Finding, reading and writing files, and the rules for what may be read or sent."""

from repofill_index.changes import changed_span
from repofill_index.files.config import (
    REPOSITORY_FILE,
    RESTRICTION_KEYS,
    ConfigFile,
    as_list,
    is_covered,
    read_config,
    restriction_problem,
    split_patterns,
)
from repofill_index.files.diff_filter import DiffFilter
from repofill_index.files.discovery import MAX_ENTRIES, walk
from repofill_index.files.folders import real_path
from repofill_index.files.policy import (
    Policy,
    Refusal,
    TextKind,
    Use,
    UserRules,
    withheld_because,
)
from repofill_index.files.projects import enclosing_repository, why_no_project
from repofill_index.files.rules import SkipReason
from repofill_index.files.secret_files import is_secret
from repofill_index.files.text import (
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
from repofill_index.languages.file_roles import is_test_path
from repofill_index.redaction.mentions import RECORD_CHARS
from repofill_index.redaction.secrets import (
    FILLER,
    has_filler,
    redact,
    redact_edited,
    unfinished_credential,
)
from repofill_index.redaction.shapes import MIN_RANDOM_CHARS
