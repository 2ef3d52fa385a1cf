"""A new user's machine: an empty home folder, a project, and what is on PATH."""

import functools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.editors import scripted_server

CLONE = Path(__file__).resolve().parents[2]

CHECKOUT = """\
from shop.cart import Cart
from shop.shipping import quote_shipping


def amount_due(cart: Cart, address):
"""
TYPED = "subtotal = cart."
# Nothing in checkout.py says what a cart can do.
SUGGESTED = "subtotal_in_cents()"
COMPLETED = f"{CHECKOUT}    {TYPED}{SUGGESTED}\n"
# What checkout.py comes to. invoice.py has a function much like it.
FINISHED = f"{COMPLETED}    return subtotal + quote_shipping(subtotal, address.country_code)\n"
# The mistake that `commit_a_fix` fixes in invoice.py, under other names.
MISTAKEN = f"""{CHECKOUT}\
    goods = cart.subtotal_in_cents()
    destination = address.verified()
    fee = quote_shipping(goods, destination.country)
    return goods + fee
"""
MISTAKEN_LINE = 8
FIXED = MISTAKEN.replace("destination.country", "destination.country_code")
FIX_SUBJECT = "Quote shipping by the country's code"
STALE_FIX = "The file has changed"
FAULTS = ["no server", "no model", "corrupt model", "bad setting"]

NEEDS_IMPORT = "import os\n\n# 😀\noutcome = send_"
IMPORTED = "import os\n\nfrom shop.mail import send_reminder\n\n# 😀\noutcome = send_reminder(1)\n"


class Machine:
    def __init__(self, folder):
        self.home = folder / "home"
        self.programs = self.home / "bin"
        self.programs.mkdir(parents=True)
        self.project = self.home / "shop"
        shutil.copytree(CLONE / "examples" / "shop", self.project)
        self.checkout = self.project / "shop" / "checkout.py"
        self.checkout.write_text(CHECKOUT)
        self._script = folder / "script.json"
        others = [p for p in os.get_exec_path() if not shutil.which("repofill", path=p)]
        self.environment = {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([str(self.programs), *others]),
            "LANG": "C.UTF-8",
            "HF_HUB_OFFLINE": "1",
            "REPOFILL_MIN_CONFIDENCE": "0",
            "REPOFILL_THREADS": "1",
        }

    def install_server(self, model="none", shows_every_guess=True):
        unset = [] if shows_every_guess else ["-u", "REPOFILL_MIN_CONFIDENCE"]
        command = [f"REPOFILL_MODEL={model}", sys.executable, "-P", "-m", "repofill"]
        self.add_program("repofill", "env", *unset, *command)

    def write_reminder(self):
        """With it, `NEEDS_IMPORT` is finished as `IMPORTED`."""
        folder = self.checkout.parent
        (folder / "mail.py").write_text("def send_reminder(address): ...\n")
        (folder / "dunning.py").write_text(IMPORTED.replace("# 😀\n", "").removeprefix("import os"))

    def install_scripted_server(
        self, answers=None, status=scripted_server.READY, searches=None, edits=(), searching=False
    ):
        """Calling it again changes what a running server says."""
        unfinished = self._script.with_suffix(".new")
        script = {"answers": answers or {}, "status": status, "searches": searches or {}}
        unfinished.write_text(json.dumps(script | {"edits": edits, "searching": searching}))
        unfinished.replace(self._script)
        self.add_program("repofill", sys.executable, scripted_server.__file__, self._script)

    def install_faulty_server(self, fault):
        """Gives the words that the user's one message must have."""
        if fault == "no server":
            (self.programs / "repofill").unlink(missing_ok=True)
            return "install"
        model = self.home / "model.gguf"
        model.unlink(missing_ok=True)
        self.install_server("none" if fault == "bad setting" else model)
        if fault == "corrupt model":
            model.write_bytes(b"GGUF, but cut short")
        if fault == "bad setting":
            (self.project / ".repofill.toml").write_text("max_token = 5\n")
        return "max_tokens" if fault == "bad setting" else "model.gguf"

    def add_reference_code(self):
        """Gives the one file in ~/library."""
        file = self.home / "library" / "post codes.py"
        file.parent.mkdir(exist_ok=True)
        file.write_text("\n\ndef is_valid_postcode(text):\n    return text.isdigit()\n")
        return file

    def commit_a_fix(self):
        def git(*arguments):
            command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
            subprocess.run(command, cwd=self.project, env=self.environment, check=True)

        git("init", "--quiet", "--initial-branch=main")
        invoice = self.project / "shop" / "invoice.py"
        right = invoice.read_text()
        wrong = right.replace("country_code", "country")
        for text, subject in [(wrong, "Add invoices"), (right, FIX_SUBJECT)]:
            invoice.write_text(text)
            git("add", invoice)
            git("commit", "--quiet", "--message", subject)

    def received(self, method):
        """The parameters of each such message that the scripted server got."""
        log = self._script.with_suffix(".log")
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [m.get("params") for m in map(json.loads, lines) if m.get("method") == method]

    def executed(self):
        """The name and arguments of each command that the scripted server got."""
        commands = self.received("workspace/executeCommand")
        return [(c["command"], *c.get("arguments", [])) for c in commands]

    def add_program(self, name, *command):
        program = self.programs / name
        program.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
        program.chmod(0o755)


def find_editor(name):
    installed = CLONE / ".cache" / "editors" / "bin"
    return shutil.which(name, path=installed) or shutil.which(name) or missing(name)


def missing(what):
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    give_up(f"{what} is missing; .ci/editors installs it")


def documented(page, heading, language):
    """The first such block of code under a heading."""
    section = (CLONE / page).read_text(encoding="utf-8").split(f"\n{heading}\n")[1]
    return re.search(rf"```{language}\n(.*?)```", section, re.DOTALL)[1]


@functools.cache
def printed_configuration(editor):
    command = [sys.executable, "-m", "repofill", "setup", editor]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout
