"""`repofill setup`"""

from importlib.resources import files

import click

from repofill.cli.options import json_flag
from repofill.cli.terminal import note, show_json

# Vim's plugin is printed as one script, so that it needs no plugin manager. Its parts share names.
_VIM_PARTS = ("header", "server", "documents", "drawing", "ghost", "next_edit", "keys")
# For each editor: its template files, and advice on where to put the output.
_EDITORS = {
    "neovim": (["neovim.lua"], "Add this to init.lua. It needs Neovim 0.12."),
    "vim": (
        [f"vim/{part}.vim" for part in _VIM_PARTS],
        "Save this as ~/.vim/plugin/repofill.vim. It needs Vim 9.0.1378 or later.",
    ),
    "emacs": (["emacs.el"], "Install copilot.el from MELPA, and add this to your init file."),
    "eglot": (["eglot.el"], "Add this to Emacs's init file, and run M-x repofill in a project."),
    "helix": (["helix.toml"], "Add this to languages.toml, beside Helix's config.toml."),
    "jetbrains": (
        ["jetbrains.json"],
        "Untested. Save this as template.json in a new folder, and import that folder in LSP4IJ.",
    ),
}


@click.command()
@click.argument("editor", type=click.Choice(list(_EDITORS), case_sensitive=False))
@json_flag
def setup(editor: str, as_json: bool) -> None:
    """Print the configuration for an editor."""
    names, advice = _EDITORS[editor]
    templates = files("repofill.cli") / "templates"
    configuration = "\n".join((templates / name).read_text("utf-8") for name in names)
    if as_json:
        show_json({"configuration": configuration, "advice": advice})
        return
    click.echo(configuration, nl=False)
    note(advice)
