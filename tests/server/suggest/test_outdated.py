"""An old name in a continuation is swapped for the new one."""

import pytest

from repofill.model.engine import Piece
from repofill.suggest.continuation import Continuation
from repofill.suggest.outdated import Outdated
from tests.support.editing import editing
from tests.support.projects import cursor_in


@pytest.mark.parametrize(
    ("typed", "says", "becomes"),
    [
        ("", "total + 1", "total_due + 1"),
        ("to", "tal + 1", "tal_due + 1"),
        ("total", " + 1", "_due + 1"),
        ("total", "s + 1", "s + 1"),
        ("total", "", ""),
    ],
)
def test_each_character_keeps_a_chance_and_its_source(typed, says, becomes):
    outdated = Outdated(cursor_in(f"x = {typed}‸"), "", {"total": "total_due"})
    mended = outdated.mend(Continuation.of([], [Piece(says, 0.5)]))
    assert mended == Continuation.of([], [Piece(becomes, 0.5)])


def test_typing_all_of_an_old_name_brings_the_rest_of_its_longer_one(tmp_path):
    project = """
        --- tax.py
        def levy(net): ...
        --- a.py
        gross = net_price + levy(net_price)
        --- b.py
        pass
    """
    with editing(tmp_path, project) as user:
        user.change("tax.py", "levy", "levy_on_goods", by_keys=True)
        user.change("b.py", "pass", "gross = net_price + levy")
        [found] = user.editor.suggest(user.uri, user.offset)
        assert found["insertText"].startswith("_on_goods(")
