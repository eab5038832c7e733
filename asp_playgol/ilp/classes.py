"""Combines the programs for the classes of a table's column into one prediction for each unlabeled row."""

from collections.abc import Sequence
from typing import NamedTuple

from asp_playgol.ilp.database import Constant
from asp_playgol.tasks import Result, Task


class ClassPrediction(NamedTuple):
    key: Constant
    label: Constant


class ClassOutcome(NamedTuple):
    """The task of the class `label`, with its result."""

    label: Constant
    task: Task
    result: Result


def predict_classes(outcomes: Sequence[ClassOutcome]) -> list[ClassPrediction] | None:
    """Return a class for each query, or None if no class has a program or a worker failed.

    Of several programs that hold for a row, the one with the highest training precision decides. If none holds, the
    class is the one with the most training rows that its own program does not cover.
    """
    solved = [outcome for outcome in outcomes if outcome.result.solved]
    if not solved or any(outcome.result.status == "error" for outcome in outcomes):
        return None
    solved.sort(key=_estimate_precision, reverse=True)
    default_label = max(outcomes, key=lambda outcome: (_count_uncovered_rows(outcome), len(outcome.task.train))).label
    return [
        ClassPrediction(key, next((label for label, _, result in solved if result.answers[index]), default_label))
        for index, (key,) in enumerate(solved[0].task.query)
    ]


def _estimate_precision(outcome: ClassOutcome) -> float:
    training = outcome.result.training
    assert training
    return (training.true_positives + 1) / (training.true_positives + training.false_positives + 2)


def _count_uncovered_rows(outcome: ClassOutcome) -> int:
    training = outcome.result.training
    return training.false_negatives if training and outcome.result.solved else len(outcome.task.train)
