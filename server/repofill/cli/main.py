"""The `repofill` command."""

import io
import sys
from typing import Any, NoReturn

import click

from repofill.cli.complete import complete
from repofill.cli.context import context
from repofill.cli.doctor import doctor
from repofill.cli.engine import engine
from repofill.cli.fix import fix
from repofill.cli.graph import graph
from repofill.cli.index import index
from repofill.cli.model import model
from repofill.cli.options import given_settings, setting_flags
from repofill.cli.search import search
from repofill.cli.setup import setup
from repofill.cli.stats import stats
from repofill.cli.terminal import printable
from repofill.errors import UserError


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A pipe on Windows has an encoding that lacks most characters.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        sys.exit(repofill.main(prog_name="repofill", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        _fail(error.format_message(), error.exit_code)
    except click.ClickException as error:
        _fail(f"repofill: {error.format_message()}", error.exit_code)
    except UserError as error:
        _fail(f"repofill: {error}", 1)
    except click.Abort:
        sys.exit(130)


@click.group(
    commands=[complete, context, doctor, engine, fix, graph, index, model, search, setup, stats]
)
@click.version_option(package_name="repofill", message="repofill %(version)s")
def repofill() -> None:
    """Repository-aware code completion from a local model."""


@repofill.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="The default, and the only way.")
@setting_flags()
def serve(**flags: Any) -> None:
    """Run the language server on standard input and output."""
    # The protocol's types take a third of a second to import, which no other command needs.
    from repofill.lsp import server

    server.serve(given_settings(flags))


def _fail(message: str, code: int) -> NoReturn:
    click.echo(printable(message), err=True)
    sys.exit(code)
