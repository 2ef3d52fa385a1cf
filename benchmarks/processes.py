"""What a running process has cost so far."""

from pathlib import Path

import psutil


def cpu_seconds(process_id: int, *, with_children: bool = False) -> float:
    process = psutil.Process(process_id)
    children = process.children(recursive=True) if with_children else []
    return sum(sum(each.cpu_times()[:2]) for each in (process, *children))


def peak_bytes(process_id: int) -> int:
    """Of resident memory. Linux only."""
    status = Path(f"/proc/{process_id}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1_024
