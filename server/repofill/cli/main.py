"""The `repofill` command."""

import gc
import sys
from importlib import import_module
from typing import NoReturn

import click

from repofill.errors import UserError
from repofill.stdio import print_any_character

# Each is a function of that name, in the module of that name.
COMMANDS = (
    "complete", "context", "doctor", "engine", "fix", "graph", "index", "model", "search", "serve",
    "setup", "stats",
)  # fmt: skip
# Indexing and parsing make many objects that soon go. With Python's default thresholds, the garbage
# collector takes a sixth of their time.
_GC_THRESHOLDS = 10_000, 5, 5


class _LazyGroup(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # To suggest a command for a mistyped name, click needs them all.
        for name in [cmd_name] if cmd_name in COMMANDS else COMMANDS:
            self.add_command(getattr(import_module(f"repofill.cli.{name}"), name))
        return super().get_command(ctx, cmd_name)


def main() -> NoReturn:
    gc.set_threshold(*_GC_THRESHOLDS)
    print_any_character()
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


@click.group(cls=_LazyGroup)
@click.version_option(package_name="repofill", message="repofill %(version)s")
def repofill() -> None:
    """Repository-aware code completion from a local model."""
    # What has been imported lives to the end, so the garbage collector need never visit it.
    gc.freeze()


def _fail(message: str, code: int) -> NoReturn:
    from repofill.cli.terminal import printable

    click.echo(printable(message), err=True)
    sys.exit(code)
