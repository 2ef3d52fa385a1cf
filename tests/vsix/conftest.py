"""A package takes minutes to build, so the `check_` files run only when named to pytest."""

import pytest

from tests.editors.machine import CLONE


@pytest.fixture(scope="session")
def package():
    """The one that was built last."""
    built = list((CLONE / "clients" / "vscode" / "dist").glob("repofill-*.vsix"))
    assert built, "Run `python -m vsix` first."
    return max(built, key=lambda file: file.stat().st_mtime)
