"""Asking a remote engine, directly and through an editor."""

import asyncio
import math
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest

from repofill.model.engine import Generation, Hint, NextWord
from repofill.model.host import ModelHost
from tests.support.projects import write_files
from tests.support.servers import Editor
from tests.support.waiting import PATIENCE_SECONDS

SHOP = """
    --- cart.py
    class Cart:
        def total(self):
            return 0
    --- invoice.py
    from cart import Cart


    def amount_due(cart: Cart, discount):
        amount = cart.total() - discount
"""
MAIN = "from cart import Cart\n\n\ndef amount_due(cart: Cart, discount):\n    amount = cart"


def with_engine(url, work, remote_model=None):
    async def run():
        host = ModelHost(lambda _: None)
        host.use(url, remote_model=remote_model)
        status = await host.settled()
        try:
            return await work(host.engine) if host.engine else status
        finally:
            await host.close()

    return asyncio.run(run())


async def written(engine, *prompt, avoid=None, hints=None):
    """The text and its probability. `hints` has the repository's words by the text before them."""

    async def hint_for(text):
        return Hint(tuple(NextWord(*word) for word in hints.get(text, {}).items()))

    steps = engine.generate(Generation(prompt, 20, avoid=avoid, hint_for=hints and hint_for))
    pieces = [step.piece async for step in steps if step.piece]
    return "".join(p.text for p in pieces), math.prod(p.probability for p in pieces)


def answer(url, *prompt, **options):
    return with_engine(url, lambda engine: written(engine, *prompt, **options))


def failure(url, remote_model=None):
    status = with_engine(url, None, remote_model)
    assert status.state == "failed"
    assert "\n" not in status.detail
    return status.detail


def start(root, url, settings=None, **options):
    write_files(root, SHOP)
    editor = Editor([root], {"model": url, "min_confidence": 0, **(settings or {})}, **options)
    editor.settle()
    return editor


def suggested(editor, root, text):
    uri = editor.open(root / "main.py", text)
    return [item["insertText"] for item in editor.suggest(uri, len(text))]


def installed(name):
    folder = Path(__file__).parents[2] / ".cache" / name / "bin"
    program = shutil.which(name, path=folder) or shutil.which(name)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Run .ci/llama-server first.")
    return program


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def running(command, port, health_path, environment=None):
    """A real server's address, once it answers."""
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen(command, env=environment) as process:
        try:
            while not _is_up(url + health_path):
                assert process.poll() is None
                time.sleep(0.1)
            yield url
        finally:
            # Asked to end, Ollama ends its own children too.
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(PATIENCE_SECONDS)
            process.kill()


def _is_up(url):
    try:
        return httpx2.get(url, trust_env=False).is_success
    except httpx2.TransportError:
        return False
