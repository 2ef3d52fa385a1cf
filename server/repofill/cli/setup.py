"""`repofill setup`"""

from importlib.resources import files

import click

from repofill.cli.options import json_flag
from repofill.cli.terminal import note, show_json

# For each editor: its template file, and advice on where to put the output.
_EDITORS = {
    "neovim": ("neovim.lua", "Add this to init.lua. It needs Neovim 0.12."),
    "helix": ("helix.toml", "Add this to languages.toml, beside Helix's config.toml."),
    "emacs": ("emacs.el", "Add this to your init file, and run M-x repofill in a project."),
}


@click.command()
@click.argument("editor", type=click.Choice(list(_EDITORS), case_sensitive=False))
@json_flag
def setup(editor: str, as_json: bool) -> None:
    """Print the configuration for an editor."""
    template, advice = _EDITORS[editor]
    configuration = files("repofill.cli").joinpath("templates", template).read_text("utf-8")
    if as_json:
        show_json({"configuration": configuration, "advice": advice})
        return
    click.echo(configuration, nl=False)
    note(advice)
