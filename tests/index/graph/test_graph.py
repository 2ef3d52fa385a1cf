import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from repofill_index.files.policy import Policy
from repofill_index.graph.candidates import MAX_VARIABLES, MENTION_BYTES
from repofill_index.graph.edges import EdgeKind, SymbolKind
from repofill_index.graph.graph import Graph
from repofill_index.graph.outline import Role
from repofill_index.languages.registry import parsed_language
from repofill_index.languages.syntax_errors import count_syntax_errors
from tests.index.graph.project import Project
from tests.index.graph.samples import SHOPS, shop, spelled

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=40)


def test_symbols_by_plain_name_dotted_name_and_path():
    graph = Project(shop("python", "")).graph
    assert [symbol.name for symbol in graph.symbols("total")] == ["Base.total", "Cart.total"]
    assert [symbol.start_line for symbol in graph.symbols("shop.model.Cart.total")] == [8]
    assert graph.symbols("shop/model.py") == graph.symbols("shop.model")
    kinds = [graph.symbols(name)[0].kind for name in ("model", "Cart", "first", "LIMIT")]
    assert kinds == list(SymbolKind)
    assert graph.symbols("price")
    assert not graph.symbols("x")


def test_edges_of_a_symbol_go_both_ways_and_have_sites():
    graph = Project(shop("python", "")).graph
    (total,) = graph.symbols("Cart.total")
    assert {(edge.kind, edge.path, edge.line) for edge in graph.edges(total)} == {
        (EdgeKind.CONTAINS, "shop/model.py", 8),
        (EdgeKind.OVERRIDES, "shop/model.py", 8),
        (EdgeKind.CALLS, "shop/main.py", 4),
    }


def test_edges_of_a_symbol_are_found_through_an_alias_of_an_alias():
    graph = Project("""
        --- price.ts
        export default function total() {}
        --- main.ts
        import sum from "./price";
        function run() { sum(); }
    """).graph
    (total,) = graph.symbols("total")
    assert (EdgeKind.CALLS, "main.ts") in {(edge.kind, edge.path) for edge in graph.edges(total)}


def test_stored_copy_of_the_buffer_is_never_used():
    project = Project(shop("python", "x.‸"))
    before = project.outlines(), project.members()
    project.files["shop/main.py"] += "first()\nx.leak = x.first()\nclass Sub(Cart):\n    more = 1\n"
    project.graph.add("shop/main.py")
    project.graph.build(lambda: False)
    assert (project.outlines(), project.members()) == before


def test_change_to_another_file_shows_without_a_build():
    project = Project(shop("java", "x.‸"))
    assert "first" in project.names()
    project.files["shop/Cart.java"] = project.files["shop/Cart.java"].replace("first", "last")
    project.graph.add("shop/Cart.java")
    assert project.names() & {"first", "last"} == {"last"}


def test_query_does_not_wait_for_a_build():
    project = Project(shop("python", "x.‸"), build=False)
    is_reading, may_go_on = threading.Event(), threading.Event()

    def read(path):
        if threading.current_thread() is builder:
            is_reading.set()
            may_go_on.wait()
        return project.files[path]

    graph = Graph(Policy(None), read)
    for path in project.files:
        graph.add(path)
    builder = threading.Thread(target=graph.build, args=(lambda: False,))
    builder.start()
    is_reading.wait()
    members = graph.members_at(*project.cursor)
    may_go_on.set()
    builder.join()
    assert "first" in members.names


def test_cycles_end():
    project = Project("""
        --- a.py
        from b import *
        from b import B, lost
        class A(B):
            def again(self): return self.again()
        one = two
        two = one
        --- b.py
        from a import *
        from a import A, lost
        class B(A):
            def own(self): ...
        --- main.py
        from a import *
        x = A().again() or one or lost or A()
        x.‸
        """)
    assert project.names() == {"again", "own"}
    assert not project.members().complete


def test_overridden_method_is_shown():
    (method,) = Project("""
        --- base.py
        class Base:
            def save(self, path, *, force=False): ...
        --- main.py
        from base import Base
        class Child(Base):
            def save(self, path):
                ‸
        """).outlines(Role.OVERRIDDEN)
    assert method.head == "def save(self, path, *, force=False): ..."


def test_what_a_method_in_scope_returns_is_related():
    assert Project(shop("python", "‸")).names(Role.RELATED) == {"price"}


def test_files_without_a_grammar_give_nothing():
    graph = Graph(Policy(None), {}.get)
    assert graph.outlines_at("notes.md", "a.", 2) == []
    assert graph.members_at("notes.md", "a.", 2) is None
    assert parsed_language("notes.md") is None


def test_syntax_errors_are_counted():
    assert count_syntax_errors(parsed_language("a.py"), "f(1)\n") == 0
    assert count_syntax_errors(parsed_language("a.go"), "package a\nfunc f() { g(1 }\n") == 1


@pytest.mark.slow
@pytest.mark.parametrize("language", SHOPS)
@pytest.mark.parametrize(
    "deep",
    [
        "(" * 3000 + "x" + ")" * 3000,
        "x" + ".first()" * 3000,
        "f(" * 3000,
        "{" * 3000,
        "y = " * 3000,
    ],
    ids=["brackets", "chain", "calls", "blocks", "assignments"],
)
def test_deep_nesting_leaves_the_rest_of_the_file_working(language, deep):
    project = Project(shop(language, f"x.first().‸\n            {deep}"))
    path, text, _ = project.cursor
    deep = spelled(language, deep)
    project.graph.outlines_at(path, text, text.index(deep) + len(deep))
    assert project.graph.symbols("price")
    assert project.names() <= {"price", "constructor"}


@pytest.mark.parametrize("language", SHOPS)
@SEEDED
@given(data=st.data())
def test_updated_graph_equals_a_fresh_one(language, data):
    project = Project(shop(language, "x.‸"))
    original = dict(project.files)
    for _ in range(data.draw(st.integers(1, 5))):
        path = data.draw(st.sampled_from(sorted(original)))
        old, new = data.draw(st.sampled_from([("", ""), ("first", "last"), ("Base", "Root")]))
        if data.draw(st.booleans()):
            project.files[path] = original[path].replace(old, new)
            project.graph.add(path)
        else:
            project.files.pop(path, None)
            project.graph.remove(path)
        project.outlines()
    fresh = Graph(Policy(None), project.files.get)
    for path in project.files:
        fresh.add(path)
    assert project.graph.edges() == fresh.edges()
    assert project.outlines() == fresh.outlines_at(*project.cursor)
    assert project.members() == fresh.members_at(*project.cursor)


def test_answers_do_not_depend_on_which_facts_are_unpacked(monkeypatch):
    project = Project(shop("python", "x.first().‸"))
    expected = project.outlines(), project.members(), project.edges()
    monkeypatch.setattr("repofill_index.graph.parsed.MAX_UNPACKED_CHARS", 0)
    assert (project.outlines(), project.members(), project.edges()) == expected


def test_past_the_limits_of_depth_and_size_the_graph_gives_nothing():
    def nested(levels):
        return "".join(f"namespace n{level} {{" for level in range(levels)) + "class Deep {};"

    assert Project(f"--- a.cpp\n{nested(25)}{'}' * 25}\n").graph.symbols("Deep")
    assert not Project(f"--- a.cpp\n{nested(70)}{'}' * 70}\n").graph.symbols("Deep")
    assert Project(shop("python", "x.‸ #" + "-" * 999_000)).outlines()
    assert not Project(shop("python", "x.‸ #" + "-" * 1_000_000)).outlines()


def test_a_local_near_the_cursor_is_not_crowded_out_by_distant_ones():
    distant = "".join(f"    distant_{n} = {n}\n" for n in range(MAX_VARIABLES))
    gap = "    pass\n" * (MENTION_BYTES // 8)
    project = (
        "--- model.py\nclass Cart:\n    def total(self): ...\n"
        f"--- main.py\nfrom model import Cart\ndef f():\n{distant}{gap}    it = Cart()\n    ‸"
    )
    assert "total" in Project(project).names(Role.IN_SCOPE)
