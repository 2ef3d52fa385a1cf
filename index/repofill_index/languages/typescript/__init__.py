"""TypeScript and JavaScript, with JSX."""

import re
from dataclasses import replace

from repofill_index.languages.declarations import declare_variable, shorten_defaults
from repofill_index.languages.facts import CALLABLE_FORMS, CLASS_FORMS, Definition, Form
from repofill_index.languages.language import ENDS_WITH_VALUE, Language
from repofill_index.languages.results import TypeScriptResults
from repofill_index.languages.typescript.import_style import TypeScriptImports
from repofill_index.languages.typescript.imports import locate
from repofill_index.languages.typescript.lexicon import WITH_JSX, WITHOUT_JSX
from repofill_index.languages.typescript.name_rules import TypeScriptNames
from repofill_index.languages.typescript.reader import TypeScriptReader

# The longest type alias that is shown. A longer one is a large union or a computed type.
MAX_ALIAS_CHARS = 160

_OMITTED_MODIFIERS = re.compile(r"^(?:@[\w.]+(?:\(.*?\))? |(?:export|declare|public|override) )+")


def _declare(definition: Definition, head: str) -> tuple[str, str]:
    head = _OMITTED_MODIFIERS.sub("", head).removesuffix("=>").rstrip(";, ")
    name = definition.name
    if definition.form in CLASS_FORMS:
        return head, re.split(r"<| extends | implements ", head)[0]
    if definition.form is Form.ALIAS:
        brief = f"type {name} = ...;"
        return f"{head};" if len(head) <= MAX_ALIAS_CHARS else brief, brief
    owner = definition.parent
    is_in_literal = owner is not None and owner.form is Form.CLASS and owner.borrows_this
    end = "," if is_in_literal or (owner and re.search(r"\benum ", owner.head)) else ";"
    if definition.form in CALLABLE_FORMS:
        prefix = re.match(r"(?:(?:static|async|get|set|function) )*", head)
        names = ", ".join(each.name or "{...}" for each in definition.parameters)
        brief = f"{prefix[0] if prefix else ''}{name}({names})"
        return shorten_defaults(head) + end, brief + end
    whole, brief = declare_variable(head.removesuffix(f" = {name}"), end)
    if is_in_literal:
        whole = whole.replace(" = ", ": ", 1)
    return whole, brief.removeprefix("readonly ")


TYPESCRIPT = Language(
    name="typescript",
    family="javascript",
    suffixes=(".ts", ".mts", ".cts"),
    grammar_function="tree_sitter_typescript.language_typescript",
    reader=TypeScriptReader,
    name_rules=TypeScriptNames(),
    results=TypeScriptResults(),
    locate=locate,
    import_style=TypeScriptImports(),
    declare=_declare,
    lexicon=WITHOUT_JSX,
    finished_line=ENDS_WITH_VALUE,
    objects_are_maps=True,
    statement_ends=("", ";", ",", " {}", ":", ":0"),
    wrappers=frozenset(
        {"Promise", "PromiseLike", "Readonly", "Partial", "Required", "NonNullable", "Awaited"}
        | {"Omit", "Pick", "DeepPartial", "DeepReadonly", "PropsWithChildren", "FC"}
        | {"FunctionComponent", "ComponentType", "Exclude", "Extract"}
    ),
    module_members=frozenset(),
)
TSX = replace(
    TYPESCRIPT,
    suffixes=(".tsx",),
    editor_ids={".tsx": "typescriptreact"},
    lexicon=WITH_JSX,
    grammar_function="tree_sitter_typescript.language_tsx",
)
JAVASCRIPT = replace(
    TYPESCRIPT,
    name="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    editor_ids={".jsx": "javascriptreact"},
    lexicon=WITH_JSX,
    grammar_function="tree_sitter_javascript.language",
)

LANGUAGES = (TYPESCRIPT, TSX, JAVASCRIPT)
