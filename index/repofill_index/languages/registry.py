"""Finds a language's record by a file's path or by an editor's id for the language."""

from importlib import import_module
from posixpath import splitext
from types import MappingProxyType

from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import HASH_COMMENT, QUOTES, code

# The modules beside this one that export `LANGUAGES`.
_MODULES = (
    "python",
    "typescript",
    "java",
    "csharp",
    "go",
    "rust",
    "c",
    "data",
    "kotlin",
    "lua",
    "others",
    "php",
    "prose",
    "ruby",
    "shell",
    "sql",
    "web",
)

LANGUAGES: tuple[Language, ...] = tuple(
    language for name in _MODULES for language in import_module(f"{__package__}.{name}").LANGUAGES
)
PARSED_LANGUAGES = tuple(language for language in LANGUAGES if language.grammar_function)
# The fallback record. Most files of no known language are settings or scripts, with `#` comments.
UNKNOWN = Language("", (), code(HASH_COMMENT, *QUOTES), line_comment="#")

_BY_SUFFIX = MappingProxyType({suffix: each for each in LANGUAGES for suffix in each.suffixes})
_BY_FILE_NAME = MappingProxyType({name: each for each in LANGUAGES for name in each.file_names})
# Each editor id's first suffix. The loops run in reverse so that the first one wins.
_SUFFIX_BY_ID = MappingProxyType(
    {each.editor_id(s): s for each in reversed(LANGUAGES) for s in reversed(each.suffixes)}
)


def detect_language(path: str) -> Language:
    """The language of a file, by its name or suffix. `UNKNOWN` if no record matches."""
    name = path.rpartition("/")[2].lower()
    return _BY_FILE_NAME.get(name) or _BY_SUFFIX.get(name[name.rfind(".") :], UNKNOWN)


def parsed_language(path: str) -> Language | None:
    """The file's language if it has a grammar, and otherwise None."""
    language = detect_language(path)
    return language if language.grammar_function else None


def language_with_id(editor_id: str) -> Language:
    """The language with this editor id. A suffix without its dot also works."""
    return _BY_SUFFIX.get(suffix_of(editor_id), UNKNOWN)


def editor_id_of(path: str) -> str:
    """What editors call the file's language. For an unknown one, the suffix without its dot."""
    suffix = splitext(path)[1].lower()
    return detect_language(path).editor_id(suffix) or suffix[1:]


def suffix_of(editor_id: str) -> str:
    """The usual file suffix, with its dot, for an editor's language id."""
    return _SUFFIX_BY_ID.get(editor_id) or (f".{editor_id}" if editor_id.isalnum() else "")


def is_code(path: str) -> bool:
    """Whether a file is code: not prose or data, nor a file without a suffix such as `LICENSE`."""
    language = detect_language(path)
    return bool(splitext(path)[1]) if language is UNKNOWN else language.is_code
