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
TYPE_QUALIFIERS = re.compile(r"\b(?:final|mut|readonly) [?:\s]*|^[?:\s]+")
# The members that every object has in Python, Java or JavaScript, and that code seldom uses.
UNIVERSAL_MEMBER = re.compile(r"__\w+|getClass|notify|notifyAll|wait|finalize|constructor")
# The modifiers that stand before a function's `async`, and the functions that can't have one.
BEFORE_ASYNC = re.compile(r"(?:(?:pub(?:\([^)]*\))?|public|private|protected|static|override) +)*")
NEVER_ASYNC = re.compile(r"(?:[gs]et|const) |constructor\b|lambda\b|def __|fn main\b|\||move\b")
# Text that ends with `await`, and text that follows a call and awaits it or takes its promise.
BEFORE_AWAITED = re.compile(r"\b(?:await|void)[\s(]*\Z")
AFTER_AWAITED = re.compile(r"\s*\.(?:await|then|catch|finally)\b")
# The result type of a function that had to be awaited even without `async`.
AWAITABLE_TYPE = re.compile(r"Promise|Awaitable|Future|Coroutine|Thenable")
# The start of a statement that gives a function's result, and result types that mean there is none.
RETURN_START = re.compile(r"return\b ?")
# A `return` up to its value.
RETURN_WITH_VALUE = re.compile(r"\breturn +(?=[^\s;}])")
NO_RESULT = re.compile(r"void|None|\(\)|Promise<void>")
# A method's text that says its subclasses have to implement it.
ABSTRACT_METHOD = re.compile(r"@(?:abc\.)?abstractmethod|raise NotImplementedError|:\s*\.\.\.\Z")
# A method's text that says it implements another, which still exists if this one is deleted.
OVERRIDE_MARK = re.compile(r"\s*(?:@[oO]verride|(?:\w+ )*override )")
# A use of a base class's member, whose name is the group.
BASE_MEMBER = re.compile(r"\b(?:super(?:\([^()]*\))?\.|base\.|parent::)(\w+)")
# Text that ends with a call of a library's function that takes any arguments.
BEFORE_ANY_ARGUMENTS = re.compile(r"\b(?:dict|hash|hashCode)\Z")
# Found in code that does more with a value than copy it, and in code whose call takes any type.
TYPED_USE = re.compile(r"[(\[*+/]| - ")
ANY_TYPE_CALL = re.compile(r"\b(?:Objects\.\w+|repr|str|String\.valueOf)\(")
# Text that ends where the value of an array of a fixed length starts.
BEFORE_FIXED_ARRAY = re.compile(r"(?:; *\w+\] *= *&?|\[\d+\][\w.*]+)\Z")
# The start of a line of documentation, up to the name of the parameter or field that it describes.
BEFORE_DESCRIBED_NAME = r"""^[ \t/*#!-]*(?:[@:\\]\w+ +(?:\{.*\} +)?)?[`\[]?"""
# A line of documentation that describes a name as one of a list: by a tag, or with a mark after it.
DESCRIPTION_LINE = re.compile(r"[ \t/*#!-]*(?:[@:\\]\w+ |[`\[]?\w+[`\]]?(?: ?:| \(| --? ))")
# Documentation that links to a name, which has to stay imported for that.
BEFORE_LINKED_NAME = re.compile(r"(?:\{[^}]*|\[`?|@(?:see|throws|exception) +|type:.*)\Z")
# A comment that marks an import as needed, whether or not it is used.
KEEPS_IMPORT = re.compile(r"noqa|eslint-disable|pylint: *disable|ts-ignore")
# The start of a comment's line, or of a comment at the end of a line.
COMMENT_START = re.compile(r"(?:^\s*(?:/?\*|#)|\s*//| # )")
# Text that follows an expression and binds more tightly than a prefix such as `await`.
POSTFIX = re.compile(r"\s*\??\.|[(\[]|!(?!=)|\s*\*\*")
# Text that follows a call and deals with its failure already.
AFTER_HANDLED = re.compile(
    r"(?:\s*\.await)?(?:\?|\s*\.(?:unwrap|expect|map_err|orElse|is_ok|is_err))"
)
# An arm with its one name taken out, if the pattern has no alternatives and no guard.
LONE_PATTERN = re.compile(r"(?:case )?[\w.:]*(?:\([^()]*\)| ?\{[^{}]*\})? ?(?:=>|->|(?<!:):(?!:))")
# The types of which a caller can simply write a value.
SCALAR_TYPE = re.compile(
    r"(?i)&?(?:'static )?(?:u?int\w*|[iuf](?:\d+|size)|long|short|byte|char"
    r"|float\d*|double|number|bool\w*|str(?:ing)?)"
)
# The names of functions that are called from outside, and text that ends in a decorated one's head.
ENTRY_POINT = re.compile(r"(?:main|init)$|(?i:test|bench)")
DECORATED = re.compile(r"(?:@[\w.]+|#\[).*\n.*\Z")
# An argument that is a function with statements of its own.
CODE_ARGUMENT = re.compile(r"(?:=>|->|\)|\|) *\{\s*\n")
# What may stand before a type to borrow it.
REFERENCE = r"(?:&(?:'\w+ )?(?:mut )?)?"
# A returned expression, with a NUL for a field's name, if it gives just that field.
AROUND_RETURNED_FIELD = re.compile(rf"{REFERENCE}(?:\w+\.)?\0(?:\.clone\(\))?")
# The start of a literal. A repeated literal is either a new object or not worth a variable.
LITERAL_START = re.compile(
    r"""[\[{"'`]|[\w.]+\s*\{|[a-z]?["']|-?\d+\b(?! *[-+*/])|vec!|lambda|func\b"""
)
# Text that follows a variable and may change it or one of its parts.
AFTER_CHANGED = re.compile(
    r"(?i)(?:\.\w+|\[[^\]]*\])*(?:\s*[-+*/|&]?=(?![=>])|\+\+|--|\.(?:next|pop|read|take|remove|add|append"
    r"|push|insert|clear|extend|update|set|sort|put|delete|reset|shift|splice|advance|write)\w*\()"
)
# A called name that suggests another value at each call, or a change to its receiver.
IMPURE_CALL = re.compile(
    r"(?i)\bnew\b|\b(?:next|pop|read|take|recv|poll|rand|now|time|uuid|input|create|make|fetch|open"
    r"|remove|add|append|push|insert|clear|send|write|clone|copy|alloc|spawn|lock|set)\w*!?\("
)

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
# The start of a line, up to an import's specifier. In a group of Go imports that is only a quote.
BEFORE_SPECIFIER = re.compile(
    r"""(?:^\s*(?:from|import(?: [\w.]+,)*) |(?:\bfrom |\bimport ?\(?|require\(|mock\()['"]"""
    r"""|^(?:import |\t)(?:[\w.]+ )?")\Z"""
)
# A line, with a NUL for its specifier, that binds the specifier itself as a dotted name.
BINDS_SPECIFIER = re.compile(r"\s*import (?:[\w.]+, )*\0(?! as )(?:[, ].*)?")
# An imported name with its alias.
ALIASED = "{} as {}"
# The start of a line, up to the name of a module that it declares.
BEFORE_MODULE_NAME = re.compile(r"\s*(?:pub(?:\([^)]*\))? )?mod ")
# The part of a Java file's path above its packages, and the name in a package clause.
SOURCE_ROOT = re.compile(r"^(?:.*/)?src/(?:\w+/java/)?")
PACKAGE_NAMED = r"(?<=\bpackage ){}(?=;)"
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
