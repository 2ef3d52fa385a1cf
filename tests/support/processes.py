import os
import subprocess
import tempfile
import time

import psutil

from tests.support.forking import PROGRAM, launch


def wait_until_gone(processes, seconds=2):
    """A zombie is gone: in a container nothing may be there to reap it."""
    assert processes
    deadline = time.monotonic() + seconds
    while any(map(_is_alive, processes)):
        assert time.monotonic() < deadline
        time.sleep(0.02)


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
