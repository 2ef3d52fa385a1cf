"""The toggles, and the status of a file, in real code-server with the real server."""

import pytest
from playwright.sync_api import expect

from tests.editors.vscode import TOGGLE_KEY, start_real, start_scripted
from tests.support.vllm import MockVllm
from tests.support.waiting import wait_for


@pytest.fixture
def config(vscode):
    file = vscode.machine.home / ".config/repofill/config.toml"
    file.parent.mkdir(parents=True, exist_ok=True)
    yield file
    file.unlink(missing_ok=True)


def toggle(vscode, where, settings):
    vscode.run(f"repofill: Toggle {where}")
    wait_for(lambda: vscode.user_settings() == settings, vscode.user_settings)
    expect(vscode.page.locator(".statusbar")).to_contain_text("Suggestions: switched")


def test_toggle_everywhere_switches_off_where_the_file_is_off_already(vscode, config):
    secret = vscode.machine.project / "production.env"
    secret.write_text("A=1\n")
    start_real(vscode)
    vscode.open(secret.name, 1, 1)
    vscode.wait_for_tooltip("hold secrets")
    toggle(vscode, "Everywhere", {"enabled": False})
    vscode.wait_for_tooltip("in your settings")
    toggle(vscode, "Everywhere", {})
    vscode.wait_for_tooltip("hold secrets")
    vscode.run("View: Close Editor")
    vscode.wait_for_status("no model")

    toggle(vscode, "for This Language", {"enabled": {"python": False}})
    vscode.wait_for_status("off")
    toggle(vscode, "Everywhere", {"enabled": {"python": False, "*": False}})
    toggle(vscode, "Everywhere", {"enabled": {"python": False}})
    toggle(vscode, "for This Language", {})

    config.write_text("enabled = { python = false }\n")
    # Only a change in the editor makes it ask about the file again.
    vscode.fill_editor("x‸")
    vscode.wait_for_tooltip(config.name)
    toggle(vscode, "Everywhere", {"enabled": False})
    # VS Code may miss a change to its settings file just after it has written it.
    toggle(vscode, "Everywhere", {})


def test_snoozed_it_asks_only_by_hand_until_it_is_woken(vscode):
    start_scripted(vscode, {"x = ": ["total", 0], "y = ": ["other", 0]})
    vscode.fill_editor("‸")
    vscode.run("repofill: Snooze or Wake")
    vscode.wait_for_status("snoozed")
    before = len(vscode.machine.received("textDocument/inlineCompletion"))
    vscode.type("x = ")
    vscode.run("repofill: Suggest Now")
    vscode.wait_for_ghost_text("total")
    asked = vscode.machine.received("textDocument/inlineCompletion")
    assert asked[before]["context"]["triggerKind"] == 1
    vscode.run("repofill: Snooze or Wake")
    expect(vscode.page.locator(".statusbar")).not_to_contain_text("snoozed")
    vscode.type("\ny = ")
    vscode.wait_for_ghost_text("other")


def test_two_toggles_at_once_switch_off_and_on_again(vscode):
    start_real(vscode)
    bar = vscode.page.locator(".statusbar")
    expect(bar).not_to_contain_text("switched")
    vscode.press(TOGGLE_KEY, TOGGLE_KEY)
    expect(bar).to_contain_text("switched on everywhere")
    assert vscode.user_settings() == {}


def test_the_log_is_no_language(vscode):
    start_real(vscode)
    vscode.run("repofill: Open the Log")
    vscode.page.locator(".panel .monaco-editor").click()
    expect(vscode.page.locator(".panel .monaco-editor.focused")).to_be_visible()
    vscode.run("repofill: Toggle for This Language")
    expect(vscode.messages).to_contain_text("click in a file first")
    assert vscode.user_settings() == {}
    vscode.run("View: Toggle Panel Visibility")


def test_a_toggle_that_cannot_switch_on_leads_to_the_file_that_says_off(vscode, config):
    start_real(vscode)
    config.write_text("max_tokens = 50\nenabled = false\n")
    vscode.set_user_settings({"enabled": False})
    vscode.wait_for_tooltip("in your settings")
    # The first takes the editor's own "off" back, and the others have nothing left to change.
    for where in ("Everywhere", "Everywhere", "for This Language"):
        vscode.run(f"repofill: Toggle {where}")
        vscode.click("Open the Setting", config.name)
        expect(vscode.tab).to_contain_text(config.name)
        expect(vscode.position).to_have_text("Ln 2, Col 1")
        assert vscode.user_settings() == {}
        vscode.run("View: Close Editor")
        expect(vscode.tab).to_contain_text("checkout.py")


def test_the_status_says_why_a_file_is_not_sent(vscode):
    (vscode.machine.project / "customers.csv").write_text("name,city\nAda,London\n")
    with MockVllm() as remote:
        vscode.machine.install_server(remote.url)
        vscode.restart()
        vscode.wait_for_tooltip(remote.url)
        vscode.open("customers.csv", 1, 1)
        vscode.wait_for_status("not sent")
        vscode.wait_for_tooltip("This file is not sent")
        vscode.screenshot("not-sent")
        vscode.run("View: Close Editor")
        vscode.wait_for_status("")
