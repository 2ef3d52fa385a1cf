"""`repofill complete`"""

import asyncio
from pathlib import Path
from typing import Any

import click

from repofill.cli.opening import OpenedFile, completer_for, open_file
from repofill.cli.options import common_flags, setting_flags
from repofill.cli.terminal import note, show, show_json


@click.command()
@click.argument("place", metavar="FILE:LINE[:COLUMN]")
@common_flags
@setting_flags()
def complete(place: str, root: Path | None, as_json: bool, **flags: Any) -> None:
    """Print the suggestion at a place. COLUMN defaults to the line's end."""
    result = asyncio.run(_complete(open_file(place, root, flags)))
    if as_json:
        show_json(result)
    elif not result["text"]:
        note("There is no suggestion here.")
    else:
        show(result["text"])
        if result["source"] == "repository":
            note("This comes from the repository alone, not from a model.")


async def _complete(file: OpenedFile) -> dict[str, Any]:
    async with completer_for(file) as completer:
        # Treat this as a manual request, which withholds nothing, unless `min_confidence` is set.
        manual = file.document.settings.min_confidence == "auto"
        found = await completer.suggest(file.document, file.cursor, manual=manual)
    if not found:
        assert completer.last is not None
        return {"text": "", "source": completer.last.source, "confidence": 0.0}
    best = found[0]
    result = {
        "text": best.edit.text,
        "source": best.source,
        "confidence": round(best.confidence, 4),
    }
    return result | ({"replaces": best.edit.replaces} if best.edit.replaces else {})
