"""Finds pytest's fixtures, which a test requests by the names of its parameters."""

import re
from posixpath import basename, join

from repofill_index.languages.locating import ImportContext, folders_above

# This prefix and a fixture's name form a specifier for the `conftest.py` that defines the fixture.
CONFTEST_PREFIX = "fixture "

_DEFINES_FIXTURE = re.compile(r"@(?:\w+\.)?(?:yield_)?fixture\b(?s:.{0,400}?)\bdef (\w+)")
_TEST_FILE = re.compile(r"test_.*|.*_test\.py|conftest\.py")


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.fullmatch(basename(path)))


def fixture_names(text: str) -> frozenset[str]:
    return frozenset(_DEFINES_FIXTURE.findall(text))


def conftest_with(name: str, importer: str, project: ImportContext) -> str | None:
    """The nearest `conftest.py` that defines the fixture or, for an empty name, any fixture."""
    for folder in folders_above(importer):
        path = join(folder, "conftest.py")
        names = project.config(path, fixture_names) if path != importer else None
        if names and (not name or name in names):
            return path
    return None
