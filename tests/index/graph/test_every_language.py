import re

import pytest

from repofill_index.graph.outline import Role
from tests.index.graph.project import Project, check_receiver
from tests.index.graph.samples import SHOPS, shop

pytestmark = pytest.mark.parametrize("language", SHOPS)


@pytest.mark.parametrize("line", ["x.‸", "x.fi‸", "log(1, x.‸", "log(x.‸)", "if (x.‸"])
def test_receiver_is_found_in_a_half_written_line(language, line):
    check_receiver(shop(language, line), has="first")


def test_inherited_members_are_one_step_away(language):
    outlines = Project(shop(language, "x.‸")).outlines(Role.RECEIVER)
    assert {o.depth for o in outlines if "clear" in [e.name for e in o.entries]} == {1}


def test_return_type_is_followed(language):
    assert Project(shop(language, "x.first().‸")).names() - {"constructor"} == {"price"}


def test_type_of_a_local_is_there_before_the_dot(language):
    project = Project(shop(language, "‸"))
    assert {"first", "clear"} <= project.names(Role.IN_SCOPE)
    x = "$x" if language == "php" else "x"
    assert all(x in outline.via for outline in project.outlines() if outline.name == "Cart")
    assert project.members() is None


def test_callee_is_shown_while_its_arguments_are_written(language):
    (callee,) = Project(shop(language, "x.clear(‸")).outlines(Role.CALLEE)
    assert "clear(" in callee.head


def test_queries_work_before_the_build(language):
    assert "first" in Project(shop(language, "x.‸"), build=False).names()


def test_no_members_in_a_string_or_comment(language):
    comment = "#" if language in ("python", "ruby") else "//"
    for line in ('log("x.‸")', 'log("x.‸', f"{comment} x.‸", "log(1.‸"):
        assert Project(shop(language, line)).members() is None


def test_all_seven_kinds_of_edge(language):
    edges = {re.sub(r"(Main|Shop)\.", "", edge) for edge in Project(shop(language, "")).edges()}
    assert {
        "Cart contains Cart.first",
        "Base base class of Cart",
        "Cart.total overrides Base.total",
        "checkout calls Cart.total",
        "checkout instantiates Cart",
    } <= edges
    assert edges & {"checkout uses LIMIT", "checkout uses Cart.LIMIT"}
    # Ruby's files share one namespace, so `require` binds no name.
    assert any(" imports " in edge for edge in edges) == (language != "ruby")
