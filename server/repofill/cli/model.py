"""`repofill model`"""

from dataclasses import asdict
from typing import Any

import click

from repofill.cli.options import json_flag, setting_flags
from repofill.cli.scanning import open_workspace
from repofill.cli.terminal import note, progress_bar, show, show_json
from repofill.errors import UserError
from repofill.model.engine import EngineError
from repofill.model.process import Progress, WorkerProcess
from repofill.model.source import PRESETS, HubModel, locate, without_secrets


@click.group(invoke_without_command=True)
@json_flag
@click.pass_context
def model(context: click.Context, as_json: bool) -> None:
    """List the preset models, or download one ahead of time."""
    if context.invoked_subcommand is None:
        context.invoke(list_presets, as_json=as_json)


@model.command("list")
@json_flag
def list_presets(as_json: bool) -> None:
    """List the presets, and which of them are on this machine."""
    # The hub's client is slow to import.
    from repofill.model.worker.download import cached_file

    rows = []
    for preset in PRESETS:
        source = locate(preset.setting, offloaded=False)
        downloaded = isinstance(source, HubModel) and cached_file(source) is not None
        rows.append(asdict(preset) | {"downloaded": downloaded})
    if as_json:
        show_json(rows)
        return
    for row in rows:
        state = ", downloaded" * row["downloaded"]
        show(f"{row['name']} ({row['size_mb']:,} MB, {row['licence']}{state})", bold=True)
        show(f'  {row["description"]}\n  model = "{row["setting"]}"')


@model.command()
@click.argument("name", default="auto")
@json_flag
@setting_flags("offload")
def download(name: str, as_json: bool, **flags: Any) -> None:
    """Download a model, and print its path.

    NAME is a preset or hf:OWNER/REPO[:QUANT]. By default it is the model that `auto` uses here.
    """
    setting = next((preset.setting for preset in PRESETS if preset.name == name.lower()), name)
    if setting != "auto" and not setting.startswith("hf:"):
        names = ", ".join(preset.name for preset in PRESETS)
        raise UserError(
            f"There is no preset {without_secrets(name)!r}. Name one of {names}, "
            "or hf:OWNER/REPO[:QUANT]."
        )
    # Only `auto` depends on the GPU.
    offload = setting == "auto" and open_workspace(flags).settings.offload == "auto"
    announced: set[str] = set()
    with progress_bar() as show_progress:

        def on_progress(progress: Progress) -> None:
            # A log gets this line, where a terminal also gets the bar.
            if progress.total and progress.name not in announced:
                announced.add(progress.name)
                note(f"Downloading {progress.name} ({progress.total / 1e6:,.0f} MB).")
            show_progress(progress.name, progress.done, progress.total)

        worker = WorkerProcess(on_progress, offload=offload)
        try:
            worker.call("offloads").result()
            path = worker.call("fetch", setting).result()
        except EngineError as error:
            raise UserError(str(error)) from error
        finally:
            worker.kill()
    if as_json:
        show_json({"setting": setting, "path": str(path)})
    else:
        show(str(path))
