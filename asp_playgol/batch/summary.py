"""Means and standard errors over the trials of a batch."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any, NamedTuple

from asp_playgol.batch.batch_file import MEASURES, GridPoint, format_grid_point, is_trial_key
from asp_playgol.batch.interruptions import CellInterruptions

type CellScores = Mapping[str, float | None]
"""For each of `MEASURES`, the mean over a cell's tasks, or None if no task has that measure."""


class MeanEstimate(NamedTuple):
    mean: float
    standard_error: float | None
    """None for a single trial."""


@dataclass(frozen=True)
class TrialGroup:
    """The statistics of the cells that differ only in their trial, fold or seeds."""

    point: GridPoint
    trials: int
    estimates: Mapping[str, MeanEstimate]
    """By measure. A measure that no task has, such as accuracy without test examples, is omitted."""
    incomplete_count: int = 0
    """The number of cells with a timeout, an error, an unknown test answer, or play that ended early."""


def compute_cell_scores(report: Mapping[str, Any]) -> CellScores:
    """Return the mean of each measure over the tasks in the stored `report` of a cell, and the time of its play.

    An unsolved task has accuracy 0 and no clause count. An unsolved relation is scored by its best program so far.
    """
    tasks = report["tasks"]
    samples = {
        "solved": [task["status"] == "solved" for task in tasks],
        "accuracy": [task["accuracy"] or 0 for task in tasks if task["tests"] and not _is_unscored(task)],
        "clauses": [task["clauses"] for task in tasks if task["clauses"] is not None],
        "seconds": [task["seconds"] for task in tasks],
        "balanced_accuracy": [value for task in tasks if (value := task.get("balanced_accuracy")) is not None],
        "play_seconds": [report["play"]["seconds"]],
    }
    return {measure: fmean(sample) if sample else None for measure, sample in samples.items()}


def _is_unscored(task: Mapping[str, Any]) -> bool:
    """Return whether all test answers of `task` are unknown. Files of earlier releases lack `unknown_test_count`."""
    return task["accuracy"] is None and (task["status"] == "solved" or bool(task.get("unknown_test_count")))


def summarize_trials(cells: Iterable[tuple[GridPoint, CellScores, CellInterruptions]]) -> list[TrialGroup]:
    """Return a group for each grid point of `cells` without its trial keys, in order of first occurrence."""
    groups: dict[str, tuple[GridPoint, list[CellScores], list[CellInterruptions]]] = {}
    for point, scores, interruptions in cells:
        group_point = {key: value for key, value in point.items() if not is_trial_key(key)}
        _, trial_scores, trial_interruptions = groups.setdefault(format_grid_point(group_point), (group_point, [], []))
        trial_scores.append(scores)
        trial_interruptions.append(interruptions)
    return [
        TrialGroup(point, len(trial_scores), _estimate_means(trial_scores), sum(map(any, trial_interruptions)))
        for point, trial_scores, trial_interruptions in groups.values()
    ]


def _estimate_means(trial_scores: Sequence[CellScores]) -> dict[str, MeanEstimate]:
    estimates = {}
    for measure in MEASURES:
        if sample := [value for scores in trial_scores if (value := scores[measure]) is not None]:
            standard_error = stdev(sample) / math.sqrt(len(sample)) if len(sample) > 1 else None
            estimates[measure] = MeanEstimate(fmean(sample), standard_error)
    return estimates
