from hypothesis import given, settings
from hypothesis import strategies as st

from repofill.prompt.budget import Budget
from repofill.prompt.prompter import Prompter
from repofill.prompt.window import closers_after, place_window
from repofill.workspace.cursor import Cursor
from tests.support.projects import cursor_in

COUNTER = Prompter(None, "shop", "#")
ABOVE = "".join(f"value_{n} = compute({n})\n" for n in range(200))


def follow(*texts, budget=None):
    window, windows = None, []
    for text in texts:
        window = place_window(cursor_in(text), budget or Budget(), COUNTER, window)
        windows.append(window)
    return windows


def test_typing_over_several_lines_only_appends():
    lines = ["a‸", "a = f(‸)", "a = f(x)‸", "a = f(x)\n‸", 'a = f(x)\nb["‸"]']
    windows = follow(*(f"{ABOVE}{line}\nend()\n" for line in lines))
    assert len({(window.prefix, window.suffix) for window in windows}) == 1
    assert windows[-1].middle == 'a = f(x)\nb["'
    assert windows[-1].suffix == "\nend()\n"


def test_the_anchor_moves_on_an_edit_above_it_and_the_prefix_keeps_its_start():
    first, second = follow(f"{ABOVE}a\nb‸\n", f"{ABOVE}a‸b\n")
    assert (second.middle, second.start) == ("a", first.start)


def test_the_anchor_moves_when_the_middle_is_full():
    typed = "total += 1\n"
    windows = follow(*(ABOVE + typed * n + "‸" for n in range(8)), budget=Budget(middle=24))
    assert len({window.anchor for window in windows}) == 2
    assert len({window.start for window in windows}) == 1


def test_code_after_the_cursor_joins_the_suffix():
    [window] = follow("f(‸, b)\nend()\n")
    assert (window.middle, window.suffix) == ("f(", ", b)\nend()\n")


def test_brackets_typed_before_other_code_leave_the_suffix_alone():
    windows = follow("if (‸) {\n", 'if (f("‸")) {\n', 'if (f("a")‸) {\n')
    assert {window.suffix for window in windows} == {" {\n"}


TEXT = st.lists(
    st.sampled_from(["\n", "\n", "word ", "f(x)", ")", "    ", "日本語", "x" * 90, "a.b," * 30]),
    max_size=30,
).map("".join)


@settings(max_examples=300)
@given(
    TEXT,
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 4), TEXT.map(lambda t: t[:9])), max_size=8),
    st.builds(
        Budget, prefix=st.integers(0, 60), middle=st.integers(4, 30), suffix=st.integers(0, 30)
    ),
)
def test_parts_keep_to_their_budgets_and_reassemble(text, edits, budget):
    window = None
    for share, removed, typed in edits:
        at = int(share * len(text))
        text = text[:at] + typed + text[at + removed :]
        cursor = Cursor("main.py", text, at + len(typed))
        window = place_window(cursor, budget, COUNTER, window)
        assert COUNTER.text(window.prefix) <= budget.prefix
        assert COUNTER.text(window.middle) <= budget.middle
        assert COUNTER.text(window.suffix) <= budget.suffix
        assert text[: cursor.offset].endswith(window.prefix + window.middle)
        left_out = closers_after(cursor)
        assert text[cursor.offset :].startswith(left_out + window.suffix)
