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
# A parameter that is the method's receiver, with a type.
RECEIVER_PARAMETER = re.compile(r"(?:mut )?(?:self|this):")
# The modifiers and punctuation that are written with a parameter's type, and are not part of it.
TYPE_QUALIFIERS = re.compile(r"\b(?:final|mut|readonly) |^[?:\s]+")
# The members that every object has in Python, Java or JavaScript, and that code seldom uses.
UNIVERSAL_MEMBER = re.compile(r"__\w+|getClass|notify|notifyAll|wait|finalize|constructor")

# A line that is an import, or one item of a group of Go imports.
IMPORT_LINE = re.compile(
    r"""\s*+(?: (?:import|from|use|using|\#\s*include)\s+[^\s(=] | .*=\s*require\(
    | (?:\w+\ )?"[\w./-]+"$ )""",
    re.VERBOSE,
)
# The start of an import or a package clause, in the languages whose imports can be added.
IMPORT_START = re.compile(r"\s*(?:import|from|(?:pub )?use|package|export (?=[{*])) ")
# The start of a statement that binds a name as an import does, but exports or declares it too.
REEXPORT_START = re.compile(r"\s*(?:export|pub|mod|extern|module|exports)\b")
# Found in a line up to just after a module's name, if the module is imported or starts a path.
UP_TO_MODULE_NAME = re.compile(r"""\b(?:import|from|use|using|require|include)\b|::|:\Z|/\w+"\Z""")
# The start of an import's line, up to its alias.
BEFORE_ALIAS = re.compile(r"(?:.*\bas|import)?\s*")
# A group of Go imports that is empty, and blank lines at either end of a group.
IMPORT_GROUP_GAPS = re.compile(r"import \(\s*\)|(?<=\(\n)\n+|(?<=\n)\n+(?=\))")
SCRIPT_TAG = re.compile(r"""<script\b(?:[^>"']|"[^"]*"|'[^']*')*+>""")
PACKAGE_LINE = re.compile(r"(?:package|namespace) [\w.\\]+;?\n|<\?php.*\n")
# One comment, docstring, directive or import at the top of a file, with all its lines.
PREAMBLE_UNIT = re.compile(
    r"""/\*(?s:.*?)\*/\n | \"\"\"(?s:.*?)\"\"\"\n | (?://|\#|--).*\n | \n
    | import\ \(\n | \t(?:\w+\ )?".*"\n | \)\n
    | (?: import|from|use|using|require|declare|package|namespace|<\?php|["']use
        | (?:const|var)\ .*=\ require ) \b (?:\([^)]*\)|\{[^}]*\}|[^\n{(])*+ \n""",
    re.VERBOSE,
)


def javascript_binding(name_pattern: str) -> re.Pattern[str]:
    """Matches where JavaScript or TypeScript code declares or imports the name."""
    return re.compile(
        rf"(?:\b(?:const|let|var|as|import|enum)|[(,{{])\s*{name_pattern}(?![(<.])"
        rf"|(?:function|class|type|interface) {name_pattern}|{name_pattern}(?: =>|\([\w, ]*\) \{{)"
    )
