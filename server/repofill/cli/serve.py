"""`repofill serve`"""

import gc
from typing import Any

import click

from repofill.cli.options import given_settings, setting_flags


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="The default, and the only way.")
@setting_flags()
def serve(**flags: Any) -> None:
    """Run the language server on standard input and output."""
    # The protocol's types take a third of a second to import, which `--help` need not wait for.
    from repofill.lsp import server

    gc.freeze()
    server.serve(given_settings(flags))
