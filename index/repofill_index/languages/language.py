"""The record that holds everything that is known about one language."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module

import tree_sitter

from repofill_index.languages.facts import Definition
from repofill_index.languages.import_style import ImportStyle
from repofill_index.languages.lexicon import Lexicon
from repofill_index.languages.locating import Guess, ImportContext, Libraries, Namespace
from repofill_index.languages.name_rules import NameRules
from repofill_index.languages.outline_style import BRACED, OutlineStyle
from repofill_index.languages.reader import Reader
from repofill_index.languages.results import ResultRules

# A `Language.finished_line` for languages without semicolons. It excludes headers like `if (x)`.
ENDS_WITH_VALUE = r"""[;}]$|^(?!\W*(?:if|else|elif|for|while|case|when|until)\b).*[\w)\]"'`]$"""


def _locate_namespace(specifier: str, importer: str, project: ImportContext) -> Namespace:
    return Namespace(specifier)


@dataclass(frozen=True, eq=False)
class Language:
    """The first three fields are enough for suggestions and fixes.

    Definitions, search and the syntax check need `grammar_function` and the fields after it.
    """

    name: str
    """The language's id in editors."""
    suffixes: tuple[str, ...]
    """The file suffixes in lower case, the usual one first."""
    lexicon: Lexicon
    line_comment: str = "//"
    """The comment marker for notes in a prompt, even if the language has no line comments."""
    editor_ids: Mapping[str, str] = field(default_factory=dict)
    """The editors' id for each suffix whose id is not `name`."""
    file_names: tuple[str, ...] = ()
    """Whole file names that have this language, in lower case."""
    is_code: bool = True
    """False for prose and data, whose history is not mined for fixes."""
    is_prose: bool = False
    """Prose is suggested a line at a time, and its indentation is left alone."""
    drops_comments: bool = False
    """The file's reader discards lines that start with `line_comment`, as git does."""
    block_opener: str = r"(?:[:{(\[]|=>|\b(?:do|then))$"
    """A pattern found in a line that opens a body, besides the lexicon's keyword blocks."""
    finished_line: str = r"[;}]$"
    """A pattern found in a line that a more indented line can't follow."""
    has_significant_tabs: bool = False
    has_offside_rule: bool = False
    """Indentation alone says where a block ends."""

    grammar_function: str = ""
    """The function that returns the tree-sitter grammar, as `package.function`."""
    family: str = ""
    """Languages of one family can import each other. Required if there is a grammar."""
    reader: type[Reader] = Reader
    locate: Callable[[str, str, ImportContext], str | Guess | Namespace | None] = _locate_namespace
    """Resolves an import's specifier, given the importing file, to a file or a namespace."""
    import_style: ImportStyle | None = None
    """How imports are written. Missing imports are added only if this is set."""
    name_rules: NameRules = field(default_factory=NameRules)
    results: ResultRules = field(default_factory=ResultRules)
    find_libraries: Callable[[], Libraries] = Libraries
    is_in_package: Callable[[str], bool] = bool
    """Whether a file of this name is read as part of a library's package, as in Go."""
    declare: Callable[[Definition, str], tuple[str, str]] = lambda _, head: (head, head)
    """Renders a definition's full and brief declaration from its one-line head."""
    outline_style: OutlineStyle = BRACED
    preamble: bytes = rb"/[/*]|\*|@|#?\[|template\b"
    """A pattern for the start of a comment or annotation that belongs to the function below."""
    compiles: Callable[[str], bool] | None = None
    """Checks top-level code more strictly than the grammar does, without running any of it."""
    rewrite: Callable[[bytes], bytes] = bytes
    """Rewrites source that the grammar can't parse, keeping every line's number."""
    script: "Language | None" = None
    """For a page such as a Vue component, the language of the scripts that `rewrite` keeps."""
    submodules: Callable[[str, ImportContext], Iterable[str]] = lambda path, project: ()
    """Lists the modules in a package's folder. `locate` finds each of them as `.name`."""
    submodule_declaration: str = "{}"
    """The line that shows one of the `submodules` in its package's outline."""
    accessors: tuple[str, ...] = (".",)
    """The operators that access a member."""
    statement_ends: tuple[str, ...] = ("", ";", "();", " {}")
    """Endings to try after the cursor, to make a half-written line parse."""
    this: str = "this"
    has_implicit_this: bool = False
    has_overloads: bool = True
    named_argument: str = ""
    """The format string for a keyword argument's label. Empty if the language has none."""
    has_keywords: bool = False
    """Arguments may be passed as `name=value`, and no positional one can follow those."""
    has_getter_properties: bool = False
    """`x.name` can stand for `x.getName()`."""
    has_folder_packages: bool = False
    """The files of one folder usually see each other's names without an import."""
    types_are_values: bool = False
    """Annotations are expressions, perhaps quoted, evaluated outside their definition."""
    objects_are_maps: bool = False
    """Indexing an object gives one of its members."""
    maps_iterate_keys: bool = False
    index_methods: tuple[str, ...] = ()
    """The methods that `x[i]` calls."""
    iterator_methods: tuple[str, ...] = ()
    """The methods that a loop calls to get an iterator."""
    next_methods: tuple[str, ...] = ()
    """The methods that a loop calls on an iterator to get each element."""
    package_file: str = ""
    """The stem of the file that represents its folder, where file names are module names."""
    binary_suffixes: tuple[str, ...] = ()
    """The suffixes of compiled modules, which have no source."""
    has_bare_modules: bool = False
    """A module can be named without an import."""
    has_package_privacy: bool = False
    """A folder is a package: its files see each other's private names and add to its types."""
    wrappers: frozenset[str] = frozenset()
    """Generic library types that have the members of their first type argument."""
    object_members: frozenset[str] | None = None
    """The members that every object has. None if a list of members can never be complete."""
    class_members: frozenset[str] | None = None
    module_members: frozenset[str] | None = None

    @property
    def is_dynamic(self) -> bool:
        return self.reader.infers_types

    def editor_id(self, suffix: str) -> str:
        return self.editor_ids.get(suffix, self.name)

    @cached_property
    def grammar(self) -> tree_sitter.Language:
        package, _, function = self.grammar_function.rpartition(".")
        return tree_sitter.Language(getattr(import_module(package), function)())

    def parsable(self, text: str) -> bytes:
        return self.rewrite(text.encode(errors="replace"))

    def parse(self, source: bytes, span: tuple[int, int] | None = None) -> tree_sitter.Tree:
        ranges = [tree_sitter.Range((0, 0), (1 << 30, 0), *span)] if span else None
        return tree_sitter.Parser(self.grammar, included_ranges=ranges).parse(source)
