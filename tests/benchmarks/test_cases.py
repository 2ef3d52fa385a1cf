import json

import pytest

from benchmarks.quality.cases import BadCases, Kind, read_cases

TEXT = "# café\ndef total(cart):\n    price = cart.sum_up(1)\n    return price\n"
POSITION = {
    "repository": "big-co/my_shop",
    "commit": "abc1234",
    "file": "shop/till.py",
    "line": 3,
    "column": 18,
    "answer_chars": 9,
}


def read(tmp_path, *records, folder="big-co__my_shop", content=None):
    source = tmp_path / folder / "shop" / "till.py"
    source.parent.mkdir(parents=True)
    source.write_bytes(content or TEXT.encode())
    file = tmp_path / "cases.jsonl"
    file.write_text("\n".join(r if isinstance(r, str) else json.dumps(r) for r in records))
    return read_cases(file, tmp_path)


def repoeval(**metadata):
    place = {"task_id": "big-co--my_shop/idx", "fpath_tuple": ["big-co_my_shop", "shop", "till.py"]}
    return {"prompt": "shortened", "metadata": place | metadata}


@pytest.mark.parametrize("folder", ["big-co__my_shop", "big-co/my_shop", "my_shop"])
def test_a_position_is_found_in_any_layout_of_checkouts(tmp_path, folder):
    [case] = read(tmp_path, POSITION, folder=folder)
    assert (case.answer, case.kind, case.root) == ("sum_up(1)", Kind.CROSS_FILE, tmp_path / folder)
    assert case.before + case.answer + case.after == TEXT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_checkout_saved_on_windows_gives_the_same_case(tmp_path, encoding):
    [case] = read(tmp_path, POSITION, content=TEXT.replace("\n", "\r\n").encode(encoding))
    assert (case.answer, case.before + case.answer + case.after) == ("sum_up(1)", TEXT)


@pytest.mark.parametrize("folder", ["big-co-my_shop-abc1234", "big-co__my_shop", "my_shop"])
def test_crosscodeeval_records_bring_their_own_text(tmp_path, folder):
    record = {
        "prompt": "import a\r\nx = a.",
        "groundtruth": "b()",
        "right_context": "\r\n",
        "metadata": {"task_id": "py/7", "repository": "big-co-my_shop-abc1234", "file": "x.py"},
    }
    [case] = read(tmp_path, record, folder=folder)
    assert (case.id, case.path, case.root) == ("py/7", "x.py", tmp_path / folder)
    assert (case.before, case.answer, case.after) == ("import a\nx = a.", "b()", "\n")


def test_repoeval_records_start_after_the_indentation_and_get_ids_of_their_own(tmp_path):
    body = "    price = cart.sum_up(1)\n    return price"
    cases = read(
        tmp_path,
        repoeval(line_no=3, ground_truth="    return price"),
        repoeval(line_no=2, ground_truth=body),
        repoeval(lineno=2, ground_truth=body + "\n", function_name="total"),
    )
    assert [(case.kind, case.answer) for case in cases] == [
        (Kind.LINE, "return price"),
        (Kind.API, body.strip()),
        (Kind.FUNCTION, body.strip()),
    ]
    assert {case.before + case.answer + case.after for case in cases} == {TEXT}


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("{oops", "cases.jsonl:1: not a line of JSON"),
        ("[1]", "not a case in a known format"),
        ("", "holds no cases"),
        ({"repository": "a/b"}, "no field 'file'"),
        (POSITION | {"repository": "a/b"}, "no checkout of a/b: expected the folder .*a__b"),
        (POSITION | {"file": "gone.py"}, "cannot read .*gone.py"),
        (POSITION | {"file": "../cases.jsonl"}, "not a path inside a checkout"),
        (POSITION | {"line": 9}, "is it at commit abc1234"),
        (POSITION | {"line": 1}, "no 9 characters at 1:18"),
        (POSITION | {"line": "3"}, "not a case in a known format"),
        (POSITION | {"kind": "poem"}, "'poem' is not a valid Kind"),
        (repoeval(line_no=1, ground_truth="x = 1"), "does not have the answer at line 2"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_the_cause(tmp_path, record, message):
    with pytest.raises(BadCases, match=message) as caught:
        read(tmp_path, record)
    assert "\n" not in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadCases, match=r"cannot read .*none\.jsonl"):
        read_cases(tmp_path / "none.jsonl", tmp_path)
