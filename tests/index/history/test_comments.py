import pytest
from hypothesis import given
from hypothesis import strategies as st

from repofill_index.history.comments import CodeLines, code_lines, source_lines, without_comments
from repofill_index.history.hunks import small_hunks

# A file type, and a text in which the comments stand between « and ».
TEXTS = [
    ("py", "x = '#' + \"\\\"#\"«#a»\ny = '''\n# b\n''' // 2 «# it's»"),
    ("js", "a = `\n// b ${c}` + '/*' «/* d\n e */» + /\\/*'/.test(f) / 2 «// g»"),
    ("js", "this.#a = b / c «// d / e»\nreturn /[/]/ «//f»"),
    ("tsx", "<a>Don't see http://b.org</a> «// it's»\ncase 1:«// c»"),
    ("c", "#include <a.h> «// b»\nc = '\"' + 1'000 «/* \" */» * *d;"),
    ("cpp", 'a = R"x(\n// )" b)x"; «// c»'),
    ("cs", 'a = @"b\\" + "//"; «// c»'),
    ("go", "a := `b\\` + `\n//` «// c»"),
    ("rs", 'fn a<\'b>(«/* c /* d */ e */» f: &\'b str) { r#"" //"#; "\n//" } «// g»'),
    ("java", 'a = """\n// b""" «/** c */»;'),
    ("php", "#[A] $b = '#'; «# c»\n«// d»"),
    ("css", "#a { b: url(//c.org/d) «/* e */» }"),
    ("sh", "echo $# ${#a} b#c '#' «# d»"),
    ("rb", 'a = "#{b}" «# c»\n«=begin\nd\n=end»'),
    ("yml", "a: it's b#c «# d»"),
    ("sql", "SELECT 'a''--\\' «/* b */», c - -1 «-- d»"),
    ("lua", "a = #b .. [[\n-- c]] «--[[ d\n]]» «-- e»"),
    ("hs", "a' = b --> c «{- d -}» «-- e»"),
    ("clj", '(a \\; ";") «; b»'),
    ("html", '<a href="//b">c/*</a> «<!-- d\n-->»'),
]


@pytest.mark.parametrize(("suffix", "marked"), TEXTS)
def test_comments_are_told_from_strings_and_operators(suffix, marked):
    lines = source_lines(f"a.{suffix}", marked.replace("«", "").replace("»", ""))
    parts = ([f"«{p}»" if n % 2 else p for n, p in enumerate(line.parts)] for line in lines)
    assert "\n".join(map("".join, parts)) == marked


def test_code_is_spaced_as_if_the_comments_were_never_written():
    text = "  /* a */ f(/* b */ x /* c */, /* d */ y); // e\n  // f\n\nint/**/z = -/**/-1;"
    assert without_comments("a.c", text) == "  f(x, y);\n\nint z = - -1;"


@given(st.sampled_from([suffix for suffix, _ in TEXTS]), st.text("a \n\"'`/*#-\\[]"))
def test_no_text_is_lost_and_lines_keep_their_numbers(suffix, text):
    lines = source_lines(f"a.{suffix}", text)
    assert "\n".join(line.text for line in lines) == text
    assert all(line.text == "\n".join(text.split("\n")[line.start : line.end]) for line in lines)


def test_a_change_inside_a_comment_is_no_hunk():
    text = "/*\nCall {0}.\n*/\nf(/* {0} */ 1); // {0}\n"
    assert small_hunks("a.c", text.format("old()"), text.format("new()")) == []


@given(
    st.sampled_from([suffix for suffix, _ in TEXTS]),
    st.lists(
        st.sampled_from([*"a \n\"'`#\\", "\n\n", "\n\na:", "/*", "*/", "//", '"""', "--"])
    ).map("".join),
)
def test_scanning_by_sections_gives_the_same_lines_as_scanning_the_whole(suffix, text):
    expected, lines = code_lines(f"a.{suffix}", text), CodeLines(f"a.{suffix}", text)
    assert lines.code == [line.code for line in expected]
    for row, line in enumerate(expected):
        assert lines.source_rows(row) == range(line.start, line.end)
