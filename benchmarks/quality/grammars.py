"""What the benchmark knows of each language. It shares nothing with the product's resolver.

Each language has one tree-sitter query, with these captures:

    member              a declared name that another file can reach
    access, receiver    the name after `.`, `->` or `::`, and what stands before it
    variable, origin    a variable, and its declared type or its first value
    callee, call        the name called, and the whole call
    body                a function's body
    import              an import, or anything else that only names modules
    prose               a comment or a string
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath

import tree_sitter_c
import tree_sitter_c_sharp
import tree_sitter_cpp
import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_kotlin
import tree_sitter_php
import tree_sitter_python
import tree_sitter_ruby
import tree_sitter_rust
import tree_sitter_typescript


@dataclass(frozen=True, slots=True)
class Grammar:
    """Files of one `family` can use each other's names."""

    language: str
    family: str
    suffixes: tuple[str, ...]
    load: Callable[[], object]
    query: str


def grammar_for(path: str) -> Grammar | None:
    suffix = PurePosixPath(path).suffix
    return next((grammar for grammar in GRAMMARS if suffix in grammar.suffixes), None)


_PYTHON = """
(function_definition name: (_) @member body: (_) @body)
(class_definition name: (_) @member)
(module (expression_statement (assignment left: (identifier) @member)))
(class_definition (block (expression_statement (assignment left: (identifier) @member))))
(assignment left: (attribute object: (_) @self attribute: (_) @member) (#eq? @self "self"))
(attribute object: (_) @receiver attribute: (_) @access)
(assignment left: (identifier) @variable right: (call) @origin)
(assignment left: (attribute attribute: (_) @variable) right: (call) @origin)
(typed_parameter (identifier) @variable type: (_) @origin)
(call function: [(identifier) @callee (attribute attribute: (_) @callee)]) @call
[(import_statement) (import_from_statement) (future_import_statement)] @import
[(comment) (string)] @prose
"""

_SCRIPT = """
(function_declaration name: (_) @member body: (_) @body)
(method_definition name: (_) @member body: (_) @body)
(class_declaration name: (_) @member)
(export_statement (_ (variable_declarator name: (identifier) @member)))
(pair key: (_) @member value: [(function_expression) (arrow_function)])
(assignment_expression left: (member_expression object: (_) @owner property: (_) @member)
  (#match? @owner "^(this|[A-Z][A-Za-z]*|(module[.])?exports|.*[.]prototype)$"))
(member_expression object: (_) @receiver property: (_) @access)
(variable_declarator name: (identifier) @variable
  value: [(new_expression) (call_expression)] @origin)
(variable_declarator value: [(function_expression body: (statement_block) @body)
  (arrow_function body: (statement_block) @body)])
(assignment_expression right: (function_expression body: (_) @body))
(call_expression function: [(identifier) @callee (member_expression property: (_) @callee)]) @call
(import_statement) @import
(export_statement source: (_)) @import
((variable_declarator value: (_) @value) @import (#match? @value "^require[(]"))
[(comment) (string) (template_string) (regex)] @prose
"""

_JAVASCRIPT = _SCRIPT + "(field_definition property: (_) @member)"

_TYPESCRIPT = f"""{_SCRIPT}
(public_field_definition name: (_) @member)
(interface_body (_ name: (_) @member))
(type_alias_declaration value: (object_type (_ name: (_) @member)))
(abstract_method_signature name: (_) @member)
(abstract_class_declaration name: (_) @member)
(interface_declaration name: (_) @member)
(type_alias_declaration name: (_) @member)
(enum_declaration name: (_) @member)
(enum_body [(property_identifier) @member (enum_assignment name: (_) @member)])
(required_parameter (accessibility_modifier) pattern: (_) @member)
(required_parameter pattern: (_) @variable type: (_) @origin)
(public_field_definition name: (_) @variable type: (_) @origin)
"""

_JAVA = """
(class_declaration name: (_) @member)
(interface_declaration name: (_) @member)
(enum_declaration name: (_) @member)
(record_declaration name: (_) @member parameters: (_ (formal_parameter name: (_) @member)?))
(enum_constant name: (_) @member)
(method_declaration name: (_) @member body: (_)? @body)
(field_declaration declarator: (_ name: (_) @member))
(constant_declaration declarator: (_ name: (_) @member))
(method_invocation object: (_) @receiver name: (_) @access)
(field_access object: (_) @receiver field: (identifier) @access)
(local_variable_declaration type: (_) @origin declarator: (_ name: (_) @variable))
(field_declaration type: (_) @origin declarator: (_ name: (_) @variable))
(formal_parameter type: (_) @origin name: (_) @variable)
(method_invocation name: (_) @callee) @call
[(import_declaration) (package_declaration)] @import
[(line_comment) (block_comment) (string_literal)] @prose
"""

_C_SHARP = """
(class_declaration name: (_) @member)
(interface_declaration name: (_) @member)
(struct_declaration name: (_) @member)
(record_declaration name: (_) @member)
(enum_declaration name: (_) @member)
(enum_member_declaration name: (_) @member)
(method_declaration name: (_) @member body: (block)? @body)
(property_declaration name: (_) @member)
(field_declaration (variable_declaration (variable_declarator name: (_) @member)))
(member_access_expression expression: _ @receiver
  name: [(identifier) @access (generic_name (identifier) @access)])
(conditional_access_expression condition: (_) @receiver
  [(member_binding_expression name: (identifier) @access)
  (invocation_expression function: (member_binding_expression name: (identifier) @access))])
(variable_declaration type: [(identifier) (qualified_name) (predefined_type)] @origin
  (variable_declarator name: (_) @variable))
(variable_declarator name: (_) @variable (object_creation_expression type: (_) @origin))
(parameter type: (_) @origin name: (_) @variable)
(invocation_expression
  function: [(identifier) @callee (member_access_expression name: (identifier) @callee)]) @call
(using_directive) @import
[(comment) (string_literal) (verbatim_string_literal) (raw_string_literal)
  (interpolated_string_expression)] @prose
"""

_GO = """
(function_declaration name: (_) @member body: (_)? @body)
(method_declaration name: (_) @member body: (_)? @body)
(method_elem name: (_) @member)
(field_declaration name: (_) @member)
(type_spec name: (_) @member)
(source_file (const_declaration (const_spec name: (_) @member)))
(source_file (var_declaration
  [(var_spec name: (_) @member) (var_spec_list (var_spec name: (_) @member))]))
(selector_expression operand: (_) @receiver field: (_) @access)
(parameter_declaration name: (_) @variable type: (_) @origin)
(var_spec name: (_) @variable type: (_) @origin)
(field_declaration name: (_) @variable type: (_) @origin)
(short_var_declaration left: (_ . (identifier) @variable) right: (_) @origin)
(call_expression function: [(identifier) @callee (selector_expression field: (_) @callee)]) @call
[(import_spec) (package_clause)] @import
[(comment) (interpreted_string_literal) (raw_string_literal)] @prose
"""

_RUST = """
(function_item name: (_) @member body: (_) @body)
(function_signature_item name: (_) @member)
(field_declaration name: (_) @member)
(enum_variant name: (_) @member)
(struct_item name: (_) @member)
(enum_item name: (_) @member)
(trait_item name: (_) @member)
(type_item name: (_) @member)
(const_item name: (_) @member)
(static_item name: (_) @member)
(field_expression value: (_) @receiver field: (field_identifier) @access)
(scoped_identifier path: (_) @receiver name: (_) @access)
(parameter pattern: (identifier) @variable type: (_) @origin)
(field_declaration name: (_) @variable type: (_) @origin)
(let_declaration pattern: (identifier) @variable value: (call_expression) @origin)
(call_expression function: [(identifier) @callee (field_expression field: (_) @callee)
  (scoped_identifier name: (_) @callee)]) @call
[(use_declaration) (extern_crate_declaration)] @import
[(line_comment) (block_comment) (string_literal) (raw_string_literal)] @prose
"""

_C = """
(function_declarator declarator: [(identifier) (field_identifier)] @member)
(field_declaration declarator: (field_identifier) @member)
(pointer_declarator declarator: (field_identifier) @member)
(array_declarator declarator: (field_identifier) @member)
(struct_specifier name: (_) @member body: (_))
(enum_specifier name: (_) @member body: (_))
(enumerator name: (_) @member)
(type_definition declarator: (type_identifier) @member)
(preproc_def name: (_) @member)
(preproc_function_def name: (_) @member)
(field_expression argument: (_) @receiver field: (field_identifier) @access)
(declaration type: (_) @origin declarator: [(identifier) @variable (_ (identifier) @variable)])
(parameter_declaration type: (_) @origin
  declarator: [(identifier) @variable (_ (identifier) @variable)])
(function_definition body: (compound_statement) @body)
(call_expression function: [(identifier) @callee (field_expression field: (_) @callee)]) @call
(preproc_include) @import
[(comment) (string_literal)] @prose
"""

# A qualified name is an access only in an expression: in a declarator it starts a definition.
_CPP = f"""{_C}
(class_specifier name: (_) @member body: (_))
(alias_declaration name: (_) @member)
(reference_declarator (field_identifier) @member)
(call_expression function: (qualified_identifier scope: (_) @receiver name: (identifier) @access))
(argument_list (qualified_identifier scope: (_) @receiver name: (identifier) @access))
(binary_expression (qualified_identifier scope: (_) @receiver name: (identifier) @access))
(call_expression function: (qualified_identifier name: (identifier) @callee)) @call
(using_declaration) @import
(raw_string_literal) @prose
"""

_PHP = """
(function_definition name: (_) @member body: (_) @body)
(method_declaration name: (_) @member body: (_)? @body)
(class_declaration name: (_) @member)
(interface_declaration name: (_) @member)
(enum_declaration name: (_) @member)
(enum_case name: (_) @member)
(const_element . (name) @member)
(property_element name: (_ (name) @member))
(property_promotion_parameter name: (_ (name) @member))
(member_access_expression object: (_) @receiver name: (name) @access)
(member_call_expression object: (_) @receiver name: (name) @access @callee) @call
(scoped_call_expression scope: (_) @receiver name: (name) @access @callee) @call
(class_constant_access_expression . (_) @receiver (name) @access)
(assignment_expression left: (variable_name (name) @variable)
  right: (object_creation_expression) @origin)
(simple_parameter type: (_) @origin name: (_ (name) @variable))
[(namespace_use_declaration) (namespace_definition !body)] @import
[(comment) (string) (encapsed_string) (heredoc) (nowdoc) (text)] @prose
"""

_RUBY = """
(method name: (identifier) @member)
(singleton_method name: (identifier) @member)
(class name: [(constant) @member (scope_resolution name: (_) @member)])
(module name: [(constant) @member (scope_resolution name: (_) @member)])
(assignment left: (constant) @member)
(call receiver: (_) @receiver method: (identifier) @access @callee) @call
(call receiver: (scope_resolution scope: (_) @receiver name: (_) @access))
(argument_list (scope_resolution scope: (_) @receiver name: (_) @access))
(assignment left: [(identifier) (instance_variable)] @variable right: (call) @origin)
((call method: (_) @verb) @import (#match? @verb "^(require|require_relative|autoload)$"))
[(comment) (string) (heredoc_body) (regex)] @prose
"""

_KOTLIN = """
(function_declaration name: (_) @member (function_body (block) @body)?)
(class_declaration name: (_) @member)
(object_declaration name: (_) @member)
(enum_entry . (identifier) @member)
(class_parameter ["val" "var"] . (identifier) @member)
(class_body (property_declaration (variable_declaration . (identifier) @member)))
(source_file (property_declaration (variable_declaration . (identifier) @member)))
(navigation_expression . (_) @receiver (identifier) @access .)
(parameter . (identifier) @variable (_) @origin)
(property_declaration (variable_declaration . (identifier) @variable) (call_expression) @origin)
(call_expression . [(identifier) @callee (navigation_expression (identifier) @callee .)]) @call
[(import) (package_header)] @import
[(line_comment) (block_comment) (string_literal) (multiline_string_literal)] @prose
"""

# In the files of these languages, only the `<script>` elements are parsed.
COMPONENTS = ("vue", "svelte")

GRAMMARS = (
    Grammar("python", "python", (".py",), tree_sitter_python.language, _PYTHON),
    Grammar(
        "typescript",
        "script",
        (".ts", ".mts", ".cts"),
        tree_sitter_typescript.language_typescript,
        _TYPESCRIPT,
    ),
    Grammar("typescript", "script", (".tsx",), tree_sitter_typescript.language_tsx, _TYPESCRIPT),
    Grammar(
        "javascript",
        "script",
        (".js", ".jsx", ".mjs", ".cjs"),
        tree_sitter_javascript.language,
        _JAVASCRIPT,
    ),
    Grammar("java", "java", (".java",), tree_sitter_java.language, _JAVA),
    Grammar("csharp", "csharp", (".cs",), tree_sitter_c_sharp.language, _C_SHARP),
    Grammar("go", "go", (".go",), tree_sitter_go.language, _GO),
    Grammar("rust", "rust", (".rs",), tree_sitter_rust.language, _RUST),
    Grammar("c", "c", (".c",), tree_sitter_c.language, _C),
    Grammar("php", "php", (".php",), tree_sitter_php.language_php, _PHP),
    Grammar("ruby", "ruby", (".rb",), tree_sitter_ruby.language, _RUBY),
    Grammar("kotlin", "java", (".kt",), tree_sitter_kotlin.language, _KOTLIN),
    *(
        Grammar(
            name, "script", (f".{name}",), tree_sitter_typescript.language_typescript, _TYPESCRIPT
        )
        for name in COMPONENTS
    ),
    # C++'s grammar reads the headers of both languages.
    Grammar(
        "cpp", "c", (".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"), tree_sitter_cpp.language, _CPP
    ),
)

LANGUAGES = tuple(dict.fromkeys(grammar.language for grammar in GRAMMARS))
