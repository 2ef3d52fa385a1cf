"""PHP."""

import re

from repofill_index.languages.declarations import declare_variable, shorten_defaults
from repofill_index.languages.facts import CALLABLE_FORMS, Definition, Form
from repofill_index.languages.language import Language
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
from repofill_index.languages.php.reader import PhpReader
from repofill_index.languages.tags import blank

# A file is read as code until a tag shows that it is HTML.
_HTML = Region(
    RegionKind.EMBEDDED,
    r"\?>|(?<![^\n])(?=<[!A-Za-z])",
    "<?",
    starts="?<",
    language=lambda _: "html",
    is_optional=True,
)
_LEXICON = code(
    _HTML,
    line_comment(r"//|#(?!\[)", "/#"),
    BLOCK_COMMENT,
    heredoc(r"""<<< ?["']?\w+["']?"""),
    string('"', multiline=True, embeds=(interpolation(r"\{(?=\$)"),)),
    string("'", multiline=True),
)
_OMITTED_MODIFIERS = re.compile(
    r"#\[.*?\] ?|\b(?:final|readonly) |^public (?=(?:static )?function|const)"
)
_OPENING_TAG = rb"<\?(?:php\b|=)"
_PAGE = re.compile(rb"(?m)\?>(?![^\n'\"<]*['\"])(?s:.*?)(?:%s|\Z)" % _OPENING_TAG)
_START = re.compile(rb"\A(?:\s*+(?:#!|<(?!\?))(?s:.*?))?\s*%s" % _OPENING_TAG)


def _without_html(source: bytes) -> bytes:
    code = _PAGE.sub(lambda page: b";" + blank(page[0][1:]), source)
    return _START.sub(lambda page: blank(page[0]), code)


def _declare(definition: Definition, head: str) -> tuple[str, str]:
    head = _OMITTED_MODIFIERS.sub("", head).rstrip("; ")
    if definition.form is Form.CLASS:
        return head, re.split(" extends | implements ", head)[0]
    if definition.form in CALLABLE_FORMS:
        names = ", ".join(each.name for each in definition.parameters)
        return f"{shorten_defaults(head)};", f"{head.partition('(')[0]}({names});"
    return declare_variable(head)


PHP = Language(
    name="php",
    family="php",
    suffixes=(".php", ".phtml"),
    lexicon=_LEXICON,
    grammar_function="tree_sitter_php.language_php_only",
    reader=PhpReader,
    named_argument="{}: ",
    declare=_declare,
    rewrite=_without_html,
    accessors=("->", "::"),
    statement_ends=("", ";", "();", " {}", ",", " => 0,", ":"),
    this="$this",
    has_overloads=False,
    has_folder_packages=True,
)

LANGUAGES = (PHP,)
