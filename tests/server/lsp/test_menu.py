"""Ghost text that extends the selected item of another provider's menu."""

from tests.support.servers import TYPED, start


def test_what_was_shown_beside_an_item_stays_when_the_item_is_taken(shop):
    with start(shop, settings={"min_confidence": 1}) as editor:
        end = len(TYPED)
        uri = editor.open(shop / "a.py", TYPED)
        word = {"start": editor.position(uri, end - 3), "end": editor.position(uri, end)}
        place = editor.place(uri, end, manual=True)
        place["context"]["selectedCompletionInfo"] = {"range": word, "text": "retries"}
        items = editor.call("textDocument/inlineCompletion", place)["items"]
        assert items[0]["insertText"] == "retries=3)"

        # This outdates the answer, and a new one would be withheld.
        (shop / "other.py").write_text("x = 1\n")
        editor.wait_until(lambda status: status["index"]["files"] == 3)
        editor.replace(uri, end, end, "ries")
        assert editor.suggest(uri, end + 4)[0]["insertText"] == "=3)"

        (shop / ".repofill.toml").write_text("enabled = false")
        assert editor.suggest(uri, end + 4) == []
