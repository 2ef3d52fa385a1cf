"""Finds secrets by their format alone: API tokens, random strings, and passwords in URLs.

Every search starts with a literal and every repeat is bounded or possessive, which keeps the work
linear and several times quicker than one pattern of many alternatives.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from repofill_index.redaction.names import Span
from repofill_index.redaction.values import is_strong_password, without_technical_terms

# The shortest random word that is redacted, about 120 bits. Shorter ones look like identifiers.
MIN_RANDOM_CHARS = 20
# Random text switches between lower case, capitals and digits every two characters; names, four.
MAX_RANDOM_PIECE_CHARS = 2.6
# In base 64 one character in 32 is a separator; in identifiers and paths, one in six.
MIN_CHARS_PER_SEPARATOR = 9
# How much of a word is examined. The longest API tokens have a few hundred characters.
SAMPLED_CHARS = 400
# The length of a human-chosen password. Rules ask for 8 characters, and few people exceed 40.
MIN_TYPED_CHARS, MAX_TYPED_CHARS = 8, 40
# How far before the `@` of a database address its password is looked for.
MAX_LOGIN_CHARS = 100
# How far before a word its `data:` URL prefix and media type are looked for.
DATA_URL_CHARS = 60


def secrets_by_format(text: str) -> Iterator[Span]:
    # One byte for each character, so that offsets match those of `text`.
    source = text.encode("ascii", "replace")
    return chain(_tokens(source), _strong_passwords(source), _by_context(source, source.lower()))


def _tokens(source: bytes) -> Iterator[Span]:
    """Long words that have a well-known token format, or look random."""
    end = 0
    for run in _LONG_WORD.finditer(source.translate(_WORD_MASK)):
        if run.end() <= end or _PLAIN_WORD.fullmatch(source, *run.span()):
            continue
        if issued := _ISSUED.search(source, *run.span()):
            end = _end_of_token(source, issued.end())
            yield issued.start(), end
        sample = source[run.start() : run.end()][:SAMPLED_CHARS]
        if _looks_random(sample) and not _is_media(source, *run.span()):
            end = _end_of_token(source, run.end())
            yield run.start(), end


def _end_of_token(source: bytes, position: int) -> int:
    rest = _REST_OF_TOKEN.match(source, position)
    return rest.end() if rest else position


def _strong_passwords(source: bytes) -> Iterator[Span]:
    """Strings such as `"Winter2024!"`, which look like passwords whatever they are assigned to."""
    kinds = source.translate(_KIND_MASK)
    for found in _ENDS_STRONG_PASSWORD.finditer(kinds):
        before = kinds[max(0, found.start() - MAX_TYPED_CHARS) : found.start()]
        rest = before.rstrip(b"a!")
        start, end = found.start() - len(before) + len(rest), found.end()
        is_string = rest.endswith(b'"') and end - start >= MIN_TYPED_CHARS
        if is_string and is_strong_password(source[start:end].decode()):
            yield start, end


def _is_media(source: bytes, start: int, end: int) -> bool:
    """Whether a word is an embedded image or font, an SVG path, or a media file's name."""
    return bool(
        _DATA_URL.search(source, max(0, start - DATA_URL_CHARS), start)
        or _SVG_PATH.fullmatch(source, start, end)
        or _MEDIA_SUFFIX.match(source, end)
    )


# Cached, because the words around the cursor are checked again at every keystroke.
@lru_cache(maxsize=256)
def _looks_random(word: bytes) -> bool:
    if not _DIGIT_AMONG_LETTERS.search(word) or _DIGEST.search(word):
        return False
    return any(
        len(part) >= MIN_RANDOM_CHARS and _is_jumbled(part)
        for part in {word, *re.split(rb"[_-]", word), *word.split(b"/")}
    )


def _is_jumbled(word: bytes) -> bool:
    separators = len(word) - len(word.translate(None, b"_-/+"))
    is_one_case = word.islower() or word.isupper()
    if separators and (is_one_case or separators * MIN_CHARS_PER_SEPARATOR > len(word)):
        return False
    pieces = _WORD_PIECE.findall(word)
    has_digits = any(map(bytes.isdigit, pieces))
    is_mixed = has_digits and not _HEXADECIMAL.fullmatch(word) and len(pieces) >= len(word) // 3
    if not is_mixed or sum(map(len, pieces)) >= MAX_RANDOM_PIECE_CHARS * len(pieces):
        return False
    return not without_technical_terms(word.decode()).replace("-", "").isalpha()


def _by_context(source: bytes, lowered: bytes) -> Iterator[Span]:
    """Secrets marked by the text around them: PEM blocks, URLs and `Authorization` headers."""
    for block in _PEM_BLOCK.finditer(source):
        yield from (line.span() for line in _PEM_LINE.finditer(source, *block.span(1)))
    for address in _GO_ADDRESS.finditer(lowered):
        start = max(0, address.start() - MAX_LOGIN_CHARS)
        if login := _GO_LOGIN.search(lowered, start, address.start() + 1):
            yield login.span(1)
    for pattern in _CONTEXT_PATTERNS:
        yield from (found.span(found.lastindex or 0) for found in pattern.finditer(lowered))


_WORD_PIECE = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_WORD_MASK = bytes(ord("w" if re.match(rb"[\w+/-]", bytes([b])) else " ") for b in range(256))
_KINDS = {b"a": rb"[\w-]", b"!": rb"[!#$%&*@^]", b'"': rb"[\"']", b" ": rb"(?s:.)"}
_KIND_MASK = b"".join(
    next(kind for kind, members in _KINDS.items() if re.match(members, bytes([byte])))
    for byte in range(256)
)
_ENDS_STRONG_PASSWORD = re.compile(rb'!(?<=a!)[a!]{0,%d}+(?=")' % MAX_TYPED_CHARS)
_LONG_WORD = re.compile(b"w" * MIN_RANDOM_CHARS + b"+")
# Ordinary long words, which need no further check: identifiers, paths and rows of dashes.
_PLAIN_WORD = re.compile(
    rb"(?!AKIA|ASIA)(?:[_+/-]++|[A-Z]*+[a-z]{2,15}+(?![a-z])|[A-Z]{2,15}+\b)*+"
)
_DIGIT_AMONG_LETTERS = re.compile(rb"[0-9](?:[A-Za-z]|(?<=[A-Za-z][0-9]))")
_HEXADECIMAL = re.compile(rb"(?:0x|[uU])?[0-9a-fA-F_+/-]+[uUlL]*")
_DIGEST = re.compile(rb"^sha\d+-|^_Z|[0-9a-f]{20}|[0-9A-F]{20}|-[0-9a-f]{4}-[0-9a-f]{12}")
_DATA_URL = re.compile(rb"data:(?:image|audio|video|(?:application/(?:x-)?)?font)\S*,$")
_SVG_PATH = re.compile(rb"[0-9MmLlHhVvCcSsQqTtAaZz-]++")
_MEDIA_SUFFIX = re.compile(
    rb"\.(?:png|jpe?g|gif|svg|webp|ico|pdf|woff2?|ttf|mp[34]|html?|css|js)\b"
)
_ISSUED = re.compile(
    rb"""(?<![A-Za-z0-9])(?:
      (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30} | GOCSPX-[\w-]{20} | eyJ[\w-]{12}
    | (?:gh[pousr]|hf|npm|gsk|r8|whsec|shp(?:at|ss|ca)|dop_v1|lin_api)_[A-Za-z0-9]{20}
    | github_pat_\w{20} | gl(?:pat|rt|dt)-[\w-]{16} | pypi-AgE[\w-]{20} | dckr_pat_[\w-]{20}
    | (?:xox[abeprs]|xapp)-[\w-]{12} | [sr]k_(?:live|test)_\w{12} | (?:dapi|key-|SK)[0-9a-f]{32}
    | sk-(?:(?:proj|ant|or|svcacct)-[\w-]{16}|[A-Za-z0-9]{20}) | AGE-SECRET-KEY-\w{20}
    | (?<=\d{8}:)AA[\w-]{30}
    )""",
    re.VERBOSE,
)
_REST_OF_TOKEN = re.compile(rb"[\w-]*+(?:[.:~][\w-]{8,}+)*+(?:={1,2}+(?![\w\"'$]\w))?")
# A PEM key's body, up to its END line or the end of the text, so a truncated block counts too.
_PEM_BLOCK = re.compile(rb"PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!----)){0,16000}+)")
_PEM_LINE = re.compile(rb"(?<!\\)[A-Za-z0-9+/]{40,}+=*+|(?<![\w+/])[A-Za-z0-9+/]++=++(?=\s*+\Z)")
# A URL's password, which may itself contain `@`. Not a placeholder, nor a port and a path.
_PASSWORD = (
    rb"(?!(?:password|pass|pwd)@|[$#]?\{|\$[a-z_(]+@|%[s(v]|[<*\[]|\d+/)"
    rb"((?:[^\s/\"'@]|/(?!@)){1,100}+(?:@[^\s/\"'@]{0,100}+(?=@)){0,4})"
)
# Go's MySQL driver takes `user:password@tcp(host)/name`, with no scheme to search for.
_GO_ADDRESS = re.compile(rb"@(?<=[^\s\"']@)(?:(?:tcp|unix)?\(|/\w)")
_GO_LOGIN = re.compile(rb":(?<=\w:)(?!//)" + _PASSWORD + rb"@$")
_CONTEXT_PATTERNS = (
    # A password or a token in a URL, and a password in Oracle's form of one.
    re.compile(
        rb"://(?:[^\s:/\"']{0,100}+:" + _PASSWORD + rb"@(?<!\}@)(?=[\w\[$%{/])"
        rb"|(?=[\w-]{0,100}?[0-9])([\w-]{20,100}+)@|hooks\.slack\.com/services/([\w/]{20,200}+))"
    ),
    re.compile(rb"thin:\w{1,100}+/" + _PASSWORD + rb"@"),
    re.compile(rb"bearer (?=[\w.~+/-]{0,200}?[0-9]|[\w.~+/-]{20})([\w.~+/-]{8,}+=*+)"),
    re.compile(
        rb"authorization[\"'\]]{0,2}+ ?[:=,] ?[bf]?[\"'`]?(?:basic|bearer|token|bot|apikey) "
        rb"(?!(?:some|your|example)[_-])([\w.~+/-]{6,}+=*+)"
    ),
)
