"""Starts `repofill` by forking a process that has imported it already.

Importing takes over a second, which would be most of the time of a test that starts a server.
A command that Python must start afresh for, as with another `PYTHONPATH`, gets a new process.
"""

import contextlib
import functools
import gc
import importlib
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
from pathlib import Path

PROGRAM = [sys.executable, "-P", "-m", "repofill"]
_MAX_REQUEST_BYTES = 200_000
_START_ENVIRONMENT = dict(os.environ)


def launch(command, **options):
    """A replacement for `subprocess.Popen`, for the options that `ForkedProcess` takes."""
    variables = _interpreter_variables(options["env"])
    can_fork = (
        sys.platform == "linux"
        and command[: len(PROGRAM)] == PROGRAM
        and variables == _interpreter_variables(_START_ENVIRONMENT)
    )
    return (ForkedProcess if can_fork else subprocess.Popen)(command, **options)


class ForkedProcess:
    """`stdin` is a pipe. `stdout` is a pipe or a file, and `stderr` a file or None."""

    def __init__(self, command, *, stdin, stdout, stderr, env, cwd=None):
        assert stdin == subprocess.PIPE
        self.args, self.returncode = command, None
        child_input, self.stdin = _pipe()
        self._reports, child_reports = _pipe(read_buffer=0)
        self.stdout, child_output = _pipe()
        request = [command[len(PROGRAM) :], env, str(Path(cwd or ".").absolute())]
        with child_input, child_output, child_reports:
            output = child_output if stdout == subprocess.PIPE else stdout
            streams = [child_input.fileno(), output.fileno(), stderr.fileno() if stderr else 2]
            descriptors = [*streams, child_reports.fileno()]
            socket.send_fds(_fork_server()[0], [json.dumps(request).encode()], descriptors)
        self.pid = int(self._reports.readline())

    def poll(self, timeout=0):
        if self.returncode is None and select.select([self._reports], [], [], timeout)[0]:
            with self._reports:
                self.returncode = int(self._reports.readline())
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _interpreter_variables(environment):
    return {name: value for name, value in environment.items() if name.startswith("PYTHON")}


def _pipe(read_buffer=-1):
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb", read_buffer), os.fdopen(writing, "wb")


@functools.cache
def _fork_server():
    """The socket to the fork server, and its process, which ends when the socket closes."""
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with theirs:
        return ours, subprocess.Popen(
            [sys.executable, "-P", __file__, str(theirs.fileno())],
            # Python decides at its start whether these can seek, and a fork's usually cannot.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[theirs.fileno()],
            env=_START_ENVIRONMENT,
        )


def _serve_forks(requests):
    """Returns only in a forked process, with the request and the descriptors that it is for."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        request, descriptors, *_ = socket.recv_fds(requests, _MAX_REQUEST_BYTES, 4)
        if not request:
            os._exit(0)
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            requests.close()
            return json.loads(request), descriptors
        for descriptor in descriptors:
            os.close(descriptor)


def _run_and_report(arguments, environment, folder, streams, reports):
    """Only a parent learns an exit code, so this process forks again and waits for the program."""
    if pid := os.fork():
        for descriptor in streams:
            os.close(descriptor)
        with contextlib.suppress(BrokenPipeError):
            os.write(reports, b"%d\n" % pid)
            os.write(reports, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
        os._exit(0)
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
    for descriptor in (*streams, reports):
        os.close(descriptor)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    sys.argv[1:] = arguments
    runpy.run_module("repofill", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    commands = importlib.import_module("repofill.cli.main").COMMANDS
    for module in (*(f"repofill.cli.{name}" for name in commands), "repofill.lsp.server"):
        importlib.import_module(module)
    # These are otherwise imported when a server first connects to a remote engine.
    for module in ("repofill.model.remote.engine", "anyio._backends._asyncio"):
        importlib.import_module(module)
    importlib.import_module("httpx2").Client().close()
    # Frozen objects are never visited by a collection, which would copy all their pages.
    gc.freeze()
    _request, (*_streams, _reports) = _serve_forks(socket.socket(fileno=int(sys.argv[1])))
    _run_and_report(*_request, _streams, _reports)
