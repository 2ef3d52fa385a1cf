"""The `offload` setting, and what happens on machines with a GPU."""

import pytest

from repofill.cli.options import given_settings
from repofill.settings import load_settings


def test_offload_is_switched_off_by_a_flag_a_variable_or_the_editor(monkeypatch):
    assert load_settings(None, {}, "The editor").settings.offload == "auto"
    for given in (given_settings({"offload": "false"}), {"offload": False}):
        assert load_settings(None, given, "The user").settings.offload is False
    monkeypatch.setenv("REPOFILL_OFFLOAD", "false")
    assert load_settings(None, {}, "The editor").settings.offload is False


@pytest.mark.parametrize("value", [True, "cuda"])
def test_other_values_of_offload_are_named(value):
    [problem] = load_settings(None, {"offload": value}, "The editor").problems
    assert "`offload` should be auto, or false" in problem


def test_a_repository_cannot_set_offload(tmp_path):
    (tmp_path / ".repofill.toml").write_text("offload = false")
    loaded = load_settings(tmp_path, {}, "The editor")
    assert loaded.settings.offload == "auto"
    assert "a repository can't set `offload`" in loaded.problems[0]
