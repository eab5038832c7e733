"""The failures that every executor reports in the same way."""

from dataclasses import dataclass

CLOSED_MESSAGE = "jobs: this executor is closed. Use it inside its `with open_executor(...)` block."


@dataclass(frozen=True)
class WorkerFailure:
    """Replaces an item's outcome if its worker timed out or died, after running it for `seconds`."""

    timed_out: bool
    seconds: float
