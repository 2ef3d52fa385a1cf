"""Python."""

from types import ModuleType

from repofill_index.languages.language import ENDS_WITH_VALUE, Language
from repofill_index.languages.python.compile_check import compiles
from repofill_index.languages.python.declare import OUTLINE_STYLE, declare
from repofill_index.languages.python.environments import find_libraries
from repofill_index.languages.python.import_style import PythonImports
from repofill_index.languages.python.imports import locate, submodules
from repofill_index.languages.python.lexicon import LEXICON
from repofill_index.languages.python.name_rules import PythonNames
from repofill_index.languages.python.reader import PythonReader
from repofill_index.languages.results import PythonResults

_OBJECT_MEMBERS = frozenset(dir(object)) | {"__dict__", "__module__", "__annotations__"}

PYTHON = Language(
    name="python",
    family="python",
    suffixes=(".py", ".pyi", ".pyw"),
    grammar_function="tree_sitter_python.language",
    reader=PythonReader,
    name_rules=PythonNames(),
    results=PythonResults(),
    locate=locate,
    import_style=PythonImports(),
    find_libraries=find_libraries,
    submodules=submodules,
    submodule_declaration="from . import {}",
    declare=declare,
    lexicon=LEXICON,
    statement_ends=("", ":", ",", ": pass", ": 0,", " else 0"),
    line_comment="#",
    finished_line=ENDS_WITH_VALUE,
    has_offside_rule=True,
    outline_style=OUTLINE_STYLE,
    preamble=rb"[#@]",
    compiles=compiles,
    has_overloads=False,
    named_argument="{}=",
    has_keywords=True,
    types_are_values=True,
    maps_iterate_keys=True,
    index_methods=("__getitem__",),
    iterator_methods=("__iter__", "__aiter__"),
    next_methods=("__next__", "__anext__"),
    package_file="__init__",
    binary_suffixes=(".so", ".pyd"),
    this="self",
    wrappers=frozenset({"Awaitable", "Future", "Task", "ContextManager", "AsyncContextManager"}),
    object_members=_OBJECT_MEMBERS,
    class_members=_OBJECT_MEMBERS | frozenset(dir(type)) | {"register"},
    module_members=frozenset(dir(ModuleType("module"))) | {"__file__", "__path__", "__dict__"},
)

LANGUAGES = (
    PYTHON,
    Language("cython", (".pyx",), LEXICON, "#"),
    Language("starlark", (".bzl",), LEXICON, "#"),
    Language("ipynb", (".ipynb",), LEXICON, "#", is_code=False),
)
