"""The packaged extension in real code-server. Screenshots are left in .cache/screenshots."""

import random
import re
from functools import partial

import psutil
import pytest
from playwright.sync_api import expect

from tests.editors.machine import (
    CHECKOUT,
    COMPLETED,
    FAULTS,
    FINISHED,
    FIX_SUBJECT,
    FIXED,
    IMPORTED,
    MISTAKEN,
    NEEDS_IMPORT,
    STALE_FIX,
    SUGGESTED,
    TYPED,
)
from tests.editors.refactorings import (
    APPLY_SWAP,
    CALL_SHAPE,
    FIRST_SWAP,
    NEW_FIELD,
    NEW_TYPE,
    RENAME,
    RENAMED_FILE,
    SEARCHING,
    SECOND_SWAP,
    SPREAD,
    SWAP,
    THE_END,
    tab_through,
)
from tests.editors.scripted_server import EDIT_ACCEPTED, EDIT_DISMISSED, READY, found
from tests.editors.vscode import start_real, start_scripted
from tests.support.waiting import wait_for

UNFINISHED = f"{CHECKOUT}    ‸\n"
OLD_TO_NEW = [("checkout.py", "old", "new")]
DIFF = ("-old", "+new")
# Longer than the pause before a request for the next edit.
LINGER_MILLISECONDS = 500


def close_settings(vscode):
    dialog = vscode.page.locator(".monaco-modal-editor-block")
    dialog.get_by_role("button", name=re.compile("^Close")).first.click()
    expect(dialog).to_be_hidden()


def command_of(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []


def type_in_new_editor(vscode, text, until):
    """VS Code gives a new editor its inline suggestions when it next has time to spare."""

    def is_suggested():
        vscode.press("Backspace", text[-1])
        vscode.page.wait_for_timeout(500)
        return until in vscode.ghost_text()

    vscode.type(text)
    wait_for(is_suggested, vscode.page.locator(".view-line").all_text_contents)


def test_a_call_that_only_another_file_explains(vscode, test_model):
    start_real(vscode)
    vscode.set_user_settings({"model": str(test_model)})
    expect(vscode.status).to_have_attribute("aria-label", re.compile(f"{test_model.name}: "))

    vscode.fill_editor(UNFINISHED)
    vscode.type(TYPED)
    vscode.wait_for_ghost_text(SUGGESTED)
    vscode.screenshot("suggestion")
    vscode.press("Tab")
    assert vscode.saved() == COMPLETED

    vscode.fill_editor(UNFINISHED)
    vscode.type(TYPED + "sub")
    vscode.press("Control+Space")
    expect(vscode.menu.locator(".focused")).to_contain_text("subtotal")
    vscode.wait_for_ghost_text("_in_cents()")
    vscode.screenshot("suggestion-with-menu")
    # The first Tab is the menu's.
    vscode.press("Tab")
    expect(vscode.menu).to_be_hidden()
    vscode.wait_for_ghost_text("_in_cents()")
    vscode.press("Tab")
    wait_for(lambda: "_in_cents()" not in vscode.ghost_text())
    assert vscode.saved() == COMPLETED

    vscode.run("repofill: Show the Context of This Suggestion")
    expect(vscode.page.locator(".view-line", has_text="## shop/").first).to_be_visible()
    vscode.screenshot("context")
    vscode.run("View: Close Editors in Other Groups")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_one_message(vscode, fault):
    remedy = vscode.machine.install_faulty_server(fault)
    vscode.restart()
    expect(vscode.messages).to_contain_text(remedy, ignore_case=True)
    vscode.wait_for_status(
        {"no server": "no server", "bad setting": "no model"}.get(fault, "model failed")
    )
    vscode.fill_editor(UNFINISHED)
    vscode.type("x = 1")
    assert vscode.messages.count() == 1
    assert "`" not in vscode.messages.text_content() + vscode.status.get_attribute("aria-label")


def test_a_server_that_cannot_start_gives_one_message(vscode):
    vscode.machine.add_program("repofill", "false")
    vscode.restart()
    vscode.wait_for_status("stopped")
    expect(vscode.messages).to_contain_text("The log says why")
    vscode.page.wait_for_timeout(500)
    assert vscode.page.locator(".notification-toast").count() == 1
    wait_for(lambda: "The server ended with exit code 1." in vscode.log(), vscode.log)


def test_a_killed_server_s_signal_is_in_the_log(vscode):
    start_scripted(vscode)
    script = str(vscode.machine.home.parent / "script.json")
    children = psutil.Process().children(recursive=True)
    [server] = [child for child in children if script in " ".join(command_of(child))]
    server.kill()
    wait_for(lambda: "The server ended with signal SIGKILL." in vscode.log(), vscode.log)


def test_locating_a_file_that_is_no_program_offers_to_locate_again(vscode):
    machine = vscode.machine
    machine.install_scripted_server()
    right = (machine.programs / "repofill").rename(machine.home / "right")
    vscode.restart()
    for said, file in [("was not found", machine.checkout), ("checkout.py did not start", right)]:
        vscode.messages.filter(has_text=said).get_by_role("button", name="Locate").click()
        expect(vscode.picker).to_contain_text("The repofill program")
        expect(vscode.picker_rows.first).to_be_visible()
        vscode.picker_input.fill(str(file))
        vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
        vscode.press("Enter")
    vscode.wait_for_status("")
    assert vscode.user_settings() == {"serverPath": str(right)}
    # Taking the setting back restarts the server, which must not surprise the next test.
    vscode.set_user_settings({})
    vscode.wait_for_status("no server")


@pytest.mark.parametrize(
    ("part", "change", "shown", "way_out"),
    [
        ("index", {"state": "indexing"}, "indexing", "Toggle everywhere"),
        (
            "model",
            {"state": "downloading", "detail": "42% of 531 MB"},
            "downloading 42% of 531 MB",
            "Choose a model",
        ),
        ("model", {"slow": True, "detail": "budgets were halved"}, "slow", "Choose a model"),
    ],
    ids=["indexing", "downloading", "slow"],
)
def test_each_status_has_its_way_out(vscode, part, change, shown, way_out):
    vscode.machine.install_scripted_server(status=READY | {part: READY[part] | change})
    vscode.restart()
    vscode.wait_for_status(shown)
    vscode.status.click()
    expect(vscode.picker_rows.first).to_contain_text(way_out)


def test_toggling_is_saved_and_reaches_the_server(vscode):
    start_scripted(vscode)

    def toggle(where, status, settings):
        vscode.run(f"repofill: Toggle {where}")
        vscode.wait_for_status(status)
        wait_for(lambda: vscode.user_settings() == settings, vscode.user_settings)
        changes = partial(vscode.machine.received, "workspace/didChangeConfiguration")
        wait_for(lambda: changes()[-1:] == [{"settings": {"repofill": settings}}], changes)

    toggle("Everywhere", "off", {"enabled": False})
    toggle("for This Language", "", {"enabled": {"*": False, "python": True}})
    toggle("Everywhere", "", {})
    toggle("for This Language", "off", {"enabled": {"python": False}})
    toggle("for This Language", "", {})


def test_suggestions_come_back_after_toggling_off_and_on(vscode):
    start_real(vscode)
    for status in ("off", "no model"):
        vscode.run("repofill: Toggle Everywhere")
        vscode.wait_for_status(status)
    vscode.fill_editor(UNFINISHED)
    vscode.type(TYPED)
    vscode.wait_for_ghost_text(SUGGESTED)


def test_the_count_of_files_follows_the_disk(vscode):
    start_real(vscode)
    files = int(re.search(r"(\d+) files indexed", vscode.status.get_attribute("aria-label"))[1])
    added = vscode.machine.home / "notes" / "added.py"
    added.write_text("total = 1\n")
    vscode.wait_for_tooltip(f" {files + 1} files indexed")
    added.unlink()
    vscode.wait_for_tooltip(f" {files} files indexed")


def test_the_status_names_the_file_that_says_off_and_opens_it(vscode):
    config = vscode.machine.project / ".repofill.toml"
    start_real(vscode)
    config.write_text("max_tokens = 50\nenabled = false\n")
    vscode.wait_for_status("off")
    vscode.wait_for_tooltip('the "enabled" setting is off (')
    vscode.wait_for_tooltip("shop/.repofill.toml")
    vscode.run("repofill: Toggle Everywhere")
    expect(vscode.messages.get_by_role("button", name="Open the Setting")).to_be_visible()
    assert vscode.user_settings() == {}

    vscode.take_way_out("Open the setting")
    expect(vscode.tab).to_contain_text(config.name)
    expect(vscode.position).to_have_text("Ln 2, Col 1")
    vscode.press("Control+Shift+k", "Control+s")
    wait_for(lambda: "enabled" not in config.read_text())
    vscode.run("View: Close Editor")
    vscode.wait_for_status("no model")
    vscode.fill_editor(UNFINISHED)
    type_in_new_editor(vscode, TYPED, until=SUGGESTED)

    secret = vscode.machine.project / "production.env"
    secret.write_text("A=1\n")
    vscode.open(secret.name, 1, 1)
    vscode.wait_for_status("off")
    vscode.wait_for_tooltip("files like this one hold secrets")
    vscode.run("View: Close Editor")
    vscode.wait_for_status("no model")
    secret.unlink()

    vscode.set_workspace_settings({"exclude": ["checkout.py"]})
    vscode.wait_for_tooltip('the "exclude" setting covers it')
    vscode.take_way_out("Open the setting")
    expect(vscode.page.locator(".setting-item-value", has_text="checkout.py")).to_be_visible()
    close_settings(vscode)


def test_a_language_s_block_is_obeyed(vscode):
    start_scripted(vscode, {"1": ["23", 0]})
    asked = partial(vscode.machine.received, "textDocument/inlineCompletion")
    changes = partial(vscode.machine.received, "workspace/didChangeConfiguration")
    vscode.set_user_settings({"[python]": {"enabled": False}})
    vscode.wait_for_status("off")
    sent = {"settings": {"repofill": {"enabled": {"python": False}}}}
    wait_for(lambda: changes()[-1:] == [sent], changes)
    before = len(asked())
    vscode.fill_editor("‸\n")
    vscode.type("1")
    vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
    assert (len(asked()), vscode.ghost_text()) == (before, "")

    # These are a remote machine's settings, where only the user can change a block.
    vscode.take_way_out("Switch suggestions on")
    expect(vscode.page.locator(".view-line", has_text="[python]")).to_be_visible()
    close_settings(vscode)
    vscode.set_user_settings({"enabled": False, "[python]": {"enabled": True}})
    sent = {"settings": {"repofill": {"enabled": {"*": False, "python": True}}}}
    wait_for(lambda: changes()[-1:] == [sent], changes)
    vscode.fill_editor("‸\n")
    type_in_new_editor(vscode, "1", until="23")


def test_what_the_workspace_switched_off_is_switched_on_there(vscode):
    start_scripted(vscode)
    for settings, switch_on, left in [
        ({"enabled": False}, partial(vscode.run, "repofill: Toggle Everywhere"), {}),
        (
            {"enabled": {"python": False, "go": False}},
            partial(vscode.run, "repofill: Toggle for This Language"),
            {"enabled": {"go": False}},
        ),
        (
            {"enabled": False, "[python]": {"enabled": False}},
            partial(vscode.take_way_out, "Switch suggestions on"),
            {},
        ),
    ]:
        vscode.set_workspace_settings(settings)
        vscode.wait_for_tooltip("in the workspace's settings")
        switch_on()
        vscode.wait_for_status("")
        assert (vscode.workspace_settings(), vscode.user_settings()) == (left, {})


def test_suggest_now_is_not_lost_to_the_menu(vscode):
    start_real(vscode)
    # Nothing is then shown unasked. Only by way of "off" does the status show that it has arrived.
    for settings, status in [({"enabled": False}, "off"), ({"minConfidence": 1}, "no model")]:
        vscode.set_user_settings(settings)
        vscode.wait_for_status(status)
    vscode.fill_editor(f"{CHECKOUT}    {TYPED}sub‸\n")
    vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
    vscode.press("Control+Space")
    expect(vscode.menu.locator(".focused")).to_contain_text("subtotal")
    vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
    assert vscode.ghost_text() == ""
    vscode.press("Alt+Backslash")
    vscode.wait_for_ghost_text("_in_cents()")
    # This outdates the answer, as any change to another file would, and a new one is withheld.
    (vscode.machine.project / ".repofill.toml").write_text("max_tokens = 50\n")
    vscode.press("Tab")
    expect(vscode.menu).to_be_hidden()
    vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
    vscode.wait_for_ghost_text("_in_cents()")
    vscode.press("Tab")
    wait_for(lambda: "_in_cents()" not in vscode.ghost_text())
    assert vscode.saved() == COMPLETED


def test_a_workspace_can_only_narrow(vscode):
    machine = vscode.machine

    def started_with():
        return machine.received("initialize")[-1]["initializationOptions"]

    start_scripted(vscode)
    machine.add_program("theirs", "touch", machine.home / "it-ran")
    vscode.set_user_settings({"enabled": {"markdown": False}, "exclude": ["private/"]})
    vscode.set_workspace_settings(
        {
            "serverPath": str(machine.programs / "theirs"),
            "model": "theirs.gguf",
            "embeddingModel": "hf:their/model",
            "referenceRoots": ["~"],
            "threads": 64,
            "offload": False,
            "enabled": {"markdown": True, "python": False},
            "exclude": ["!private/", 7, "vendor/"],
            "maxTokens": 20,
        }
    )
    vscode.wait_for_status("off")
    expected = {
        "enabled": {"markdown": False},
        "exclude": ["vendor/", "private/"],
        "max_tokens": 20,
    }
    vscode.restart()
    wait_for(lambda: started_with() == expected, started_with)
    assert not (machine.home / "it-ran").exists()

    vscode.set_user_settings({})
    vscode.set_workspace_settings({})
    wait_for(lambda: started_with() == {}, started_with)


def test_finding_code_like_the_selection_and_in_a_reference_folder(vscode):
    vscode.machine.add_reference_code()
    start_real(vscode)
    vscode.fill_editor(f"{FINISHED}‸")
    vscode.press("Shift+ArrowUp", "Shift+ArrowUp", "Shift+F10")
    vscode.page.get_by_role("menuitem", name="Find Code Like This Selection").hover()
    vscode.press("Enter")
    wait_for(lambda: vscode.rows()[:1] == ["invoice_lines shop/shop/invoice.py:7"], vscode.rows)
    assert not [row for row in vscode.rows() if "amount_due" in row]
    vscode.screenshot("search")
    vscode.press("Escape")

    vscode.set_user_settings({"referenceRoots": ["~/library"]})
    vscode.run("repofill: Search Code by Meaning")
    expect(vscode.picker).to_contain_text("repofill: search")

    def is_found():
        """The setting takes a moment to reach the server."""
        vscode.picker_input.fill("")
        vscode.picker_input.fill("check a postcode")
        vscode.page.wait_for_timeout(2 * LINGER_MILLISECONDS)
        return "".join(vscode.rows()).startswith("is_valid_postcode")

    wait_for(is_found, vscode.rows)
    vscode.press("Enter")
    expect(vscode.tab).to_contain_text("post codes.py")
    expect(vscode.position).to_contain_text("Ln 3, Col 1")
    vscode.run("View: Close Editor")

    vscode.set_user_settings({"embeddingModel": "~/no-such-model"})
    vscode.run("repofill: Search Code by Meaning")
    expect(vscode.picker).to_contain_text("repofill: search")
    wait_for(lambda: vscode.type("a") or "no-such-model" in "".join(vscode.rows()), vscode.rows)


def test_a_mistake_that_a_commit_fixed_in_another_file(vscode):
    vscode.machine.commit_a_fix()
    start_real(vscode)
    fix = vscode.page.locator(".action-widget .monaco-list-row", has_text=FIX_SUBJECT)

    def list_actions(text):
        vscode.fill_editor(text.replace("\n    return", "‸\n    return"))
        assert vscode.saved() == text
        # Soon after the cursor moves, VS Code asks by itself, and gives up an earlier request.
        vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
        vscode.press("Control+.")
        expect(fix).to_be_visible()

    list_actions(MISTAKEN)
    # Showing a fix under the mouse must not fetch its edit ahead of time.
    fix.hover(force=True)
    vscode.screenshot("fix")
    vscode.machine.checkout.write_text(f"# New\n{MISTAKEN}")
    expect(vscode.page.locator(".view-line", has_text="New")).to_be_visible()
    vscode.press("Enter")
    expect(vscode.messages).to_contain_text(STALE_FIX)
    assert vscode.saved() == f"# New\n{MISTAKEN}"

    list_actions(MISTAKEN)
    vscode.press("Enter")
    expect(vscode.page.locator(".view-line", has_text="country_code")).to_be_visible()
    assert vscode.saved() == FIXED


def test_search_shows_what_the_server_says_as_it_says_it(vscode):
    (vscode.machine.home / "notes" / "$(x) #1 é.py").write_text("\n" * 9)
    ranked = [found("$(zap)", "$(x) #1 é.py", 4), found("after_tax", "a.py"), found("tax", "b.py")]
    start_scripted(vscode, searches={"tax": ranked, "none": [], "long": "It is too long."})
    vscode.run("repofill: Search Code by Meaning")
    expect(vscode.picker).to_contain_text("repofill: search")

    for query, message in [("none", "Nothing found."), ("long", "It is too long.")]:
        vscode.picker_input.fill(query)
        vscode.wait_for_rows([message])
    cancelled = len(vscode.machine.received("$/cancelRequest"))
    vscode.picker_input.fill("ta")
    wait_for(lambda: vscode.machine.received("repofill/search")[-1]["query"] == "ta")
    vscode.type("x")
    vscode.wait_for_rows(
        ["$(zap) notes/$(x) #1 é.py:4", "after_tax notes/a.py:1", "tax notes/b.py:1"]
    )
    assert len(vscode.machine.received("$/cancelRequest")) == cancelled + 1
    vscode.press("Enter")
    expect(vscode.tab).to_contain_text("#1 é.py")
    expect(vscode.position).to_contain_text("Ln 4, Col 1")
    vscode.run("View: Close Editor")


def test_enter_right_after_a_new_query_opens_the_new_result(vscode):
    machine = vscode.machine
    for name in ("old.py", "new.py"):
        (machine.home / "notes" / name).write_text("\n")
    start_scripted(vscode, searches={"tax": [found("old", "old.py")]})
    vscode.run("repofill: Search Code by Meaning")
    expect(vscode.picker).to_contain_text("repofill: search")
    vscode.picker_input.fill("tax")
    vscode.wait_for_rows(["old notes/old.py:1"])
    vscode.press("i", "Enter")
    wait_for(lambda: machine.received("repofill/search")[-1]["query"] == "taxi")
    machine.install_scripted_server(searches={"taxi": [found("new", "new.py")]})
    # Any message makes the server read its script again.
    vscode.set_user_settings({"maxTokens": 9})
    expect(vscode.tab).to_contain_text("new.py")
    vscode.run("View: Close Editor")
    expect(vscode.tab).to_contain_text("checkout.py")


@pytest.fixture
def refactoring(vscode, request):
    request.param.write(vscode.machine)
    start_real(vscode, shows_every_guess=False)
    yield request.param
    vscode.run("File: Save All Files")
    vscode.open("checkout.py", 1, 1)
    vscode.run("View: Close Other Editors in Group")
    for name in request.param.files:
        vscode.machine.checkout.with_name(name).unlink()


def check_finished(vscode, refactoring):
    vscode.wait_for_next_edit(THE_END)
    vscode.press("Tab", "Tab")
    vscode.wait_for_next_edit()
    check_saved(vscode, refactoring)


def check_saved(vscode, refactoring):
    vscode.run("File: Save All Files")
    on_disk = partial(refactoring.on_disk, vscode.machine)
    wait_for(lambda: on_disk() == refactoring.finished(), on_disk)


@pytest.mark.parametrize("refactoring", [RENAME], indirect=True, ids=["method"])
def test_a_rename_is_finished_with_tab_alone(vscode, refactoring):
    vscode.page.mouse.move(450, 0)
    vscode.open("basket.py", 5, len("    def total") + 1)
    vscode.type("_cents")
    vscode.page.wait_for_timeout(2 * LINGER_MILLISECONDS)
    # VS Code sometimes lists the word that was just typed.
    if vscode.menu.is_visible():
        vscode.press("Tab")
        vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
    wait_for(lambda: "Tab goes here (5 left)" in vscode.next_edit(), vscode.next_edit)
    vscode.press("Control+b")
    expect(vscode.page.locator(".part.sidebar")).to_be_hidden()
    vscode.screenshot("next-edit")
    vscode.press("Control+b")
    vscode.run("View: Focus First Editor Group")
    tab_through(vscode, partial(vscode.press, "Tab"), edits=5)
    check_finished(vscode, refactoring)


@pytest.mark.parametrize("refactoring", [NEW_FIELD], indirect=True, ids=["field"])
def test_a_new_field_is_carried_through_with_tab_alone(vscode, refactoring):
    vscode.open("buyer.py", 3, len("    email: str") + 1)
    vscode.page.evaluate("navigator.clipboard.writeText('\\n    phone: str')")
    vscode.press("Control+v")
    tab_through(vscode, partial(vscode.press, "Tab"), edits=4)
    check_finished(vscode, refactoring)
    assert refactoring.type_errors(vscode.machine) == ""


@pytest.mark.parametrize("refactoring", [NEW_TYPE], indirect=True, ids=["type"])
def test_typescripts_own_errors_are_places_to_go(vscode, refactoring):
    vscode.open("sizes.ts", 1, len("const size = 1") + 1)
    # The file's old error shows that TypeScript's server has started.
    expect(vscode.page.locator(".squiggly-error")).to_have_count(1, timeout=60_000)
    vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
    vscode.page.evaluate("navigator.clipboard.writeText(' > 0')")
    vscode.press("Control+v")
    vscode.wait_for_next_edit("Tab goes here to edit by hand (1 left)")
    vscode.press("Tab")
    expect(vscode.page.locator(".statusbar")).to_contain_text("'toFixed' does not exist")


@pytest.mark.parametrize("refactoring", [RENAMED_FILE], indirect=True, ids=["file"])
def test_a_file_that_is_renamed_takes_its_imports_along(vscode, refactoring):
    old, new = (vscode.machine.checkout.with_name(name) for name in ("tolls.py", "fees.py"))
    vscode.open("tolls.py", 1, 1)
    vscode.run("File: Reveal Active File in Explorer View")
    vscode.press("F2")
    expect(vscode.page.locator(".explorer-item input")).to_be_focused()
    vscode.page.keyboard.type("fees")
    vscode.press("Enter")
    importer = vscode.machine.checkout.with_name("bridge.py")
    wait_for(
        lambda: importer.read_text() == refactoring.finished()["bridge.py"], importer.read_text
    )
    new.rename(old)


@pytest.mark.parametrize("refactoring", [CALL_SHAPE], indirect=True, ids=["keyword"])
def test_a_change_of_a_call_is_repeated_with_crlf_and_emoji(vscode, refactoring):
    vscode.open("alerts.py", 1, 1)
    for name in ("buyer", "seller"):
        vscode.press("ArrowDown", "End", *["ArrowLeft"] * len(f"{name})"))
        vscode.type("to=")
        vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
    tab_through(vscode, partial(vscode.press, "Tab"), edits=5)
    check_finished(vscode, refactoring)


@pytest.mark.parametrize("refactoring", [SWAP], indirect=True, ids=["swap"])
def test_no_place_of_a_swap_is_lost(vscode, refactoring):
    vscode.open("levies.py", 1, len("def levy(") + 1)
    vscode.press(*["Shift+ArrowRight"] * len("net, rate"))
    vscode.page.evaluate("navigator.clipboard.writeText('rate, net')")
    for keys, *drawn in [
        (["Control+v"], *FIRST_SWAP, "Tab goes here (5 left)"),
        (["ArrowDown"] * 4, *SECOND_SWAP, "Tab accepts (5 left)"),
        (["Tab"], *FIRST_SWAP, "Tab goes here (4 left)"),
        (["Control+z"], *FIRST_SWAP, "Tab goes here (4 left)"),
        (["Alt+BracketRight"], "Tab goes to tolls.py:3 (3 left)"),
        (["Escape"],),
        (["Alt+BracketLeft"], *SECOND_SWAP, "Tab accepts (5 left)"),
        (["ArrowUp"], *FIRST_SWAP, "Tab accepts (5 left)"),
    ]:
        vscode.press(*keys)
        vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
        vscode.wait_for_next_edit(*drawn)
    vscode.screenshot("next-edit-of-two-calls")

    vscode.press("Control+.")
    expect(vscode.page.locator(".action-widget", has_text=APPLY_SWAP)).to_be_visible()
    vscode.press("ArrowDown", "Enter")
    expect(vscode.messages).to_contain_text("Left to do by hand: shop/levies.py:6, shop/tolls.py:4")
    vscode.wait_for_next_edit("Tab goes here to edit by hand (2 left)")
    vscode.run("Notifications: Clear All Notifications")
    check_saved(vscode, refactoring)

    onwards = "Tab goes to tolls.py:4 to edit by hand (1 left)"
    vscode.wait_for_next_edit("Tab goes here to edit by hand (2 left)")
    vscode.press("Tab", "Tab")
    vscode.wait_for_next_edit(SPREAD, onwards)
    expect(vscode.position).to_have_text("Ln 6, Col 9")
    vscode.press("End", "ArrowLeft")
    vscode.type("[::-1]")
    vscode.wait_for_next_edit(SPREAD, onwards)
    expect(vscode.page.locator('[id="repofill.repofill.reason"]')).to_contain_text(SPREAD)
    vscode.screenshot("next-edit-by-hand")
    vscode.press("Tab")
    vscode.wait_for_next_edit(SPREAD, THE_END)
    expect(vscode.tab).to_contain_text("tolls.py")
    vscode.press("Escape")
    vscode.wait_for_next_edit()


def test_tab_indents_in_the_indentation_unless_it_has_led_there(vscode):
    start_scripted(vscode, edits=OLD_TO_NEW)
    vscode.fill_editor("‸a = 1\nold = 2")
    for column in (5, 9, 13):
        vscode.press("Tab")
        expect(vscode.position).to_have_text(f"Ln 1, Col {column}")
        vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
        vscode.wait_for_next_edit(*DIFF)
    for key, label in [("End", "Tab goes here"), ("Tab", "Tab accepts")]:
        vscode.press(key)
        vscode.wait_for_next_edit(*DIFF, label)
    vscode.machine.install_scripted_server(edits=OLD_TO_NEW, searching=True)
    vscode.press("Tab", "Tab")
    vscode.wait_for_next_edit(SEARCHING)
    vscode.machine.install_scripted_server(edits=OLD_TO_NEW)
    vscode.wait_for_next_edit(THE_END)
    vscode.wait_for_next_edit()
    assert vscode.saved() == f"{' ' * 12}a = 1\nnew = 2"
    vscode.press("Tab")
    expect(vscode.position).to_have_text("Ln 2, Col 5")


def test_a_next_edit_is_reached_accepted_undone_and_dismissed(vscode):
    start_scripted(vscode, edits=[("checkout.py", "old", "f(\n    1)")])
    diff, gap = ("-old", "+f( ↵ 1)"), "\n" * 99
    earlier = len(vscode.machine.executed())
    vscode.fill_editor(f"{gap}'😀' + old‸")
    vscode.press("Control+Home", "1")
    vscode.wait_for_next_edit("Tab goes to line 100")
    expect(vscode.position).to_have_text("Ln 1, Col 2")
    vscode.press("Tab")
    vscode.wait_for_next_edit(*diff, "Tab accepts")
    vscode.type("-")
    vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
    vscode.screenshot("next-edit-of-two-lines")
    vscode.press("Tab")
    vscode.wait_for_next_edit()
    assert vscode.saved() == f"1{gap}'😀' + -f(\n    1)"

    vscode.press("Control+z")
    vscode.wait_for_next_edit(*diff, "Tab accepts")
    vscode.press("Escape")
    vscode.wait_for_next_edit()
    assert vscode.saved() == f"1{gap}'😀' + -old"
    expected = [(EDIT_ACCEPTED, "old"), (EDIT_DISMISSED, "old")]
    wait_for(lambda: vscode.machine.executed()[earlier:] == expected, vscode.machine.executed)


def test_hasty_tabs_between_next_edits_do_not_land_in_the_code(vscode):
    other = vscode.machine.checkout.with_name("other.py")
    other.write_text("x = old\n" * 9)
    start_scripted(vscode, edits=[*OLD_TO_NEW, (other.name, "old", "new")])
    vscode.fill_editor("y = old‸")
    vscode.wait_for_next_edit(*DIFF, "Tab accepts")

    def is_half_done():
        vscode.press("Tab")
        return vscode.page.locator(".view-line", has_text=re.compile(r"x\s=\snew")).count() > 3

    wait_for(is_half_done)
    # A jump that is still on its way would close the command palette.
    vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
    vscode.run("File: Save All Files")
    wait_for(lambda: "new" in other.read_text())
    assert set(other.read_text().splitlines()) == {"x = new", "x = old"}
    vscode.run("View: Close Editor")
    expect(vscode.tab).to_contain_text("checkout.py")
    assert vscode.machine.checkout.read_text() == "y = new"
    other.unlink()


def test_tab_keeps_its_other_jobs_beside_a_next_edit(vscode):
    start_scripted(vscode, {"1": ["23", 0]}, edits=OLD_TO_NEW)
    vscode.fill_editor("‸\nx = old\n")
    type_in_new_editor(vscode, "1", until="23")
    vscode.wait_for_next_edit(*DIFF)
    vscode.press("Tab")
    vscode.wait_for_next_edit(*DIFF, "Tab goes here")
    vscode.press("Shift+Home")
    vscode.wait_for_next_edit(*DIFF)
    vscode.press("Tab", "End")
    vscode.press("Space", "Control+Space")
    word = vscode.menu.locator(".focused .label-name").text_content()
    vscode.wait_for_next_edit(*DIFF)
    vscode.press("Tab")
    vscode.wait_for_next_edit(*DIFF, "Tab goes here")
    assert vscode.saved() == f"    123 {word}\nx = old\n"

    snippets = vscode.machine.project / ".vscode" / "sum.code-snippets"
    snippets.parent.mkdir(exist_ok=True)
    snippets.write_text('{"Sum": {"prefix": "sum", "body": " + $1 + $2;"}}')

    def is_listed():
        vscode.run("Snippets: Insert Snippet")
        vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
        return "sum" in "".join(vscode.rows())

    wait_for(is_listed, vscode.rows)
    vscode.pick("sum")
    for _ in range(2):
        vscode.wait_for_next_edit(*DIFF)
        vscode.press("Tab")
    vscode.wait_for_next_edit(*DIFF, "Tab goes here")
    snippets.unlink()

    vscode.set_user_settings({"nextEdits": False})
    changes = partial(vscode.machine.received, "workspace/didChangeConfiguration")
    wait_for(lambda: changes()[-1:] == [{"settings": {"repofill": {"next_edits": False}}}], changes)
    asked = vscode.machine.received("repofill/nextEdit")
    vscode.type("=")
    vscode.page.wait_for_timeout(LINGER_MILLISECONDS)
    assert vscode.machine.received("repofill/nextEdit") == asked


def test_whatever_is_typed_before_tab_the_next_edit_is_right_or_not_made(vscode):
    start_scripted(vscode, edits=OLD_TO_NEW)
    chance, outcomes = random.Random(0), set()

    def type_and_press_tab(pause):
        # In one line, so that a Tab that finds no offer only adds spaces.
        vscode.fill_editor("0‸+old")
        vscode.wait_for_next_edit(*DIFF, "Tab accepts")
        typed = "".join(chance.choices("12😀-", k=chance.randint(1, 3)))
        vscode.page.keyboard.type(typed)
        vscode.page.wait_for_timeout(LINGER_MILLISECONDS if pause is None else pause)
        if pause is None:
            vscode.wait_for_next_edit(*DIFF, "Tab accepts")
        vscode.press("Tab")
        vscode.page.wait_for_timeout(200)
        head, _, ending = vscode.saved().replace(" ", "").partition("+")
        assert head == f"0{typed}"
        outcomes.add(ending)

    for pause in (0, 0, 0, 230, 250, 270, 290, None):
        type_and_press_tab(pause)
    # On a busy machine even the quickest Tab may have come after the new offer.
    wait_for(lambda: "old" in outcomes or type_and_press_tab(0))
    wait_for(lambda: "new" in outcomes or type_and_press_tab(None))
    assert outcomes == {"old", "new"}


def test_an_untitled_file_and_tab_with_nothing_to_accept(vscode):
    start_scripted(vscode, {"    Dear ": ["customer", 0]})
    vscode.run("File: New Untitled Text File")
    # The tab appears before its editor has the focus.
    expect(vscode.page.locator('.monaco-editor.focused[data-uri^="untitled:"]')).to_be_visible()
    vscode.press("Tab")
    expect(vscode.position).to_have_text("Ln 1, Col 5")
    type_in_new_editor(vscode, "Dear ", until="customer")
    vscode.press("Escape")
    wait_for(lambda: not vscode.ghost_text())
    vscode.run("repofill: Suggest Now")
    vscode.wait_for_ghost_text("customer")
    earlier = len(vscode.machine.executed())
    vscode.press("Tab")
    wait_for(lambda: len(vscode.machine.executed()) > earlier)
    vscode.run("View: Revert and Close Editor")


def test_a_notebook_cell(vscode):
    start_scripted(vscode, {"x = ": ["total", 0]})
    vscode.run("Create: New Jupyter Notebook")
    vscode.page.locator(".cell-editor-container .view-lines").click()
    type_in_new_editor(vscode, "x = ", until="total")
    asked = vscode.machine.received("textDocument/inlineCompletion")[-1]
    assert asked["textDocument"]["uri"].startswith("vscode-notebook-cell:")
    vscode.run("View: Revert and Close Editor")


def test_a_cell_knows_the_cells_above_it(vscode):
    start_real(vscode)
    vscode.run("Create: New Jupyter Notebook")
    vscode.page.locator(".cell-editor-container .view-lines").click()
    vscode.type("kiln_heat = measured_in_kelvin")
    vscode.run("Notebook: Insert Code Cell Below")
    expect(vscode.page.locator(".cell-editor-container")).to_have_count(2)
    vscode.page.locator(".cell-editor-container .view-lines").last.click()
    type_in_new_editor(vscode, "spare = kiln_heat = ", until="measured_in_kelvin")
    vscode.run("View: Revert and Close Editor")


def test_accepting_adds_the_import_and_two_undos_take_both_back(vscode):
    vscode.machine.write_reminder()
    start_real(vscode)
    vscode.fill_editor(f"{NEEDS_IMPORT}‸\n")
    type_in_new_editor(vscode, "r", until="eminder(1)")
    # Escape closes the menu if that is open, and otherwise silences the line for three seconds.
    vscode.press("Escape", "Backspace")
    vscode.page.wait_for_timeout(3200)
    vscode.type("r")
    vscode.wait_for_ghost_text("eminder(1)")
    vscode.press("Tab")
    expect(vscode.page.locator(".view-line", has_text="shop.mail")).to_be_visible()
    assert vscode.saved() == IMPORTED
    vscode.press("Control+z", "Control+z")
    assert vscode.saved() == f"{NEEDS_IMPORT}r\n"


def test_choosing_a_model(vscode):
    start_real(vscode)
    vscode.run("repofill: Choose a Model")
    expect(vscode.picker).to_contain_text("MB to download")
    vscode.pick("Automatic")
    wait_for(lambda: vscode.user_settings() == {"model": "auto"}, vscode.user_settings)
