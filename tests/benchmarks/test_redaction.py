import json

from click.testing import CliRunner

from benchmarks.redaction import main


def test_touched_lines_are_counted_outside_tests(tmp_path):
    (tmp_path / "tests").mkdir()
    for path in ("app.py", "tests/app.py"):
        (tmp_path / path).write_text('password = "swordfish"\n' + "x = 1\n" * 9)
    assert "| 10 | 1 | 500.00 |" in CliRunner().invoke(main, ["lines", str(tmp_path)]).output


def test_only_a_secret_that_is_blanked_whole_counts(tmp_path):
    texts = ['password = "sword fish"', 'print("sword fish")', "export DB_PASS=sword fish"]
    cases = [json.dumps({"path": "a.py", "text": text, "secret": "sword fish"}) for text in texts]
    (tmp_path / "cases.jsonl").write_text("\n".join(cases))
    output = CliRunner().invoke(main, ["credentials", str(tmp_path / "cases.jsonl")]).output
    assert "1 of 3 blanked whole" in output
