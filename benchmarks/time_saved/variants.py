"""The server with one thing changed, which `program_for` names."""

import math
import sys
from dataclasses import replace
from unittest.mock import patch

from repofill.cli.main import main
from repofill.completion.confidence.pace import Pace
from repofill.completion.deadline import KeyTimer
from repofill.model.formats import Format, Layout, Prompt

_render = Format.render


def program_for(*, is_unhurried: bool, has_plain_prompt: bool = False) -> list[str]:
    """An unhurried server has no deadline, and doesn't learn a pace from a typist who has none."""
    changes = ["unhurried"] * is_unhurried + ["plain"] * has_plain_prompt
    return [sys.executable, "-m", __name__, ",".join(changes)]


def _render_without_anchor(self: Format, layout: Layout) -> Prompt:
    return _render(self, replace(layout, prefix=layout.prefix + layout.middle, middle=""))


if __name__ == "__main__":
    asked = sys.argv.pop(1).split(",")
    if "unhurried" in asked:
        patch.object(KeyTimer, "deadline", return_value=math.inf).start()
        patch.object(Pace, "learn_from_key", lambda *_: None).start()
        patch.object(Pace, "learn_from_accept", lambda *_: None).start()
    if "plain" in asked:
        patch.object(Format, "render", _render_without_anchor).start()
    main()
