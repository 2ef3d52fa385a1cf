"""What `repofill setup neovim` prints, and the plugin, in real Neovim."""

import contextlib

import pytest

from tests.editors.machine import (
    COMPLETED,
    FAULTS,
    FIX_SUBJECT,
    FIXED,
    MISTAKEN,
    MISTAKEN_LINE,
    STALE_FIX,
    SUGGESTED,
    TYPED,
)
from tests.editors.neovim import (
    AUTO_CLOSE,
    MENU_THAT_WAITS,
    Neovim,
    plugin_configuration,
    setup_configuration,
)
from tests.support.waiting import wait_for


@pytest.fixture(params=[setup_configuration, plugin_configuration], ids=["setup", "plugin"])
def start(request, machine):
    with contextlib.ExitStack() as stack:
        yield lambda file, more="": stack.enter_context(
            contextlib.closing(Neovim(machine, request.param() + more, file))
        )


@pytest.fixture
def check(machine, start):
    def check(before, *, server_says, replacing=0, typed, becomes, configuration=""):
        """The typed keys and Tab come in one burst, sooner than any new answer can."""
        head = before.partition("‸")[0]
        machine.install_scripted_server({head: [server_says, replacing]})
        machine.checkout.write_bytes(before.replace("‸", "").encode())
        neovim = start(machine.checkout, configuration)
        neovim.wait_until_attached()
        neovim.type(f"i{'<Right>' * len(head)}")
        neovim.wait_for_ghost_text(server_says[:2])
        neovim.type(f"{typed}<Tab>")
        neovim.saved()
        neovim.type("‸")
        assert neovim.saved() == becomes

    return check


def test_a_call_that_only_another_file_explains(machine, start, test_model):
    machine.install_server(test_model)
    neovim = start(machine.checkout)
    neovim.wait_until_ready("index", "model")

    neovim.type(f"Go{TYPED}")
    neovim.wait_for_ghost_text(SUGGESTED)
    neovim.type("<Tab>")

    assert neovim.saved() == COMPLETED
    assert neovim.messages() == []


def test_a_mistake_that_a_commit_fixed_in_another_file(machine, start):
    machine.install_server()
    machine.commit_a_fix()
    machine.checkout.write_text(MISTAKEN)
    neovim = start(machine.checkout, MENU_THAT_WAITS)
    neovim.wait_until_ready("index")

    def list_actions(line):
        neovim.api.exec_lua("_G.menu = nil")
        neovim.type(f"{line}Ggra")
        titles = wait_for(lambda: neovim.lua("_G.menu and _G.menu.titles"), neovim.messages)
        assert FIX_SUBJECT in titles[0]

    # Neovim itself checks no version of a buffer that had not been changed yet.
    list_actions(MISTAKEN_LINE)
    neovim.api.current.buffer.append("# New", 0)
    neovim.lua("_G.menu.choose_first()")
    [message] = wait_for(neovim.messages)
    assert STALE_FIX in message
    assert neovim.saved() == f"# New\n{MISTAKEN}"

    list_actions(MISTAKEN_LINE + 1)
    neovim.lua("_G.menu.choose_first()")
    wait_for(lambda: neovim.lua("vim.bo.modified"), neovim.messages)
    assert neovim.saved() == f"# New\n{FIXED}"


def test_typing_through_a_real_suggestion_with_auto_closed_brackets(machine, start):
    machine.install_server()
    neovim = start(machine.checkout, AUTO_CLOSE)
    neovim.wait_until_ready("index")
    neovim.type(f"Go{TYPED}{SUGGESTED[:-1]}<End><CR>shipping = quote_shipping(")
    neovim.wait_for_ghost_text("subtotal, address")
    neovim.type("subt<Tab>")
    line = "    shipping = quote_shipping(subtotal, address.country_code)\n"
    assert neovim.saved() == COMPLETED + line


def test_typing_through_and_accepting_at_once(check, machine):
    check("x = ‸\n", server_says="total + 1", typed="tot", becomes="x = total + 1‸\n")
    assert wait_for(lambda: machine.received("workspace/executeCommand"))


def test_a_bracket_that_was_auto_closed_meanwhile_is_not_doubled(check):
    check(
        "f(‸)\n",
        server_says="g(x[0])",
        typed="g(x[",
        becomes="f(g(x[0])‸)\n",
        configuration=AUTO_CLOSE,
    )


def test_the_outer_bracket_stays_without_auto_closing(check):
    check("f(‸)\n", server_says="g(x)", typed="g(", becomes="f(g(x)‸)\n")


def test_a_suggestion_that_goes_past_the_closing_bracket(check):
    check("if f(‸)\n", server_says="abc):", replacing=1, typed="ab", becomes="if f(abc):‸\n")


def test_code_after_the_cursor_stays(check):
    check("f(‸, last)\n", server_says="first", typed="fi", becomes="f(first‸, last)\n")


@pytest.mark.parametrize("end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_several_lines(check, end):
    check(
        f"def f(‸){end}# end{end}",
        server_says="first):\n    return first",
        replacing=1,
        typed="fir",
        becomes=f"def f(first):{end}    return first‸{end}# end{end}",
    )


def test_text_that_is_not_ascii(check):
    check(
        'é = f("😀", ‸)\n',
        server_says='"日本語😀") + ü',
        replacing=1,
        typed='"日',
        becomes='é = f("😀", "日本語😀") + ü‸\n',
    )


@pytest.mark.parametrize(("typed", "line"), [("tax", "x = tax"), ("<BS>", "x =")])
def test_a_suggestion_that_the_typing_has_left_is_not_accepted(machine, start, typed, line):
    machine.install_scripted_server({"x = ": ["total", 0]})
    machine.checkout.write_text("")
    neovim = start(machine.checkout)
    neovim.wait_until_attached()
    neovim.type("ix = ")
    neovim.wait_for_ghost_text("total")
    neovim.type(f"{typed}<Tab>")
    assert neovim.saved().rstrip() == line


def test_accepting_while_the_completion_menu_is_open(machine, start):
    machine.install_scripted_server({"x = to": ["tal + 1", 0]})
    machine.checkout.write_text("top, total = 1, 2\n")
    neovim = start(machine.checkout, 'vim.o.completeopt = "menuone,noselect"')
    neovim.wait_until_attached()
    neovim.type("ox = to<C-n>")
    neovim.wait_for_ghost_text("tal + 1")
    assert neovim.lua("vim.fn.pumvisible()")
    neovim.type("<Tab>")
    neovim.saved()
    neovim.type("0<Esc>")
    assert neovim.saved() == "top, total = 1, 2\nx = total + 10\n"


def test_tab_indents_when_nothing_is_suggested(machine, start):
    machine.install_scripted_server()
    machine.checkout.write_text("")
    neovim = start(machine.checkout)
    neovim.wait_until_attached()
    neovim.type("i<Tab>x")
    assert neovim.saved() == "    x\n"


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_one_message(machine, start, fault):
    remedy = machine.install_faulty_server(fault)
    neovim = start(machine.checkout)
    neovim.type("Gox = 1")
    wait_for(neovim.messages)
    neovim.type(f"<Esc>:edit shop/cart.py<CR>Go{TYPED}")
    neovim.lua("vim.wait(400)")
    [message] = neovim.messages()
    assert remedy in message
