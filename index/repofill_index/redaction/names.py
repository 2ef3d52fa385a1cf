"""Recognizes names that suggest a credential, such as `db_password`, and how strongly they do."""

import re
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from repofill_index.redaction.values import Likelihood, words_of

Span = tuple[int, int]

# How far a name may extend on either side of its keyword.
NAME_CHARS = 60
# Several times the distinct names of a large file, so that each keystroke hits the cache.
CACHED_NAMES = 4096


def candidate_names(lowered: bytes) -> Iterator[Span]:
    """Names containing a keyword such as `pass` or `token`. `lowered` has a byte per character."""
    end = 0
    for start in _possible_keyword_starts(lowered):
        if start >= end and (found := _NAME_WITH_KEYWORD.match(lowered, start)):
            before, end = lowered[max(0, start - NAME_CHARS) : start], found.end()
            yield start - len(before) + len(before.rstrip(_NAME_BYTES)), end


@lru_cache(CACHED_NAMES)
def min_likelihood(name: str) -> Likelihood | None:
    """The lowest `Likelihood` at which this name's value is a secret. None if it never is."""
    words = [word for word in words_of(name) if not word.isdigit()]
    while len(words) > 1 and words[-1] in _QUALIFIERS and words[-2] != "secure":
        words.pop()
    joined = "_".join(words)
    if _PASSWORD.search(joined):
        is_action = not _ACTIONS.isdisjoint(words_of(name.rpartition(".")[2]))
        return Likelihood.OPAQUE if is_action else Likelihood.LABEL
    if _TOKEN.search(joined) or password_argument_index(name) is not None:
        return Likelihood.OPAQUE
    if not words or words[-1] in _PROPERTIES:
        return None
    if _PASSWORD_INSIDE.search(joined):
        return Likelihood.OPAQUE
    return Likelihood.KEY if _KEY.search(joined) else None


@lru_cache(CACHED_NAMES)
def password_argument_index(name: str) -> int | None:
    """The 0-based index of the password or key argument, for known functions such as `login`."""
    joined = "_".join(words_of(name))
    return next((place for place, calls in enumerate(_CALLS) if calls.search(joined)), None)


def is_env_variable(name: str) -> bool:
    """Whether a name is in UPPER_SNAKE_CASE, as environment variables are and UI labels aren't."""
    last = name.rpartition(".")[2]
    return last.isupper() and "_" in last


def is_issued_token(name: str) -> bool:
    """Whether a name is for a token's value, as opposed to a getter such as `get_token`."""
    last = name.rpartition(".")[2].lower()
    return last.endswith(("token", "mnemonic", "cookie")) and not last.startswith("get")


def is_collection(name: str) -> bool:
    """Whether every entry below the name is a credential, whatever its own key."""
    return name.lower().endswith(("passwords", "secrets", "tokens", "keys", "stringdata"))


def _possible_keyword_starts(lowered: bytes) -> list[int]:
    """Offsets where a keyword may start. One vectorized pass beats a search for each keyword."""
    starts: list[int] = np.flatnonzero(_STARTS_KEYWORD.take(_four_grams(lowered + b"  "))).tolist()
    return starts


def _four_grams(lowered: bytes) -> NDArray[np.uint32]:
    """A 20-bit code for the four characters at each offset. All non-letters encode alike."""
    codes = np.frombuffer(lowered.translate(_LETTER_CODES), np.uint8).astype(np.uint32)
    pairs = codes[:-1] << 5 | codes[1:]
    return (pairs[:-2] << 10 | pairs[2:]).astype(np.uint32, copy=False)


def _keyword_table() -> NDArray[np.bool_]:
    table = np.zeros(1 << 20, np.bool_)
    for word in (*_KEYWORDS, *_ACCOUNTS):
        first = int(_four_grams(word.ljust(4).encode())[0])
        table[first : first + 32 ** max(0, 4 - len(word))] = True
    return table


# Every name that `min_likelihood` accepts holds one of these.
_KEYWORDS = (
    "pass", "pw", "psk", "secret", "securestring", "token", "key", "cred", "auth", "login", "jwt",
    "salt", "pepper", "hmac", "crypt", "connect", "pdo", "identified", "stringdata", "mnemonic",
    "add_user", "cookie", "community", "bind", "mysqli", "wifi", "signwith",
)  # fmt: skip
# Common account names. They count only where a password may follow, as in `root:…`.
_ACCOUNTS = ("root", "admin")
_NAME_WITH_KEYWORD = re.compile(
    rf"""(?:{"|".join(_KEYWORDS)})(?:[\w-]|\.(?=\w)){{0,{NAME_CHARS}}}+
    | (?:{"|".join(_ACCOUNTS)})(?=["'][,:][ ]*["']|:[^\s:]|[ ]/[ ])""".encode(),
    re.VERBOSE,
)
_NAME_BYTES = bytes(byte for byte in range(128) if re.match(rb"[\w.-]", bytes([byte])))
_LETTER_CODES = bytes(byte & 31 if bytes([byte]).islower() else 0 for byte in range(256))
_STARTS_KEYWORD = _keyword_table()
# Names whose value is nearly always a credential.
_PASSWORD = re.compile(
    r"""(?: pass_?word | passwd | pass_?phrase | pass_?code | secret | (?:^|_)(?:pwd?|psk)
      | (?:db|user|admin|root|require|store|key|ssh|smtp)(?:pass|pwd?)
      | (?<!first)(?<!second)(?<!render)(?<!multi)(?<!low)(?<!high)(?<!proxy)(?<!gi)_pass
      | (?:api|app|secret|access|private|signing|encryption|account|master|auth|licen[cs]e|shared
          |jwt|hmac)_?key
      | (?:api|auth|access|refresh|bearer|bot|secret|admin|private)_?token
      | pepper | (?:auth|nonce|logged_in|hash|password)_salt | security_credentials
      | to_secure_string | ^masterauth | ^identified | ^pass
    )$""",
    re.VERBOSE,
)
# Names that often hold other things too, such as a lexer's tokens.
_TOKEN = re.compile(
    r"(?:token|(?:^|_)(?:salt|mnemonic|community|erlang_cookie|add_user|jwt|authorization|(?<!gi_)(?<!proxy_)pass)"
    r"|string_data)s?$|^(?:root|admin)$"
)
# Functions that take a password, grouped by the index of that argument.
_CALLS = tuple(
    re.compile(rf"(?:^|_)(?:{names})(?:_new|_create)?$")
    for names in (
        # The password or the key comes first.
        r"(?:generate_password|password|bcrypt)_hash(?:_sync)?|hashpw|crypt"
        r"|cookie_(?:parser|store)"
        r"|(?:hash|make)_password|password_encoder_encode|security_key|secret_key_spec",
        # The password comes second, after a user or a message.
        r"(?<!plain_)o?auth|authenticat(?:e|or)|(?<!ftp_)login|cred(?:ential)?s?(?:_basic)?|create_hmac"
        r"|(?:password|basic)_authentication(?:_token)?|jwt_(?:sign|verify|encode|decode)"
        r"|aes_(?:en|de)crypt|simple_bind(?:_s)?|key_?store_load"
        r"|url_user_password|wi_fi_begin|sign_with",
        # The password comes third, after an address and a user.
        r"p?connect|connection|pdo|mysqli|ftp_login|(?<=plain_)auth",
    )
)
_PASSWORD_INSIDE = re.compile(
    r"password|passwd|secret|api_?key|hmac|(?:en|de|b)crypt|auth_|sign_with"
)
# Names that are far more often dictionary keys than secrets.
_KEY = re.compile(r"(?:^|_)(?:token|jwt)_|keys?(?:_|$)")
# Suffixes that still refer to the credential's value, as in `password_default`.
_QUALIFIERS = frozenset({
    "value", "val", "default", "fallback", "str", "string", "text", "plain", "raw", "bytes", "base",
    "b", "hex", "dev", "prod", "production", "staging", "test", "local", "equals", "is", "set",
    "stdin", "config", "confirm", "confirmation",
})  # fmt: skip
# Suffixes that refer to a property of the credential, as in `password_file`.
_PROPERTIES = frozenset({
    "name", "id", "ref", "file", "path", "dir", "url", "uri", "endpoint", "type", "field", "header",
    "label", "hint", "help", "message", "error", "length", "size", "regex", "pattern", "policy",
    "algorithm", "format", "prefix", "chars", "alphabet", "version", "hash", "digest", "arn",
    "fingerprint", "env", "var", "param",
})  # fmt: skip
# Words that make the name that of a page, a message or a flag, as in `forgot_password`.
_ACTIONS = frozenset({
    "forgot", "reset", "change", "show", "hide", "invalid", "wrong", "incorrect", "missing",
    "enter", "repeat", "update", "check", "validate", "is", "has", "use", "no", "ask", "prompt",
    "label", "error", "existing", "generate", "require", "toggle", "edit", "delete",
    "disabled",
})  # fmt: skip
