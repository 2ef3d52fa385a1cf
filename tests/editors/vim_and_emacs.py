"""Vim and Emacs in a terminal, each with exactly what `repofill setup` prints."""

import itertools
import subprocess

import pytest

from tests.editors.machine import CLONE, find_editor, printed_configuration
from tests.editors.terminal import Terminal
from tests.support.waiting import wait_for

COPILOT = CLONE / ".cache" / "copilot.el"
# Each shows the server's state, so that a test can wait for it.
_VIMRC = """\
filetype plugin indent on
set ttimeoutlen=0 laststatus=2 statusline=%t\\ %{RepofillStatus()}
"""
_EMACS_INIT = f"""\
(setq inhibit-startup-screen t make-backup-files nil
      native-comp-jit-compilation nil native-comp-enable-subr-trampolines nil)
(add-to-list 'load-path "{COPILOT}")
(require 'copilot)
(require 'map)
(copilot-on-notification 'repofill/status
  (lambda (status)
    (when (and (equal (map-nested-elt status '(:index :state)) "ready")
               (member (map-nested-elt status '(:model :state)) '("ready" "off")))
      (setq global-mode-string "repofill: ready")
      (force-mode-line-update t))))
"""


class _Editor(Terminal):
    def wait_until_ready(self):
        self.wait_for_text("repofill: ready")

    def type_and_see(self, typed, shown):
        """On a busy machine the server may answer with nothing, so the last key is repeated."""
        self.type(typed)
        looks = itertools.count(1)

        def is_shown():
            if next(looks) % 150 == 0:
                self.press("BSpace")
                self.type(typed[-1])
                return False
            return shown in self.screen()

        wait_for(is_shown, self.screen)

    def wait_until_gone(self, text):
        wait_for(lambda: text not in self.screen(), self.screen)

    def save(self):
        """Saves every file, and returns once that is done."""
        done = self._machine.home / "saved"
        done.unlink(missing_ok=True)
        self.save_and_write(done)
        wait_for(done.exists, self.screen)


class Vim(_Editor):
    CLOSES_BRACKETS = "inoremap ( ()<Left>"

    def __init__(self, machine, file, own_configuration=""):
        plugins = machine.home / ".vim" / "plugin"
        plugins.mkdir(parents=True)
        (plugins / "repofill.vim").write_text(printed_configuration("vim"))
        (machine.home / ".vimrc").write_text(_VIMRC + own_configuration)
        super().__init__(machine, find_editor("vim"), file)
        self.wait_for_text(file.name)

    def run(self, command):
        self.press("C-\\", "C-n")
        self.type(f":{command}\r")

    def go_to(self, line, column):
        """Starts typing before that column."""
        self.run(f"call setcursorcharpos({line}, {column - 1})")
        self.type("a" if column > 1 else "I")

    def go_to_end(self):
        self.run("$")
        self.type("A")

    def save_and_write(self, file):
        self.run(f"silent wall | call writefile([], '{file}')")


class Emacs(_Editor):
    CLOSES_BRACKETS = "(electric-pair-mode)"

    def __init__(self, machine, file, own_configuration=""):
        # It is in no registry that CI reaches, so test_other_clients.py replays its requests there.
        if not COPILOT.exists():
            pytest.skip("needs Emacs 30, and a clone of copilot.el in .cache/copilot.el")
        init = _EMACS_INIT + own_configuration + printed_configuration("emacs")
        (machine.home / ".emacs").write_text(init)
        # Emacs takes only a repository for a project.
        subprocess.run(["git", "init", "--quiet", machine.project], check=True)
        super().__init__(machine, find_editor("emacs"), "--no-window-system", file)
        self.wait_for_text(file.name)

    def run(self, form):
        self.press("M-:")
        self.type(f"{form}\r")

    def go_to(self, line, column):
        self.run(f"(progn (goto-line {line}) (forward-char {column - 1}))")

    def go_to_end(self):
        self.run("(progn (goto-char (point-max)) (backward-char))")

    def save_and_write(self, file):
        self.run(f'(progn (save-some-buffers t) (make-empty-file "{file}"))')
