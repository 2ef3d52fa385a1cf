"""What `repofill setup vim` and `repofill setup emacs` print, with the real server."""

import contextlib
import re

import pytest

from tests.editors.machine import (
    CHECKOUT,
    COMPLETED,
    IMPORTED,
    NEEDS_IMPORT,
    SUGGESTED,
    TYPED,
    documented,
)
from tests.editors.refactorings import NEW_FIELD, RENAME, SWAP, Refactoring
from tests.editors.vim_and_emacs import Emacs, Vim
from tests.support.waiting import wait_for

RELAY = 'größe = ("😀", connect_relay(RELAY_HOST, "é😀", retries=3))\n'
REOPEN = 'def reopen(relay):\n    relay.reconnect(RELAY_HOST, "é😀")\n    relay.flush_queue()\n'
ONE_FILE = Refactoring(
    {
        "fees.py": """\
def «levy→levy_due»(net):
    return net // 5


# Fees
first = ("😀é", «levy→levy_due»(1))


second = «levy→levy_due»(2)
"""
    },
    line_end="\r\n",
)


@pytest.fixture(params=[Vim, Emacs])
def kind(request):
    return request.param


@pytest.fixture
def launch(machine):
    machine.install_server()
    with contextlib.ExitStack() as stack:

        def launch(kind, file, own_configuration="", starts=True):
            editor = stack.enter_context(contextlib.closing(kind(machine, file, own_configuration)))
            if starts:
                editor.wait_until_ready()
            return editor

        yield launch


def write(machine, name, text, newline="\n"):
    file = machine.checkout.parent / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(text, "utf-8", newline=newline)
    return file


def saved(editor, file):
    editor.save()
    return file.read_bytes().decode()


def test_a_line_that_only_another_file_explains(machine, launch, kind, test_model):
    machine.install_server(test_model)
    machine.checkout.write_text(f"{CHECKOUT}    \n")
    editor = launch(kind, machine.checkout)
    editor.go_to_end()
    editor.type_and_see(TYPED, TYPED + SUGGESTED)
    editor.press("Tab")
    assert saved(editor, machine.checkout).startswith(COMPLETED)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_typing_along_inside_closed_brackets(machine, launch, kind, newline):
    write(machine, "relay.py", RELAY)
    file = write(machine, "new.py", '# 😀\ngröße = ("😀", )\n', newline)
    editor = launch(kind, file, kind.CLOSES_BRACKETS)
    editor.go_to(2, 15)
    editor.type_and_see("connect_", RELAY[RELAY.index("connect") :].strip())
    editor.type("relay(RELAY\t")
    editor.press("End")
    editor.type("  # on")
    assert saved(editor, file) == f"# 😀\n{RELAY.strip()}  # on\n".replace("\n", newline)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_head_that_replaces_its_bracket_and_then_a_body(machine, launch, kind, newline):
    for name in "abc":
        write(machine, f"{name}.py", f"{name} = 1\n{REOPEN}")
    file = write(machine, "new.py", "# new\ndef reopen\n", newline)
    editor = launch(kind, file, kind.CLOSES_BRACKETS)
    editor.go_to_end()
    editor.type_and_see("(r", "def reopen(relay):")
    editor.type("el\t\r")
    editor.wait_for_text("    relay.flush_queue()")
    editor.press("Tab")
    assert saved(editor, file) == f"# new\n{REOPEN}".replace("\n", newline)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_accepted_name_gets_its_import(machine, launch, kind, newline):
    machine.write_reminder()
    file = write(machine, "checkout.py", f"{NEEDS_IMPORT}\n", newline)
    editor = launch(kind, file)
    editor.go_to_end()
    editor.type_and_see("r", "send_reminder(1)")
    editor.press("Tab")
    editor.wait_for_text("from shop.mail import send_reminder")
    editor.type("  # on")
    assert saved(editor, file) == IMPORTED.replace("(1)", "(1)  # on").replace("\n", newline)
    if kind is Vim:
        editor.type("u")
        assert saved(editor, file) == f"{NEEDS_IMPORT}\n".replace("\n", newline)


def test_typing_the_last_character_may_move_the_line(machine, launch, kind):
    branches = "if ready:\n    start()\nelse:\n    stop()\n"
    for name in "abc":
        write(machine, f"{name}.py", branches)
    file = write(machine, "new.py", "if ready:\n    start()\n    e\n    stop()\n")
    editor = launch(kind, file)
    editor.go_to(3, 6)
    editor.type_and_see("l", "else:")
    editor.type("se:")
    assert saved(editor, file) == branches


def test_a_mistake_in_the_settings_is_shown(machine, launch, kind):
    remedy = machine.install_faulty_server("bad setting")
    launch(kind, machine.checkout, starts=False).wait_for_text(remedy)


def test_a_missing_server_is_named(machine, launch, kind):
    machine.install_faulty_server("no server")
    editor = launch(kind, machine.checkout, starts=False)
    if kind is Emacs:
        editor.run("(view-echo-area-messages)")
    editor.wait_for_text("Run install.py")


def test_vim_keeps_an_earlier_mapping_of_tab_and_accepts_beside_its_menu(machine, launch):
    write(machine, "relay.py", "zebra_crossing = open_gate(3)\nyak_shaving = close_door(4)\n")
    file = write(machine, "new.py", "\n")
    own = """\
        set completeopt=menu,noselect
        inoremap <expr> <Tab> '[' .. line('.') .. ']'
        inoremap <C-F> <Cmd>call complete(col('.'), ['first_item', 'second_item'])<CR>
    """
    editor = launch(Vim, file, own)
    editor.type_and_see("iyak", "yak_shaving = close_door(4)")
    editor.press("C-]", "Tab")
    editor.type_and_see("\rzeb", "zebra_crossing = open_gate(3)")
    editor.press("C-f")
    editor.wait_for_text("second_item")
    editor.type("\t  # on")
    assert saved(editor, file) == "yak[1]\nzebra_crossing = open_gate(3)  # on\n"


def test_vim_keeps_an_earlier_mapping_of_tab_that_is_spelled_ctrl_i(machine, launch):
    file = write(machine, "new.py", "\n")
    editor = launch(Vim, file, "nnoremap <C-I> Amapped<Esc>")
    editor.press("Tab")
    assert saved(editor, file) == "mapped\n"


@pytest.mark.parametrize(
    ("locale", "head"), [("C", "# é\n"), ("C.UTF-8", "a = '\0'; ")], ids=["Latin-1", "NUL"]
)
def test_vim_offers_no_suggestion_that_it_would_insert_wrongly(machine, launch, locale, head):
    machine.environment["LANG"] = locale
    write(machine, "relay.py", "zebra_größe = open_gate(3)\n")
    file, log = write(machine, "new.py", f"{head}\n"), machine.home / "channel.log"
    editor = launch(Vim, file, f"call ch_logfile('{log}')")
    editor.go_to_end()
    editor.type("zeb")
    wait_for(lambda: b'"insertText"' in log.read_bytes(), editor.screen)
    editor.press("Tab")
    assert saved(editor, file).rstrip() == f"{head}zeb"


def test_tab_indents_when_nothing_is_shown(machine, launch, kind):
    (machine.project / ".repofill.toml").write_text('exclude = ["shop/new.py"]\n')
    file = write(machine, "new.py", "if ready:\nstart()\n")
    editor = launch(kind, file)
    editor.go_to(2, 1)
    editor.press("Tab")
    assert saved(editor, file) == "if ready:\n    start()\n"


def test_tab_still_expands_an_abbreviation_in_vim(machine, launch):
    (machine.project / ".repofill.toml").write_text('exclude = ["shop/new.py"]\n')
    file = write(machine, "new.py", "\n")
    editor = launch(Vim, file, "iabbrev rt return")
    editor.type("irt\t1")
    assert saved(editor, file) == "return  1\n"


def test_vim_runs_no_server_from_the_current_folder(machine, launch):
    """Windows looks there first, whatever is on PATH."""
    machine.add_program("other", "false")
    (machine.programs / "other").rename(machine.project / "repofill")
    machine.environment["PATH"] = f".:{machine.environment['PATH']}"
    editor = launch(Vim, machine.checkout, starts=False)
    state = wait_for(lambda: re.search("repofill: (ready|stopped)", editor.screen()), editor.screen)
    assert state[1] == "ready"


def test_vim_says_that_a_file_is_too_large(machine, launch):
    large = write(machine, "table.py", "# row of a table\n" * 150_000)
    editor = launch(Vim, machine.checkout)
    editor.run(f"edit {large}")
    editor.wait_for_text("off, the file is over 2 MB")


def test_vim_starts_the_server_again(machine, launch):
    machine.add_program("repofill", "false")
    write(machine, "relay.py", "zebra_crossing = open_gate(3)\n")
    editor = launch(Vim, write(machine, "new.py", "\n"), starts=False)
    editor.wait_for_text("repofill has stopped")
    machine.install_server()
    editor.run("RepofillRestart")
    editor.wait_until_ready()
    editor.type_and_see("Azeb", "zebra_crossing")


@pytest.mark.parametrize(
    ("refactoring", "place", "typed", "edits"),
    [
        (RENAME, (5, 14), "_cents", 5),
        (NEW_FIELD, (3, 15), "\rphone: str", 4),
        (SWAP, (1, 10), "\x0f9xrate, net", 3),
    ],
    ids=["rename", "field", "swap"],
)
def test_vim_follows_a_change_through_closed_files(
    machine, launch, refactoring, place, typed, edits
):
    machine.install_server(shows_every_guess=False)
    refactoring.write(machine)
    editor = launch(Vim, machine.checkout.parent / next(iter(refactoring.files)))
    editor.go_to(*place)
    editor.type(typed)
    editor.press("Escape")
    label = ""
    while edits:
        label = wait_for(lambda old=label: new_offer(editor, old), editor.screen)
        edits -= "Tab accepts" in label
        editor.press("Tab")
    editor.save()
    assert refactoring.on_disk(machine) == refactoring.finished()


def new_offer(editor, old):
    """The line that has the label, if it is another than before."""
    lines = [line for line in editor.screen().splitlines() if "  Tab " in line]
    return lines[0] if lines and lines != [old] else None


def start_a_rename(machine, launch, kind):
    machine.install_server(shows_every_guess=False)
    ONE_FILE.write(machine)
    editor = launch(kind, machine.checkout.parent / "fees.py")
    editor.go_to(1, 9)
    editor.type_and_see("_due", "levylevy_due(1)")
    return editor


def test_next_edits_in_one_file(machine, launch, kind):
    editor = start_a_rename(machine, launch, kind)
    for shown in ("levylevy_due(1)", "levylevy_due(2)"):
        editor.wait_for_text(shown)
        editor.press("Tab")
        if kind is Vim:
            editor.wait_for_text("Tab accepts")
        editor.press("Tab")
        editor.wait_until_gone(shown)
    editor.save()
    assert ONE_FILE.on_disk(machine) == ONE_FILE.finished()


def test_vim_undoes_what_is_typed_after_a_jump(machine, launch):
    editor = start_a_rename(machine, launch, Vim)
    editor.press("Tab")
    editor.wait_for_text("Tab accepts")
    editor.type("typed")
    editor.run("silent undo 0 | silent write")
    assert "typed" not in saved(editor, machine.checkout.parent / "fees.py")


def test_vim_deletes_no_space_where_a_next_edit_leaves_the_cursor(machine, launch):
    """Esc removes an automatic indent that nothing was typed after, wherever the cursor is."""
    machine.install_server(shows_every_guess=False)
    file = write(machine, "fees.py", "def levy(net): ...\n# Rules\nrule = levy or None\n")
    editor = launch(Vim, file, "autocmd FileType python setlocal formatoptions+=r")
    editor.go_to(1, 9)
    editor.type_and_see("_due", "Tab goes to line 3")
    editor.press("Down", "End", "Enter")
    editor.wait_for_text("Tab goes to line 4")
    editor.press("Tab")
    editor.wait_for_text("Tab accepts")
    editor.press("Tab", "Escape")
    assert saved(editor, file).endswith("\nrule = levy_due or None\n")


def test_undo_in_vim_brings_back_no_old_preview(machine, launch):
    editor = start_a_rename(machine, launch, Vim)
    editor.press("Escape")
    editor.wait_until_gone("-- INSERT")
    editor.wait_for_text("Tab goes to line 6")
    editor.press("Tab")
    editor.wait_for_text("Tab accepts")
    editor.type("dd")
    editor.wait_for_text("Tab goes to line 8")
    editor.run("RepofillDismiss")
    editor.wait_until_gone("Tab goes")
    editor.type("u")
    editor.wait_for_text("1 more line")
    assert "levy(1))\n" in editor.screen()


def test_vim_skips_dismisses_and_brings_back(machine, launch):
    editor = start_a_rename(machine, launch, Vim)
    editor.press("Escape")
    editor.wait_until_gone("-- INSERT")
    editor.wait_for_text("Tab goes to line 6")
    for command, label in [("Skip", "line 9"), ("BringBack", "line 6")]:
        editor.run(f"Repofill{command}")
        editor.wait_for_text(f"Tab goes to {label}")
    editor.run("RepofillDismiss")
    editor.wait_until_gone("Tab goes")


def test_vim_with_keys_of_your_own(machine, launch):
    write(machine, "relay.py", "zebra_crossing = open_gate(3)\n")
    file = write(machine, "new.py", "\n")
    own = "let g:repofill_keys = v:false\n" + documented("docs/editors.md", "## Vim", "vim")
    editor = launch(Vim, file, own)
    editor.type_and_see("izeb", "zebra_crossing = open_gate(3)")
    editor.press("Tab")
    editor.wait_until_gone("open_gate")
    editor.type_and_see("\rzebra_c", "zebra_crossing = open_gate(3)")
    editor.press("C-j")
    assert saved(editor, file) == "zeb \nzebra_crossing = open_gate(3)\n"


def test_emacs_names_the_file_of_a_next_edit_and_shows_it_there(machine, launch):
    machine.install_server(shows_every_guess=False)
    write(machine, "fees.py", "def levy(net): ...\n")
    user = write(machine, "tolls.py", "import shop.fees\nshop.fees.levy(1)\n")
    editor = launch(Emacs, machine.checkout.parent / "fees.py")
    editor.go_to(1, 9)
    editor.type_and_see("_due", "the next edit is in tolls.py")
    editor.run('(find-file "tolls.py")')
    editor.wait_for_text("levylevy_due(1)")
    editor.press("Tab")
    assert saved(editor, user) == "import shop.fees\nshop.fees.levy_due(1)\n"


def test_emacs_drops_a_next_edit_when_the_buffer_is_narrowed(machine, launch):
    editor = start_a_rename(machine, launch, Emacs)
    editor.run("(narrow-to-region 21 (point-max))")
    editor.wait_until_gone("levylevy_due")


@pytest.mark.parametrize(
    ("kind", "reload", "rename"),
    [
        (Vim, "edit!", "saveas shop/renamed.py"),
        (Emacs, "(revert-buffer t t)", '(write-file "renamed.py")'),
        (Emacs, "(revert-buffer t t t)", '(rename-visited-file "renamed.py")'),
    ],
)
def test_the_server_follows_a_reload_and_a_new_name(machine, launch, kind, reload, rename):
    lines = "zebra_crossing = open_gate(3)\nyak_shaving = close_door(4)\n"
    write(machine, "relay.py", lines)
    file = write(machine, "new.py", "\n")
    editor = launch(kind, file)
    editor.go_to_end()
    editor.type_and_see("zeb", "zebra_crossing")
    editor.save()
    file.write_text("a = 1\nb = 2\n\n")
    editor.run(reload)
    editor.wait_for_text("b = 2")
    editor.go_to_end()
    editor.type_and_see("zeb", "zebra_crossing = open_gate(3)")
    editor.press("Tab")
    editor.run(rename)
    editor.go_to_end()
    editor.type_and_see("\ryak", "yak_shaving = close_door(4)")
    editor.press("Tab")
    assert saved(editor, file.with_name("renamed.py")) == f"a = 1\nb = 2\n{lines}"


def test_vim_goes_to_a_file_with_an_odd_name_and_ignores_an_extra_tab(machine, launch):
    machine.install_server(shows_every_guess=False)
    user = write(machine, "C# é%41/tolls.py", "import shop.fees\nshop.fees.levy(1)\n")
    editor = launch(Vim, write(machine, "fees.py", "def levy(net): ...\n"))
    editor.go_to(1, 9)
    editor.type_and_see("_due", "Tab goes to tolls.py:2")
    editor.press("Tab")
    editor.wait_for_text("Tab accepts")
    editor.type("\t\t")
    assert saved(editor, user) == "import shop.fees\nshop.fees.levy_due(1)\n"


def test_emacs_stays_off_where_copilot_would_send_a_wrong_path(machine, launch):
    editor = launch(Emacs, write(machine, "C#/key.py", "x = 1\n"), starts=False)
    editor.run('(format "mode: %s" copilot-mode)')
    editor.wait_for_text("mode: nil")


def test_emacs_keeps_the_server_of_the_language(machine, launch):
    machine.install_scripted_server()
    (machine.programs / "repofill").rename(machine.programs / "pylsp")
    machine.install_server()
    write(machine, "relay.py", "zebra_crossing = open_gate(3)\n")
    file = write(machine, "new.py", "\n")
    editor = launch(Emacs, file, "(add-hook 'python-mode-hook #'eglot-ensure)")
    editor.go_to_end()
    editor.type_and_see("zeb", "zebra_crossing = open_gate(3)")
    editor.press("Tab")
    wait_for(lambda: "open_gate(3)" in str(machine.received("textDocument/didChange")))
