"""Keywords of the common languages, for code that is handled whatever its language."""

import re

# The keywords and ubiquitous names of the common languages, for text that has no tree.
RESERVED = frozenset(
    """
    False NULL None True and as assert async auto await bool boolean break byte case catch char
    class console const constexpr continue def default defer del delete do double dyn elif else
    elseif enum except explicit export extends extern f32 f64 false final finally float float32
    float64 fn for foreach from func function global go goto i16 i32 i64 i8 if impl implements
    import in inline instanceof int int32 int64 interface internal is isize lambda let local long
    mut new nil noexcept nonlocal not null nullptr object of or override package pass private
    protected pub public raise readonly ref return sealed short size_t sizeof static std string
    struct super switch then throw throws true try typedef typeof u16 u32 u64 u8 uint uint32 uint64
    undefined unless unsafe unsigned use using usize var virtual void volatile while with yield
    """.split()  # noqa: SIM905
)

# Keywords that an expression or a clause has to follow, so a suggestion can't end with one.
NEEDS_OPERAND = frozenset(
    "and as await elif else for from if import in is lambda new not or while with".split()  # noqa: SIM905
)
# Words that start a statement. If a suggestion repeats a line's start with one, that is a mistake.
STATEMENT_KEYWORDS = frozenset(
    """
    assert class const def export fn for from func function if import let local private pub public
    raise return self this throw use using val var while
    """.split()  # noqa: SIM905
)
# Keywords that start another branch of the statement above, or close it.
CONTINUATION_KEYWORDS = frozenset(
    """
    catch done elif else elseif elsif end ensure esac except fi finally rescue until when
    """.split()  # noqa: SIM905
)
FUNCTION_KEYWORDS = ("def", "fn", "func", "function")
# Keywords that start a check of a condition.
GUARD_KEYWORDS = ("if", "unless", "assert")
SELF_KEYWORDS = ("self", "this")
# The words by which a class's own code, or a subclass's, calls its constructor.
CONSTRUCTOR_KEYWORDS = (*SELF_KEYWORDS, "super", "base", "cls", "static", "parent")
# The names of a constructor, where it isn't named after its class.
CONSTRUCTOR_NAMES = ("__init__", "constructor", "initialize", "__construct")
# The error types that cover every other.
BASE_ERRORS = frozenset({"Exception", "Throwable"})
AWAIT, ASYNC = "await", b"async"
VARIADIC_MODIFIER = b"vararg"
# Python's names for the first parameter of a class method, and of any method.
CLASS_RECEIVER = "cls"
RECEIVER_PARAMETERS = ("self", CLASS_RECEIVER)
# The start and end of the name of one of Python's special methods, and its constructor.
SPECIAL_AFFIX, INITIALIZER = "__", "__init__"

# A character of a script that has no spaces between words: Thai, Lao, Burmese, Khmer, kana or Han.
UNSPACED_SCRIPT = (
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uf900-\ufaff"
    r"\uff66-\uff9f\U00020000-\U000323af]"
)
_INSIDE_WORD = re.compile(rf"(?<=\w)(?<!{UNSPACED_SCRIPT})(?!{UNSPACED_SCRIPT})\w")


def splits_word(text: str, offset: int) -> bool:
    return bool(_INSIDE_WORD.match(text, offset))
