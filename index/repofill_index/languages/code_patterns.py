"""Regular expressions for source text that is read without a tree, whatever its language."""

import re

# A class's head that declares an enum, by a keyword or by its base class.
ENUM_HEAD = re.compile(r"\benum\b|\w*(?:Enum|Flag|Choices)\b[^(]*\)")
# A function's head whose parameters can all be given only by keyword.
KEYWORD_ONLY_HEAD = re.compile(r"\(\s*(?:(?:self|cls),\s*)?\*\s*,")
# The head of a static method.
STATIC_HEAD = re.compile(r"[^(]*(?<!\S)static(?![^\s(])")
# The keyword that a head may start with, which is not part of what it declares.
EXPORT_PREFIX = "export "
# The decorator of a method that subclasses have to implement.
ABSTRACT_DECORATOR = b"abstractmethod"
# Text that ends just before the name of a function or class that it defines.
BEFORE_DEFINED_NAME = re.compile(rb"(?:def|class|function) \Z")
# What a Python function's definition starts with, formatted with its name.
FUNCTION_START = "def {}("
# The start of a line, up to a dot after which a new attribute may be assigned.
BEFORE_ASSIGNED_ATTRIBUTE = re.compile(rb"[\s(]*(?:[\w.]+, *)*\w+\.|.*as self\.")
# Text that follows an imported name and gives it an alias.
AFTER_ALIASED_NAME = re.compile(rb"\s+as\b|\s*:(?!:)")
# Text that ends inside a string (group 1) or a key (group 2), where a fixed set may be expected.
KEY_START = re.compile(
    r"""(?:[=:,(\[{|]\s*|\b(?:case|return) )["']([\w ./:+-]*)\Z"""
    r"""|(?:[{,]\s+|[{,](?=\w)|\(\s*|\b(?:import|case) |(?:<[A-Z][\w.]*|["}])\s+)([\w$]*)\Z"""
)
# Text that ends where a string would be a literal type.
BEFORE_LITERAL_TYPE = re.compile(r"(?:Literal\[[^\]]*|\w\??:[^=(),{}]*\|\s*|\w\?:\s*)\Z")
# A type annotation that is written as a string.
QUOTED_TYPE = re.compile(r"""(["'])[A-Z][a-z][A-Za-z]*(?:\[[\w, .\[\]|]*\])?(?: \| None)?\1""")
# The spaces and trailing commas left inside brackets when a head is joined into one line.
BRACKET_PADDING = re.compile(r"(?<=[(\[]) |(?<=\w<) |,? (?=[)\]]|>(?:[(,]| ?$| extends))")
# Documentation that ends with markup for a name in the code, such as a backtick or `@param`.
BEFORE_DOCUMENTED_NAME = re.compile(
    rb"""(?:`[\w.:]*|[@\\:](?:param|arg|type|property)(?: +\{.*\}| +\w+)? +[\[$]?|\{@\w+ +[\w.#]*"""
    rb"""|\b(?:name|cref)=")\Z"""
)
