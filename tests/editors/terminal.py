"""An editor in a terminal, by way of a tmux server of its own."""

import subprocess

from tests.editors.machine import find_editor
from tests.support.waiting import wait_for


class Terminal:
    def __init__(self, machine, *command):
        self._machine = machine
        # A relative socket, because the length of a socket's path is limited.
        self._tmux = [find_editor("tmux"), "-S", "./tmux", "-f", "/dev/null"]
        self._run("new-session", "-d", "-x", "400", "-y", "30", "-c", machine.project, *command)

    def close(self):
        self._run("kill-server")

    def type(self, text):
        self._run("send-keys", "-l", text)

    def press(self, *keys):
        self._run("send-keys", *keys)

    def screen(self):
        return self._run("capture-pane", "-p")

    def wait_for_text(self, text):
        wait_for(lambda: text in self.screen(), self.screen)

    def _run(self, *arguments):
        return subprocess.check_output(
            [*self._tmux, *arguments],
            cwd=self._machine.home,
            env=self._machine.environment,
            encoding="utf-8",
        )
