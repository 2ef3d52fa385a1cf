"""Films the README's picture in real VS Code: `python -m tests.editors.film MODEL`.

The server has its default settings. A frame is taken after each step, so the pace is not real.
"""

import io
import sys
import tempfile
from pathlib import Path

from PIL import Image

from tests.editors.machine import CHECKOUT, CLONE, Machine
from tests.editors.vscode import running_vscode
from tests.support.waiting import wait_for

_KEY_MILLISECONDS = 110
_LOOK_MILLISECONDS = 1100


class Film:
    def __init__(self, vscode):
        self._vscode = vscode
        self._frames = []

    def shoot(self, milliseconds=_LOOK_MILLISECONDS):
        self._vscode.page.wait_for_timeout(200)
        frame = Image.open(io.BytesIO(self._vscode.page.screenshot())).convert("RGB")
        self._frames.append((frame, milliseconds))

    def type(self, text):
        for key in text:
            self._vscode.type(key)
            self.shoot(_KEY_MILLISECONDS)

    def tab(self):
        self.shoot()
        self._vscode.press("Tab")
        self.shoot(3 * _KEY_MILLISECONDS)

    def finish_line(self, line):
        """Types it, and takes each suggestion that is right."""
        while line:
            self._vscode.page.wait_for_timeout(1500)
            offered = self._vscode.ghost_text()
            if len(offered) > 1 and line.startswith(offered):
                self.tab()
                # With the editor's menu open, Tab takes its item, and the rest stays on offer.
                line = line.removeprefix(offered.removesuffix(self._vscode.ghost_text()))
            else:
                self.type(line[0])
                line = line[1:]

    def save(self, file):
        (first, *rest), durations = zip(*self._frames, strict=True)
        first.save(file, save_all=True, append_images=rest, duration=durations, loop=0)


def main(model):
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder))
        machine.install_server(Path(model).resolve(), shows_every_guess=False)
        with running_vscode(machine) as vscode:
            vscode.wait_for_status("")
            vscode.fill_editor(f"{CHECKOUT}    ‸\n")
            vscode.press("Control+b")
            film = Film(vscode)
            film.finish_line("subtotal = cart.subtotal_in_cents()")
            film.type("\n")
            film.finish_line("shipping = quote_shipping(subtotal, address.country_code)")
            film.shoot()

            vscode.open("shipping.py", 7, len("def quote_shipping") + 1)
            film.shoot()
            film.type("_fee")
            # In each of two files, Tab goes to the import, updates it, and does so for the call.
            for _ in range(8):
                wait_for(vscode.next_edit)
                film.tab()
            film.shoot(2 * _LOOK_MILLISECONDS)
            film.save(CLONE / "docs" / "images" / "vscode.gif")


if __name__ == "__main__":
    main(sys.argv[1])
