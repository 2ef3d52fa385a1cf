"""The edits that go with renaming files, as offers."""

from collections.abc import Mapping
from itertools import groupby

from repofill.next_edit.offer import NextEdit
from repofill.rewrite.file_renames import edits_for_renames
from repofill.rewrite.replacement import as_line_edit, line_start
from repofill_index.api.files import has_filler
from repofill_index.api.view import IndexView


def offers_for_renames(index: IndexView, renames: Mapping[str, str]) -> list[NextEdit]:
    """An offer for each line, except for those that hold a secret. Raises `TooManyFiles`."""
    index.sync()
    offers = []
    for path, replacements in edits_for_renames(index, renames).items():
        text = index.text(path) or ""
        for _, in_line in groupby(replacements, key=lambda each: line_start(text, each.start)):
            offers.append(NextEdit(path, text, as_line_edit(text, list(in_line)), None, "move"))
    return [each for each in offers if not has_filler("".join(each.edit.lines))]
