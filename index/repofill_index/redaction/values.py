"""How much a literal looks like a credential, as opposed to an identifier or a sentence."""

import re
from enum import IntEnum

# The shortest password. Anything shorter is a flag or a separator.
MIN_PASSWORD_CHARS = 3
# The shortest `OPAQUE` value. A shorter word with a digit is usually a unit, a version or a code.
MIN_OPAQUE_CHARS = 6
# The shortest `LONG` value: longer than most names of a lexer's token types.
MIN_LONG_CHARS = 10
# The shortest `KEY` value: 96 bits in base 64, and longer than nearly any word.
MIN_KEY_CHARS = 16
# Frameworks generate keys and salts of 50 to 64 characters, with symbols and even spaces.
MIN_RANDOM_KEY_CHARS = 32
# How much of a value is examined, which bounds the work for each.
MAX_SAMPLED_CHARS = 120


class Likelihood(IntEnum):
    """How much a value looks like a secret. The vaguer its name, the higher the level needed."""

    NONE = 0  # `${DB_PASSWORD}`, `Enter your password`
    NAME = 1  # `db_password`
    LABEL = 2  # `Mot de passe`, `The owls are not what they seem`
    WORD = 3  # `swordfish`, `open sesame`
    LONG = 4  # `purple-monkey-dishwasher`
    OPAQUE = 5  # `hunter2`
    KEY = 6  # `9f86d081884c7d65`


def words_of(name: str) -> list[str]:
    """The parts of a name in snake, kebab or camel case, in lower case."""
    return [word.lower() for word in _WORD.findall(name)]


def without_technical_terms(word: str) -> str:
    """Removes terms such as `sha256` and `IPv6`, whose digits are no sign of a secret."""
    return _TECHNICAL_TERM.sub("-", word)


def likelihood(value: str, name: str) -> Likelihood:
    """How much `value` looks like a secret, given the name that it is assigned to."""
    value = value[:MAX_SAMPLED_CHARS].rstrip()
    if _is_random_symbols(value):
        return Likelihood.OPAQUE
    if len(value) < MIN_PASSWORD_CHARS or _PLACEHOLDER_OR_SYNTAX.search(value):
        return Likelihood.NONE
    if _CALLS_ITSELF_SECRET.search(value):
        return Likelihood.KEY
    if " " in value or "\n" in value:
        return _phrase_likelihood(value, name)
    if _is_identifier(value, name):
        return Likelihood.NONE if value.istitle() else Likelihood.NAME
    if _is_opaque(value):
        return Likelihood.KEY if _KEY_MATERIAL.fullmatch(value) else Likelihood.OPAQUE
    return Likelihood.LABEL if _is_translated(value) else _word_likelihood(value)


def _is_translated(value: str) -> bool:
    """Whether a value looks like a form label in a language other than English."""
    if _TRANSLATED.search(value):
        return True
    is_label_case = not value[0].islower() and value[1:] == value[1:].lower()
    return is_label_case and not value.isascii() and not any(map(str.isdigit, value))


def _word_likelihood(value: str) -> Likelihood:
    return Likelihood.LONG if len(value) >= MIN_LONG_CHARS else Likelihood.WORD


def is_strong_password(word: str) -> bool:
    """Whether a word mixes upper case, lower case and digits, as password rules require."""
    is_varied = all(re.search(kind, word) for kind in ("[A-Z]", "[a-z]{2}", "[0-9]"))
    return is_varied and likelihood(word, "") >= Likelihood.OPAQUE and not _FORMAT.search(word)


def may_become(start: str, minimum: Likelihood) -> bool:
    """Whether a half-typed value may reach the `minimum` likelihood once it is complete."""
    if _TEMPLATE_START.match(start):
        return False
    if minimum <= Likelihood.WORD:
        return True
    is_word = " " not in start and not _PLACEHOLDER_OR_SYNTAX.search(start)
    return minimum <= Likelihood.OPAQUE and is_word and _MIXED_WORD.search(start) is not None


def _is_random_symbols(value: str) -> bool:
    """Whether a value is random letters and symbols, which may resemble a template by chance."""
    if len(value) < MIN_RANDOM_KEY_CHARS or _READABLE.search(value):
        return False
    kinds = set(value[: 2 * MIN_RANDOM_KEY_CHARS])
    return len(kinds) > MIN_RANDOM_KEY_CHARS * 3 // 4 and len(kinds & _SYMBOLS) > 3


def _phrase_likelihood(value: str, name: str) -> Likelihood:
    if value.startswith(" ") or value.endswith((":", "?", "…", "...")):
        return Likelihood.NONE
    words = set(words_of(value))
    has_last_word = not words.isdisjoint(words_of(name.rstrip("12"))[-1:])
    mentions_name = has_last_word and words.isdisjoint(_PASSWORD_WORDS)
    is_capitalised, is_mixed = not value[0].islower(), _MIXED_WORD.search(value) is not None
    # Two or more of these signs mark a message for users. One alone may be chance.
    if len(words & _MESSAGE_WORDS) + mentions_name + is_capitalised - is_mixed > 1:
        return Likelihood.NONE
    if is_mixed or _ENDS_IN_NUMBER.search(value):
        return _word_likelihood(value)
    is_sentence = is_capitalised and value.count(" ") > 2 and value[1:] == value[1:].lower()
    describes_name = mentions_name and not words.isdisjoint(("password", "the", "a", "for"))
    is_message = is_sentence or describes_name or value.endswith(".")
    is_label = is_message or words & _MESSAGE_WORDS or _is_translated(value)
    return Likelihood.LABEL if is_label else _word_likelihood(value)


def _is_identifier(value: str, name: str) -> bool:
    """Whether the value is the name of a field, a header or a variable."""
    if not _IDENTIFIER.fullmatch(value):
        return False
    words, own = words_of(value), words_of(name)
    if "".join(words).rstrip("12") == "".join(own).rstrip("12"):
        return True
    extra = [word for word in words if word not in own and word not in _FIELD_WORDS]
    if not extra:
        # `POSTGRES_PASSWORD: postgres` is a password, and `PARAM_PASSWORD = "password"` is not.
        return len(words) > 1 or words[0] in _FIELD_WORDS
    if any(map(str.isdigit, extra)):
        return False
    if value.count(".") < 2 and not _PASSWORD_WORDS.isdisjoint(extra):
        return False
    # `pref_password`, `auth.errors.password` and `X-Shop-Token`, but not a longer run of words.
    is_spelt_as_name = words[0] == "x" or "." in value or ("-" not in value and len(extra) < 3)
    return len(words) > 1 and is_spelt_as_name and not _NAME_WORDS.isdisjoint(words)


def _is_opaque(value: str) -> bool:
    if len(value) < MIN_OPAQUE_CHARS or value.isdigit() or _NOTATION.search(value):
        return False
    if value.isalpha():
        is_jumbled = len(value) < 3 * len(_WORD.findall(value))
        return value.isascii() and (is_jumbled or _LONG_RUN.fullmatch(value) is not None)
    return _MIXED_WORD.search(without_technical_terms(value)) is not None


_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_IDENTIFIER = re.compile(r"[_:]*+[A-Za-z][A-Za-z0-9_.:\[\]-]*+")
_TEMPLATE_START = re.compile(r"[$#%]?\{|\$(?:\(|[A-Z_]*$)|<[%?]")
# Values that say they are secret, such as "my-super-secret".
_CALLS_ITSELF_SECRET = re.compile(
    r"^(?:this.?is.?)?(?:a.?)?(?:(?:my|super|very|top).?){1,3}(?:[a-z]+ )?secret[\w !-]*$", re.I
)
# The word "password" in other languages, as it appears in form labels.
_TRANSLATED = re.compile(
    r"(?i:\b(?:passwort|kennwort|mot de passe|contraseña|senha|palavra.passe|wachtwoord|hasło|heslo"
    r"|lösenord|passord|adgangskode|salasana|jelszó|şifre|parol[aă]|пароль|kata sandi|mật khẩu)\b)"
)
_ENDS_IN_NUMBER = re.compile(r" \d+!*$")
# Symbols that belong to a URL escape, a format string, a variable, a version or an anchor.
_FORMAT = re.compile(r"%[0-9A-F]{2}|^[%$#@]|%.*%|\$.*\$|\$\d$|[a-z]@\d+[.x]|#L?\d{1,3}$")
_SYMBOLS = frozenset("!#$%&()*+;<=>?@[]^{|}~")
_READABLE = re.compile(
    r"[a-z]{6}.{1,40}[a-z]{6}.{1,40}[a-z]{6}|[A-Z]{3}_[A-Z]{3}|[^\x00-\x7f]"  # words
    r"|[aA]-[zZ]|\\[dws]|[$#]\{\w{3}|\{\{ |<[%?][= ]"  # a pattern or a template
)
# Random lower-case letters: too long for one word, and with too few vowels for several.
_LONG_RUN = re.compile(
    rf"(?!.*(?:token|password|auth))(?=.*[^aeiouy]{{4}})[a-z]{{{MIN_KEY_CHARS},}}"
)
# A letter beside a digit or a symbol, or a word and a longer number.
_MIXED_WORD = re.compile(
    r"[^\W\d_](?:[0-9]|[!#$%^&*@~](?!$)|[_.+-][0-9]{2}|(?<=.{10})[_-][0-9])|[0-9!#$%^&*@~][A-Za-z]|[0-9]{2}[_-][A-Za-z]"
)
_KEY_MATERIAL = re.compile(
    rf"(?=.{{{MIN_KEY_CHARS}}})(?=(?:\D*+\d){{3}})(?:base64:|[a-z]+[_-])?"
    r"(?:[A-Za-z0-9+/]+=*|[0-9a-fA-F-]+)"
)
_TECHNICAL_TERM = re.compile(
    r"""(?:(?<![a-z])|(?=[A-Z]))
    (?i:utf|sha3?|md|base|aes|rsa|[hrep]s|o?auth|ipv|u?int|float|latin|argon|pbkdf|pkcs|fido|crc
       |http|tls|ssl|iso|socks|saml|sqlite|curve|e[cd]|(?<![a-z0-9])[bhsuvx])
    [_-]?(?:(?<=md)5|8|16|32|64|128|192|256|384|509|512|25519|(?:\d|12)(?![a-z]))(?![0-9])
    | (?<![a-z0-9])(?i:2fa|u2f|i18n|k8s|\d++(?:bit|px|r?em|ms|[smhd])\b)""",
    re.VERBOSE,
)
# Values whose digits or symbols are part of an ordinary notation, and so don't suggest a secret.
_NOTATION = re.compile(
    r"""
    # An address, a path or a link.
      @[\w.-]+\.[a-z]{2,}$ | ^[\w.-]+\.[a-z]{2,6}(?::\d+)?$ | ^[\w.-]+:\d+$
    | ^[a-z-]+/[a-z-]+[/.] | ^[A-Za-z_.:/+-]+[#@][A-Za-z_]+$ | \]\( | @(?:tcp|unix)\(
    # A pattern, a format or a selector.
    | ^[\^.] | \\[dwsnrux] | \[[^\]]*- | %[-.\d]*[sdvqx](?![a-zA-Z0-9]) | ^[#@&*$][a-zA-Z_.-]+$
    # Code or markup.
    | ^[?a-z_,]+=[^=] | \$[A-Z_]{3} | ^\w+\(.*\)$ | =["'] | </ | &\w+;
    # A number, a colour, a date, a region, a migration, or a form's second field.
    | ^0x.{1,8}$ | ^\d+-[a-z]+$ | ^\#[0-9a-fA-F]{6}$ | ^\d{4}-\d\d-\d\d | ^[a-z]{2}-[a-z]+-\d$
    | ^\d{4}_[a-z_]+$ | ^(?:new_?)?password[12]\*?$
    # Prose.
    | \.\.\. | [\u3040-\u9fff\uac00-\ud7af]{4}
    """,
    re.VERBOSE,
)
_PLACEHOLDER_OR_SYNTAX = re.compile(
    r"""
    # A reference or a template.
      ^\$(?:[A-Za-z_]+|[A-Z_][A-Z0-9_]+|\d|env:\w+)$ | ^[$#%]\{ | ^\$\( | ^\{[{%] | ^<[%?] | ^\(\(
    | [$#]\{[\w.:]+[(}] | \{\$\w | ^\)[.;\[]
    | \{\{.*\}\} | (?!\{noop)\{(?:[a-z_][\w. ]*|[A-Z_]*)\} | \{\w+\}$
    | ^\{[\w .]+[\[(,:}](?<!noop\})
    | ^%\S*[%s]$ | ^<.*>$ | ^\[.*\]$ | ^@[\w.]+@$ | ^__\w+__$ | ^\$[a-z_]+(?:->|\[|\.)
    # A path, an address, a variable of the environment, or a mask.
    | ^~?\.{0,2}/[a-z_.-]+(?:[/.]|$) | ^[A-Z]:\\ | ^[\w:+]+:// | ^[a-z_.-]+(?:/[a-z_.-]+)+/?$
    | ^[\w./-]+\.(?:pem|key|crt|txt|json|ya?ml|html?|php|js|ts|py|md)$
    | ^--?[a-z][a-z-]*$ | ^[A-Z]+\d?(?:_[A-Z]+\d?)+_?$ | ^[\W_]+$ | ^[xX]+$
    # A placeholder in an example.
    | ^(?i:your[ _-][a-z _-]+|example[_-][a-z_-]+|<[a-z]+)$
    # A route, a selector or a version.
    | ^[a-z_/]+\#[a-z_]+$ | ^var\(--
    | ^\.[a-z.-]+$ | ^[~^]?\d+(?:\.\d+){1,3}$
    # A keyword, a type or a rule.
    | ^(?i:true|false|null|nil|none|yes|off|undefined|str|string|text|bytes|bool|boolean|int|number
        |object|function|any|required|optional|hidden|write|read|inherit|include|omit|same-origin
        |utf-?8|basic|bearer|default|empty|unset|todo|redacted|filtered)$
    | ^(?:required|nullable|sometimes|string)\|
    """,
    re.VERBOSE,
)
_NAME_WORDS = frozenset({
    "password", "passwd", "pass", "pwd", "secret", "token", "key", "credential", "credentials",
    "auth",
})  # fmt: skip
_FIELD_WORDS = frozenset({
    "password", "pass", "token", "key", "x", "user", "username", "email", "name", "current", "new",
    "old", "confirm", "confirmation",
})  # fmt: skip
# Words that people put in made-up passwords, but not in identifiers or labels.
_PASSWORD_WORDS = frozenset({
    "my", "super", "very", "top", "dev", "development", "local", "test", "prod", "production",
    "change", "me", "insecure", "strong", "so", "really", "keep", "never", "shared",
})  # fmt: skip
_MESSAGE_WORDS = frozenset({
    "must", "should", "cannot", "required", "invalid", "incorrect", "wrong", "missing", "enter",
    "please", "your", "least", "characters", "match", "expired", "failed", "error", "empty",
    "blank", "too", "used", "optional", "provided", "valid", "found", "unable", "specified",
})  # fmt: skip
