"""The record that holds all that is known about one language."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module

import tree_sitter

from repofill_index.languages.facts import Definition
from repofill_index.languages.import_style import ImportStyle
from repofill_index.languages.lexicon import Lexicon
from repofill_index.languages.locating import (
    Guess,
    ImportContext,
    Libraries,
    Namespace,
    locate_nothing,
    no_submodules,
)
from repofill_index.languages.name_rules import NameRules
from repofill_index.languages.outline_style import BRACED, OutlineStyle
from repofill_index.languages.reader import Reader

# A `Language.finished_line` where no semicolon is needed. A header without braces is not finished.
ENDS_WITH_VALUE = r"""[;}]$|^(?!\W*(?:if|else|elif|for|while|case|when|until)\b).*[\w)\]"'`]$"""


def declare_as_written(definition: Definition, head: str) -> tuple[str, str]:
    return head, head


@dataclass(frozen=True, eq=False)
class Language:
    """The first three fields are enough for suggestions and fixes.

    Definitions, search and the syntax check need `grammar_function` and the fields after it.
    """

    name: str
    """As editors call it."""
    suffixes: tuple[str, ...]
    """In lower case, the usual one first."""
    lexicon: Lexicon
    line_comment: str = "//"
    """Starts the notes in a prompt, also where the language has no such comment."""
    editor_ids: Mapping[str, str] = field(default_factory=dict)
    """For the suffixes that editors don't call `name`."""
    file_names: tuple[str, ...] = ()
    """Whole names, in lower case."""
    is_code: bool = True
    """False for prose and data, whose history holds no fixes."""
    is_prose: bool = False
    """It is suggested a line at a time, and its indentation is left alone."""
    drops_comments: bool = False
    """A line that starts with `line_comment` is thrown away by whatever reads the file."""
    block_opener: str = r"(?:[:{(\[]|=>|\b(?:do|then))$"
    """Found in a line that a body follows, besides those that open a block of the lexicon."""
    finished_line: str = r"[;}]$"
    """Found in a line that no further indented line can follow."""
    has_significant_tabs: bool = False
    has_offside_rule: bool = False
    """Indentation alone says where a block ends."""

    grammar_function: str = ""
    """`package.function`, imported on first use."""
    family: str = ""
    """Needed with a grammar. Languages of one family can import each other."""
    reader: type[Reader] = Reader
    locate: Callable[[str, str, ImportContext], str | Guess | Namespace | None] = locate_nothing
    """From an import's specifier and the importing file, to the file or namespace meant."""
    import_style: ImportStyle | None = None
    """With one, missing imports are added."""
    name_rules: NameRules = field(default_factory=NameRules)
    find_libraries: Callable[[], Libraries] = Libraries
    is_in_package: Callable[[str], bool] = bool
    """Whether a file of this name is read, where a library's folder is a namespace."""
    declare: Callable[[Definition, str], tuple[str, str]] = declare_as_written
    """From a definition and its tidied head, to its whole and its brief declaration."""
    outline_style: OutlineStyle = BRACED
    preamble: bytes = rb"/[/*]|\*|@|#?\[|template\b"
    """Starts a line that belongs to the function below it, such as a comment or an annotation."""
    compiles: Callable[[str], bool] | None = None
    """A stricter test of a whole file than the grammar's. It runs none of the code."""
    rewrite: Callable[[bytes], bytes] = bytes
    """Changes what would derail the grammar, keeping every line's number."""
    script: "Language | None" = None
    """That of the code which `rewrite` leaves, where the file is a page around it."""
    submodules: Callable[[str, ImportContext], Iterable[str]] = no_submodules
    """The modules that are members of a package by their place alone; `.name` locates one."""
    submodule_declaration: str = "{}"
    """The line that shows one of the `submodules` in its package's outline."""
    accessors: tuple[str, ...] = (".",)
    """What stands between a value and its member."""
    statement_ends: tuple[str, ...] = ("", ";", "();", " {}")
    """What may be missing after the cursor for a half-written line to parse."""
    this: str = "this"
    has_implicit_this: bool = False
    has_overloads: bool = True
    has_keywords: bool = False
    """An argument may be given as `name=value`, and none without a name can follow it."""
    has_getter_properties: bool = False
    """`x.name` can stand for `x.getName()`."""
    has_folder_packages: bool = False
    """The files of one folder, as a rule, see each other's names with no import."""
    types_are_values: bool = False
    """An annotation is an expression, perhaps quoted, of the scope around its definition."""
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
    """The stem of the file that stands for its folder, where each file is a module by its name."""
    binary_suffixes: tuple[str, ...] = ()
    """Of modules that have no source."""
    has_bare_modules: bool = False
    """A module can be named without an import."""
    has_package_privacy: bool = False
    """A folder is a package: its files see each other's private names and add to its types."""
    wrappers: frozenset[str] = frozenset()
    """Generic library types that stand for their first argument."""
    object_members: frozenset[str] | None = None
    """The members that every object has; None where no list of them is ever complete."""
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
