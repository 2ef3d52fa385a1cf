"""Markdown and other prose."""

from dataclasses import replace

from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import TEXT, TEXT_PAIRS, Lexicon, Region, RegionKind
from repofill_index.languages.tags import MARKUP_COMMENT

_FENCED_CODE = Region(
    RegionKind.EMBEDDED,
    r"(?<![^\n ])(?:```+|~~~+) ?[\w+#-]*(?![^`\n]*`)",
    lambda opener: opener[0] * opener.count(opener[0]),
    starts="`~",
    language=lambda opener: opener.strip("`~ ").lower() or "plaintext",
    end=r"(?<![^\n ]){}+(?![^\n ])",
)

_PLAIN = Language("plaintext", (".txt", ".text"), TEXT, "#", is_code=False, is_prose=True)

LANGUAGES = (
    _PLAIN,
    replace(
        _PLAIN,
        name="markdown",
        suffixes=(".md", ".markdown", ".mdx"),
        editor_ids={".mdx": "mdx"},
        lexicon=Lexicon((_FENCED_CODE, MARKUP_COMMENT, *TEXT_PAIRS), TEXT.closers),
    ),
    replace(_PLAIN, name="restructuredtext", suffixes=(".rst",)),
    replace(_PLAIN, name="asciidoc", suffixes=(".adoc",)),
    replace(_PLAIN, name="org", suffixes=(".org",)),
    replace(
        _PLAIN,
        name="git-commit",
        suffixes=(),
        file_names=("commit_editmsg", "merge_msg", "tag_editmsg"),
        drops_comments=True,
    ),
)
