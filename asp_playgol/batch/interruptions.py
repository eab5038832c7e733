"""Counts the timeouts and failures that affected the stored results of a batch cell."""

from collections.abc import Mapping
from typing import Any, NamedTuple


class CellInterruptions(NamedTuple):
    """The numbers of a cell's tasks that each kind of interruption affected, and whether its play ended early."""

    timeout_count: int
    error_count: int
    unscored_count: int
    """The number of tasks with a test example whose answer is unknown."""
    play_ended_early: bool

    @property
    def is_retryable(self) -> bool:
        """Whether another run with the same settings may give other results."""
        return bool(self.timeout_count or self.error_count or self.play_ended_early)

    def __str__(self) -> str:
        counts = [
            (self.timeout_count, "timed out"),
            (self.error_count, "ended in an error or a worker failure"),
            (self.unscored_count, "had tests with unknown answers"),
        ]
        parts = [f"{count:,} {'task' if count == 1 else 'tasks'} {event}" for count, event in counts if count]
        if self.play_ended_early:
            parts.append("play ended early")
        return ", ".join(parts)


def has_timed_out(task: Mapping[str, Any]) -> bool:
    """Return whether the stored `task` timed out. Files of earlier releases have only its `status`."""
    return bool(task.get("timed_out", task["status"] == "timeout"))


def count_interruptions(report: Mapping[str, Any]) -> CellInterruptions:
    """Return the interruptions in the stored `report` of a cell."""
    tasks = report["tasks"]
    return CellInterruptions(
        timeout_count=sum(map(has_timed_out, tasks)),
        error_count=sum(task["status"] == "error" for task in tasks),
        unscored_count=sum(bool(task.get("unknown_test_count")) for task in tasks),
        play_ended_early=report["play"]["cut_short"],
    )
