"""The context of a credential's name: the file type, and whether it is in a string or comment."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from repofill_index.redaction.names import Span

# How far around a name its line and the other keys of its record are read: a few lines.
RECORD_CHARS = 300
# How far past its key a value may end. Longer secrets are random, and are found by their format.
VALUE_CHARS = 1_000


class Syntax(Enum):
    """The kind of file, which decides how an unquoted value is read."""

    SETTINGS = auto()  # the value is a literal, up to the end of its line
    WORDS = auto()  # the value is a literal of one word, as in a script or documentation
    CODE = auto()  # the value is an expression
    TRANSLATIONS = auto()  # the value is a UI label, whether or not it is quoted


@dataclass(slots=True)
class Mention:
    text: str
    syntax: Syntax
    name: str
    start: int
    # The offset after the name, and after its closing quote if it is quoted.
    end: int
    # The offset at which the search for a value stops: at most the end of an enclosing string.
    limit: int
    # The text of the name's line, up to the name.
    head: str
    is_quoted: bool
    in_string: bool
    in_comment: bool

    def followed_by(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.end, self.limit)


def syntax_of(path: str) -> Syntax:
    if _TRANSLATIONS.search(path):
        return Syntax.TRANSLATIONS
    if _SETTINGS_FILE.search(path):
        return Syntax.SETTINGS
    return Syntax.WORDS if _SCRIPT_OR_PROSE.search(path) else Syntax.CODE


def mention_at(text: str, span: Span, syntax: Syntax, name: str) -> Mention:
    """The context of `span`, which is the name or a key such as `value` that stands for it."""
    start, end = span
    head = text[max(0, start - RECORD_CHARS) : start].rpartition("\n")[2]
    quote, in_comment = _lexical_state(head)
    limit = min(len(text), end + VALUE_CHARS)
    closing = _CLOSING_QUOTE.match(text, end, limit)
    is_quoted = bool(closing and _OPENING_QUOTE.search(head))
    if closing and is_quoted:
        end, quote = closing.end(), "" if closing[0] == quote else quote
    if quote and (rest := _REST_OF_STRING[quote].match(text, end, limit)):
        limit = rest.end()
    return Mention(text, syntax, name, start, end, limit, head, is_quoted, bool(quote), in_comment)


def _lexical_state(head: str) -> tuple[str, bool]:
    """The quote still open at the end of `head`, and whether a comment has started in it."""
    quote, in_comment = "", False
    for found in _STRING_OR_COMMENT.finditer(head):
        in_comment = in_comment or found["comment"] is not None
        quote = found["quote"] if found["quote"] and not found["closed"] else ""
    return quote, in_comment


_TEMPLATE_SUFFIX = r"(?:\.(?:dist|example|in|j2|sample|template|tmpl|tpl|erb|dev|prod))?$"
_SETTINGS_FILE = re.compile(
    rf"\.(?:ya?ml|ini|cfg|cnf|conf|properties|service|env|xcconfig){_TEMPLATE_SUFFIX}"
    r"|(?:^|/)\.\w+rc$",
    re.IGNORECASE,
)
# Scripts and documents. A file with no suffix counts as one.
_SCRIPT_OR_PROSE = re.compile(
    rf"\.(?:sh|bash|zsh|fish|bat|cmd|ps1|mk|mdx?|rst|adoc|txt|http|toml|dockerfile){_TEMPLATE_SUFFIX}"
    r"|(?:^|/)(?:\.?[\w-]+|dockerfile\.\w+|env\.\w+)$",
    re.IGNORECASE,
)
_TRANSLATIONS = re.compile(
    r"""
    # A language's code below a folder of translations, or with its country anywhere.
      (?:^|/)(?:locales?|i18n|l10n|intl|messages|strings|translations?|lang(?:uage)?s?)/
      (?:.*[/._])?(?!src|lib|api|app|db)[a-z]{2,3}(?:[_@-][\w-]+)?[./]
    | (?:^|[/._])(?-i:[a-z]{2}[_-](?!DB)[A-Z]{2})[./]
    # A format that holds nothing else.
    | \.(?:pot?|arb|strings|xlf|xliff)$
    | (?:^|/)(?:messages\w*\.properties|values-.+/strings\.xml)$
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A comment's start or a string. A quote after a letter is an apostrophe, except after a prefix.
_STRING_OR_COMMENT = re.compile(
    r"""(?P<comment>(?<!\S)(?:\#(?!define)|//|/\*|--[ ]|<!--)|^\s*[*;])
    | (?<![^\W_bfruBFRULNE])(?P<quote>["'`])(?:\\.?|(?!(?P=quote)).)*+(?P<closed>(?P=quote))?""",
    re.VERBOSE,
)
_REST_OF_STRING = {quote: re.compile(rf"(?:[^{quote}\\\n]|\\.)*+") for quote in "\"'`"}
# A quoted name may be the last part of a path, as in `"/prod/db/password"`.
_OPENING_QUOTE = re.compile(r"[\"'`]#?(?:[\w.-]*+[:/\[])*+$")
_CLOSING_QUOTE = re.compile(r"\\?[\"']|`+")
