"""Every language's record, by a file's path or by an editor's name for it."""

from importlib import import_module
from posixpath import splitext
from types import MappingProxyType

from repofill_index.languages.language import Language
from repofill_index.languages.lexicon import HASH_COMMENT, QUOTES, code

# The modules beside this one that have `LANGUAGES`.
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
# Most files of no known language are settings or scripts, with comments like the shell's.
UNKNOWN = Language("", (), code(HASH_COMMENT, *QUOTES), line_comment="#")

_BY_SUFFIX = MappingProxyType({suffix: each for each in LANGUAGES for suffix in each.suffixes})
_BY_FILE_NAME = MappingProxyType({name: each for each in LANGUAGES for name in each.file_names})
# The first suffix that has an id is the usual one.
_SUFFIX_BY_ID = MappingProxyType(
    {each.editor_id(s): s for each in reversed(LANGUAGES) for s in reversed(each.suffixes)}
)


def detect_language(path: str) -> Language:
    """`UNKNOWN` where no record claims the file."""
    name = path.rpartition("/")[2].lower()
    return _BY_FILE_NAME.get(name) or _BY_SUFFIX.get(name[name.rfind(".") :], UNKNOWN)


def parsed_language(path: str) -> Language | None:
    """The file's language, if it has a grammar, and so definitions and functions to search."""
    language = detect_language(path)
    return language if language.grammar_function else None


def language_with_id(editor_id: str) -> Language:
    """A suffix without its dot will also do."""
    return _BY_SUFFIX.get(suffix_of(editor_id), UNKNOWN)


def editor_id_of(path: str) -> str:
    """What editors call the file's language. For an unknown one, the suffix without its dot."""
    suffix = splitext(path)[1].lower()
    return detect_language(path).editor_id(suffix) or suffix[1:]


def suffix_of(editor_id: str) -> str:
    """The usual one, with its dot."""
    return _SUFFIX_BY_ID.get(editor_id) or (f".{editor_id}" if editor_id.isalnum() else "")


def is_code(path: str) -> bool:
    """Not prose or data, nor a file such as `LICENSE` whose name says nothing."""
    language = detect_language(path)
    return bool(splitext(path)[1]) if language is UNKNOWN else language.is_code
