"""What `repofill setup helix` prints, in real Helix."""

import contextlib
import re
import subprocess
import time
import tomllib

import pytest

from tests.editors.machine import (
    COMPLETED,
    FAULTS,
    FIX_SUBJECT,
    FIXED,
    MISTAKEN,
    MISTAKEN_LINE,
    SUGGESTED,
    TYPED,
    find_editor,
    printed_configuration,
)
from tests.editors.refactorings import APPLY_SWAP, SWAP
from tests.editors.terminal import Terminal
from tests.support.waiting import wait_for


@pytest.fixture
def helix(machine):
    folder = machine.home / ".config" / "helix"
    folder.mkdir(parents=True)
    (folder / "languages.toml").write_text(printed_configuration("helix"))
    return find_editor("hx")


def list_actions(terminal, answer):
    """Gives the screen once it shows the answer, or that the server has not started yet."""
    terminal.type(" ")
    terminal.wait_for_text("Space")
    terminal.type("a")
    return wait_for(lambda: re.search(f"{answer}|No configured", terminal.screen())).string


def test_a_menu_item_that_only_another_file_explains(machine, helix, test_model):
    machine.install_server(test_model)
    with contextlib.closing(Terminal(machine, helix, "shop/checkout.py")) as terminal:
        terminal.wait_for_text("amount_due")
        terminal.type(f"geo{TYPED}")

        def is_offered():
            terminal.press("C-x")
            time.sleep(0.4)
            return SUGGESTED in terminal.screen()

        wait_for(is_offered, terminal.screen)
        terminal.press("Tab", "Enter")
        terminal.wait_for_text(TYPED + SUGGESTED)
        terminal.press("Escape")
        terminal.wait_for_text("NOR")
        terminal.type(":write\r")
        terminal.wait_for_text("written")
    assert machine.checkout.read_text() == COMPLETED


def test_a_mistake_that_a_commit_fixed_in_another_file(machine, helix):
    machine.install_server()
    machine.commit_a_fix()
    machine.checkout.write_text(MISTAKEN)
    place = f"shop/checkout.py:{MISTAKEN_LINE}"
    with contextlib.closing(Terminal(machine, helix, place)) as terminal:
        terminal.wait_for_text("amount_due")
        wait_for(lambda: FIX_SUBJECT in list_actions(terminal, FIX_SUBJECT), terminal.screen)
        terminal.press("Enter")
        terminal.wait_for_text("destination.country_code")
        terminal.type(":write\r")
        terminal.wait_for_text("written")
    assert machine.checkout.read_text() == FIXED


def test_applying_at_all_places_reaches_a_closed_file(machine, helix):
    machine.install_server()
    SWAP.write(machine)
    with contextlib.closing(Terminal(machine, helix, "shop/levies.py:1:10")) as terminal:
        terminal.wait_for_text("def levy")
        wait_for(lambda: "No code actions" in list_actions(terminal, "No code"), terminal.screen)
        terminal.type("mi(crate, net")
        terminal.wait_for_text("rate, net")
        terminal.press("Escape")
        terminal.wait_for_text("NOR")
        wait_for(lambda: APPLY_SWAP in list_actions(terminal, "Next edit|No code"), terminal.screen)
        terminal.press("Down", "Enter")
        terminal.wait_for_text("Left to do by hand: shop/levies.py:6, shop/tolls.py:4")
        terminal.type(":write-all\r")
        wait_for(lambda: SWAP.on_disk(machine) == SWAP.finished(), terminal.screen)


@pytest.mark.parametrize("fault", [fault for fault in FAULTS if fault != "no server"])
def test_a_fault_shows_in_the_status_line(machine, helix, fault):
    remedy = machine.install_faulty_server(fault)
    with contextlib.closing(Terminal(machine, helix, "shop/checkout.py")) as terminal:
        terminal.wait_for_text(remedy)
        # It must outlast the end of indexing.
        time.sleep(0.5)
        assert remedy in terminal.screen()


def test_every_language_keeps_its_own_servers(machine, helix):
    def servers(language, home):
        environment = machine.environment | {"XDG_CONFIG_HOME": str(home)}
        report = subprocess.check_output([helix, "--health", language], env=environment, text=True)
        return re.findall(r"[✘✓]\S* ([\w-]+):", report.partition("debug adapter")[0])

    configured = [
        each["name"] for each in tomllib.loads(printed_configuration("helix"))["language"]
    ]
    assert {"yaml", "html", "css", "sql", "markdown"} < set(configured)
    for language in configured:
        own = servers(language, machine.project)
        assert servers(language, machine.home / ".config") == [*own, "repofill"]


def test_a_missing_server_shows_in_the_health_report(machine, helix):
    command = [helix, "--health", "python"]
    report = subprocess.check_output(command, env=machine.environment, encoding="utf-8")
    assert "'repofill' not found" in report
