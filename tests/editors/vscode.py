"""The packaged extension in code-server, shown by Chromium."""

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

from tests.editors.machine import CLONE, find_editor, missing
from tests.support.waiting import PATIENCE_SECONDS, wait_for

TOGGLE_KEY = "F6"

_PACKAGE = CLONE / "clients" / "vscode" / "dist" / "repofill.vsix"
_SCREENSHOTS = CLONE / ".cache" / "screenshots"
_ROWS = """rows => rows.map(row => [
    row.offsetTop,
    [...row.querySelectorAll(".label-name, .label-description")].map(e => e.textContent).join(" "),
])"""
_DECORATIONS = """spans => spans.flatMap(span => {
    const added = side => {
        const { content, display } = getComputedStyle(span, side);
        return display !== "none" && content.match(/^"(.+)"$/)?.[1];
    };
    const isStruck = getComputedStyle(span).textDecorationLine === "line-through";
    return [
        isStruck && span.textContent && "-" + span.textContent,
        added("::before") && "+" + added("::before"),
        added("::after"),
    ].filter(Boolean);
})"""
_WATCH_FOR_STARTING = """() => {
    window.sawStarting = false;
    const bar = document.querySelector(".statusbar");
    new MutationObserver((_, observer) => {
        if (bar.textContent.includes("repofill: starting")) {
            window.sawStarting = true;
            observer.disconnect();
        }
    }).observe(bar, { subtree: true, childList: true, characterData: true });
}"""
_EDITOR_SETTINGS = {
    "breadcrumbs.enabled": False,
    "chat.disableAIFeatures": True,
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "window.commandCenter": False,
    "window.title": "${activeEditorShort} - ${rootNameShort}",
    "workbench.colorTheme": "Dark Modern",
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


@contextlib.contextmanager
def running_vscode(machine):
    """It has a workspace open, with a link to the project as the second of two folders."""
    chromium = find_editor("chromium")
    with _code_server(machine) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_context(viewport={"width": 900, "height": 440}).new_page()
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.context.set_default_timeout(1000 * PATIENCE_SECONDS)
        expect.set_options(timeout=1000 * PATIENCE_SECONDS)
        (machine.home / "notes").mkdir()
        (machine.home / "links").mkdir()
        (machine.home / "links" / "shop").symlink_to(machine.project)
        vscode = VSCode(machine, page)
        vscode.set_workspace_settings({})
        opening = [
            ["openFile", f"vscode-remote://{address}{machine.home}/links/shop/shop/checkout.py"]
        ]
        query = urlencode({"workspace": vscode.workspace, "payload": json.dumps(opening)})
        page.goto(f"http://{address}/?{query}")
        yield vscode
        browser.close()


def start_scripted(vscode, answers=None, searches=None, edits=()):
    machine = vscode.machine
    machine.install_scripted_server(answers, searches=searches, edits=edits)
    starts = len(machine.received("initialized"))
    vscode.restart()
    wait_for(lambda: len(machine.received("initialized")) > starts)
    vscode.wait_for_status("")


def start_real(vscode, **options):
    vscode.machine.install_server(**options)
    # The server before it may have had the same status, and polling could miss the one between.
    vscode.page.evaluate(_WATCH_FOR_STARTING)
    vscode.restart()
    wait_for(lambda: vscode.page.evaluate("window.sawStarting"), vscode.status.text_content)
    vscode.wait_for_status("no model")


class VSCode:
    def __init__(self, machine, page):
        self.machine = machine
        self.page = page
        self.workspace = machine.home / "work.code-workspace"
        self.status = page.locator('[id="repofill.repofill.status"]')
        self.messages = page.locator(".notification-toast", has_text="repofill")
        self.menu = page.locator(".suggest-widget.visible")
        self.picker = page.locator(".quick-input-widget")
        self.picker_input = self.picker.locator("input[type=text]")
        self.picker_rows = self.picker.locator(".monaco-list-row")
        self.tab = page.locator(".tab.active")
        self.position = page.locator('[id="status.editor.selection"]')

    @contextlib.contextmanager
    def second_window(self):
        """On the folder of notes, with an extension host and a server of its own."""
        with self.page.context.new_page() as page:
            query = urlencode({"folder": self.machine.home / "notes"})
            page.goto(f"{self.page.url.partition('?')[0]}?{query}")
            yield VSCode(self.machine, page)

    def click(self, button, said):
        self.messages.filter(has_text=said).get_by_role("button", name=button).click()

    def wait_for_failure(self, part):
        """An error message, as opposed to a note or a progress bar."""
        message = self.messages.filter(has_text=part)
        expect(message.locator(".codicon-error")).to_be_visible()
        expect(message.locator(".monaco-progress-container.active")).to_have_count(0)

    def user_settings(self):
        """Only repofill's, without the prefix."""
        settings = {}
        for file in _data(self.machine).glob("*/settings.json"):
            settings |= json.loads(file.read_text() or "{}")
        return _without_prefix(settings)

    def workspace_settings(self):
        text = self.workspace.read_text() or "{}"
        # VS Code may leave a comma behind, which it allows and JSON does not.
        return _without_prefix(json.loads(re.sub(r",(?=\s*})", "", text)).get("settings", {}))

    def log(self):
        """The extension's."""
        return "".join(file.read_text() for file in _data(self.machine).rglob("repofill.log"))

    def set_user_settings(self, settings):
        _write_user_settings(self.machine, settings)

    def set_workspace_settings(self, settings):
        folders = [{"path": "notes"}, {"path": "links/shop"}]
        self.workspace.write_text(json.dumps({"folders": folders, "settings": _own(settings)}))

    def run(self, command):
        """The palette closes by itself if the focus moves, as it may just after another command."""
        for is_last in (False, False, True):
            self.page.keyboard.press("F1")
            try:
                self.picker_input.fill(f">{command}", timeout=None if is_last else 5000)
                break
            except PlaywrightTimeout:
                if is_last:
                    raise
        self.pick(command, typed=f">{command}")

    def pick(self, label, typed=None):
        self.picker_input.fill(typed or label)
        whole = re.compile(f"^{re.escape(label)}$")
        self.picker_rows.locator(".label-name", has_text=whole).first.click()

    def fill_editor(self, marked):
        """Replaces the first editor's text, and leaves the cursor at the `‸` in it."""
        before, after = marked.split("‸")
        self.run("View: Focus First Editor Group")
        expect(self.page.locator(".monaco-editor.focused")).to_be_visible()
        # Typed text would be indented again.
        self.page.evaluate("text => navigator.clipboard.writeText(text)", before + after)
        self.press("Control+a", "Control+v")
        lines = (before + after).split("\n")
        expect(self.position).to_have_text(f"Ln {len(lines)}, Col {len(lines[-1]) + 1}")
        self.press(*["ArrowLeft"] * len(after))

    def restart(self):
        self.run("Notifications: Clear All Notifications")
        self.run("repofill: Restart the Server")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text, delay=30)

    def wait_for_status(self, state):
        expect(self.status).to_have_text(re.compile(rf"^\s*repofill(: )?{re.escape(state)}\s*$"))

    def wait_for_tooltip(self, part):
        expect(self.status).to_have_attribute("aria-label", re.compile(re.escape(part)))

    def take_way_out(self, label):
        """It must be the first in the status item's menu."""
        self.status.click()
        expect(self.picker_rows.first).to_contain_text(label)
        self.picker_rows.first.click()

    def rows(self):
        """The picker's, in the order that they are seen in."""
        rows = self.picker_rows.evaluate_all(_ROWS)
        return [" ".join(text.split()) for _, text in sorted(rows)]

    def wait_for_rows(self, rows):
        wait_for(lambda: self.rows() == rows, self.rows)

    def ghost_text(self):
        parts = self.page.locator(".ghost-text-decoration, .ghost-text-decoration-preview")
        return "".join(parts.all_text_contents()).replace("\xa0", " ")

    def wait_for_ghost_text(self, part):
        wait_for(lambda: part in self.ghost_text(), self.ghost_text)

    def next_edit(self):
        """What is drawn: the label, a reason, struck text after a `-`, and new text after a `+`."""
        spans = self.page.locator('.view-line [class*="TextEditorDecorationType"]')
        return {part.replace("\xa0", " ") for part in spans.evaluate_all(_DECORATIONS)}

    def wait_for_next_edit(self, *parts):
        wait_for(lambda: self.next_edit() == set(parts), lambda: (self.next_edit(), parts))

    def open(self, name, line, column):
        def is_listed():
            # At first the picker searches the files that it found the last time.
            self.picker_input.fill("")
            self.picker_input.fill(f"{name}:{line}:{column}")
            self.page.wait_for_timeout(300)
            return "".join(self.rows()).startswith(name)

        self.press("Control+p")
        wait_for(is_listed, self.rows)
        self.press("Enter")
        expect(self.tab).to_contain_text(name)
        expect(self.position).to_have_text(f"Ln {line}, Col {column}")
        expect(self.page.locator(f'.monaco-editor.focused[data-uri$="/{name}"]')).to_be_visible()

    def saved(self):
        before = self.machine.checkout.stat().st_mtime_ns
        self.press("Control+s")
        wait_for(lambda: self.machine.checkout.stat().st_mtime_ns != before)
        return wait_for(self.machine.checkout.read_text)

    def screenshot(self, name):
        self.page.screenshot(path=_SCREENSHOTS / f"{name}.png")


@contextlib.contextmanager
def _code_server(machine):
    program = find_editor("code-server")
    if not _PACKAGE.exists():
        missing("The packaged extension")
    _write_user_settings(machine, {})
    keys = [{"key": TOGGLE_KEY.lower(), "command": "repofill.toggle"}]
    (_data(machine) / "User" / "keybindings.json").write_text(json.dumps(keys))
    # conda-forge's launcher runs whichever `node` comes first.
    path = machine.environment["PATH"].split(os.pathsep)
    path.insert(1, str(Path(program).parent))
    environment = machine.environment | {"PATH": os.pathsep.join(path), "EXTENSIONS_GALLERY": "{}"}
    # Extensions get the PATH of a login shell.
    environment["SHELL"] = "/bin/sh"
    (machine.home / ".profile").write_text(f"export PATH={shlex.quote(environment['PATH'])}\n")
    command = [program, "--user-data-dir", _data(machine), "--extensions-dir", machine.home / "ext"]
    subprocess.run([*command, "--install-extension", _PACKAGE], env=environment, check=True)
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry"]
    command += ["--disable-update-check", "--disable-workspace-trust"]
    log = machine.home / "code-server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
    try:
        yield wait_for(lambda: re.search(r"127.0.0.1:\d+", log.read_text()), log.read_text)[0]
    finally:
        # The extension host would outlive the server by hours.
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _data(machine):
    return machine.home / "data"


def _own(settings):
    """A name such as `[python]` has a language's settings."""
    blocks = {name: _own(value) for name, value in settings.items() if name.startswith("[")}
    return blocks | {f"repofill.{name}": settings[name] for name in settings.keys() - blocks}


def _without_prefix(settings):
    blocks = {k: _without_prefix(v) for k, v in settings.items() if k.startswith("[") and v}
    return blocks | {
        k.removeprefix("repofill."): v for k, v in settings.items() if "repofill." in k
    }


def _write_user_settings(machine, settings):
    # To a browser, the machine that code-server runs on is a remote one with settings of its own.
    for folder, content in [("User", _EDITOR_SETTINGS), ("Machine", _own(settings))]:
        file = _data(machine) / folder / "settings.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        # VS Code refuses to write to a file that has changed since it last read it.
        if not file.exists() or json.loads(file.read_text() or "{}") != content:
            file.write_text(json.dumps(content))
