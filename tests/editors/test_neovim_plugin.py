"""What the plugin adds to the configuration that `repofill setup neovim` prints."""

import contextlib
import shutil

import pytest

from tests.editors.machine import CLONE, FINISHED, TYPED, documented
from tests.editors.neovim import Neovim, plugin_configuration
from tests.editors.scripted_server import READY, found
from tests.support.history import commit
from tests.support.model_stores import download
from tests.support.vllm import MockVllm, received
from tests.support.waiting import wait_for

STATUSLINE = 'require("repofill").statusline()'
COUNT_ANSWERS = """
_G.answers = 0
vim.api.nvim_create_autocmd("LspRequest", { callback = function(event)
  local request = event.data.request
  if request.type == "complete" and request.method == "textDocument/inlineCompletion" then
    _G.answers = _G.answers + 1
  end
end })
"""


@pytest.fixture
def start(machine):
    with contextlib.ExitStack() as stack:

        def start(more=""):
            neovim = Neovim(machine, plugin_configuration() + more, machine.checkout)
            stack.callback(neovim.close)
            neovim.wait_until_attached()
            return neovim

        yield start


def test_accepting_a_word_then_a_line_then_the_rest(machine, start):
    machine.install_scripted_server({"def f(": ["größe, b):\n    return größe\n    pass", 1]})
    machine.checkout.write_text("def f()\n")
    neovim = start()
    neovim.type("$i")
    neovim.wait_for_ghost_text("größe")

    neovim.type("<M-w>")
    assert neovim.saved() == "def f(größe)\n"
    neovim.type("<M-l>")
    assert neovim.saved() == "def f(größe, b):\n"
    neovim.type("<M-l>")
    assert neovim.saved() == "def f(größe, b):\n    return größe\n"
    assert not machine.received("workspace/executeCommand")
    neovim.type("<Tab>")
    assert neovim.saved() == "def f(größe, b):\n    return größe\n    pass\n"
    assert wait_for(lambda: machine.received("workspace/executeCommand"))


def test_the_documented_lines_install_it_from_a_repository_s_url(machine):
    published = machine.home / "repofill"
    for folder in ["lua", "clients/neovim"]:
        shutil.copytree(CLONE / folder, published / folder)
    commit(published, {})
    machine.install_scripted_server({"x = ": ["total", 0]})
    lines = documented("docs/editors.md", "## Neovim", "lua")
    assert len(lines.splitlines()) <= 3
    agree = "vim.fn.confirm = function() return 1 end\n"
    configuration = agree + lines.replace("REPOSITORY_URL", published.as_uri())
    with contextlib.closing(Neovim(machine, configuration, machine.checkout)) as neovim:
        neovim.wait_until_attached()
        neovim.type("ggOx = ")
        neovim.wait_for_ghost_text("total")
        neovim.type("<Tab>")
        assert neovim.saved().startswith("x = total\n")
        neovim.type("<Esc>")
        neovim.api.command("help repofill-install")


def test_keys_of_one_s_own(machine):
    machine.install_scripted_server({"x = ": ["total", 0]})
    configuration = f"""
    vim.opt.runtimepath:append([[{CLONE}/clients/neovim]])
    vim.lsp.enable("repofill")
    """ + documented("docs/editors.md", "### Your own keys", "lua")
    with contextlib.closing(Neovim(machine, configuration, machine.checkout)) as neovim:
        neovim.wait_until_attached()
        neovim.type("ggOx = ")
        neovim.wait_for_ghost_text("total")
        neovim.type("<C-j>")
        assert neovim.saved().startswith("x = total\n")


def test_earlier_mappings_keep_their_jobs(machine):
    machine.install_scripted_server({"x = ": ["total", 0]})
    machine.checkout.write_text("\n")
    earlier = """
    vim.cmd([[imap <expr> <Tab> col('.') == 1 ? 'first' : '<Tab>']])
    vim.keymap.set("i", "<M-l>", "mine")
    vim.keymap.set("n", "<Esc>", function() _G.escaped = true end)
    """
    configuration = earlier + plugin_configuration() + 'require("repofill").setup()'
    with contextlib.closing(Neovim(machine, configuration, machine.checkout)) as neovim:
        neovim.wait_until_attached()
        neovim.type("i<Tab><Tab><M-l><CR>x = ")
        neovim.wait_for_ghost_text("total")
        neovim.type("<Tab><Esc><Esc>")
        assert neovim.saved().expandtabs(4) == "first   mine\nx = total\n"
        assert neovim.lua("_G.escaped")


def test_a_dot_repeats_what_was_accepted_and_one_undo_takes_it_back(machine, start):
    machine.install_scripted_server({"x = ": ["größe(\n    1,\n)", 0]})
    machine.checkout.write_text("pass\n")
    neovim = start()
    neovim.type("ox = ")
    neovim.wait_for_ghost_text("größe")
    neovim.type("<Tab> + 2<Esc>.")
    assert neovim.saved() == "pass\n" + "x = größe(\n    1,\n) + 2\n" * 2
    neovim.type("uu")
    assert neovim.saved() == "pass\n"


def test_candidates_are_cycled(machine, start):
    machine.install_scripted_server({"x = ": ["total", 0, "count", "tax"]})
    machine.checkout.write_text("\n")
    neovim = start()
    neovim.type("ix = ")
    for keys, shown in [
        ("<M-e><M-s>", "total"),
        ("<M-n>", "count"),
        ("<M-p><M-p>", "tax"),
        ("t<M-p>", "otal"),
        ("<M-p>", "ax"),
    ]:
        neovim.type(keys)
        wait_for(lambda shown=shown: neovim.ghost_text() == shown, neovim.ghost_text)
    neovim.type("<Tab>")
    assert neovim.saved() == "x = tax\n"


@pytest.mark.parametrize("key", ["z", "<Left>", "<M-e>", "<Esc>", "<C-c>"])
def test_ghost_text_goes_at_once(machine, start, key):
    machine.install_scripted_server({"x = ": ["total", 0]})
    neovim = start()
    neovim.type("Ox = ")
    neovim.wait_for_ghost_text("total")
    neovim.type(key)
    neovim.saved()
    assert neovim.ghost_text() == ""


def test_switched_off_it_asks_only_by_hand(machine, start):
    machine.install_scripted_server({"x = ": ["total", 0]})
    neovim = start()
    neovim.type(":Repofill toggle<CR>Ox = ")
    neovim.saved()
    assert neovim.lua(STATUSLINE) == "repofill: off"
    neovim.type("<M-s>")
    neovim.wait_for_ghost_text("total")
    [asked] = machine.received("textDocument/inlineCompletion")
    assert asked["context"] == {"triggerKind": 1}

    neovim.type("<Esc>:Repofill toggle<CR>:Repofill toggle-filetype<CR>")
    assert neovim.lua(STATUSLINE) == "repofill: off"
    neovim.api.command("edit notes.md")
    assert neovim.lua(STATUSLINE) == "repofill"


def test_snoozed_it_asks_only_by_hand_until_it_is_woken(machine, start):
    machine.install_scripted_server({"x = ": ["total", 0]})
    neovim = start()
    neovim.type(":Repofill snooze<CR>Ox = ")
    neovim.saved()
    assert neovim.lua(STATUSLINE) == "repofill: snoozed"
    neovim.type("<M-s>")
    neovim.wait_for_ghost_text("total")
    assert len(machine.received("textDocument/inlineCompletion")) == 1
    neovim.type("<Esc>:Repofill snooze<CR>Ox = ")
    wait_for(lambda: len(machine.received("textDocument/inlineCompletion")) > 1)
    assert neovim.lua(STATUSLINE) == "repofill"


def test_after_a_dismissal_it_asks_again_only_on_another_line(machine, start):
    machine.install_scripted_server({"x = ": ["total", 0], "y = ": ["other", 0]})
    neovim = start("vim.uv.now = function() return 0 end")
    neovim.type("Ox = ")
    neovim.wait_for_ghost_text("total")
    before = len(machine.received("textDocument/inlineCompletion"))
    for keys in ("<M-e>", "t", "o"):
        neovim.type(keys)
        neovim.saved()
    neovim.type("<CR>y = ")
    neovim.wait_for_ghost_text("other")
    asked = [each["position"]["line"] for each in machine.received("textDocument/inlineCompletion")]
    assert asked[before - 1] not in asked[before:]


def test_it_says_why_a_file_gets_nothing(machine, start):
    machine.install_server()
    settings = machine.project / ".repofill.toml"
    settings.write_text("enabled.python = false")
    neovim = start()
    wait_for(lambda: neovim.lua(STATUSLINE) == "repofill: off in this file")
    neovim.type("i<M-s>")
    [message] = wait_for(neovim.messages)
    assert str(settings) in message
    settings.write_text("")
    neovim.type("<Esc>i")
    wait_for(lambda: "off" not in neovim.lua(STATUSLINE))


def test_started_in_the_home_folder_it_sends_only_a_project_s_files(machine, start):
    commit(machine.project, {})
    (machine.home / "diary.txt").write_text("Dear diary\n")
    with MockVllm() as remote:
        machine.install_server(remote.url)
        neovim = start('vim.fn.chdir("~")')
        neovim.wait_until_ready("model")
        neovim.api.command("edit ~/diary.txt")
        wait_for(lambda: neovim.lua(STATUSLINE) == "repofill: not sent")
        neovim.type("o<M-s>")
        [message] = wait_for(neovim.messages)
        assert "is the home folder" in message
        neovim.type("<Esc>")
        neovim.api.command(f"edit {machine.checkout}")
        neovim.type("Go<M-s>")
        wait_for(lambda: "checkout.py" in received(remote))
        assert "not sent" not in neovim.lua(STATUSLINE) and "diary" not in received(remote)
        neovim.type("<Esc>")
        neovim.api.command("checkhealth repofill")
        wait_for(lambda: "diary.txt: This file is not sent" in "".join(neovim.api.current.buffer))


def test_a_repository_of_dotfiles_does_not_hide_the_current_folder(machine, start):
    machine.install_scripted_server()
    (machine.home / ".git").mkdir()
    start()
    assert machine.received("initialize")[0]["rootUri"] == machine.project.as_uri()


def test_a_model_of_lm_studio_is_picked(machine, start, test_model):
    machine.install_server()
    download(machine.home, "maker/small/small.gguf", test_model)
    neovim = start(
        """
        vim.ui.select = function(items, options, choose)
          choose(vim.iter(items):find(function(item)
            return options.format_item(item):find("LM Studio, 145 MB, no infill")
          end))
        end
        """
    )
    neovim.api.command("Repofill model")
    assert "small.gguf" in wait_for(neovim.messages)[0]
    model = '(require("repofill.server").status() or {}).model'
    wait_for(lambda: (neovim.lua(model) or {}).get("state") == "ready", lambda: neovim.lua(model))


def test_the_statusline_follows_the_server(machine, start):
    downloading = READY["model"] | {"state": "downloading", "detail": "42% of 531 MB"}
    machine.install_scripted_server(status=READY | {"model": downloading})
    neovim = start("vim.o.statusline = \"%{v:lua.require'repofill'.statusline()}\"")

    def drawn():
        return neovim.lua("vim.api.nvim_eval_statusline(vim.o.statusline, {}).str")

    wait_for(lambda: drawn() == "repofill: downloading 42% of 531 MB", drawn)
    machine.install_scripted_server(status=READY | {"model": READY["model"] | {"slow": True}})
    neovim.api.command("Repofill restart")
    wait_for(lambda: drawn() == "repofill: slow", drawn)
    assert len(machine.received("initialize")) == 2
    unloaded = READY["model"] | {"state": "off", "detail": "unloaded while you were away"}
    machine.install_scripted_server(status=READY | {"model": unloaded})
    neovim.api.command("Repofill restart")
    wait_for(lambda: drawn() == "repofill", drawn)


def test_projects_share_one_server_which_has_the_settings_from_the_start(machine, start):
    machine.install_scripted_server()
    other = machine.home / "other"
    (other / ".git").mkdir(parents=True)
    neovim = start('vim.lsp.config("repofill", { settings = { repofill = { model = "none" } } })')
    neovim.api.command(f"edit {other}/main.py")
    [change] = wait_for(lambda: machine.received("workspace/didChangeWorkspaceFolders"))
    assert [folder["uri"] for folder in change["event"]["added"]] == [other.as_uri()]
    [only] = machine.received("initialize")
    assert only["initializationOptions"] == {"model": "none"}


def test_a_search_that_is_replaced_fails_or_finds_nothing(machine, start):
    odd = machine.project / "$HOME %20 #é*.py"
    searches = {'"a" | b': [found("b", odd.name, 4)], "none": [], "long": "It is too long."}
    machine.install_scripted_server(searches=searches)
    neovim = start()
    neovim.api.command("Repofill search never answered")
    neovim.api.command('Repofill search "a" | b')
    assert wait_for(neovim.quickfix_list) == [(str(odd), 4, "b")]
    assert len(machine.received("$/cancelRequest")) == 1

    for count, words in enumerate(["none", "long", ""], 1):
        neovim.api.command(f"Repofill search {words}")
        wait_for(lambda count=count: len(neovim.messages()) == count)
    assert neovim.messages() == [
        "repofill: nothing found",
        "repofill: It is too long.",
        "repofill: search takes either words or a range of lines",
    ]


def test_a_search_starts_the_server_before_any_file_is_open(machine):
    machine.install_scripted_server(searches={"cart": [found("Cart", "shop/cart.py")]})
    with contextlib.closing(Neovim(machine, plugin_configuration(), "")) as neovim:
        neovim.api.command("Repofill search cart")
        assert wait_for(neovim.quickfix_list) == [(f"{machine.project}/shop/cart.py", 1, "Cart")]
        neovim.type("<CR>")
        neovim.wait_until_attached()
    assert len(machine.received("initialize")) == 1


def test_search_puts_code_above_tests_finds_constants_and_ignores_nonsense(machine, start):
    machine.install_server()
    case = 'it("makes a slug from title %d", () => {\n  expect(slugify("A")).toBe("a");\n});\n'
    (machine.project / "slug.test.ts").write_text("".join(case % n for n in range(7)))
    (machine.project / "slug.ts").write_text("function slugify(title) {\n  return title;\n}\n")
    neovim = start()

    for words, best in [
        ("make a slug from a title", "slugify"),
        ("free above", "FREE_ABOVE_CENTS"),
    ]:
        neovim.api.command(f"Repofill search {words}")
        wait_for(lambda b=best: [hit[2] for hit in neovim.quickfix_list()[:1]] == [b])
    neovim.api.command("Repofill search purple monkey dishwasher")
    assert wait_for(neovim.messages) == ["repofill: nothing found"]


def test_a_commit_message_is_not_offered_the_prompt_s_header(machine, test_model):
    machine.install_server(test_model)
    message = machine.project / "COMMIT_EDITMSG"
    message.write_text("\n# Please enter the commit message for your changes.\n")
    with contextlib.closing(Neovim(machine, plugin_configuration(), message)) as neovim:
        neovim.wait_until_ready("model")
        neovim.api.exec_lua(COUNT_ANSWERS)
        neovim.type("i<M-s>")
        wait_for(lambda: neovim.lua("_G.answers"))
        neovim.type("<Tab>")
        assert not neovim.saved().startswith("#")


def test_search_context_health_and_help(machine, start):
    machine.install_server()
    machine.checkout.write_text(FINISHED)
    reference = machine.add_reference_code()
    settings = '{ settings = { repofill = { reference_roots = { "~/library" } } } }'
    neovim = start(f'vim.lsp.config("repofill", {settings})')

    neovim.type("GVk:Repofill search<CR>")
    alike = wait_for(neovim.quickfix_list, neovim.messages)
    assert alike[0] == (f"{machine.project}/shop/invoice.py", 7, "invoice_lines")
    assert "amount_due" not in [name for _, _, name in alike]
    neovim.type(":Repofill search check a postcode<CR>")
    wait_for(lambda: neovim.quickfix_list() != alike)
    assert neovim.quickfix_list()[0] == (str(reference), 3, "is_valid_postcode")
    neovim.type(":cclose<CR>")

    def page():
        return "\n".join(neovim.api.current.buffer[:])

    neovim.type(f"Go{TYPED}<Esc>:Repofill context<CR>")
    wait_for(lambda: "## shop/cart.py:" in page(), page)
    neovim.type("q:checkhealth repofill<CR>")
    wait_for(lambda: "Installation" in page(), page)
    assert "Index: ready, 6 files" in page()
    assert 'OK setting reference_roots: ["~/library"]' in page()
    assert "ERROR" not in page()
    neovim.api.command("help repofill-install")
    assert "python3 install.py" in page()
