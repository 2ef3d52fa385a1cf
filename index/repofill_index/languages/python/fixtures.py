"""pytest's fixtures, which reach a test by the names of its parameters."""

import re
from posixpath import basename, join

from repofill_index.languages.locating import ImportContext, folders_above

# With a fixture's name after it, this is the specifier of the `conftest.py` that has the fixture.
CONFTEST_PREFIX = "fixture "

_DEFINES_FIXTURE = re.compile(r"@(?:\w+\.)?(?:yield_)?fixture\b(?s:.{0,400}?)\bdef (\w+)")
_TEST_FILE = re.compile(r"test_.*|.*_test\.py|conftest\.py")


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.fullmatch(basename(path)))


def fixture_names(text: str) -> frozenset[str]:
    return frozenset(_DEFINES_FIXTURE.findall(text))


def conftest_with(name: str, importer: str, project: ImportContext) -> str | None:
    """With no name, the nearest that has any fixture."""
    for folder in folders_above(importer):
        path = join(folder, "conftest.py")
        names = project.config(path, fixture_names) if path != importer else None
        if names and (not name or name in names):
            return path
    return None
