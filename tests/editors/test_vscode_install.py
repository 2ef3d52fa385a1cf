"""Installing the server in real code-server, with real pip and a small clone."""

import contextlib
import json
import os
import signal
import sys

import psutil
import pytest
from playwright.sync_api import expect

from tests.editors import scripted_server
from tests.editors.machine import Machine
from tests.editors.vscode import running_vscode
from tests.server.installer.environments import SmallClone, version_of
from tests.support.processes import wait_until_gone
from tests.support.waiting import wait_for

MAKE_ENVIRONMENT = "import sys, venv; venv.create(sys.argv[-1], symlinks=True)"


def machine_with_first_release(folder):
    """The first release of the extension has installed its server."""
    machine = Machine(folder)
    machine.install_scripted_server()
    (machine.programs / "repofill").unlink()
    machine.add_program("uv", sys.executable, "-c", MAKE_ENVIRONMENT)
    server = [scripted_server.__file__, machine.home.parent / "script.json"]
    machine.clone = SmallClone(machine.home, server)
    machine.environment |= machine.clone.variables
    machine.root = machine.home / "data/User/globalStorage/repofill.repofill/server"
    machine.clone.release("1")
    machine.clone.install_as_released(machine.root)
    return machine


@pytest.fixture(scope="module")
def open_window():
    @contextlib.contextmanager
    def open_window(folder):
        with running_vscode(machine_with_first_release(folder)) as vscode:
            vscode.wait_for_status("")
            yield vscode
            vscode.machine.clone.stop_waiting()

    return open_window


def confirmation(vscode, source):
    """The box that asks for the source is open, or about to."""
    expect(vscode.picker).to_contain_text("install the server from")
    vscode.picker_input.fill(source)
    vscode.press("Enter")
    return vscode.page.get_by_role("dialog").filter(has_text="Install the repofill server?")


def install(vscode, version, fault=None):
    vscode.machine.clone.release(version, fault)
    vscode.run("repofill: Install the Server")
    confirm(vscode)
    vscode.wait_for_status("installing")


def confirm(vscode):
    source = str(vscode.machine.clone.folder)
    confirmation(vscode, source).get_by_role("button", name="Run").click()


def installed(machine):
    """The version that runs, and the builds."""
    builds = sorted(each.name for each in machine.root.glob("build-*"))
    return version_of(machine.root / "bin/repofill"), builds


def runner_of(machine):
    [file] = machine.root.glob("job-*/pid")
    return psutil.Process(int(file.read_text()))


def test_a_source_is_taken_as_it_is_pasted_but_never_by_name(vscode):
    clone = str(vscode.machine.clone.folder)
    for typed, source in [
        ("git@example.com:ada/repofill.git", "git+ssh://git@example.com/ada/repofill.git"),
        (json.dumps(clone), clone),
        (clone.replace(" ", "\\ "), clone),
    ]:
        vscode.run("repofill: Install the Server")
        expect(vscode.picker).to_contain_text("install the server from")
        vscode.picker_input.fill("repofill")
        expect(vscode.picker).to_contain_text("Give the full path")
        dialog = confirmation(vscode, typed)
        expect(dialog).to_contain_text(f"--no-deps {source}")
        vscode.screenshot("install")
        dialog.get_by_role("button", name="Cancel").click()


def test_a_failed_install_leaves_the_server_and_cancel_ends_all_of_the_next(vscode):
    machine = vscode.machine
    before = installed(machine)
    install(vscode, "2", "fails")
    vscode.wait_for_failure("installing the server failed")
    vscode.screenshot("install-failed")
    assert installed(machine) == before
    wait_for(lambda: "This clone does not build" in vscode.log())

    machine.clone.release("2", "waits")
    vscode.click("Try Again", "failed")
    confirm(vscode)
    machine.clone.waiting_compiler()
    vscode.wait_for_status("installing")
    vscode.screenshot("installing")
    runner = runner_of(machine)
    processes = [runner, *runner.children(recursive=True)]
    vscode.click("Cancel", "installing the server")
    vscode.wait_for_status("")
    wait_until_gone(processes)
    assert installed(machine) == before
    expect(vscode.messages).to_have_count(0)


def test_an_install_that_is_killed_is_told_of_and_cleared_away(vscode):
    machine = vscode.machine
    before = installed(machine)
    install(vscode, "2", "waits")
    compiler = machine.clone.waiting_compiler()
    runner_of(machine).kill()
    os.killpg(os.getpgid(compiler.pid), signal.SIGKILL)
    vscode.wait_for_failure("was interrupted")
    wait_for(lambda: installed(machine) == before)


def test_one_install_runs_through_a_reload_and_in_every_window(vscode):
    machine = vscode.machine
    install(vscode, "2", "waits")
    machine.clone.waiting_compiler()
    runner = runner_of(machine)
    with vscode.page.expect_navigation():
        vscode.run("Developer: Reload Window")
    vscode.wait_for_status("installing")
    with vscode.second_window() as other:
        other.wait_for_status("installing")
        other.run("repofill: Install the Server")
        expect(other.messages.filter(has_text="already running")).to_be_visible()
        assert (runner_of(machine), installed(machine)[0]) == (runner, "1")

        starts = len(machine.received("initialized"))
        machine.clone.stop_waiting()
        wait_for(lambda: len(machine.received("initialized")) >= starts + 2, vscode.log)
        other.wait_for_status("")
    vscode.wait_for_status("")
    version, [build] = installed(machine)
    assert (version, vscode.user_settings()) == ("2", {})
    [engine] = machine.root.glob(f"{build}/lib/*/site-packages/llama_cpp/__init__.py")
    assert engine.read_text().endswith("# for a GPU")
    # No server runs from the first release's environment any more.
    wait_for(lambda: not (machine.root / "lib").exists(), vscode.log)
