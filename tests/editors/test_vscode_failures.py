"""A failure's message in real code-server: its buttons work, and it ends with the failure."""

import psutil
from playwright.sync_api import expect

from benchmarks.install import wheel_index
from repofill.installer.engine import INDEX_VARIABLE
from tests.editors.machine import CHECKOUT
from tests.editors.vscode import start_real
from tests.server.installer.environments import OFFLINE, Environment, real_wheel
from tests.support.vllm import MockVllm
from tests.support.waiting import wait_for


def kill(word):
    """The one process of this test's whose command has it."""

    def has_word(process):
        try:
            return word in process.cmdline()
        except psutil.NoSuchProcess:
            return False

    [process] = filter(has_word, psutil.Process().children(recursive=True))
    process.kill()


def test_a_server_that_works_again_takes_its_message_back(vscode):
    machine = vscode.machine
    machine.add_program("repofill", "false")
    vscode.run("repofill: Restart the Server")
    vscode.wait_for_failure("did not start")
    expect(vscode.messages).to_have_count(1)
    vscode.screenshot("did-not-start")

    machine.install_server()
    vscode.run("repofill: Restart the Server")
    vscode.wait_for_status("no model")
    expect(vscode.messages).to_have_count(0)

    # It has only just failed, so it isn't started again by itself.
    kill("serve")
    wait_for(lambda: "no model" not in vscode.status.text_content())
    vscode.wait_for_failure("the server stopped")
    vscode.run("repofill: Restart the Server")
    vscode.wait_for_status("no model")
    expect(vscode.messages).to_have_count(0)


def test_each_outage_is_a_failure_that_ends_with_it(vscode):
    with MockVllm() as remote:
        vscode.machine.install_server(remote.url)
        vscode.restart()
        vscode.wait_for_tooltip(remote.url)
        for name in ("first", "second"):
            vscode.fill_editor(f"{CHECKOUT}    ‸\n")
            remote.fault = 503
            vscode.type(f"{name} = ")
            vscode.wait_for_status("model failed")
            vscode.wait_for_failure(remote.url)
            expect(vscode.messages.get_by_role("button", name="Choose a Model")).to_be_visible()
            vscode.screenshot("outage")
            remote.fault = None
            vscode.wait_for_status("")
            expect(vscode.messages).to_have_count(0)


def test_a_local_model_that_fails_twice_is_told_of_twice(vscode, test_model):
    start_real(vscode)
    vscode.set_user_settings({"model": str(test_model)})
    for _ in range(2):
        vscode.wait_for_tooltip(f"{test_model.name}: ")
        expect(vscode.messages).to_have_count(0)
        kill("repofill.model.worker")
        vscode.wait_for_failure("process was killed")


def test_buttons_check_the_installation_and_install_llama_cpp(vscode, tmp_path, test_model):
    Environment(tmp_path)
    with wheel_index(real_wheel(tmp_path / "wheel")) as (url, _):
        variables = [f"{name}={value}" for name, value in (OFFLINE | {INDEX_VARIABLE: url}).items()]
        python = tmp_path / "venv/bin/python"
        vscode.machine.add_program("repofill", "env", *variables, python, "-P", "-m", "repofill")
        vscode.set_user_settings({"model": str(test_model)})
        vscode.restart()
        vscode.wait_for_failure(f"{python} -P -m repofill engine install")
        vscode.screenshot("without-engine")

        vscode.status.click()
        vscode.pick("Check the installation")
        expect(vscode.page.locator(".panel .view-lines")).to_contain_text("is not installed")
        vscode.screenshot("doctor")

        vscode.click("Install llama.cpp", "is not installed")
        vscode.page.get_by_role("dialog").get_by_role("button", name="Run").click()
        vscode.wait_for_status("installing")
        vscode.wait_for_tooltip(f"{test_model.name}: ")
    expect(vscode.messages).to_have_count(0)
    vscode.run("View: Toggle Panel Visibility")
