import pytest

from benchmarks.features.cases import Cases

LIBRARY = "def fetch_order(number):\n    return number\n\n\ndef unused():\n    pass\n"
USER = """import json
from library import fetch_order


def main(log):
    log.write(first)
    log.write(second)
    log.write(third)
    order = fetch_order(1)
"""


@pytest.fixture
def cases(tmp_path):
    (tmp_path / "library.py").write_text(LIBRARY)
    (tmp_path / "user.py").write_text(USER)
    return Cases(tmp_path)


def test_only_a_used_import_is_taken_out(cases):
    [place] = cases.missing_imports()
    assert "import fetch_order" not in place.text
    assert place.text[: place.offset].endswith("order = f")
    assert place.text[place.offset :] == "\n"


def test_only_a_definition_that_another_file_calls_is_renamed(cases):
    [place] = cases.shared_definitions()
    assert (place.file.name, place.name, place.line, place.column) == (
        "library.py",
        "fetch_order",
        1,
        4,
    )


def test_a_repeat_leaves_the_third_call_to_be_offered(cases):
    [places] = cases.repeated_calls()
    lines = [each.text[: each.offset].rpartition("\n")[2] for each in places]
    assert lines == ["    log.write(first", "    log.write(second"]
