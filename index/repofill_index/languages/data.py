"""Formats for settings and data."""

from repofill_index.languages.language import ENDS_WITH_VALUE, Language
from repofill_index.languages.lexicon import (
    BRACKET_CLOSER,
    C_COMMENTS,
    DOUBLE_QUOTED,
    HASH_COMMENT,
    QUOTES,
    TEXT,
    TEXT_PAIRS,
    TRIPLE_QUOTES,
    Lexeme,
    Lexicon,
    code,
    line_comment,
    string,
)

_JSON = code(*C_COMMENTS, *QUOTES)
_TOML = code(
    line_comment("#"),
    TRIPLE_QUOTES[0],
    string("'''", multiline=True, skip=None),
    DOUBLE_QUOTED,
    string("'", skip=None),
)
# Where a YAML value starts. Anywhere else, quotes and brackets are plain text.
_STARTS_VALUE = r"(?:(?<![^\n\[{])|(?<=[-:,\[{ ] ))"
_YAML = Lexicon(
    (
        HASH_COMMENT,
        string('"', f'{_STARTS_VALUE}"'),
        string("'", f"{_STARTS_VALUE}'", skip=Lexeme("''", "'")),
        *TEXT_PAIRS,
    ),
    (BRACKET_CLOSER,),
)

LANGUAGES = (
    Language("json", (".json",), _JSON, is_code=False),
    Language("jsonc", (".jsonc", ".json5"), _JSON, editor_ids={".json5": "json5"}),
    Language("toml", (".toml",), _TOML, line_comment="#", finished_line=ENDS_WITH_VALUE),
    Language(
        "yaml",
        (".yaml", ".yml"),
        _YAML,
        line_comment="#",
        block_opener=r":(?: [|>][-+]?)?$|[\[{]$",
        # Nothing nests under a scalar value, but a list item's other keys are indented past its
        # dash.
        finished_line=r"^\s*(?:[\w.\"'-]+: +[^|>&!\s]|- [^:]*$)",
    ),
    Language("ini", (".ini", ".cfg"), code(line_comment(r"(?<!\S)[#;]", "#;"), *QUOTES), "#"),
    Language("csv", (".csv", ".tsv"), TEXT, "#", {".tsv": "tsv"}, is_code=False, is_prose=True),
    Language("po", (".po",), code(HASH_COMMENT, DOUBLE_QUOTED), "#", is_code=False),
    Language("snap", (".snap",), TEXT, "#", is_code=False),
)
