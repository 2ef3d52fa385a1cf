"""What a file's path says of it."""

import re

_TEST_PATH = re.compile(
    r"(?i:(?:^|/)(?:_*tests?_*|specs?|e2e|[\w.]+\.tests)/|(?:^|/)(?:test_|tests?\.)"
    r"|[._-](?:test|spec)s?\.\w+$)|Tests?\.\w+$"
)


def is_test_path(path: str) -> bool:
    """Whether the file is named as a test is, or lies in a folder of tests."""
    return bool(_TEST_PATH.search(path))
