"""The lexical rules of a language: its strings, comments, brackets, tags and keyword blocks."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto


class RegionKind(Enum):
    STRING = auto()
    COMMENT = auto()
    BRACKET = auto()
    """A bracket, a tag from `<` to `>`, or code that a string embeds."""
    BLOCK = auto()
    """A block from a keyword to its `end`, or from a start tag to its end tag."""
    EMBEDDED = auto()
    """Text in another language. Its closer ends it even inside that language's strings."""


@dataclass(frozen=True, slots=True, eq=False)
class Region:
    """Text between an opener and a closer.

    Patterns have no capturing groups, and look no further than their own line.
    """

    kind: RegionKind
    opener: str
    """A regular expression for the text that opens the region."""
    closer: str | Callable[[str], str]
    """The closing text, or a function of the opener's text. Empty if the line's end closes it."""
    starts: str = ""
    """The characters that the opener may start with. By default, the pattern's first."""
    inner: "Lexicon | None" = None
    """The lexical rules inside the region. By default they are the same as outside."""
    language: Callable[[str], str] | None = None
    """Maps the opener's text to the id of the language inside; "" means the current one."""
    end: str = "{}"
    """The pattern that ends a string, comment or embedded language; `{}` is the closer."""
    end_starts: str = ""
    """The characters that `end` may start with, besides the closer's first."""
    multiline: bool = True
    is_optional: bool = False
    """Leaving the region open is no error: `<` may be an operator, and `<li>` needs no end."""
    then: "Callable[[str], Region | None] | None" = None
    """Maps the opener's text to a region that starts where this one is closed."""

    @property
    def is_literal(self) -> bool:
        return self.kind in (RegionKind.STRING, RegionKind.COMMENT)


@dataclass(frozen=True, slots=True, eq=False)
class Lexeme:
    pattern: str
    starts: str
    """The characters that a match of `pattern` may start with."""


@dataclass(frozen=True, slots=True, eq=False)
class Lexicon:
    """The lexical rules for one kind of text. If two regions match, the first is taken."""

    regions: tuple[Region, ...]
    closers: tuple[Lexeme, ...] = ()
    """The closing tokens. Each closes the innermost bracket or block that expects it."""
    skip: Lexeme | None = None
    """Text that opens and closes nothing, such as an escape sequence."""
    stop: Lexeme | None = None
    """Text that can't occur in the region, and so shows that the region was left open."""


def first_characters(region: Region) -> str:
    return region.starts or region.opener.removeprefix("\\")[0]


def _text_pair(pair: str, opener: str = "") -> Region:
    """Two characters that should match within a line. `opener` is a pattern for the first."""
    opener = opener or re.escape(pair[0])
    return Region(RegionKind.BRACKET, opener, pair[1], pair[0], multiline=False, is_optional=True)


BRACKETS = tuple(Region(RegionKind.BRACKET, re.escape(p[0]), p[1]) for p in ("()", "[]", "{}"))
BRACKET_CLOSER = Lexeme(r"[)\]}]", ")]}")
ESCAPE = Lexeme(r"\\[\s\S]", "\\")
# The pairs that editors close in strings, comments and prose, where they don't have to match.
TEXT_PAIRS = (
    *map(_text_pair, ("()", "[]", "{}", '""')),
    # A pair of single backticks. Three in a row are a code fence, and don't match.
    _text_pair("``", "(?<!``)(?!(?<=`)``)`(?!``)"),
    _text_pair("''", r"(?<!\w)'|'(?!\w)"),
)
TEXT = Lexicon(TEXT_PAIRS, (BRACKET_CLOSER,))


def code(*regions: Region, closers: tuple[Lexeme, ...] = (), skip: Lexeme | None = None) -> Lexicon:
    """A lexicon for code, with these regions and the three kinds of bracket."""
    return Lexicon((*regions, *BRACKETS), (BRACKET_CLOSER, *closers), skip)


def string(
    closer: str | Callable[[str], str],
    opener: str = "",
    *,
    starts: str = "",
    multiline: bool = False,
    skip: Lexeme | None = ESCAPE,
    embeds: tuple[Region, ...] = (),
) -> Region:
    """A string region. By default `closer` is a quote that opens it too."""
    if isinstance(closer, str):
        opener, starts = opener or re.escape(closer), starts or closer[0]
    inner = Lexicon((*embeds, *TEXT_PAIRS), TEXT.closers, skip)
    return Region(RegionKind.STRING, opener, closer, starts, inner, multiline=multiline)


def heredoc(opener: str) -> Region:
    """A here-document, which ends where the opener's last word starts a line."""
    return Region(
        RegionKind.STRING,
        opener,
        lambda text: re.findall(r"\w+", text)[-1],
        "<",
        TEXT,
        end=r"(?<![^\n])[ \t]*{}\b",
        end_starts=" \t",
    )


def interpolation(opener: str, closer: str = "}", inner: Lexicon | None = None) -> Region:
    """Code embedded in a string, by default in the language around the string."""
    language = None if inner else (lambda _: "")
    return Region(RegionKind.BRACKET, opener, closer, inner=inner, language=language)


def line_comment(opener: str, starts: str = "") -> Region:
    return Region(RegionKind.COMMENT, opener, "", starts, TEXT, multiline=False)


def block_comment(
    opener: str, closer: str | Callable[[str], str], starts: str = "", *, nesting: int = 0
) -> Region:
    """A block comment, in which others may nest up to `nesting` levels deep."""
    inner = TEXT
    if nesting:
        nested = block_comment(opener, closer, starts, nesting=nesting - 1)
        inner = Lexicon((nested, *TEXT_PAIRS), TEXT.closers)
    return Region(RegionKind.COMMENT, opener, closer, starts, inner)


def keywords(words: str, before: str = r"(?<![\w.:@$-])", after: str = r"(?![\w:?!=-])") -> Lexeme:
    """A lexeme for these words, except as a member, a label or part of a longer name."""
    spelled = words.split()
    return Lexeme(f"{before}(?:{'|'.join(spelled)}){after}", "".join(word[0] for word in spelled))


def block(opener: Lexeme, closer: str) -> Region:
    return Region(RegionKind.BLOCK, opener.pattern, closer, opener.starts)


DOUBLE_QUOTED = string('"')
SINGLE_QUOTED = string("'")
# A single-quoted string. After a letter, a quote is an apostrophe, a prime or a digit separator.
SINGLE_QUOTED_WORD = string("'", r"(?<!\w)'")
QUOTES = (DOUBLE_QUOTED, SINGLE_QUOTED_WORD)
TRIPLE_QUOTES = (string('"""', multiline=True), string("'''", multiline=True))
CHARACTER = string("'", r"(?<!\d)'")
# A character literal. A quote before a name with no closing quote is a lifetime or a type variable.
CHARACTER_OR_NAME = string("'", r"(?:(?<!\w)|(?<=\bb))'(?![^\W\d]\w*+(?!'))")

# A `#` comment, which has to follow white space: `$#` and `page#top` start none.
HASH_COMMENT = line_comment(r"(?<!\S)#", "#")
SLASH_COMMENT = line_comment("//")
BLOCK_COMMENT = block_comment(r"/\*", "*/")
C_COMMENTS = (SLASH_COMMENT, BLOCK_COMMENT)
NESTING_C_COMMENTS = (SLASH_COMMENT, block_comment(r"/\*", "*/", nesting=3))

TYPE_ARGUMENTS = _text_pair("<>", r"(?:(?<=[\w:.])|(?<=template ))<(?![<=])")
ANGLE_CLOSER = Lexeme(r"(?<![-=])>(?!=)", ">")


def generic_code(*regions: Region) -> Lexicon:
    """A lexicon for code that also has type arguments in angle brackets."""
    return code(*regions, TYPE_ARGUMENTS, closers=(ANGLE_CLOSER,))
