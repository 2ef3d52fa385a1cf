"""Facts count bytes, but a name with letters beyond ASCII is still one name."""

import pytest

from repofill_index.imports.finder import import_for, unimported_names
from tests.index.graph.project import Project

PYTHON = """
    --- app/__init__.py
    --- app/masse.py
    def größe(): ...
    --- app/main.py
    x = masse.größe()‸
"""
GO = """
    --- go.mod
    module app
    --- masse/masse.go
    package masse
    func Größe() {}
    --- main.go
    package main
    func main() { masse.Größe()‸ }
"""


@pytest.mark.parametrize(
    ("files", "statement"), [(PYTHON, "from app import masse"), (GO, 'import "app/masse"')]
)
def test_a_module_is_imported_for_such_a_member(files, statement):
    project = Project(files)
    assert statement in import_for(project.graph, *project.cursor, "masse").lines


def test_a_local_does_not_bind_the_start_of_its_name():
    project = Project("""
        --- main.py
        def read(reçu):
            return re.split(",", reçu)‸
        """)
    path, text, end = project.cursor
    assert unimported_names(project.graph, path, text, 0, end) == ["re"]


def test_using_such_a_member_leaves_the_list_of_members_complete():
    project = Project("""
        --- main.py
        class Kiste:
            def größe(self): ...
        kiste = Kiste()
        kiste.größe()  # kiste.größe—in cm
        kiste.‸
        """)
    assert project.members().complete
