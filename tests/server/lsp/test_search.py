import pytest

from tests.support.library import LIBRARY
from tests.support.projects import write_files
from tests.support.servers import EXAMPLE, TYPED, Editor
from tests.support.waiting import PATIENCE_SECONDS


@pytest.fixture
def root(tmp_path):
    write_files(tmp_path / "app", LIBRARY)
    return tmp_path / "app"


def search(editor, query, **more):
    return editor.call("repofill/search", {"query": query, **more})


def refusal(editor, params):
    return editor.ask("repofill/search", params)[1].result(PATIENCE_SECONDS)["error"]["message"]


def test_a_search_waits_for_the_index_and_follows_unsaved_edits(root):
    with Editor([root], {"model": "none"}) as editor:
        [hit] = search(editor, "delete a directory", limit=1)
        assert hit.keys() == {"path", "name", "start_line", "end_line", "score"}
        assert (hit["path"], hit["name"]) == ("disk.py", "purge_tree")
        uri = editor.open(root / "disk.py", "\n\ndef remove_folder(path):\n    rmdir(path)\n")
        hit = search(editor, "delete a directory")[0]
        assert (hit["name"], hit["start_line"]) == ("remove_folder", 3)
        editor.close(uri)
        assert search(editor, "delete a directory")[0]["name"] == "purge_tree"

        assert search(editor, "") == search(editor, '"(*') == search(editor, "\ud800") == []
        assert "Expected a query" in refusal(editor, None)
        assert "the limit is" in refusal(editor, {"query": "x" * 30_000})
        settings = {"repofill": {"embedding_model": str(root)}}
        editor.notify("workspace/didChangeConfiguration", {"settings": settings})
        assert "Could not load the embedding model" in refusal(editor, {"query": "anything"})


def test_a_search_under_way_heeds_a_new_exclude(root):
    with Editor([root], {"model": "none"}) as editor:
        _, answer = editor.ask("repofill/search", {"query": "checksum average"})
        settings = {"repofill": {"exclude": ["disk.py"]}}
        editor.notify("workspace/didChangeConfiguration", {"settings": settings})
        paths = {hit["path"] for hit in answer.result(PATIENCE_SECONDS)["result"]}
        assert "stats/stats.go" in paths and "disk.py" not in paths


def test_reference_code_serves_search_and_completion_for_as_long_as_it_is_set(root, shop):
    (shop / "tax.py").write_text("def levy(amount):\n    return amount / 5\n")
    with Editor([root], {"model": "none", "reference_roots": [str(shop)]}) as editor:
        editor.settle()
        hit = search(editor, "levy")[0]
        assert (hit["path"], hit["uri"]) == ("../shop/tax.py", (shop / "tax.py").as_uri())
        typed = TYPED.removesuffix("et")
        uri = editor.open(root / "new.py", typed)
        [item] = editor.suggest(uri, len(typed))
        assert editor.with_item(uri, item) == EXAMPLE.rstrip()
        snippets = editor.call("repofill/context", editor.place(uri, len(typed)))["snippets"]
        assert "../shop/mail.py" in [snippet["path"] for snippet in snippets]

        settings = {"repofill": {"reference_roots": []}}
        editor.notify("workspace/didChangeConfiguration", {"settings": settings})
        assert "levy" not in [hit["name"] for hit in search(editor, "levy")]
        assert editor.suggest(uri, len(typed)) == []


def test_several_folders_are_searched_together_and_a_shared_function_comes_once(root, shop):
    (shop / "tax.py").write_text("def levy_checksum(amount):\n    return amount / 5\n")
    with Editor([root, shop], {"model": "none", "reference_roots": [str(shop)]}) as editor:
        found = [hit["uri"] for hit in search(editor, "checksum") if "checksum" in hit["name"]]
        assert sorted(found) == [(root / "disk.py").as_uri(), (shop / "tax.py").as_uri()]
