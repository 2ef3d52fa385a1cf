"""A file is read right, or its non-ASCII text is neither suggested nor written."""

import json

import pytest

from tests.support.history import ORDERS, commit, git
from tests.support.processes import repofill
from tests.support.servers import answers, start

LINE = 'label = translate_button(WINDOW_MAIN, BUTTON_SHOW, "{}")\n'
TYPED = LINE.partition('"')[0]
PLAIN = "relay = connect_relay(RELAY_HOST, RELAY_PORT, retries=3)\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_suggested_as_it_is(tmp_path, encoding):
    (tmp_path / "old.py").write_text(LINE.format("Показать"), encoding=encoding)
    with start(tmp_path) as editor:
        assert answers(editor, tmp_path / "a.py", TYPED) == ['"Показать")']


@pytest.mark.slow
@pytest.mark.parametrize(
    "saved",
    [
        LINE.format("Показать").encode("cp1251"),
        LINE.format("显示").encode("gbk"),
        LINE.format("表示").encode("shift_jis"),
        LINE.format("Afficher l'été").encode("latin-1"),
        LINE.format("Показать").encode() + b"# \xff\n",
    ],
    ids=["cp1251", "gbk", "shift_jis", "latin-1", "stray byte"],
)
def test_other_encodings_give_their_ascii_alone_and_are_named(tmp_path, saved):
    (tmp_path / "old.py").write_bytes(saved + PLAIN.encode())
    with start(tmp_path) as editor:
        assert answers(editor, tmp_path / "a.py", TYPED, manual=True) == []
        assert answers(editor, tmp_path / "b.py") == ["ries=3)"]
    assert "not UTF-8" in repofill("index", cwd=tmp_path).stdout
    assert json.loads(repofill("index", "--json", cwd=tmp_path).stdout)["not_unicode_paths"] == [
        "old.py"
    ]


def test_what_the_editor_could_not_decode_is_not_suggested(tmp_path):
    with start(tmp_path) as editor:
        editor.open(tmp_path / "old.py", LINE.format("\ufffd\ufffd"))
        assert answers(editor, tmp_path / "a.py", TYPED, manual=True) == []


@pytest.mark.parametrize(("unit", "is_written"), [("°C", False), ("degC", True)])
def test_a_fix_writes_only_ascii_into_a_file_of_unknown_encoding(tmp_path, unit, is_written):
    git(tmp_path, "init", "-q")
    for path in ("a.py", "b.py"):
        commit(tmp_path, f"--- {path}\n{ORDERS}", "Add")
        commit(tmp_path, f"--- {path}\n{ORDERS.replace('(number)', f'(number, {unit!r})')}", "Fix")
    saved = f"{ORDERS}# 显示\n".encode("gbk")
    (tmp_path / "c.py").write_bytes(saved)
    done = repofill("fix", "c.py:2", "--apply", "--model", "none", cwd=tmp_path)
    fixed = saved.replace(b"(number)", b"(number, 'degC')")
    assert (tmp_path / "c.py").read_bytes() == (fixed if is_written else saved)
    assert ("only ASCII text can be changed" in done.stderr) == (not is_written)
