import os

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from repofill_index.files.rules import MAX_FILE_BYTES, SkipReason
from repofill_index.files.text import (
    LineEdit,
    UnreadableFile,
    UnwritableFile,
    edit_file,
    read_text,
)
from tests.support.systems import not_on_windows

SOURCE = 'def grüße(name):\n\treturn f"¡Olé, {name}!"\n'


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        ("", "utf-8"),
        ("\ufeff", "utf-8"),
        ("\ufeff", "utf-16-le"),
        ("\ufeff", "utf-16-be"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, mark, encoding, line_end):
    (tmp_path / "a.py").write_bytes((mark + SOURCE.replace("\n", line_end)).encode(encoding))
    assert read_text(tmp_path / "a.py") == SOURCE


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"", ""),
        (b"\xef\xbb\xbf", ""),
        (b"\xff\xfe", ""),
        (b"# \x93price\x94 in \x80\n", "# ¤¤¤¤¤¤¤ in ¤\n"),
        (b"a\x81b", "¤¤¤"),
        (b"x = 1\n" * 100_000 + b"# caf\xe9\n", "x = 1\n" * 100_000 + "# ¤¤¤¤\n"),
        ('x = "Показать"'.encode("cp1251"), 'x = "¤¤¤¤¤¤¤¤"'),
        ("x = 显示(1)".encode("gbk"), "x = ¤¤¤¤(1)"),
        ("é = 1 # ".encode() + b"\xff", "¤¤ = 1 # ¤"),
        ("a\x0cb\u2028c\x85d".encode(), "a\x0cb\u2028c\x85d"),
        ("# coding: latin-1\né".encode(), "# coding: latin-1\né"),
    ],
    ids=lambda value: ascii(value[-12:]),
)
def test_awkward_contents(tmp_path, data, text):
    (tmp_path / "a").write_bytes(data)
    assert read_text(tmp_path / "a") == text


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_valid_utf8_is_never_taken_for_anything_else(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any-text"
    path.write_bytes(text.encode())
    assert read_text(path) == text


@pytest.mark.parametrize(
    ("make", "reason", "words"),
    [
        (lambda path: path.write_bytes(b"\x7fELF\x02\0\0\xf3"), SkipReason.BINARY, "binary"),
        (
            lambda path: path.write_bytes(b"x" * (MAX_FILE_BYTES + 1)),
            SkipReason.TOO_LARGE,
            "too large",
        ),
        pytest.param(
            lambda path: os.mkfifo(path),
            SkipReason.NOT_A_FILE,
            "not a regular file",
            marks=not_on_windows("A pipe is never in a folder there."),
        ),
        (lambda path: path.mkdir(), SkipReason.NOT_A_FILE, "not a regular file"),
        (lambda path: None, SkipReason.UNREADABLE, "(No such file|not found|cannot find)"),
        (
            lambda path: path.symlink_to(path),
            SkipReason.UNREADABLE,
            "(symbolic links|cannot be resolved)",
        ),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, make, reason, words):
    make(tmp_path / "odd.py")
    with pytest.raises(UnreadableFile, match=rf"^[^\n]*odd\.py[^\n]*{words}[^\n]*$") as refusal:
        read_text(tmp_path / "odd.py")
    assert refusal.value.reason == reason


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be")],
)
def test_an_edit_changes_its_own_lines_and_no_other_byte(tmp_path, mark, encoding):
    file = tmp_path / "a.py"
    file.write_bytes(f"{mark}one\r\ntwö\nthree\rfour".encode(encoding))
    file.chmod(0o750)
    mode = file.stat().st_mode
    edit_file(file, read_text(file), LineEdit(0, 2, ("1", "2", "2½")))
    assert file.read_bytes() == f"{mark}1\r\n2\n2½\nthree\rfour".encode(encoding)
    assert file.stat().st_mode == mode


@pytest.mark.parametrize(
    ("encoding", "words"),
    [("latin-1", "café"), ("cp1251", "Показать"), ("gbk", "显示"), ("shift_jis", "表示ソ")],
)
def test_an_ascii_edit_keeps_the_bytes_of_any_encoding(tmp_path, encoding, words):
    file = tmp_path / "a.py"
    file.write_bytes(f"# {words}\r\nx = get('{words}')  # {words}\r\n".encode(encoding))
    text = read_text(file)
    edit_file(file, text, LineEdit(1, 1, (text.split("\n")[1].replace("get", "await get"),)))
    fixed = f"# {words}\r\nx = await get('{words}')  # {words}\r\n"
    assert file.read_bytes() == fixed.encode(encoding)


def test_an_edit_that_would_spoil_the_file_is_refused(tmp_path):
    file = tmp_path / "a.py"
    file.write_bytes(b"caf\xe9\n")
    with pytest.raises(UnwritableFile, match="not UTF-8"):
        edit_file(file, read_text(file), LineEdit(0, 0, ("°C",)))
    with pytest.raises(UnwritableFile, match="has changed"):
        edit_file(file, "tea\n", LineEdit(0, 1, ()))
    assert file.read_bytes() == b"caf\xe9\n"


def test_a_write_that_fails_halfway_leaves_the_file_as_it_was(tmp_path):
    resource = pytest.importorskip("resource")
    file = tmp_path / "a.py"
    file.write_text("one\ntwo\n")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(UnwritableFile, match="cannot write"):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (6, limits[1]))
            edit_file(file, "one\ntwo\n", LineEdit(0, 1, ("three",)))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "one\ntwo\n")


@pytest.mark.parametrize("make", ["symlink", "link"])
def test_an_edit_goes_through_a_link(tmp_path, make):
    file, link = tmp_path / "a.py", tmp_path / "b.py"
    file.write_text("one\n")
    getattr(os, make)(file, link)
    edit_file(link, "one\n", LineEdit(0, 1, ("two",)))
    assert link.samefile(file) and file.read_text() == "two\n"


LINES = st.lists(st.sampled_from(["", "a", "b"]), max_size=4)


@given(LINES.filter(bool), LINES, st.sampled_from(["\n", "\r\n"]), st.data())
def test_an_edit_replaces_lines_as_in_a_list(old, new, line_end, data):
    start = data.draw(st.integers(0, len(old)))
    end = data.draw(st.integers(start, len(old)))
    assume(new or end > start)
    edited = LineEdit(start, end - start, tuple(new)).applied_to(line_end.join(old))
    expected = old[:start] + new + old[end:]
    assert edited == (line_end if len(old) > 1 else "\n").join(expected)


@pytest.mark.parametrize("place", [0, 150_000, 300_000])
def test_one_new_line_is_found_in_a_very_long_file(place):
    old = ["x"] * 300_000
    new = [*old[:place], "import y", *old[place:]]
    assert LineEdit.between(2, old, new) == LineEdit(2 + place, 0, ("import y",))
