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
