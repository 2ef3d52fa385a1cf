"""PHP's lexical rules. A file is read as code until a tag shows that it is HTML."""

from repofill_index.languages.lexicon import (
    BLOCK_COMMENT,
    Region,
    RegionKind,
    code,
    heredoc,
    interpolation,
    line_comment,
    string,
)

_PAGE = Region(
    RegionKind.EMBEDDED,
    r"\?>|(?<![^\n])(?=<[!A-Za-z])",
    "<?",
    starts="?<",
    language=lambda _: "html",
    is_optional=True,
)
LEXICON = code(
    _PAGE,
    line_comment(r"//|#(?!\[)", "/#"),
    BLOCK_COMMENT,
    heredoc(r"""<<< ?["']?\w+["']?"""),
    string('"', multiline=True, embeds=(interpolation(r"\{(?=\$)"),)),
    string("'", multiline=True),
)
