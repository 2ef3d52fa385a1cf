"""Waiting for a condition, so that no test assumes how long something takes."""

import time

# Far more than anything takes, for a busy machine. A passing test never waits it out.
PATIENCE_SECONDS = 60


def wait_for(condition, show=lambda: "", seconds=PATIENCE_SECONDS):
    """Returns the condition's first true result. `show` describes the state if none comes."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"It never happened. {show()}"
        time.sleep(0.02)
    return result


def wait_until_equal(read, expected):
    """If it never is, the failure shows the difference."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (seen := read()) != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    assert seen == expected
