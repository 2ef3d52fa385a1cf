import pytest

from repofill_index.files.policy import UserRules
from repofill_index.repository import Repository
from repofill_index.retrieval.index import OpenFile
from repofill_index.search.encoder import load_encoder
from tests.support.projects import write_files

PATHS = [
    "app/own.py",
    "app/private/hidden.py",
    "app/node_modules/frame/core.py",
    "app/node_modules/frame/private/hidden.py",
    "billing/tax.py",
    "billing/.ssh/key.py",
]


@pytest.mark.parametrize(
    ("reference", "added"),
    [
        ("billing", ["../billing/tax.py"]),
        (".", ["../billing/tax.py"]),
        ("app", []),
        ("app/private", []),
        ("app/node_modules/frame", ["node_modules/frame/core.py"]),
    ],
)
def test_a_reference_adds_only_what_is_not_the_workspace_s_to_judge(tmp_path, reference, added):
    write_files(tmp_path, "".join(f"--- {path}\ndef levy(): return rate\n" for path in PATHS))
    home, other = (
        Repository(tmp_path / "app", UserRules(("private/",))),
        Repository(tmp_path / reference),
    )
    home.refer_to([other])
    home.scan()
    other.scan()
    expected = sorted(["own.py", *added])
    assert sorted(hit.path for hit in home.functions_like(load_encoder(), "levy")) == expected
    matches = home.fragments_like("levy rate", 10, OpenFile("new.py", "", range(0)))
    assert sorted(match.path for match in matches) == expected
    assert all(home.text(path) and home.version(path) for path in expected)
    assert home.text("private/hidden.py") is None
