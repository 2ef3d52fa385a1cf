"""A platform's package in real code-server, on a machine with no Python and no repofill."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.editors import vscode as driver
from tests.editors.machine import CHECKOUT, COMPLETED, SUGGESTED, TYPED, Machine
from tests.support.waiting import wait_for


@pytest.fixture
def vscode(package, tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    # What code-server's own launcher needs.
    for name in ("dirname", "readlink", "uname"):
        (machine.programs / name).symlink_to(shutil.which(name))
    machine.environment["PATH"] = str(machine.programs)
    monkeypatch.setattr(driver, "_PACKAGE", package)
    with driver.running_vscode(machine) as window:
        try:
            yield window
        finally:
            window.screenshot("platform-package")


def test_installing_it_and_choosing_a_model_file_gives_ghost_text(vscode, test_model):
    machine = vscode.machine
    # The default model can't be downloaded, which only a running server can say.
    vscode.wait_for_status("model failed")
    vscode.run("repofill: Choose a Model")
    expect(vscode.picker).to_contain_text("MB to download")
    vscode.pick("A GGUF file…")
    # Listing the first folder would overwrite what was typed.
    wait_for(lambda: "".join(vscode.rows()).startswith(".."), vscode.rows)
    vscode.picker_input.fill(str(test_model))
    expect(vscode.picker_rows.filter(has_text=test_model.name)).to_be_visible()
    expect(vscode.picker_input).to_have_value(str(test_model))
    vscode.press("Enter")
    expect(vscode.status).to_have_attribute("aria-label", re.compile(f"{test_model.name}: "))

    vscode.fill_editor(f"{CHECKOUT}    ‸\n")
    vscode.type(TYPED)
    vscode.wait_for_ghost_text(SUGGESTED)
    vscode.press("Tab")
    assert vscode.saved() == COMPLETED

    # Another server is used only once the setting names it.
    machine.install_scripted_server()
    vscode.restart()
    wait_for(lambda: "starting" in vscode.status.text_content())
    expect(vscode.status).to_have_attribute("aria-label", re.compile(f"{test_model.name}: "))
    assert not machine.received("initialized")
    vscode.set_user_settings({"serverPath": str(machine.programs / "repofill")})
    wait_for(lambda: machine.received("initialized"))
