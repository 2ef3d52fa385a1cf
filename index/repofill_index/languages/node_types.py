"""Tree-sitter's names for node types and fields, for code that walks the tree of any language.

The grammars name most constructs alike. A regular expression here matches part of a node's type.
"""

import re

from repofill_index.languages.expressions import Super, This

TYPE_NAME = "type_identifier"
JSX_ATTRIBUTE = "jsx_attribute"
EXPORT_PREFIX = "export_"
# Identifiers that name a member or a key, and those that name a statement's label too.
MEMBER_NAMES = ("property_identifier", "field_identifier")
LABEL_NAMES = (*MEMBER_NAMES, "statement_identifier")
# The keywords by which a constructor calls another, each with the class that it refers to.
CONSTRUCTOR_DELEGATES = {"this": This(), "super": Super(), "base": Super()}
# Nodes whose `name` field is a declaration.
DECLARES_NAME_FIELD = re.compile(
    r"param|declar|definition|signature|_item$|_spec$|_elem$|label|pattern|variant|constant"
    r"|^function|^method$|^class|lifetime"
)
# Loops and type switches, which bind a variable to a part of their value.
BINDS_FROM_VALUE = re.compile("for_|type_switch")
# The leaves that are names, besides those with `identifier` in their type.
OTHER_NAMES = ("name", "constant")

FUNCTIONS = (
    "function_definition", "function_declaration", "function_item", "function_expression",
    "generator_function_declaration", "generator_function", "arrow_function", "func_literal",
    "method_definition", "method_declaration", "constructor_declaration",
    "compact_constructor_declaration", "local_function_statement", "lambda_expression",
    "accessor_declaration", "operator_declaration", "destructor_declaration",
    "method", "singleton_method", "anonymous_function", "secondary_constructor",
)  # fmt: skip
FUNCTION_SCOPES = (*FUNCTIONS, "lambda", "closure_expression", "anonymous_method_expression")
# The unparsed arguments of a Rust macro.
MACRO_TOKENS = "token_tree"
# A Python generator that is a call's only argument stands in for the argument list.
GENERATOR = "generator_expression"
ARGUMENT_LISTS = ("arguments", "argument_list", "value_arguments", GENERATOR)
# Arguments that may start with their parameter's name.
LABELLED_ARGUMENTS = ("keyword_argument", "argument", "value_argument", "pair")
PARAMETER_LIST = re.compile(r"(?<!type_)(?<!template_)(?:parameters|parameter_list)$")
KEYWORD_PARAMETER, SELF_PARAMETER = "keyword_parameter", "self_parameter"
TYPE_PARAMETER, TYPE_ARGUMENT = "type_parameter", "type_argument"
# Ends the type of a lone `*` or `/` among Python's parameters.
SEPARATOR_SUFFIX = "_separator"
# List items that stand for any number of positional arguments, and of keyword arguments.
REST = re.compile(r"splat|spread|variadic|^rest_pattern|^params$|^vararg$|^\.\.\.$")
KEYWORD_REST = re.compile("dictionary_splat|hash_splat|^block_(?:argument|parameter)")
DESTRUCTURING = re.compile("(?:object|array|tuple|struct)_pattern")
TYPE_OR_MODIFIER = re.compile("type|modif")
# Comments, literals and PHP's variables, which count as one token though they have children.
SINGLE_TOKEN = re.compile(
    r"comment|^variable_name$|(?<!concatenated_)string|char|regex|heredoc|jsx_text"
)
# Nodes that are neither expressions nor types.
NOT_OPERAND = re.compile(
    r"statement|declara|definition|block|body|clause|_item$|parameter|argument|_list$|assignment"
    r"|pair|pattern|splat|spread|modifier|_spec|suffix|initializer$|_tree$|^ERROR$|^keyed_"
)

# The fields that hold a declaration's name, its value and its return type.
PARAMETER_NAME_FIELDS = ("name", "pattern", "left", "declarator")
DECLARED_NAME_FIELDS = (*PARAMETER_NAME_FIELDS, "alias", "key", "property")
VALUE_FIELDS = ("value", "right")
RETURN_TYPE_FIELD = "return_type"
# Fields whose identifier is not looked up in its scope, such as the member in `a.b`.
LABEL_FIELDS = ("attribute", "name", "field")
# The statements in which a bare name is a label, and the sign before a label or a lifetime.
LABEL_HOLDERS, LABEL_MARK = ("labeled_statement", "break_statement", "continue_statement"), "'"

# Nodes whose children are entries: statements, members, arms, keys, items or arguments.
HOLDERS = re.compile(
    r"(?:block|body|_list|parameters|arguments|switch_statement|_statement_group)$"
    r"|^(?:module|program|source_file|translation_unit|compound_statement|dictionary|list|set|tuple"
    r"|object|array|literal_value|array_expression|array_initializer|tuple_expression|switch_case"
    r"|switch_default|const_declaration|interface_type|object_type|object_pattern|struct_pattern"
    r"|named_imports|export_clause|enum_body_declarations)$"
)
# The holders whose entries have commas between them.
COMMA_HOLDERS = re.compile(
    r"argument|parameter|^tuple|^array|^(?:dictionary|list|set|object|literal_value|enum_body)$"
    r"|(?:initializer|variant|expression|use)_list|_pattern$|named_imports|export_clause"
)
# The holders in which an entry's position is its meaning, so that none can simply be added.
POSITIONAL_HOLDERS = re.compile(r"^tuple|^(?:expression|pattern|type)_list|^type_")
# Chains such as `a && b && c`, whose operands count as entries, and their operators.
CHAINS = ("binary_expression", "boolean_operator", "or_pattern")
CHAIN_OPERATORS = ("&&", "||", "and", "or", "|")
# A holder's children in these fields belong to its head, as the subject of a `switch` does.
HEAD_FIELDS = ("value", "condition", "initializer", "type")
# A node that stands before an entry and belongs to it.
ATTRIBUTE = "attribute_item"
# Entries that pair a key or a pattern with a value.
KEYED = re.compile(
    r"^(?:pair|keyed_element|keyword_argument|match_arm|case_clause|expression_case|switch_case"
    r"|switch_rule|switch_block_statement_group|shorthand_property_identifier)$|field_initializer$"
)
# The keyed entries that are branches of a `match` or a `switch`.
ARMS = re.compile(r"arm$|case|switch")
ASSIGNMENTS = (
    "assignment", "assignment_expression", "assignment_statement", "variable_declarator",
    "let_declaration", "short_var_declaration", "var_spec", "public_field_definition",
    "field_definition", "typed_default_parameter", "default_parameter", "required_parameter",
    "pair", "keyed_element", "field_initializer", "keyword_argument",
)  # fmt: skip
# Statements and expressions that change a variable and read it too.
UPDATES = (
    "augmented_assignment", "augmented_assignment_expression", "compound_assignment_expr",
    "update_expression", "inc_statement", "dec_statement", "delete_statement",
)  # fmt: skip
# The left side of an assignment to several targets.
TARGET_LISTS = ("expression_list", "pattern_list", "tuple_pattern", "array_pattern")
# Functions that have a head and no body. Those in `TYPE_SIGNATURES` can't be marked `async`.
TYPE_SIGNATURES = ("method_signature", "abstract_method_signature", "function_signature")
SIGNATURES = (*TYPE_SIGNATURES, "method_elem", "function_signature_item")
RESULT_FIELDS = (RETURN_TYPE_FIELD, "result", "type")
# Functions whose result is never inferred in a typed language, and the fields that may state it.
DECLARED_FUNCTIONS = ("function_declaration", "method_declaration", "function_item")
STATED_RESULT_FIELDS = (*RESULT_FIELDS, "returns")
RETURNS = ("return_statement", "return_expression")
THROWS = "throws"
# Blocks that a `return` inside them leaves, and not the function around them.
RETURN_SCOPES = (*FUNCTION_SCOPES, "async_block", "class_body")
# A list that only wraps the values of a `return`, or the statements of a block.
VALUE_LIST, STATEMENT_LIST = "expression_list", "statement_list"
EXPRESSION_STATEMENT = "expression_statement"
# Expressions whose value is that of a branch, with the fields that hold the branches.
BRANCHES = {
    "if_expression": ("consequence", "alternative"),
    "match_expression": ("body",),
    "match_arm": ("value",),
}
BRANCH_LISTS = ("match_block", "else_clause")
# An enum's variant. The types of its values are in its `body` field.
VARIANT = "enum_variant"
CALLS = re.compile(r"^call(?:_expression)?$|invocation|^new_|creation_expression")
# What may end a block without giving it a value.
NO_VALUE = re.compile(r"^(?:return|loop|while|for|break|continue)_|declaration|_item$|statement")
TRY, CATCH_TYPE = re.compile("^try_"), "catch_type"
