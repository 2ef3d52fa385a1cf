"""A project in one string: `--- path` starts a file, and `‸` is the cursor."""

import re
from textwrap import dedent

from repofill_index.files.policy import Policy
from repofill_index.graph.graph import Graph
from repofill_index.graph.outline import Role

CURSOR = "‸"


def split_files(project):
    pieces = re.split(r"(?m)^--- (.+)\n", dedent(project))
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


class Project:
    def __init__(self, project, root=None, build=True):
        marked = split_files(project)
        self.files = {path: text.replace(CURSOR, "") for path, text in marked.items()}
        self.graph = Graph(Policy(root), self.files.get)
        for path, text in marked.items():
            self.graph.add(path)
            if CURSOR in text:
                self.cursor = path, self.files[path], text.index(CURSOR)
        if build:
            self.graph.build(lambda: False)

    def outlines(self, role=None):
        return [each for each in self.graph.outlines_at(*self.cursor) if role in (None, each.role)]

    def members(self):
        return self.graph.members_at(*self.cursor)

    def expected(self):
        found = self.graph.expected_at(*self.cursor)
        return found and found.names

    def names(self, role=Role.RECEIVER):
        return {entry.name for outline in self.outlines(role) for entry in outline.entries}

    def rendered(self, role=Role.RECEIVER, form="text"):
        return "\n".join(
            line
            for each in self.outlines(role)
            for line in (each.head, *(getattr(entry, form) for entry in each.entries), each.tail)
            if line
        )

    def edges(self):
        return {
            f"{edge.source.name} {edge.kind.value} {edge.target.name}"
            for edge in self.graph.edges()
        }


def check_receiver(project, has):
    """The receiver's outlines, and the list of members, both hold the name."""
    project = Project(project)
    assert has in project.names()
    assert has in project.members().names


def check_rendering(project, expected, form="text"):
    assert Project(project).rendered(form=form) == dedent(expected).strip("\n")
