import os
import subprocess
import sys
import tempfile

import psutil

from tests.support.forking import PROGRAM, launch
from tests.support.systems import WINDOWS
from tests.support.waiting import wait_for


def wait_until_gone(processes):
    """A zombie is gone: in a container nothing may be there to reap it."""
    assert processes
    wait_for(lambda: not any(map(_is_alive, processes)), lambda: processes)


def past_launcher(pid):
    """The process that runs Python. In a virtual environment on Windows, a launcher starts it."""
    process = psutil.Process(pid)
    return wait_for(process.children)[0] if WINDOWS and sys.prefix != sys.base_prefix else process


def repofill(*arguments, cwd=None):
    """Runs a command to its end."""
    command = [*PROGRAM, *map(str, arguments)]
    with _text_file() as output, _text_file() as errors:
        streams = {"stdin": subprocess.PIPE, "stdout": output, "stderr": errors}
        process = launch(command, **streams, env=dict(os.environ), cwd=cwd)
        process.stdin.close()
        process.wait()
        output.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(
            command, process.returncode, output.read(), errors.read()
        )


def _text_file():
    return tempfile.TemporaryFile("w+", encoding="utf-8")


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
