import os

import pytest
from hypothesis import HealthCheck, settings

from tests.models.smol import build_test_model

pytest_plugins = ["tests.support.hub"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_model():
    return build_test_model()


@pytest.fixture(autouse=True)
def no_settings_of_the_developer(monkeypatch, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for kind in ("CONFIG", "STATE", "DATA", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in [name for name in os.environ if name.startswith("REPOFILL_")]:
        if name != "REPOFILL_THREADS":
            monkeypatch.delenv(name)
