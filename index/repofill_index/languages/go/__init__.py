"""Go."""

from repofill_index.languages.declarations import declare_variable
from repofill_index.languages.facts import Definition, Form
from repofill_index.languages.go.import_style import GoImports
from repofill_index.languages.go.imports import find_libraries, is_in_package, locate
from repofill_index.languages.go.name_rules import GoNames
from repofill_index.languages.go.reader import GoReader
from repofill_index.languages.go.results import GoResults
from repofill_index.languages.language import ENDS_WITH_VALUE, Language
from repofill_index.languages.lexicon import C_COMMENTS, CHARACTER, DOUBLE_QUOTED, code, string


def _declare(definition: Definition, head: str) -> tuple[str, str]:
    if definition.form is Form.VARIABLE:
        return declare_variable(head, end="")
    return head, head


GO = Language(
    name="go",
    family="go",
    suffixes=(".go",),
    grammar_function="tree_sitter_go.language",
    reader=GoReader,
    name_rules=GoNames(),
    results=GoResults(),
    has_folder_packages=True,
    locate=locate,
    import_style=GoImports(),
    find_libraries=find_libraries,
    is_in_package=is_in_package,
    declare=_declare,
    lexicon=code(*C_COMMENTS, string("`", multiline=True, skip=None), DOUBLE_QUOTED, CHARACTER),
    finished_line=ENDS_WITH_VALUE,
    statement_ends=("", ",", " {}", "()", ":"),
    has_package_privacy=True,
    # An interface also allows `x.(T)`, but its list of members never counts as complete.
    object_members=frozenset(),
    module_members=frozenset(),
)

LANGUAGES = (GO,)
