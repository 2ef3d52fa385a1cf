"""Changes that a user starts by hand in a real editor, and finishes with Tab."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

from tests.support.waiting import wait_for


@dataclass(frozen=True)
class Refactoring:
    """`files` mark each change as `«old→new»`."""

    files: dict[str, str]
    line_end: str = "\n"

    def write(self, machine):
        for name, text in self.unchanged().items():
            (machine.checkout.parent / name).write_bytes(text.encode())

    def unchanged(self):
        return self._side(0)

    def finished(self):
        return self._side(1)

    def on_disk(self, machine):
        return {name: (machine.checkout.parent / name).read_bytes().decode() for name in self.files}

    def type_errors(self, machine):
        folder = machine.checkout.parent
        files = [f"{folder.name}/{name}" for name in self.files]
        options = ["--strict", "--explicit-package-bases", "--cache-dir", os.devnull]
        command = [sys.executable, "-m", "mypy", *options, *files]
        done = subprocess.run(command, cwd=folder.parent, capture_output=True, text=True)
        return done.stdout + done.stderr if done.returncode else ""

    def _side(self, index):
        def choose(text):
            head, *rest = text.replace("\n", self.line_end).split("«")
            changes = (part.split("»") for part in rest)
            return head + "".join(change.split("→")[index] + tail for change, tail in changes)

        return {name: choose(text) for name, text in self.files.items()}


RENAME = Refactoring(
    {
        "basket.py": """\
class Basket:
    def __init__(self):
        self.prices = []

    def «total→total_cents»(self):
        return sum(self.prices)

    def is_free(self):
        return self.«total→total_cents»() == 0
""",
        "payment.py": """\
from shop.basket import Basket
from shop.survey import Survey


def charge(basket: Basket, survey: Survey, card):
    answers = survey.total()
    card.reserve(basket.«total→total_cents»())
    return card.pay(basket.«total→total_cents»(), answers)
""",
        "receipt.py": """\
from shop.basket import Basket


def receipt(basket: Basket):
    tax = basket.«total→total_cents»() // 5
    return [("Tax", tax), ("Sum", basket.«total→total_cents»())]
""",
        "survey.py": """\
class Survey:
    def total(self):
        return 3

    def is_empty(self):
        return self.total() == 0
""",
    }
)
CALL_SHAPE = Refactoring(
    {
        "alerts.py": """\
def alert(mailer: "Mailer", buyer, seller, courier, owner):
    mailer.send("🎉 paid", «buyer→to=buyer»)
    mailer.send("📦 packed", «seller→to=seller»)
    mailer.send("🚚🚚 on its way", «courier→to=courier»)
    print("🙂 nearly there", owner)
    mailer.send("🏠 größer", «owner→to=owner»)


class Mailer:
    def send(self, text, to): ...


class Socket:
    def send(self, data, flags): ...
""",
        "refunds.py": """\
from shop.alerts import Mailer, Socket


def refund(mailer: Mailer, socket: Socket, buyer, clerk, flags):
    mailer.send("💸 refunded", «buyer→to=buyer»)
    socket.send("🔌 ping", flags)
    mailer.send("✅ done", «clerk→to=clerk»)
""",
        "reviews.py": """\
from shop.alerts import Mailer


def ask(post: Mailer, author):
    post.send("⭐ how was it?", «author→to=author»)
""",
    },
    line_end="\r\n",
)
# Two calls share a line, and the calls that spread their arguments are left to the user.
SWAP = Refactoring(
    {
        "levies.py": """\
def levy(«net, rate→rate, net»): ...


first = levy(«1, 2→2, 1») + levy(«3, 4→4, 3»)
second = levy(«5, 6→6, 5»)
third = levy(*pair)
""",
        "tolls.py": """\
from shop.levies import levy

fourth = levy(«7, 8→8, 7»)
fifth = levy(*pair)
""",
    }
)
# The user types the first change, and Tab makes the other four.
NEW_FIELD = Refactoring(
    {
        "buyer.py": """\
class Buyer:
    name: str
    email: str«→
    phone: str»

    def __init__(self, name: str, email: str«→, phone: str») -> None:
        self.name = name
        self.email = email«→
        self.phone = phone»

    def to_dict(self) -> dict[str, str]:
        return {"name": self.name, "email": self.email«→, "phone": self.phone»}
""",
        "guests.py": """\
from shop.buyer import Buyer


def copy(buyer: Buyer) -> Buyer:
    return Buyer(
        name=buyer.name,
        email=buyer.email,«→
        phone=buyer.phone,»
    )
""",
    }
)
NEW_TYPE = Refactoring(
    {"sizes.ts": 'const size = 1«→ > 0»\n\nexport const old: number = ""\nsize.toFixed()\n'}
)
RENAMED_FILE = Refactoring(
    {"tolls.py": "RATE = 1\n", "bridge.py": "from shop.«tolls→fees» import RATE\n"}
)
FIRST_SWAP = ("-1", "+2", "-2", "+1", "-3", "+4", "-4", "+3")
SECOND_SWAP = ("-5", "+6", "-6", "+5")
SPREAD = "By hand: its arguments are spread from a value"
APPLY_SWAP = "Apply at all 3 places, leaving 2 to do by hand"
SEARCHING = "Looking for more places…"
THE_END = "No more places"


def tab_through(editor, press_tab, edits):
    """Presses Tab whenever a label asks for it, until that many edits have been accepted."""
    shown = set()

    def new_offer():
        drawn = editor.next_edit()
        if drawn == shown or not any(part.startswith("Tab") for part in drawn):
            return None
        # The parts of a diff may be drawn, and erased, one by one.
        time.sleep(0.1)
        return drawn if drawn == editor.next_edit() else None

    while edits:
        shown = wait_for(new_offer, lambda left=edits: (left, editor.next_edit()))
        if any(part.startswith("Tab accepts") for part in shown):
            edits -= 1
        press_tab()
