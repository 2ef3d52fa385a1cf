"""Words that the common languages share, for code that is compared without regard to its own."""

# The keywords and ever-present names of the common languages.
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

# A variable's name follows these where it is declared.
DECLARING = frozenset({"as", "catch", "const", "for", "lambda", "let", "mut", "var"})
