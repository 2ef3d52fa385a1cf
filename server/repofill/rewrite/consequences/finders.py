"""The finders of consequences, in the order in which their offers come."""

from collections.abc import Callable, Iterable, Sequence

from repofill.rewrite.consequences.arguments import added_arguments
from repofill.rewrite.consequences.awaiting import awaits
from repofill.rewrite.consequences.consequence import Consequence
from repofill.rewrite.consequences.copies import adapted_copies
from repofill.rewrite.consequences.deletion import deletions
from repofill.rewrite.consequences.field_type import new_field_types
from repofill.rewrite.consequences.imports import changed_imports
from repofill.rewrite.consequences.parsed_edit import ParsedEdit
from repofill.rewrite.consequences.passing_up import new_parameters
from repofill.rewrite.consequences.results import new_results
from repofill.rewrite.consequences.siblings import new_members
from repofill.rewrite.consequences.variables import new_variables

Finder = Callable[[ParsedEdit, Sequence[ParsedEdit]], Iterable[Consequence]]
"""Takes an edit, and the few before it with the oldest first."""

IMPORT_FINDERS: tuple[Finder, ...] = (changed_imports,)
"""The only ones that look at an edit which a rename or a change of parameters has led to."""

FINDERS: tuple[Finder, ...] = (
    adapted_copies,
    *IMPORT_FINDERS,
    deletions,
    awaits,
    new_results,
    new_field_types,
    new_members,
    new_parameters,
    new_variables,
    added_arguments,
)
