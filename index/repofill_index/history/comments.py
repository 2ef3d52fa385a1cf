"""Separates a file's code from its comments, in any language."""

import re
from functools import cache
from posixpath import splitext
from typing import NamedTuple


class SourceLine(NamedTuple):
    """As in C, a line break inside a comment doesn't end the line."""

    start: int
    """How many of the file's lines come before it."""
    parts: tuple[str, ...]
    """Its text, cut so that code and comments alternate. The first and last parts are code."""
    code: str
    """Without comments, and without white space at its end."""

    @property
    def end(self) -> int:
        return self.start + 1 + self.text.count("\n")

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def comments(self) -> tuple[str, ...]:
        return self.parts[1::2]

    @property
    def is_comment(self) -> bool:
        """Whether it has comments alone. A blank line is code."""
        return not self.code and len(self.parts) > 1


def source_lines(path: str, text: str) -> list[SourceLine]:
    lines: list[SourceLine] = []
    # Of the line that is not yet complete.
    start, parts = 0, []
    copied = 0
    lexer = _lexer(splitext(path)[1][1:].lower())
    comments = [found.span() for found in lexer.finditer(text) if found["comment"]]
    for begin, end in [*comments, (len(text), len(text))]:
        first, *others = text[copied:begin].split("\n")
        parts.append(first)
        if others:
            lines.append(SourceLine(start, tuple(parts), _code(parts)))
            plain = enumerate(others[:-1], lines[-1].end)
            lines += [SourceLine(number, (line,), line.rstrip()) for number, line in plain]
            start, parts = lines[-1].end, others[-1:]
        parts.append(text[begin:end])
        copied = end
    # The last part stood for the end of the text, and is no comment.
    parts.pop()
    return [*lines, SourceLine(start, tuple(parts), _code(parts))]


def code_lines(path: str, text: str) -> list[SourceLine]:
    return [line for line in source_lines(path, text) if not line.is_comment]


def without_comments(path: str, text: str) -> str:
    return "\n".join(line.code for line in code_lines(path, text))


def _code(parts: list[str]) -> str:
    """Spaced as it would be if the comments had never been written."""
    code = parts[0]
    for part in filter(str.strip, parts[2::2]):
        head, tail = code.rstrip(), part.lstrip()
        if not head:
            code += tail
            continue
        gap = min(code[len(head) :], part.removesuffix(tail), key=len)
        code = head + (gap or " " * bool(_ONE_TOKEN.fullmatch(head[-1] + tail[0]))) + tail
    return code.rstrip()


@cache
def _lexer(suffix: str) -> re.Pattern[str]:
    """Strings are matched too, so that a comment marker inside one is passed over."""
    found = (syntax for suffixes, syntax in _SYNTAXES.items() if suffix in suffixes.split())
    comments, strings = next(found, _SHELL)
    return re.compile(f"{_MAY_START}(?:(?P<comment>{'|'.join(comments)})|{'|'.join(strings)})")


def _between(opener: str, closer: str) -> str:
    return rf"{opener}(?s:.*?)(?:{closer}|\Z)"


def _nesting(opener: str, closer: str) -> str:
    """A block comment that may hold others, one level deep."""
    return rf"{opener}(?:{_between(opener, closer)}|(?!{closer})(?s:.))*+(?:{closer}|\Z)"


def _quoted(quote: str, *, multiline: bool = False) -> str:
    stop = "" if multiline else r"\n"
    return rf"{quote}(?:[^{quote[0]}\\{stop}]++|\\(?s:.)|(?!{quote}){quote[0]})*+{quote}"


# Two characters that would be read as one word or one operator if nothing parted them.
_ONE_TOKEN = re.compile(r"\w\w|[-+*/%&|^<>=!]{2}")
# The first character of every comment and string below. Testing it first is several times faster.
_MAY_START = r"""(?=["'`/#<;%!=({\[\\-])"""

_DOUBLE, _SINGLE = _quoted('"'), _quoted("'")
_QUOTES = (_DOUBLE, rf"(?<!\w){_SINGLE}")
_TRIPLE_QUOTES = (_quoted('"""', multiline=True), _quoted("'''", multiline=True))
# One character, so that a lifetime, a prime or a digit separator opens nothing.
_CHARACTER = r"'(?:[^'\\\n]|\\.\w*)'"
_TEMPLATE = _quoted("`", multiline=True)
# A slash that follows an operand divides.
_REGEX = (
    r"(?:(?<![\w)\]<])(?<![\w)\]] )|(?<=return ))/(?! )"
    r"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/"
)

# In `$#` and `page#top` it is no comment.
_HASH = r"(?<!\S)#.*"
# Nor in a URL that stands outside quotes, as in CSS and JSX.
_SLASHES = r"(?:(?<!:)//|//(?!\S)).*"
_BLOCK = _between(r"/\*", r"\*/")
_NESTING_BLOCK = _nesting(r"/\*", r"\*/")
_MARKUP = _between("<!--", "-->")
_C = (_SLASHES, _BLOCK)
_SHELL = ((_HASH,), _QUOTES)

# By file suffix, the patterns of comments and those of strings.
_SYNTAXES: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "py pyi pyw pyx bzl toml graphql gql": (("#.*",), (*_TRIPLE_QUOTES, _DOUBLE, _SINGLE)),
    "js jsx mjs cjs ts tsx mts cts": (_C, (*_QUOTES, _TEMPLATE, _REGEX)),
    "c h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp cu cuh m mm ino glsl hlsl": (
        _C,
        (_between(r'(?<=R)"(?P<tag>\w*)\(', r'\)(?P=tag)"'), _DOUBLE, _CHARACTER),
    ),
    "cs csx": (
        _C,
        (r'(?:(?<=@)|(?<=@\$))"(?:[^"]|"")*+"', _between('"""', '"""'), _DOUBLE, _CHARACTER),
    ),
    "go": (_C, (_between("`", "`"), _DOUBLE, _CHARACTER)),
    "rs": (
        (_SLASHES, _NESTING_BLOCK),
        (
            _between(r'(?<=r)(?P<tag>#*)"', '"(?P=tag)'),
            _quoted('"', multiline=True),
            _CHARACTER,
        ),
    ),
    "java groovy gradle proto zig sol d v sv jsonc json5 scss sass less": (
        _C,
        (*_TRIPLE_QUOTES, *_QUOTES),
    ),
    "kt kts scala sbt swift dart": ((_SLASHES, _NESTING_BLOCK), (*_TRIPLE_QUOTES, *_QUOTES)),
    "css": ((_BLOCK,), _QUOTES),
    "php": ((*_C, r"#(?!\[).*"), _QUOTES),
    "tf tfvars hcl": ((*_C, "#.*"), (_DOUBLE,)),
    "nix": ((_HASH, rf"(?<!\S){_BLOCK}"), (_DOUBLE,)),
    "rb rake gemspec": ((_HASH, _between("(?<!.)=begin", r"\n=end.*")), _QUOTES),
    "ex exs jl": ((_between("#=", "=#"), _HASH), (*_TRIPLE_QUOTES, *_QUOTES)),
    "ps1 psm1": ((_between("<#", "#>"), _HASH), _QUOTES),
    "sql psql pgsql": (("--.*", _BLOCK), (r"'[^'\n]*'", r'"[^"\n]*"')),
    "lua luau": (
        (_between(r"--\[(?P<level>=*)\[", r"\](?P=level)\]"), "--.*"),
        (_between(r"\[(?P<tag>=*)\[", r"\](?P=tag)\]"), _DOUBLE, _SINGLE),
    ),
    "hs elm purs": (
        (r"--+(?![>|<*+.]).*", _nesting(r"\{-(?!#)", r"-\}")),
        (_DOUBLE, _CHARACTER),
    ),
    "adb ads vhd vhdl": (("--.*",), (_DOUBLE, _CHARACTER)),
    "ml mli": ((_nesting(r"\(\*", r"\*\)"),), (_DOUBLE, _CHARACTER)),
    "fs fsi fsx": ((_SLASHES, _nesting(r"\(\*(?!\))", r"\*\)")), (_DOUBLE, _CHARACTER)),
    "el lisp clj cljs cljc scm rkt": ((";.*",), (r"\\.", _quoted('"', multiline=True))),
    "ini cfg asm": ((r"(?<!\S)[#;].*",), _QUOTES),
    "erl hrl": ((r"(?<!\$)%.*",), _QUOTES),
    "tex sty cls": (("%.*",), (r"\\.",)),
    "vb vbs bas": (("'.*",), (r'"[^"\n]*"',)),
    "f90 f95 f03": (("!.*",), _QUOTES),
    "xml xsl xsd xaml csproj props plist": ((_MARKUP,), (_DOUBLE,)),
    # These hold scripts and styles too, beside text in which `/*` may be part of a path.
    "html htm vue svelte astro": ((_MARKUP, rf"(?<![\w/.*]){_BLOCK}", r"(?<!\S)//.*"), _QUOTES),
}
