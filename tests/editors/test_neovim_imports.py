"""Imports that come with a suggestion, in real Neovim."""

from contextlib import closing

import pytest

from tests.editors.machine import IMPORTED, NEEDS_IMPORT
from tests.editors.neovim import Neovim, plugin_configuration
from tests.support.waiting import wait_for


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_accepting_adds_the_import_and_one_undo_takes_both_back(machine, newline):
    machine.install_server()
    machine.write_reminder()
    machine.checkout.write_text(f"{NEEDS_IMPORT}\n", "utf-8", newline=newline)
    before = machine.checkout.read_bytes()
    with closing(Neovim(machine, plugin_configuration(), machine.checkout)) as neovim:
        neovim.wait_until_attached()
        neovim.wait_until_ready("index")
        neovim.type("GAr")
        neovim.wait_for_ghost_text("eminder(1)")
        neovim.type("<Tab>")
        wait_for(lambda: "from shop.mail import send_reminder" in neovim.api.current.buffer[:])
        neovim.type("  # on<Esc>")
        neovim.api.command("write")
        expected = IMPORTED.replace("(1)", "(1)  # on").replace("\n", newline)
        assert machine.checkout.read_bytes() == expected.encode()
        neovim.type("u")
        neovim.api.command("write")
        assert machine.checkout.read_bytes() == before
