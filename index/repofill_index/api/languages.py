"""What is known of each language, and the scanner for its strings, comments and brackets."""

from repofill_index.languages import code_patterns, vocabulary
from repofill_index.languages.file_roles import NOTEBOOK_SUFFIX, PACKAGE_FILE_STEMS, is_test_path
from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import RegionKind
from repofill_index.languages.registry import (
    PARSED_LANGUAGES,
    detect_language,
    editor_id_of,
    parsed_language,
    suffix_of,
)
from repofill_index.languages.scanner import (
    Frame,
    Mark,
    Scanner,
    Stack,
    comments,
    literal_in,
    opens_block,
)
from repofill_index.languages.syntax import SyntaxSnapshot
from repofill_index.languages.syntax_errors import count_syntax_errors, whole_definitions
from repofill_index.languages.vocabulary import (
    CONTINUATION_KEYWORDS,
    NEEDS_OPERAND,
    STATEMENT_KEYWORDS,
    UNSPACED_SCRIPT,
    splits_word,
)
