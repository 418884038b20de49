"""How many workers this machine has room for."""

import math
import os
from contextlib import suppress
from pathlib import Path

import psutil

WORKER_BYTES = 400_000_000
"""A worker with its libraries and models."""
BYTES_A_PIXEL = 300
"""What a worker's frames and scale spaces add, for each pixel of the resolution squared."""
PUBLISHER_BYTES = 700_000_000
"""Left for the process that builds the search files meanwhile."""
CONTROL_GROUP = Path("/sys/fs/cgroup")
"""Where a Linux container finds its own limits, which the machine's figures do not show."""


def default_jobs(resolution: int) -> int:
    """One a core, unless the free memory holds fewer at this resolution."""
    affordable = (_free_memory() - PUBLISHER_BYTES) // (WORKER_BYTES + BYTES_A_PIXEL * resolution**2)
    return max(1, min(_cores(), affordable))


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for quota in (_numbers("cpu.max"), _numbers("cpu/cpu.cfs_quota_us") + _numbers("cpu/cpu.cfs_period_us")):
        if len(quota) == 2:  # microseconds of work, in a period of so many
            cores = min(cores, math.ceil(quota[0] / quota[1]))
    return cores


def _free_memory() -> int:
    free: int = psutil.virtual_memory().available
    # What a container has in use is not taken off, since most of that is file cache, which gives way.
    return min([free, *_numbers("memory.max"), *_numbers("memory/memory.limit_in_bytes")])


def _numbers(file: str) -> list[int]:
    """The whole numbers in a control group's file. No limit is written as "max" or -1, and gives none."""
    with suppress(OSError):
        return [int(word) for word in (CONTROL_GROUP / file).read_text().split() if word.isdecimal()]
    return []
