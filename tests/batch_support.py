"""Helpers for the tests of workers and batches. Worker processes import their functions from this module."""

import os
import re
import signal
import time
from pathlib import Path

import psutil

# A domain that increments an integer. At 1000 its step creates the file `stuck`, and then blocks with the GIL held.
COUNTER_DOMAIN_SOURCE = """
from pathlib import Path
from asp_playgol import Domain

def up(number):
    if number == 1000:
        Path("stuck").touch()
        sum(range(10**15))
    return number + 1 if number % 100 < 30 else None

def sample_task(random):
    start = random.randint(0, 9)
    return start, start + random.randint(1, 12)

domain = Domain(steps={"up": up}, metarules=["ident", "chain"], sample_task=sample_task)
"""


def perform_action(shared, item):
    """Perform the action that `item` names, in a worker. Return `item` unless the action has a result."""
    match item:
        case "die":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hold the GIL":
            re.match(r"(a+)+$", "a" * 99 + "b")
        case "ground":
            import clingo

            control = clingo.Control()
            control.add("n(1..2000). :- n(A), n(B), n(C), A+B+C < 0.")
            control.ground()
        case "raise":
            raise ValueError("from the worker")
        case "grow":
            shared.append(bytearray(b"x") * 400 * 2**20)
        case "pid":
            return os.getpid()
        case "count":
            shared.append(None)
            return len(shared)
    return item


def wait_until(condition, timeout_seconds=120):
    """Poll `condition`, and return its first true result."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"the condition is still false after {timeout_seconds} s"
        time.sleep(0.01)
    return result


def have_all_exited(processes):
    def has_exited(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_exited, processes))


def write_files(directory, **files):
    """Write `files` into `directory`. A keyword such as `build_yaml` names the file build.yaml."""
    for name, text in files.items():
        Path(directory, ".".join(name.rsplit("_", 1))).write_text(text, "utf-8")
