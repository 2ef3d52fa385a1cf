"""Measuring what a job costs another process, on Linux."""

import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.processes import peak_bytes


@dataclass(frozen=True, slots=True)
class Cost:
    seconds: float
    cpu_seconds: float
    """On all threads, and in child processes."""
    peak_bytes: int = 0
    """A server's peak memory since it started. Not measured for a command."""


@dataclass(frozen=True, slots=True)
class Sample:
    """One job, done by repofill and straight afterwards by its peer."""

    feature: str
    peer: str
    own_cost: Cost
    peer_cost: Cost
    shows_memory: bool = False


def cost_in_server(process_id: int, job: Callable[[], object]) -> Cost:
    cpu_before, started = _cpu_seconds(process_id), time.perf_counter()
    job()
    seconds = time.perf_counter() - started
    return Cost(seconds, _cpu_seconds(process_id) - cpu_before, peak_bytes(process_id))


def cost_since_launch(process_id: int, launched: float) -> Cost:
    return Cost(time.perf_counter() - launched, _cpu_seconds(process_id), peak_bytes(process_id))


def cost_of_command(command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> Cost:
    import resource  # Windows has none, and must still be able to list the benchmarks.

    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    variables = {**os.environ, **environment}
    result = subprocess.run(command, cwd=folder, env=variables, capture_output=True)
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode:
        raise RuntimeError(f"{' '.join(command)} failed: {result.stderr.decode()}")
    return Cost(seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def _cpu_seconds(process_id: int) -> float:
    """Of a process and its descendants, living or ended."""
    root, seconds = psutil.Process(process_id), 0.0
    for process in (root, *root.children(recursive=True)):
        with suppress(OSError, psutil.Error):
            times = process.cpu_times()
            # What `clock_getcpuclockid` gives on Linux. psutil counts only in steps of 10 ms.
            cpu_clock = ~process.pid << 3 | 2
            seconds += time.clock_gettime(cpu_clock) + times.children_user + times.children_system
    return seconds
