"""`repofill model`"""

import json
from dataclasses import asdict
from typing import Any

import click

from repofill.cli.options import json_flag, setting_flags
from repofill.cli.scanning import open_workspace
from repofill.cli.terminal import note, progress_bar, show, show_json
from repofill.errors import UserError
from repofill.model.engine import EngineError
from repofill.model.process import Progress, WorkerProcess
from repofill.model.source import PRESETS, expand_preset, without_secrets


@click.group(invoke_without_command=True)
@json_flag
@click.pass_context
def model(context: click.Context, as_json: bool) -> None:
    """List the models to choose from, or download one ahead of time."""
    if context.invoked_subcommand is None:
        context.invoke(list_choices, as_json=as_json)


@model.command("list")
@json_flag
def list_choices(as_json: bool) -> None:
    """List the presets and the models that Ollama and LM Studio hold, infill models first."""
    # Imported late, because huggingface_hub is slow to import.
    from repofill.model.listing import list_models

    models = list_models()
    if as_json:
        show_json([asdict(each) for each in models])
        return
    for each in models:
        size = f"{each.bytes / 1e6:,.0f} MB{'' if each.downloaded else ' to download'}"
        show(f"{each.label} ({each.source}, {size})", bold=True)
        if each.detail:
            show(f"  {each.detail}")
        show(f"  model = {json.dumps(each.model, ensure_ascii=False)}")


@model.command()
@click.argument("name", default="auto")
@json_flag
@setting_flags("offload")
def download(name: str, as_json: bool, **flags: Any) -> None:
    """Download a model, and print its path.

    NAME is a preset or hf:OWNER/REPO[:QUANT]. By default it is the model that `auto` uses here.
    """
    setting = expand_preset(name)
    if setting != "auto" and not setting.startswith("hf:"):
        names = ", ".join(preset.name for preset in PRESETS)
        raise UserError(
            f"There is no preset {without_secrets(name)!r}. Name one of {names}, "
            "or hf:OWNER/REPO[:QUANT]."
        )
    # Only `auto` chooses its model by whether there is a GPU.
    offload = setting == "auto" and open_workspace(flags).settings.offload == "auto"
    announced: set[str] = set()
    with progress_bar() as show_progress:

        def on_progress(progress: Progress) -> None:
            # The progress bar shows only on a terminal, so also print a line for logs.
            if progress.total and progress.name not in announced:
                announced.add(progress.name)
                note(f"Downloading {progress.name} ({progress.total / 1e6:,.0f} MB).")
            show_progress(progress.name, progress.done, progress.total)

        worker = WorkerProcess(on_progress, offload=offload)
        try:
            if offload:
                worker.call("import_engine").result()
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
