"""`repofill engine`"""

import click

from repofill.cli.terminal import note
from repofill.installer.engine import install_engine


@click.group()
def engine() -> None:
    """Install or repair llama.cpp, which runs local models."""


@engine.command()
@click.option("--compile", "from_source", is_flag=True, help="Don't look for a prebuilt wheel.")
def install(from_source: bool) -> None:
    """Reinstall llama.cpp from its official prebuilt wheel, or else from source."""
    install_engine(from_source=from_source)
    note("llama.cpp is installed, and works. Restart the server in your editor.")
