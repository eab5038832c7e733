"""Queries about the machine and this process. On Linux they avoid importing psutil."""

import math
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

lazy import psutil

_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # versions 2 and 1
_THREAD_EXIT_DELAYS = (0, 0.001, 0.004)  # a thread that has returned its result takes a moment to exit


def count_usable_cores() -> int:
    """Return the number of cores in this process's affinity mask, capped by its cgroup's CPU quota."""
    if sys.platform != "linux":
        return os.cpu_count() or 1
    cores = len(os.sched_getaffinity(0))
    for files in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # without a quota, the file says "max" or -1
            quota, period = (int(word) for name in files for word in (_CGROUP / name).read_text().split())
            if quota > 0:
                return min(cores, math.ceil(quota / period))
    return cores


def get_resident_bytes() -> int:
    if sys.platform == "linux":
        with suppress(OSError):
            return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return int(psutil.Process().memory_info().rss)


def has_one_thread() -> bool:
    """Return whether this process has one thread, including native ones. It is always False outside Linux."""
    with suppress(OSError):
        for delay in _THREAD_EXIT_DELAYS if sys.platform == "linux" else ():
            time.sleep(delay)
            if len(list(Path("/proc/self/task").iterdir())) == 1:
                return True
    return False
