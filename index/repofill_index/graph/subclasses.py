"""Finds the classes that extend or embed a class, at any depth."""

from repofill_index.graph.summary import Stub, SummaryTable
from repofill_index.graph.view import View
from repofill_index.languages.facts import Definition

# The search for subclasses stops once it has found more than this.
MAX_SUBCLASSES = 40


def subclasses_of(definition: Definition, view: View) -> list[Stub]:
    """A class's subclasses. Bases are matched by name, so some may extend a different class."""
    itself = definition.file.path, definition.start, definition.name
    subclasses: dict[Stub, None] = {}
    ancestors = [definition.name]
    for ancestor in ancestors:
        if len(subclasses) > MAX_SUBCLASSES:
            break
        renames = view.stubs(SummaryTable.RENAMES, ancestor)
        for name in {ancestor, *(rename.name for rename in renames)}:
            for subclass in view.stubs(SummaryTable.SUBCLASSES, name):
                is_itself = (subclass.file.path, subclass.start, subclass.name) == itself
                if subclass not in subclasses and not is_itself:
                    subclasses[subclass] = None
                    ancestors.append(subclass.name)
    return list(subclasses)
