import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, is_hypothesis_test, settings

from tests.models.smol import build_test_model
from tests.support.systems import WINE

pytest.register_assert_rewrite("tests.support.waiting")
pytest_plugins = ["tests.support.hub"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

EDITOR_TESTS = Path(__file__).with_name("editors")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Puts each test in its tier. The markers are described in pyproject.toml."""
    for item in items:
        if item.path.is_relative_to(EDITOR_TESTS):
            item.add_marker("editor")
        if "test_model" in item.fixturenames:
            item.add_marker("model")
        if is_hypothesis_test(item.obj):
            item.add_marker("slow")
        if not any(map(item.get_closest_marker, ("editor", "model", "slow"))):
            item.add_marker("quick")
    # Files go to the workers in this order. The longest come first, so that none ends alone.
    items.sort(key=lambda item: not item.path.name.startswith("test_vscode"))


@pytest.fixture(scope="session")
def test_model():
    return build_test_model()


@pytest.fixture(autouse=WINE)
def skip_at_a_symbolic_link(monkeypatch):
    """Wine reports success, and makes no link. pytest's own links to its folders aren't needed."""

    def symlink(_target, link, *_, **__):
        if not str(link).endswith("current"):
            pytest.skip("Wine has no symbolic links.")

    monkeypatch.setattr(os, "symlink", symlink)


@pytest.fixture(autouse=True)
def no_settings_of_the_developer(monkeypatch, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "STATE", "DATA", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(home / "local"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    for name in [name for name in os.environ if name.startswith("REPOFILL_")]:
        if name != "REPOFILL_THREADS":
            monkeypatch.delenv(name)
