"""Ruby."""

from functools import partial

from repofill_index.languages.declarations import declare_variable, shorten_defaults
from repofill_index.languages.facts import CALLABLE_FORMS, Definition, Form
from repofill_index.languages.language import ENDS_WITH_VALUE, Language
from repofill_index.languages.outline_style import OutlineStyle, comment_above
from repofill_index.languages.ruby.lexicon import LEXICON
from repofill_index.languages.ruby.reader import RubyReader


def _declare(definition: Definition, head: str) -> tuple[str, str]:
    if definition.form is Form.CLASS:
        return head, head.partition(" <")[0]
    if definition.form in CALLABLE_FORMS:
        return (shorten_defaults(head),) * 2
    return declare_variable(head, end="")


def _member(definition: Definition, whole: str, brief: str, doc: str) -> tuple[str, str]:
    if whole.startswith(("def ", "class ")):
        whole += "; end"
    return f"{whole} # {doc}" if doc else whole, brief


def _frame(head: str, doc: str) -> tuple[str, str]:
    return f"{head} # {doc}" if doc else head, "end"


RUBY = Language(
    name="ruby",
    family="ruby",
    suffixes=(".rb", ".rake", ".gemspec", ".ru"),
    lexicon=LEXICON,
    line_comment="#",
    file_names=("gemfile", "rakefile"),
    block_opener=r"[{(\[]$|^\s*(?:else|elsif|when|rescue|ensure)\b",
    finished_line=ENDS_WITH_VALUE,
    grammar_function="tree_sitter_ruby.language",
    reader=RubyReader,
    named_argument="{}: ",
    declare=_declare,
    outline_style=OutlineStyle(partial(comment_above, marks=("#",)), _member, _frame),
    preamble=rb"#",
    accessors=(".", "::"),
    statement_ends=("", "\nend", " do", " {", ",", " : 0"),
    this="self",
    has_implicit_this=True,
    has_overloads=False,
    has_folder_packages=True,
)

LANGUAGES = (RUBY,)
