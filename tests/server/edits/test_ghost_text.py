import pytest

from tests.support.editing import editing
from tests.support.vllm import MockVllm

SHOP = """
    --- tax.py
    def levy_on_goods(net): ...
    --- a.py
    gross = net_price + levy_on_goods(net_price)
    --- b.py
    import os
    gross = net_price + levy_on_goods(net_price)
    --- c.py
    pass
"""


def ghost_text(user):
    return [item["insertText"] for item in user.editor.suggest(user.uri, user.offset)]


@pytest.mark.parametrize("min_confidence", [0, 0.82])
def test_what_was_just_deleted_is_not_offered_again(tmp_path, min_confidence):
    with editing(tmp_path, SHOP, {"min_confidence": min_confidence}) as user:
        user.change("b.py", "levy_on_goods(net_price)", "")
        assert ghost_text(user) == []
        user.change("b.py", "net_price + ", "net_price + lev")
        assert ghost_text(user)[0].startswith("y_on_goods")
        user.editor.close(user.uri)
        user.change("c.py", "pass", "gross = net_price + ")
        assert ghost_text(user)[0].startswith("levy_on_goods")


def test_a_name_that_was_renamed_away_gives_way_to_the_new_one(tmp_path):
    with editing(tmp_path, SHOP) as user:
        user.change("tax.py", "levy_on_goods", "duty", by_keys=True)
        user.change("b.py", "import os", "gross = net_price + ")
        assert ghost_text(user)[0].startswith("duty")


def test_the_prompt_has_the_last_edits_but_no_secret_and_not_the_one_being_typed(tmp_path):
    secret = 'password = "Zq8vK2mX9pLw4Tn7"'
    with editing(tmp_path, f"{SHOP}    --- keys.py\n    {secret}\n") as user:
        user.change("a.py", "net_price +", "list_price +")
        user.change("keys.py", secret, "password = None")
        user.change("c.py", "pass", "total = ")
        context = user.editor.call("repofill/context", user.editor.place(user.uri, user.offset))
    [edit] = [snippet for snippet in context["snippets"] if snippet["kind"] == "edit"]
    assert edit["text"] == (
        "# - gross = net_price + levy_on_goods(net_price)\n"
        "# + gross = list_price + levy_on_goods(net_price)"
    )
    assert "Zq8v" not in context["prompt"]


def test_a_remote_model_is_not_sent_what_was_deleted(tmp_path):
    with MockVllm() as server, editing(tmp_path, SHOP, {"model": server.url}) as user:
        user.change("b.py", "import os", "")
        user.change("c.py", "pass", "total = ")
        context = user.editor.call("repofill/context", user.editor.place(user.uri, user.offset))
    assert "import os" not in context["prompt"]
