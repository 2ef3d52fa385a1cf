"""TypeScript and JavaScript, with JSX."""

from dataclasses import replace

from repofill_index.languages.language import ENDS_WITH_VALUE, Language
from repofill_index.languages.typescript.declare import declare
from repofill_index.languages.typescript.import_style import TypeScriptImports
from repofill_index.languages.typescript.imports import locate
from repofill_index.languages.typescript.lexicon import WITH_JSX, WITHOUT_JSX
from repofill_index.languages.typescript.name_rules import TypeScriptNames
from repofill_index.languages.typescript.reader import TypeScriptReader

TYPESCRIPT = Language(
    name="typescript",
    family="javascript",
    suffixes=(".ts", ".mts", ".cts"),
    grammar_function="tree_sitter_typescript.language_typescript",
    reader=TypeScriptReader,
    name_rules=TypeScriptNames(),
    locate=locate,
    import_style=TypeScriptImports(),
    declare=declare,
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
