"""`repofill doctor`"""

import asyncio
import json
import os
import platform
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib.metadata import PackageNotFoundError, version
from itertools import islice
from pathlib import Path
from typing import Any

import click

from repofill.cli.options import common_flags, given_settings, root_or_enclosing, setting_flags
from repofill.cli.terminal import show, show_json
from repofill.model.engine import Engine, EngineError
from repofill.model.host import ModelHost, ModelStatus
from repofill.model.offload import is_intel_mac
from repofill.model.process import WorkerProcess
from repofill.model.self_test import Score, self_test
from repofill.model.source import HubModel, is_remote, without_secrets
from repofill.prompt.prompter import full_budget, slow_reason
from repofill.remedies import command, engine_remedy
from repofill.settings import COMMAND_LINE, LoadedSettings, Settings, load_settings
from repofill_index.api.files import MAX_ENTRIES, Policy, UserRules, walk, why_no_project

_PACKAGES = ("llama-cpp-python", "tree-sitter", "pygls")
_WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_CPU_INFO = Path("/proc/cpuinfo")
# How many programs are assumed to watch each folder: the editor shares the user's inotify limit.
_WATCHERS = 2
_RECOMMENDED_WATCH_LIMIT = 524_288
_ON_GPU = "to the GPU"
_GPU_FAILED = "none: the GPU failed"


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    value: str
    problem: str | None = None
    """What the user should do about a failed check. None if the check passed."""


@click.command()
@common_flags
@setting_flags()
def doctor(root: Path | None, as_json: bool, **flags: Any) -> None:
    """Check the installation and settings, and try the model. Downloads nothing."""
    root = root_or_enclosing(root)
    checks = []
    for check in _checks(root, load_settings(root, given_settings(flags), COMMAND_LINE)):
        checks.append(check)
        if not as_json:
            show(f"{'problem' if check.problem else 'ok':<9}{check.name}: {check.value}")
            if check.problem:
                show(f"{'':<9}{check.problem}", bold=True)
    if as_json:
        show_json([asdict(check) for check in checks])
    sys.exit(int(any(check.problem for check in checks)))


def check_watches(root: Path, settings: Settings, limit: int) -> Check:
    """Compares the inotify limit with the number of folders below the indexed top-level ones."""
    indexed = walk(Policy(root, UserRules(settings.exclude))).folders
    tops = [root / folder for folder in indexed if folder and "/" not in folder]
    needed = 1 + sum(1 for _ in islice((f for top in tops for f in os.walk(top)), MAX_ENTRIES))
    problem = (
        "Changes on disk may be noticed late. Raise the limit: `sudo sysctl "
        f"fs.inotify.max_user_watches={max(_RECOMMENDED_WATCH_LIMIT, _WATCHERS * needed)}`."
    )
    value = f"{needed:,} for {root}, of a limit of {limit:,}"
    return Check("folder watches", value, problem if _WATCHERS * needed > limit else None)


def _checks(root: Path, loaded: LoadedSettings) -> Iterator[Check]:
    yield Check("repofill", version("repofill"))
    yield Check("Python", f"{platform.python_version()} on {platform.platform()}")
    yield Check("libraries", ", ".join(f"{name} {_version_of(name)}" for name in _PACKAGES))
    yield from _check_settings(loaded)
    if _WATCH_LIMIT.exists() and not why_no_project(root):
        yield check_watches(root, loaded.settings, int(_WATCH_LIMIT.read_text()))
    if is_remote(loaded.settings.model):
        yield from asyncio.run(_try_model(loaded.settings))
    else:
        yield from _check_local_model(loaded.settings)


def _version_of(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:
        return "missing"


def _check_settings(loaded: LoadedSettings) -> Iterator[Check]:
    for key, value in loaded.settings.model_dump().items():
        shown = without_secrets(value) if isinstance(value, str) else json.dumps(value)
        origin = loaded.origins.get(key, "default")
        yield Check(f"setting {key}", f"{'auto' if value is None else shown} ({origin})")
    for problem in loaded.problems:
        yield Check("bad setting", "left out", problem)


def _check_local_model(settings: Settings) -> Iterator[Check]:
    offload = _check_offload(settings)
    offloads = offload.value == _ON_GPU
    worker = WorkerProcess(lambda _: None, offload=offloads)
    try:
        try:
            worker.call("import_engine").result()
            worker.call("offloads").result()
            features = worker.call("cpu_features").result()
        except EngineError as error:
            remedy = engine_remedy()
            yield Check("llama.cpp", str(error).removesuffix(remedy).strip(), remedy)
            return
        yield Check("CPU features", " ".join(features) or "none", _unused_feature(features))
        found = None if settings.model == "none" else worker.call("find", settings.model).result()
    except EngineError as error:
        yield from (offload, Check("model", "not found", str(error)))
        return
    finally:
        worker.kill()
    if found is None:
        checks = [Check("model", "none: suggestions come from the repository alone")]
    elif isinstance(found, HubModel):
        download = command("model", "download", *[settings.model] * (settings.model != "auto"))
        advice = f"Run {download}, or let the editor download it on first use."
        checks = [Check("model", f"{found.repository} is not downloaded yet", advice)]
    else:
        checked = {"model": str(found), "offload": "auto" if offloads else False}
        checks = asyncio.run(_try_model(settings.model_copy(update=checked)))
    # A later "offload" check replaces the first: a GPU that was found may fail to run the model.
    yield from {check.name: check for check in (offload, *checks)}.values()


def _check_offload(settings: Settings) -> Check:
    if settings.offload != "auto":
        return Check("offload", "none: `offload` is false")
    if is_intel_mac():
        return Check("offload", "none: Metal is not used on an Intel Mac")
    worker = WorkerProcess(lambda _: None)
    try:
        worker.call("import_engine").result()
        offloads = worker.call("offloads").result()
    except EngineError:
        advice = "Looking for a GPU stopped llama.cpp. Check its driver, or set `offload` to false."
        return Check("offload", _GPU_FAILED, advice)
    finally:
        worker.kill()
    return Check("offload", _ON_GPU if offloads else "none: this build found no GPU")


def _unused_feature(features: list[str]) -> str | None:
    if "AVX2" in features or not _CPU_INFO.exists() or "avx2" not in _CPU_INFO.read_text().split():
        return None
    return (
        "This CPU has AVX2, and llama.cpp is much slower for being built without. "
        + engine_remedy("--compile")
    )


async def _try_model(settings: Settings) -> list[Check]:
    host = ModelHost(lambda _: None)
    host.configure(settings)
    try:
        status = await host.settled()
        if host.engine is None:
            return [Check("model", f"{status.name} can't be used", status.detail)]
        fallback = [Check("offload", _GPU_FAILED, status.warning)] if status.warning else []
        return fallback + _describe(host.engine, status, settings) + await _self_test(host.engine)
    finally:
        await host.close()


def _describe(engine: Engine, status: ModelStatus, settings: Settings) -> list[Check]:
    info = engine.info
    budget = full_budget(info, settings)
    no_infill = "" if info.format.reads_suffix else "; it can't see the code below the cursor"
    slow = slow_reason(info, settings)
    speed = f"reads {1 / info.seconds_per_token:,.0f} tokens a second"
    return [
        Check("model", f"{status.name}, with a window of {info.window:,} tokens"),
        Check("format", status.detail + no_infill),
        Check("speed", "not measured, to save requests" if info.is_metered else speed, slow),
        Check(
            "budget",
            f"{budget.snippets:,} tokens of snippets, {budget.prefix + budget.middle:,} before the "
            f"cursor and {budget.suffix:,} after it",
        ),
    ]


async def _self_test(engine: Engine) -> list[Check]:
    try:
        result = await self_test(engine)
    except EngineError as error:
        return [Check("completions", "the model failed", str(error))]
    if result.plain.passed:
        problem = (
            "The anchor is wrong for this model: it fills in plain prompts, but not those that "
            "editors send, in which the cursor's line comes last. Choose another from "
            f"{command('model')}, and please report this output."
        )
    elif result.format_is_wrong:
        problem = (
            f"The format is wrong: this model writes code, but not from {engine.info.format.name} "
            "prompts. It may have infill tokens without the training, as chat models often do. "
            f"Choose a base model for code from {command('model')}."
        )
    else:
        gpu = "Set `offload` to false, in case it is the GPU. " if engine.info.offloaded else ""
        problem = (
            f"The model is wrong: it can't complete the simplest code. {gpu}"
            f"Download it again, or choose another from {command('model')}."
        )

    def check(name: str, score: Score | None) -> Check:
        if score is None:
            return Check(name, "not tried, since the model has no infill tokens")
        value = f"{score.right} of {score.total} right"
        if score.passed:
            return Check(name, value)
        return Check(name, f"{value}; it wrote {score.first_miss}", problem)

    return [
        check(f"{layout}completions{place}", score)
        for layout, scores in (("", result.plain), ("anchored ", result.anchored))
        if scores
        for place, score in (("", scores.at_end), (" with text below", scores.in_middle))
    ]
