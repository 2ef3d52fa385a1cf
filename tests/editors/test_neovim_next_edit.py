"""The next edit in real Neovim, with the plugin."""

import contextlib
import random

import pytest

from tests.editors.neovim import MENU_THAT_WAITS, Neovim, plugin_configuration
from tests.editors.refactorings import (
    APPLY_SWAP,
    CALL_SHAPE,
    FIRST_SWAP,
    NEW_FIELD,
    RENAME,
    SEARCHING,
    SECOND_SWAP,
    SPREAD,
    SWAP,
    THE_END,
    tab_through,
)
from tests.editors.scripted_server import EDIT_ACCEPTED, EDIT_DISMISSED
from tests.support.waiting import wait_for

TEXT = 'a = 1\nb = "😀" + old\n'
DIFF = ("-old", "+new")
# Longer than the pause before a request.
LINGER = "vim.wait(400)"


@pytest.fixture
def start(machine):
    with contextlib.ExitStack() as stack:

        def start(file, more=""):
            neovim = Neovim(machine, plugin_configuration() + more, file)
            stack.callback(neovim.close)
            neovim.wait_until_attached()
            return neovim

        yield start


@pytest.fixture
def scripted(machine, start):
    def scripted(text=TEXT, old="old", new="new", file="checkout.py", answers=None, more=""):
        machine.install_scripted_server(answers, edits=[(file, old, new)])
        machine.checkout.write_bytes(text.encode())
        return start(machine.checkout, more)

    return scripted


@pytest.mark.parametrize("leave", ["", "<Esc>"], ids=["Insert mode", "Normal mode"])
def test_a_rename_is_finished_with_tab_alone(machine, start, leave):
    machine.install_server(shows_every_guess=False)
    RENAME.write(machine)
    neovim = start(machine.checkout.with_name("basket.py"))
    neovim.wait_until_ready("index")
    neovim.type(f"5Gf(i_cents{leave}")
    tab_through(neovim, lambda: neovim.type("<Tab>"), edits=5)
    neovim.wait_for_next_edit(THE_END)
    neovim.type("<Tab><Tab>")
    neovim.wait_for_next_edit()
    neovim.api.command("wall")
    assert RENAME.on_disk(machine) == RENAME.finished()


def test_a_new_field_is_carried_through_with_tab_alone(machine, start):
    machine.install_server(shows_every_guess=False)
    NEW_FIELD.write(machine)
    neovim = start(machine.checkout.with_name("buyer.py"))
    neovim.wait_until_ready("index")
    neovim.type("3Gophone: str")
    tab_through(neovim, lambda: neovim.type("<Tab>"), edits=4)
    neovim.wait_for_next_edit(THE_END)
    neovim.api.command("wall")
    assert NEW_FIELD.on_disk(machine) == NEW_FIELD.finished()
    assert NEW_FIELD.type_errors(machine) == ""


# A language server that finds fault with each `size()` once it returns text, and can fix the first.
CHECKER = """
local function range(line, first, last)
  return { start = { line = line, character = first }, ["end"] = { line = line, character = last } }
end
local function answer(method, params)
  if method ~= "textDocument/codeAction" then
    return { capabilities = { textDocumentSync = 1, codeActionProvider = true } }
  end
  local edits = { { range = params.range, newText = "int(size())" } }
  local action = { title = "Convert", edit = { changes = { [params.textDocument.uri] = edits } } }
  return { params.range.start.line == 3 and action or nil }
end
local function errors_in(text)
  local first = not text:find("int") and { range = range(3, 11, 17), message = "a is text" } or nil
  return text:find('"1"') and { { range = range(4, 4, 10), message = "b is text" }, first } or {}
end
vim.lsp.config("checker", { filetypes = { "python" }, cmd = function(dispatchers)
  return {
    request = function(method, params, reply)
      vim.schedule_wrap(reply)(nil, answer(method, params))
      return true, 1
    end,
    notify = function(method, params)
      if method == "textDocument/didChange" then
        local found = errors_in(params.contentChanges[1].text)
        local report = { uri = params.textDocument.uri, diagnostics = found }
        vim.schedule_wrap(dispatchers.notification)("textDocument/publishDiagnostics", report)
      end
    end,
    is_closing = function() return false end,
    terminate = function() end,
  }
end })
vim.lsp.enable("checker")
"""


def test_another_servers_errors_are_places_to_go_and_its_clear_fix_is_offered(machine, start):
    machine.install_server(shows_every_guess=False)
    machine.checkout.write_text('def size():\n    return 1\n\na = "😀", -size()\nb = size() + 1\n')
    neovim = start(machine.checkout, CHECKER)
    neovim.wait_until_ready("index")
    # By now the checker would have reported any old errors.
    neovim.lua("vim.wait(3100)")
    neovim.type('2G$s"1"<Esc>')
    wait_for(lambda: "+int(" in neovim.next_edit(), neovim.next_edit)
    tab_through(neovim, lambda: neovim.type("<Tab>"), edits=1)
    neovim.wait_for_next_edit("Tab goes here to edit by hand (1 left)")
    assert neovim.api.current.line == 'a = "😀", -int(size())'


def test_a_name_that_looks_half_typed_is_offered_once_the_cursor_has_left(machine, start):
    machine.install_server(shows_every_guess=False)
    machine.checkout.write_text("game_state = 1\nprint(game_state)\n")
    neovim = start(machine.checkout)
    neovim.wait_until_ready("index")
    neovim.type("fscw")
    neovim.lua(LINGER)
    neovim.lua(LINGER)
    assert neovim.next_edit() == set()
    neovim.type("<Down>")
    neovim.wait_for_next_edit("-game_state", "+game_", "Tab accepts (1 left)")


def test_a_change_of_a_call_is_repeated_with_crlf_and_emoji(machine, start):
    machine.install_server(shows_every_guess=False)
    CALL_SHAPE.write(machine)
    neovim = start(machine.checkout.with_name("alerts.py"))
    neovim.wait_until_ready("index")
    for line in (2, 3):
        neovim.type(f"{line}G$T ito=<Esc>")
        neovim.lua(LINGER)
    tab_through(neovim, lambda: neovim.type("<Tab>"), edits=5)
    neovim.wait_for_next_edit(THE_END)
    neovim.api.command("wall")
    assert CALL_SHAPE.on_disk(machine) == CALL_SHAPE.finished()


@pytest.fixture
def swapped(machine, start):
    machine.install_server(shows_every_guess=False)
    SWAP.write(machine)
    neovim = start(machine.checkout.with_name("levies.py"), MENU_THAT_WAITS)
    neovim.wait_until_ready("index")
    neovim.type("f(ci(rate, net<Esc>")
    neovim.wait_for_next_edit(*FIRST_SWAP, "Tab goes here (5 left)")
    return neovim


def test_leaving_the_line_undoing_skipping_and_dismissing_lose_nothing(swapped):
    for keys, *drawn in [
        ("j", *FIRST_SWAP, "Tab goes here (5 left)"),
        ("5G", *SECOND_SWAP, "Tab accepts (5 left)"),
        ("<Tab>", *FIRST_SWAP, "Tab goes here (4 left)"),
        ("u", *FIRST_SWAP, "Tab goes here (4 left)"),
        ("<M-m>", "Tab goes to tolls.py:3 (3 left)"),
        ("<Esc>",),
        ("<M-r>", *SECOND_SWAP, "Tab accepts (5 left)"),
        (":Repofill skip<CR>", *FIRST_SWAP, "Tab goes here (4 left)"),
    ]:
        swapped.type(keys)
        swapped.lua(LINGER)
        swapped.wait_for_next_edit(*drawn)


def test_applying_at_all_places_leads_on_to_those_left_to_the_user(machine, swapped):
    swapped.type("gra")
    assert wait_for(lambda: swapped.lua("_G.menu and _G.menu.titles"))[-1] == APPLY_SWAP
    swapped.lua("_G.menu.choose_last()")
    swapped.wait_for_next_edit("Tab goes here to edit by hand (2 left)")
    swapped.api.command("wall")
    assert SWAP.on_disk(machine) == SWAP.finished()

    onwards = "Tab goes to tolls.py:4 to edit by hand (1 left)"
    swapped.type("<Tab><Tab>")
    swapped.wait_for_next_edit(SPREAD, onwards)
    assert swapped.api.current.window.cursor == (6, len("third = "))
    swapped.type("$i[::-1]")
    swapped.lua(LINGER)
    swapped.type("<Esc>")
    swapped.wait_for_next_edit(SPREAD, onwards)
    swapped.type("<Tab>")
    swapped.wait_for_next_edit(SPREAD, THE_END)
    swapped.wait_for_next_edit(SPREAD)
    assert swapped.api.current.line == "fifth = levy(*pair)"
    swapped.type("<Esc>")
    swapped.wait_for_next_edit()


def test_tab_indents_in_the_indentation_unless_it_has_led_there(machine, scripted):
    neovim = scripted("a = 1\nold = 2\n")
    neovim.type("I")
    for _ in range(3):
        neovim.type("<Tab>")
        neovim.lua(LINGER)
        neovim.wait_for_next_edit(*DIFF)
    for key, label in [("<End>", "Tab goes here"), ("<Tab>", "Tab accepts")]:
        neovim.type(key)
        neovim.lua(LINGER)
        neovim.wait_for_next_edit(*DIFF, label)
    machine.install_scripted_server(searching=True)
    # The second comes before the server's answer.
    neovim.type("<Tab><Tab>")
    neovim.wait_for_next_edit(SEARCHING)
    machine.install_scripted_server()
    neovim.wait_for_next_edit(THE_END)
    neovim.wait_for_next_edit()
    assert neovim.saved() == f"{' ' * 12}a = 1\nnew = 2\n"
    neovim.type("<Tab>")
    assert neovim.saved().endswith("new  = 2\n")


def test_tab_goes_there_and_accepts_and_one_undo_takes_back_only_that(machine, scripted):
    neovim = scripted()
    neovim.type("A2")
    neovim.wait_for_next_edit(*DIFF, "Tab goes here")
    assert neovim.api.current.window.cursor == (1, 6)
    neovim.type("<Tab>3<BS>")
    neovim.wait_for_next_edit(*DIFF, "Tab accepts")
    neovim.type("<Tab>er<Esc>")
    assert neovim.saved() == 'a = 12\nb = "😀" + newer\n'
    assert wait_for(machine.executed) == [(EDIT_ACCEPTED, "old")]
    for ending in ("new", "old"):
        neovim.type("u")
        assert neovim.saved() == f'a = 12\nb = "😀" + {ending}\n'


@pytest.mark.parametrize(
    ("old", "new", "drawn"),
    [
        (" + old", "", ["- + old"]),
        ("old", "f(\r\n    1)", ['-b = "😀" + old', '+b = "😀" + f(', "+    1)"]),
        ("old\r\n", "old\r\nc = 3\r\n", ["+c = 3"]),
        ('1\r\nb = "😀"', "2", ['-1\nb = "😀"', "+2"]),
    ],
    ids=["deletion", "split line", "new last line", "joined lines"],
)
def test_edits_of_each_shape(scripted, old, new, drawn):
    text = TEXT.replace("\n", "\r\n")
    neovim = scripted(text, old, new)
    neovim.type("jrb")
    neovim.wait_for_next_edit(*drawn, "Tab accepts")
    neovim.type("<Tab>")
    assert neovim.saved() == text.replace(old, new)


def test_an_edit_out_of_sight_has_a_hint_and_the_jump_can_be_retraced(scripted):
    neovim = scripted("a\n" + "\n" * 98 + "old\n")
    neovim.type("rb")
    neovim.wait_for_next_edit(*DIFF, "Tab goes to line 100")
    neovim.type("<Tab>")
    neovim.wait_for_next_edit(*DIFF, "Tab accepts")
    for key, line in [("<C-o>", 1), ("<C-i>", 100)]:
        neovim.type(key)
        assert "old" in neovim.saved()
        assert neovim.api.current.window.cursor == (line, 0)


def test_a_file_that_is_not_open_is_shown_before_it_is_changed(machine, scripted):
    other = machine.checkout.with_name("other.py")
    other.write_text("x = 1\ny =  old\n")
    neovim = scripted("if a:\n", " old", "new", file=other.name, more="vim.o.hidden = false")
    # The automatic indent must not cost the other file its spaces.
    neovim.type("o<M-r>")
    neovim.wait_for_next_edit("Tab goes to other.py:2")
    neovim.type("<Tab><Tab>")
    neovim.wait_for_next_edit("- old", "+new", "Tab accepts")
    neovim.type("<Esc>")
    assert neovim.api.current.buffer[:] == ["x = 1", "y =  old"]
    neovim.type("<Tab>")
    assert neovim.api.current.buffer[:] == ["x = 1", "y = new"]


@pytest.mark.parametrize(
    ("keys", "executed"),
    [
        ("<Esc><Esc>", [(EDIT_DISMISSED, "old")]),
        ("<M-e>", [(EDIT_DISMISSED, "old")]),
        ("<Down><Down>", []),
        ("<Esc>:Repofill toggle<CR>", []),
        ("<Esc>:edit!<CR>", []),
    ],
)
def test_only_dismissing_tells_the_server(machine, scripted, keys, executed):
    neovim = scripted(f"{TEXT}c = 3\n")
    neovim.type("A2")
    neovim.wait_for_next_edit(*DIFF, "Tab goes here")
    neovim.type(keys)
    wait_for(lambda: len(machine.executed()) >= len(executed))
    neovim.lua(LINGER)
    assert neovim.next_edit() == set()
    assert not neovim.lua('require("repofill").is_visible()')
    assert machine.executed() == executed


def test_ghost_text_has_the_first_tab_and_does_not_interrupt_the_rest(scripted):
    neovim = scripted(answers={"a = 12": ["34", 0], 'b = "😀" + ': ["ghost", 0]})
    neovim.type("A2")
    neovim.wait_for_ghost_text("34")
    neovim.wait_for_next_edit(*DIFF)
    for label in ("Tab goes here", "Tab accepts"):
        neovim.type("<Tab>")
        neovim.lua(LINGER)
        neovim.wait_for_next_edit(*DIFF, label)
    neovim.type("<Tab>")
    assert neovim.saved() == 'a = 1234\nb = "😀" + new\n'


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ("A <Cmd>lua vim.snippet.expand('$1 + $2')<CR>x", "a = 1 x + y"),
        ("A <Cmd>call complete(7, ['one', 'two'])<CR>", "a = 1 one   y"),
    ],
    ids=["snippet", "menu"],
)
def test_tab_keeps_its_other_jobs(machine, scripted, keys, line):
    neovim = scripted()
    neovim.type(keys)
    wait_for(lambda: machine.received("repofill/nextEdit"))
    neovim.lua("vim.wait(100)")
    assert neovim.next_edit() == set()
    neovim.type("<Tab>")
    neovim.saved()
    neovim.type("y")
    assert neovim.saved() == TEXT.replace("a = 1", line)


def test_switched_off_it_does_not_ask(machine, scripted):
    settings = "{ settings = { repofill = { next_edits = false } } }"
    neovim = scripted(more=f'vim.lsp.config("repofill", {settings})')
    neovim.type("A2")
    wait_for(lambda: machine.received("textDocument/didChange"))
    neovim.lua(LINGER)
    assert not machine.received("repofill/nextEdit")


def test_whatever_is_typed_before_accepting_the_edit_is_right_or_not_made(scripted):
    keys = ["x", "😀", "<CR>", "<BS>", "<Del>", "<C-w>", "<C-o>u", "<C-o>dd", "<C-o>J"]
    keys += ["<Left>", "<Right>", "<Up>", "<Down>", "<Home>", "<End>", "<Esc>a"]
    # These let requests leave and answers arrive in the midst of the typing.
    keys += [f"<Cmd>lua vim.wait({milliseconds})<CR>" for milliseconds in (1, 251, 280)]
    remember = "<Cmd>let g:typed = getline(1, '$')<CR>"
    neovim, chance, outcomes = scripted(), random.Random(0), set()
    for _ in range(20):
        neovim.api.current.buffer[:] = TEXT.splitlines()
        neovim.type("2G0a")
        neovim.wait_for_next_edit(*DIFF, "Tab accepts")
        typed = "".join(chance.choices(keys, k=chance.randint(1, 5)))
        neovim.type(f"{typed}{remember}<Plug>(repofill-accept)<Plug>(repofill-accept)<Esc>")
        neovim.type(":let g:done = 1<CR>")
        wait_for(lambda: neovim.api.vars.get("done"))
        del neovim.api.vars["done"]
        before = "\n".join(neovim.api.vars["typed"]) + "\n"
        after = neovim.saved()
        assert after in (before, before.replace("old", "new")), typed
        outcomes.add(after == before)
    assert outcomes == {True, False}
