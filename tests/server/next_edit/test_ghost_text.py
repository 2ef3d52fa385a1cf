import pytest

from tests.support.editing import editing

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


@pytest.mark.parametrize("min_confidence", [0, 0.3])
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
