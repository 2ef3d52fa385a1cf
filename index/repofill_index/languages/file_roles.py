"""The languages' conventions for naming tests, examples and other special files."""

import re

_TEST_PATH = re.compile(
    r"(?i:(?:^|/)(?:_*tests?_*|specs?|e2e|[\w.]+\.tests)/|(?:^|/)(?:test_|tests?\.)"
    r"|[._-](?:test|spec)s?\.\w+$)|Tests?\.\w+$"
)
_EXAMPLE_PATH = re.compile(r"(?:^|[/_.-])(?:examples?|benches|docs?)[/_.-]")
# An attribute such as `#[test]` or `@Test`, for tests that share a file with the code.
TEST_MARK = re.compile(r"^\s*(?:#?\[|@)[\w:]*[tT]est\b", re.MULTILINE)
# The stems of the files that represent their folder in Python, JavaScript and Rust.
PACKAGE_FILE_STEMS = ("__init__", "index", "mod")
NOTEBOOK_SUFFIX = ".ipynb"


def is_test_path(path: str) -> bool:
    """Whether the file is named as a test is, or lies in a folder of tests."""
    return bool(_TEST_PATH.search(path))


def is_test_or_example(path: str) -> bool:
    return is_test_path(path) or bool(_EXAMPLE_PATH.search(path))
