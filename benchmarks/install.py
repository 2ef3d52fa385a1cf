"""Time from a fresh clone to `make demo`'s suggestion, by each way of getting llama.cpp."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import click

from benchmarks.options import EXISTING
from benchmarks.report import table
from repofill.installer.engine import INDEX_VARIABLE, PACKAGE

_CLONE = Path(__file__).resolve().parents[1]
_ROUTES = ("prebuilt", "compile", "unreachable")
_WITHOUT_COMPILER = ("make", "sh", "sed", "touch", "git", "uname")
_SUGGESTED = "address.country_code"


@contextmanager
def wheel_index(*wheels: Path) -> Iterator[tuple[str, list[str]]]:
    """Serves wheels in place of llama-cpp-python's index. Gives its URL and requested paths."""
    asked: list[str] = []
    with tempfile.TemporaryDirectory() as folder:

        class Handler(SimpleHTTPRequestHandler):
            def __init__(self, *arguments: Any) -> None:
                super().__init__(*arguments, directory=folder)

            def log_message(self, format: str, *arguments: Any) -> None:
                asked.append(self.path)

        Path(folder, PACKAGE).mkdir()
        for wheel in wheels:
            shutil.copy(wheel, Path(folder, PACKAGE))
        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}", asked
            finally:
                server.shutdown()


@click.command(help=__doc__)
@click.argument("wheel", type=EXISTING)
@click.option("--model", type=EXISTING, required=True, help="So that no download is timed.")
@click.option("--route", "routes", type=click.Choice(_ROUTES), multiple=True, default=_ROUTES)
def main(wheel: Path, model: Path, routes: tuple[str, ...]) -> None:
    rows = []
    # A port that never answers takes longer to give up on than one that refuses.
    with wheel_index(wheel) as (url, _), socket.create_server(("127.0.0.1", 0)) as silent:
        indexes = {
            "prebuilt": url,
            "compile": "none",
            "unreachable": f"http://127.0.0.1:{silent.getsockname()[1]}",
        }
        for route in routes:
            with tempfile.TemporaryDirectory() as folder:
                rows.append(_run(route, indexes[route], model, Path(folder)))
    print(table(["Route", "Seconds", "CPU seconds", "Compile starts at", "Compile takes"], rows))


def _run(route: str, index: str, model: Path, folder: Path) -> list[str]:
    subprocess.run(["git", "clone", "--quiet", _CLONE, folder / "clone"], check=True)
    environment = os.environ | {
        INDEX_VARIABLE: index,
        "PYTHON": sys.executable,
        "PIP_CACHE_DIR": str(folder / "pip"),
        "REPOFILL_MODEL": str(model),
    }
    if route == "prebuilt":
        environment["PATH"] = str(folder)
        environment.pop("CXX", None)
        for name in _WITHOUT_COMPILER:
            (folder / name).symlink_to(shutil.which(name) or name)
    lines: list[tuple[float, str]] = []
    start, cpu_before = time.monotonic(), _cpu_seconds()
    with subprocess.Popen(
        ["make", "demo"],
        cwd=folder / "clone",
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as demo:
        for line in demo.stdout or ():
            lines.append((time.monotonic() - start, line))
            click.echo(f"{lines[-1][0]:6.1f}  {line}", nl=False, err=True)
    if demo.returncode or _SUGGESTED not in lines[-1][1]:
        raise click.ClickException(f"The {route} route did not end in the suggestion.")
    began, ended = (
        next((at for at, line in lines if words in line), None)
        for words in ("Compiling llama.cpp", "Installing the other libraries")
    )
    compiling = [f"{began:.0f}", f"{ended - began:.0f}"] if began and ended else ["", ""]
    return [route, f"{lines[-1][0]:.0f}", f"{_cpu_seconds() - cpu_before:.0f}", *compiling]


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
