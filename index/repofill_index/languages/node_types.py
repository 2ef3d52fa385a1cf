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

# The fields that hold a declaration's name, its value and its return type.
DECLARED_NAME_FIELDS = ("name", "pattern", "left", "declarator", "alias", "key", "property")
VALUE_FIELDS = ("value", "right")
RETURN_TYPE_FIELD = "return_type"
# Fields whose identifier is not looked up in its scope, such as the member in `a.b`.
LABEL_FIELDS = ("attribute", "name", "field")
