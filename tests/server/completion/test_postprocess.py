"""The file as it is after the user accepts what the model said."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repofill.completion.completer import Completer
from repofill.completion.postprocess.edit import fit_to_line
from repofill.completion.postprocess.position import read_position
from repofill.completion.postprocess.trimming import finish
from repofill.settings import Settings
from repofill.workspace.document import Document, Project
from repofill_index.api.languages import SyntaxSnapshot
from repofill_index.repository import Repository
from tests.support import clock
from tests.support.infill import UNSURE, InfillEngine
from tests.support.projects import applied, cursor_in
from tests.support.scripted import ScriptedEngine

# By default, a sure suggestion is shown if it is longer than this.
SHORT_CHARS = 7


def accepted(cursor, engine, *, is_command=False, **options):
    """The edit that is offered, and the file once it is taken."""
    document = Document(
        Project(Repository(None)), cursor.path, "any", cursor.text, Settings(**options)
    )
    found = clock.run(
        Completer(lambda: engine, wait_for_model=is_command).suggest(document, cursor)
    )
    return (found[0].edit, applied(cursor, found[0].edit)) if found else (None, None)


def check(text, *, stops_before=None, **case):
    check_ungated(text, stops_before=stops_before, **case)
    check_gated(text, **case)


def check_ungated(text, *, model_says, becomes, path="main.py", stops_before=None, **options):
    cursor, engine = cursor_in(text, path), ScriptedEngine(model_says)
    assert accepted(cursor, engine, min_confidence=0, **options)[1] == becomes
    if stops_before is not None:
        assert stops_before in model_says
        assert stops_before not in engine.said


def check_gated(text, *, model_says, becomes, path="main.py", unsure_runs=4):
    """Under the default settings. A model that is less sure gets a start of the same, at most."""
    cursor = cursor_in(text, path)
    result = accepted(cursor, InfillEngine(cursor, model_says))[1]
    if result is None and becomes and len(becomes) - len(cursor.text) <= SHORT_CHARS:
        # That isn't worth reading, but a command cuts it in the same way.
        engine = InfillEngine(cursor, model_says)
        result = accepted(cursor, engine, is_command=True, min_confidence=0.5)[1]
    assert result == becomes
    for seed in range(unsure_runs):
        if edit := accepted(cursor, InfillEngine(cursor, model_says, doubt=UNSURE, seed=seed))[0]:
            assert becomes
            assert becomes.startswith(edit.text, cursor.offset)


@pytest.mark.parametrize(
    ("text", "says", "becomes"),
    [
        ("total = sum(‸)", "prices)", "total = sum(prices)"),
        ("send(to=‸seller)", "buyer)", None),
        ("total = sum(‸)", "prices", "total = sum(prices)"),
        ("total = sum(‸)", "prices) + tax\nprint(total)", "total = sum(prices) + tax"),
        ('name = "‸"', 'Ada"', 'name = "Ada"'),
        ('print("‸")', 'hi", end="")', 'print("hi", end="")'),
        ("rows['‸']", "id'] = 1", "rows['id'] = 1"),
        ("f(‸)", "g(x)", "f(g(x))"),
        ("f(‸)", "g(x))", "f(g(x))"),
        ("f(‸)", '")"', 'f(")")'),
        ("f(‸)", '"(")', 'f("(")'),
        ('f("‸")', ':)")', 'f(":)")'),
        ("f(g(‸))", "x), y", "f(g(x), y)"),
        ("f(g(‸))", "x)  # why", "f(g(x))"),
        ("f([‸])", "x)", "f([x])"),
        ("if ready(‸)", "job):\n    run()", "if ready(job):"),
        ("def area(‸):", "shape) -> float:", "def area(shape) -> float:"),
        ("total = sum(‸", "prices)\n", "total = sum(prices)"),
    ],
)
def test_closers_are_neither_doubled_nor_lost(text, says, becomes):
    check(text, model_says=says, becomes=becomes)


@pytest.mark.parametrize(
    ("text", "says", "becomes"),
    [
        ("send(‸);", "mail);", "send(mail);"),
        ("send(‸);", "mail); // now", "send(mail);"),
        ("send(‸);", "mail).wait();", "send(mail).wait();"),
        ("log(send(‸));", "mail);", "log(send(mail));"),
        ("for (‸)", "int i = 0; i < n; i++) {\n", "for (int i = 0; i < n; i++)"),
        ("for (‸;;)", "int i = 0;\n", "for (int i = 0;;)"),
        ("for (int i = 0; ‸;)", "i < n;\n", "for (int i = 0; i < n;)"),
        ("c = '‸';", "x';", "c = 'x';"),
    ],
)
def test_semicolons_are_neither_doubled_nor_lost(text, says, becomes):
    check(text, model_says=says, becomes=becomes, path="Main.java")


@pytest.mark.parametrize(
    ("path", "text", "says", "becomes"),
    [
        ("a.py", 'print(f"{‸}")', 'name} left")\n', 'print(f"{name} left")'),
        ("a.py", 'x = f"{len(‸)}"', 'ids(a))}"\n', 'x = f"{len(ids(a))}"'),
        ("a.ts", "x = `${‸}`", "id}.png`;\n", "x = `${id}.png`;"),
        ("a.rs", 'println!("{‸}");', ':?}", a);\n', 'println!("{:?}", a);'),
        ("a.py", "# Calls run(‸)", "job) twice.\n", "# Calls run(job) twice."),
        ("a.go", '// Says "‸"', 'hi" once.\n', '// Says "hi" once.'),
        ("a.js", "/**\n * ‸``\n */\n", "```\n", "/**\n * ```\n */\n"),
        ("a.js", "/**\n * `‸`\n */\n", "``\n", "/**\n * ```\n */\n"),
        ("a.md", "Run `‸`", "make` first.\n", "Run `make` first."),
    ],
)
def test_pairs_in_strings_and_comments_are_not_doubled(path, text, says, becomes):
    check(text, model_says=says, becomes=becomes, path=path)


def test_an_open_call_does_not_bring_the_enclosing_blocks_brace():
    check(
        "function f() {\n  send(‸\n}\n",
        model_says="mail);\n}\n",
        becomes="function f() {\n  send(mail);\n}\n",
        path="main.js",
    )


def test_the_space_before_a_brace_that_is_there_stays():
    check("func f() ‸{", model_says="error {\n", becomes="func f() error {", path="a.go")


def test_spaces_that_line_up_after_tabs_stay():
    check(
        "{\n\tx = ‸", model_says="f(a,\n\t    b);\n", becomes="{\n\tx = f(a,\n\t    b);", path="a.c"
    )


def test_one_stray_tab_does_not_make_a_file_of_tabs():
    above = "def f():\n\tpass\ndef g(a):\n    b = a\n    if b:\n        "
    check(above + "‸", model_says="c()\n        d()\n", becomes=above + "c()\n        d()")


def test_a_lifetime_is_not_a_quote():
    check("fn f(‸)", model_says="s: &'a str)", becomes="fn f(s: &'a str)", path="lib.rs")


def test_a_new_inner_block_keeps_both_braces():
    check(
        "function f(x) {\n  if (x)‸\n}\n",
        model_says=" {\n    go();\n  }\n}\n",
        becomes="function f(x) {\n  if (x) {\n    go();\n  }\n}\n",
        path="main.js",
    )


def test_a_body_leaves_its_own_closing_brace_alone():
    check(
        "function f(x) {\n  ‸\n}\n",
        model_says="if (x) {\n    go();\n  }\n  return x;\n}\n\nfunction g() {}",
        becomes="function f(x) {\n  if (x) {\n    go();\n  }\n  return x;\n}\n",
        path="main.js",
        stops_before="function g",
    )


def test_a_body_brings_the_brace_that_the_file_lacks():
    check(
        "function f(x) {\n  if (x) {‸\n}\n",
        model_says="\n    go();\n  }\n}\n",
        becomes="function f(x) {\n  if (x) {\n    go();\n  }\n}\n",
        path="main.js",
    )


def test_a_leading_space_is_kept():
    check("return‸", model_says=" x", becomes="return x")


@pytest.mark.parametrize("unit", ["    ", "  ", "\t"])
@pytest.mark.parametrize("model_unit", ["", "    ", "\t"])
def test_a_new_line_is_indented_once(unit, model_unit):
    check(
        f"def f():\n{unit}x = 1\n{unit}‸\n",
        model_says=f"{model_unit}return x\n",
        becomes=f"def f():\n{unit}x = 1\n{unit}return x\n",
    )


def test_the_model_indents_where_the_editor_has_not():
    check("def f():\n‸", model_says="    return 1\n", becomes="def f():\n    return 1")


def test_a_block_takes_the_files_tabs():
    check(
        "def f(x):\n\t‸\n",
        model_says="if x:\n        return 1\n    return 2\n",
        becomes="def f(x):\n\tif x:\n\t\treturn 1\n\treturn 2\n",
    )


def test_what_was_typed_is_not_repeated():
    check("total = ‸", model_says="total = a + b\n", becomes="total = a + b")


def test_the_line_below_is_not_repeated():
    check("a = 1\n‸\nprint(a)\n", model_says="print(a)\n", becomes=None)
    check(
        "# Greet them.\n‸\nprint(a)\n",
        model_says="if a:\n    greet()\nprint(a)\nmore()\n",
        becomes="# Greet them.\nif a:\n    greet()\nprint(a)\n",
        stops_before="more",
    )


def test_a_model_that_repeats_lines_is_stopped():
    case = {
        "model_says": "open_door()\n    close_door()\n    " * 2 + "never()\n",
        "becomes": "def f():\n    open_door()\n    close_door()\n",
    }
    check_ungated("def f():\n    ‸\n", stops_before="never", **case)
    # An unsure model may be stopped before it is clear that it repeats itself.
    check_gated("def f():\n    ‸\n", unsure_runs=0, **case)


def test_a_model_that_loops_within_a_line_is_stopped():
    case = {"model_says": " + b" * 20 + " never", "becomes": "x = a + b"}
    check_ungated("x = a‸", stops_before="never", **case)
    check_gated("x = a‸", unsure_runs=0, **case)


def test_a_table_of_numbers_is_no_loop():
    check("x = ‸", model_says="[" + "0, " * 16 + "0]\n", becomes="x = [" + "0, " * 16 + "0]")


def test_the_cap_cuts_back_to_a_whole_statement():
    check_ungated(
        "def f():\n    ‸\n",
        model_says="a = 1\n    if a:\n        b = compute(a, a, a, a, a, a)",
        becomes="def f():\n    a = 1\n",
        max_tokens=20,
    )


@pytest.mark.parametrize(
    ("says", "tokens", "becomes"),
    [
        ("price * rate(a, b, c)", 7, "x = price * rate"),
        ("first(a) and second(b)", 6, "x = first(a)"),
        ('"an unfinished string"', 3, None),
    ],
)
def test_the_cap_cuts_back_to_a_whole_expression(says, tokens, becomes):
    check_ungated("x = ‸", model_says=says, becomes=becomes, max_tokens=tokens)


@pytest.mark.parametrize(
    "marker", ["<|endoftext|>", "<|cursor|>", "<fim_middle>", "<｜fim▁hole｜>"]
)
def test_special_tokens_are_never_shown(marker):
    check("x = ‸", model_says=f"1{marker} + 2\n", becomes="x = 1")


def test_snippet_headers_are_never_shown():
    check("x = 1\n‸", model_says="# shop/cart.py\nclass Cart:\n", becomes=None)


@pytest.mark.parametrize(
    "says", ["# COMMIT_EDITMSG\n", "# COMMIT_EDITMSG", "# .git/COMMIT_EDITMSG\n", "#\n"]
)
def test_a_commit_message_does_not_start_with_the_prompt_s_header(says):
    check("‸\n# On branch main\n", path="COMMIT_EDITMSG", model_says=says, becomes=None)


@pytest.mark.parametrize(
    ("text", "says", "becomes"),
    [
        ("f(‸, b)", "a, b)\nmore()", "f(a, b)"),
        ("f(‸, b)", "g(a), c)", "f(g(a), c, b)"),
        ("x = ‸ + tax", "net + tax\n", "x = net + tax"),
        ("x = ‸tax", "net + tax\n", "x = net + tax"),
        ("x = ‸tax", "net\n", None),
        ("if ‸:\n    go()", "ready:\n    stop()\n", "if ready:\n    go()"),
        ("x = ‸  # in cents", "100  # a dollar\n", "x = 100  # in cents"),
        ("tot‸al = 1", "em", None),
    ],
)
def test_mid_line_there_is_one_line_at_most(text, says, becomes):
    check(text, model_says=says, becomes=becomes)


def test_an_ordinary_line_gets_one_line_and_under_the_gate_the_sure_ones_after_it():
    text, says = "def f():\n    a = 1\n    ‸\n", "b = 2\n    c = 3\n"
    check_ungated(text, model_says=says, becomes=text.replace("‸", "b = 2"), stops_before="c =")
    check_gated(text, model_says=says, becomes=text.replace("‸\n", says))


def test_a_statement_goes_on_until_its_brackets_close():
    check("x = ‸\n", model_says="f(\n    a,\n)\n\ny = 2\n", becomes="x = f(\n    a,\n)\n")


@pytest.mark.parametrize("note", ['"""Adds."""', '"""Adds.\n\n    Truly.\n    """', "# Adds."])
def test_an_empty_body_under_its_description_gets_a_block(note):
    check(
        f"def f(a):\n    {note}\n    ‸\n\ndef g(): ...\n",
        model_says="b = a\n\n    return a + b\n\n\ndef h():\n    pass\n",
        becomes=f"def f(a):\n    {note}\n    b = a\n\n    return a + b\n\ndef g(): ...\n",
        stops_before="pass",
    )


def test_a_comment_gets_the_one_statement_that_it_describes():
    check(
        "# Sign of a number.\n‸",
        model_says="if n < 0:\n    s = -1\nelse:\n    s = 1\nprint(s)\n",
        becomes="# Sign of a number.\nif n < 0:\n    s = -1\nelse:\n    s = 1",
    )


@pytest.mark.parametrize(
    ("path", "text", "says", "becomes"),
    [
        ("README.md", "It‸", "'s fine (mostly\nMore", "It's fine (mostly"),
        ("ci.yaml", "name: ‸", "Bob's build\non: push", "name: Bob's build"),
        ("run.sh", 'echo "‸"', '$HOME"\nls', 'echo "$HOME"'),
        ("q.sql", "SELECT count(‸)", "*) FROM t;\n", "SELECT count(*) FROM t;"),
    ],
)
def test_languages_without_a_grammar(path, text, says, becomes):
    check(text, model_says=says, becomes=becomes, path=path)


@pytest.mark.parametrize("above", ["x = g(1,\n", "echo 'a\n", 'echo "a\n'])
@pytest.mark.parametrize(("line", "says"), [("f(‸)", "x)"), ('f "a ‸"', 'b"'), ("$(‸) go", "A)")])
def test_a_mistake_further_up_doubles_no_closer(above, line, says):
    becomes = above + line.replace("‸", says[:-1])
    check(above + line, model_says=says, becomes=becomes, path="a.sh")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "text", "says", "becomes"),
    [
        ("a.py", "# 计算‸的总价\nx = 1\n", "订单的总价\n", "# 计算订单的总价\nx = 1\n"),
        ("a.css", "a {\n  color: red;\n‸\n}\n", "}\n", None),
        (
            "a.json",
            '{\n  "a": [\n    1,\n    ‸\n  ]\n}\n',
            "2]\n}\n",
            '{\n  "a": [\n    1,\n    2\n  ]\n}\n',
        ),
        (
            "a.lua",
            "function f(x)\n  if x then‸\nend\n",
            "\n    go()\n  end\nend\n",
            "function f(x)\n  if x then\n    go()\n  end\nend\n",
        ),
        (
            "a.py",
            'rows = [\n    "a",\n    ‸\n]\n',
            '    "b",\n]\n',
            'rows = [\n    "a",\n    "b",\n]\n',
        ),
        (
            "Makefile",
            "ifdef DEBUG\n  CFLAGS += -g\nendif\n\nclean:\n‸\n",
            "\trm -f *.o\n",
            "ifdef DEBUG\n  CFLAGS += -g\nendif\n\nclean:\n\trm -f *.o\n",
        ),
        ("a.py", "x = [\n    Tray(‸),\n]\n", "Tray(1), 2),\n", "x = [\n    Tray(Tray(1), 2),\n]\n"),
        (
            "p.html",
            "<main>\n  <div>‸</div>\n</main>\n",
            '<div class="tile">Hi</div></div>\n',
            '<main>\n  <div><div class="tile">Hi</div></div>\n</main>\n',
        ),
        (
            "a.rs",
            "struct S {\n    rows: Vec<‸>\n}\n",
            "Option<u8>>,\n",
            "struct S {\n    rows: Vec<Option<u8>>\n}\n",
        ),
        (
            "a.rb",
            "def total(rows)\n  ‸\nend\n",
            "n = rows.size\n  n * 2\nend\n",
            "def total(rows)\n  n = rows.size\n  n * 2\nend\n",
        ),
        (
            "a.ts",
            "export function f(s: string) {\n  const parts = ‸\n  return parts;\n}\n",
            "s.split(/[(]/);\n  return parts;\n}\n",
            "export function f(s: string) {\n  const parts = s.split(/[(]/);\n  return parts;\n}\n",
        ),
        (
            "a.ts",
            'import { ‸ } from "./oven";\n',
            'Kiln } from "./oven";\n',
            'import { Kiln } from "./oven";\n',
        ),
        (
            "a.sql",
            "CREATE TABLE t (\n\tid int,\n\t‸\n);\n",
            " name text\n);\n",
            "CREATE TABLE t (\n\tid int,\n\tname text\n);\n",
        ),
        ("p.html", "<a ‸>Home</a>\n", 'href="/start">Start</a>\n', '<a href="/start">Home</a>\n'),
        (
            "a.ts",
            "const c = `a ${‸}`;\n",
            'on ? `b` : ""}`;\n',
            'const c = `a ${on ? `b` : ""}`;\n',
        ),
        (
            "a.css",
            "a {\n  background: url(‸);\n}\n",
            "https://example.org/a.png);\n",
            "a {\n  background: url(https://example.org/a.png);\n}\n",
        ),
        (
            "a.yml",
            "steps:\n  - name: Test\n  ‸\n",
            "  run: make test\n",
            "steps:\n  - name: Test\n    run: make test\n",
        ),
    ],
)
def test_a_suggestion_is_fitted_by_its_languages_syntax(path, text, says, becomes):
    check(text, model_says=says, becomes=becomes, path=path)


JSX = "function Shelf() {\n  return (\n    <ul>\n      ABOVE\n      ‸\n    </ul>\n  );\n}\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "above", ["", "<li>Jam</li>", "<Jar />", "Sold out", "{jars.length}", '<Jar size="s" />']
)
@pytest.mark.parametrize("path", ["a.jsx", "a.tsx"])
def test_a_child_in_jsx_is_indented_once(path, above):
    text = JSX.replace("      ABOVE\n", f"      {above}\n" if above else "")
    says = "      <li>Tea</li>\n"
    check(text, model_says=says, becomes=text.replace("‸", says.strip()), path=path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "text", "says"),
    [
        ("a.tsx", 'x = (\n  <Jar\n    size="s"\n    ‸\n  />\n);\n', '    lid="tin"'),
        ("a.tsx", "x = (\n  <Jar\n    ‸\n  />\n);\n", '    lid="tin"'),
        ("a.tsx", 'x = (\n  <Jar\n    size="s"\n  >\n    ‸\n  </Jar>\n);\n', "    <Lid />"),
        ("a.tsx", 'x = (\n  <Jar\n    size="s">\n    ‸\n  </Jar>\n);\n', "    <Lid />"),
        ("a.html", "<ul>\n  <li>Jam</li>\n  ‸\n</ul>\n", "  <li>Tea</li>"),
        ("a.vue", "<template>\n  <Jar />\n  ‸\n</template>\n", "  <Lid />"),
    ],
)
def test_attributes_and_children_line_up(path, text, says):
    check(text, model_says=says, becomes=text.replace("‸", says.strip()), path=path)


def test_a_model_that_counts_from_the_margin_adds_only_what_the_editor_left_out():
    text = "def f(x):\n    if x:\n    ‸\n"
    check(text, model_says="        return 1\n", becomes=text.replace("‸", "    return 1"))


@pytest.mark.parametrize(
    ("path", "text", "says", "is_shown"),
    [
        ("a.py", "def f():\n    a = 1\n‸\n    return a\n", "total = a + 1", False),
        ("a.py", "def f():\n    a = 1\n‸\n    return a\n", "    total = a + 1", True),
        ("a.py", "def f():\n‸\n", "total = 1", False),
        ("a.py", "def f():\n    a = 1\n‸\n", "total = f()", True),
        ("a.py", "if a:\n    b = 1\n‸\n    b = 2\n", "else:", True),
        ("a.ts", "function f() {\n  go();\n‸\n}\n", "stop(now);", False),
        ("a.ts", "function f() {\n‸\n}\n", "stop(now);", False),
        ("a.ts", "function f() {\n  if (a) {\n    go();\n  ‸\n  }\n}\n", "stop(now);", False),
        ("a.go", "func f() {\n\tgo1()\n‸\n}\n", "stop(now)", False),
        ("a.rb", "def f\n  go\n‸\nend\n", "stop(now)", False),
        ("a.c", "void f() {\n  go();\n‸\n  stop();\n}\n", "#ifdef SLOW", True),
        ("a.c", "void f() {\n  go();\n‸\n  stop();\n}\n", "failed:", True),
        ("a.cpp", "namespace shop {\n‸\nint stock;\n}\n", "int price;", True),
        ("a.yml", "steps:\n‸\n", "- run: make", True),
    ],
)
def test_no_line_stands_outside_its_block(path, text, says, is_shown):
    becomes = text.replace("‸", says) if is_shown else None
    check(text, model_says=says + "\n", becomes=becomes, path=path)


@pytest.mark.parametrize(
    "line", ['‸.orderBy("name")', '  ‸.orderBy("name")', "‸    .first()", "‸);"]
)
def test_nothing_stands_in_front_of_a_lines_code(line):
    check(f"rows = db(\n{line}\n", model_says='.where("a", 1)', becomes=None, path="a.ts")


CODE = st.lists(st.sampled_from([*"()[]{}\"';:,# \n\t\\", "a", "if ", "//", '"""']), max_size=14)


@settings(max_examples=1500)
@given(CODE, CODE, CODE, st.sampled_from(["a.py", "a.js", "a.md"]), st.booleans())
def test_no_suggestion_loses_a_character_of_the_file(before, after, said, path, whole):
    cursor = cursor_in("".join([*before, "‸", *after]), path)
    position = read_position(cursor, SyntaxSnapshot(path, cursor.text))
    edit = fit_to_line(position, finish(position, "".join(said), whole=whole))
    result = iter(applied(cursor, edit))
    assert all(character in result for character in "".join(cursor.text.split()))
    assert not cursor.tail.strip() or "\n" not in edit.text
