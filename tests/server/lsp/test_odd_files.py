"""A folder as people really have it, opened by a real server."""

import os

import pytest

from tests.support.servers import TYPED, answers, start

SAVED_AS = {"utf-8-sig": "\r\n", "utf-16": "\r\n", "utf-8": "\r"}


def test_every_unicode_encoding_under_odd_names_and_a_linked_root(tmp_path):
    (tmp_path / "real").mkdir()
    root = tmp_path / "link 50%25"
    root.symlink_to(tmp_path / "real")
    (root / "día #1").mkdir()
    (root / "día #1/%41 日本.txt").write_text("named_oddly = open_line(PORT, retries=1)\n")
    for number, (encoding, line_end) in enumerate(SAVED_AS.items()):
        text = f"class Café{number}:\n    def crème(self, größe): ...\n".replace("\n", line_end)
        (root / f"saved{number}.py").write_bytes(text.encode(encoding))

    def snippets(editor, text):
        uri = editor.open(root / "main.py", text)
        found = editor.call("repofill/context", editor.place(uri, len(text)))["snippets"]
        return {
            (snippet["path"], line) for snippet in found for line in snippet["text"].split("\n")
        }

    with start(root) as editor:
        for number in range(len(SAVED_AS)):
            lines = snippets(editor, f"from saved{number} import Café{number}\nCafé{number}().")
            assert (f"saved{number}.py", "    def crème(self, größe): ...") in lines
        assert "día #1/%41 日本.txt" in dict(snippets(editor, "named_oddly = open_line("))


@pytest.mark.slow
def test_loops_pipes_huge_lines_and_deep_nesting_hold_up_nothing(shop, tmp_path):
    (shop / "loop").symlink_to(shop)
    (shop / "itself.py").symlink_to("itself.py")
    os.mkfifo(shop / "pipe.py")
    (shop / os.fsdecode(b"caf\xe9.py")).write_text("")
    (shop / "huge.js").write_text("f();" * 2_500_000)
    (shop / "wide.js").write_text("f();" * 250_000)
    (shop / ".gitignore").write_text("*a" * 40 + "*b\n" + "**/a/" * 40 + "b\n")
    (shop / ("a" * 200)).write_text("")
    suffixes = ["py", "ts", "js", "java", "cs", "go", "rs", "c", "cpp"]
    for suffix in suffixes:
        (shop / f"deep.{suffix}").write_text("x = " + "f(\n" * 10_000 + ")\n" * 10_000)
        (shop / f"open.{suffix}").write_text("class A {\n" * 10_000)
    with (tmp_path / "log").open("wb") as log, start(shop, log=log) as editor:
        assert editor.status()["index"] == {
            "state": "ready",
            "files": 3 + 2 * len(suffixes),
            "skipped": {"link": 2, "not a file": 1, "unreadable": 1, "too large": 1, "minified": 1},
            "detail": "",
        }
        assert answers(editor, shop / "main.py", f"from deep import x\n{TYPED}") == ["ries=3)"]
    assert (tmp_path / "log").read_text() == ""
