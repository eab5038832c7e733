"""Train/test splits and cross-validation folds. For a relation they are stratified by the examples' sign."""

import math
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any

from asp_playgol.errors import InputError, quote_value
from asp_playgol.tasks import Task


def split_task(task: Task, train_fraction: float, seed: int, *, is_relation: bool) -> Task:
    """Return `task` with `train_fraction` of its examples, at least one, for training and the rest for testing."""
    positives, negatives = _shuffle_examples(task, seed, is_relation)
    positive_count, negative_count = (
        max(1, math.floor(train_fraction * len(examples) + 0.5)) for examples in (positives, negatives)
    )
    task = replace(task, train=positives[:positive_count], test=positives[positive_count:])
    if is_relation:
        return replace(task, negative=negatives[:negative_count], test_negative=negatives[negative_count:])
    return task


def select_fold(task: Task, fold_number: int, fold_count: int, seed: int, *, is_relation: bool) -> Task:
    """Return `task` with the fold `fold_number`, from 1, for testing and the other folds for training."""
    positives, negatives = _shuffle_examples(task, seed, is_relation)
    if len(positives) < fold_count or (is_relation and 0 < len(negatives) < fold_count):
        counts = f"{len(positives)} positive and {len(negatives)} negative" if is_relation else len(positives)
        raise InputError(
            f"the task {quote_value(task.name)} has {counts} examples, too few for one in each of {fold_count} folds"
        )

    def exclude_fold(examples: Sequence[Any]) -> list[Any]:
        return [example for index, example in enumerate(examples) if index % fold_count != fold_number - 1]

    task = replace(task, train=exclude_fold(positives), test=positives[fold_number - 1 :: fold_count])
    if is_relation:
        return replace(task, negative=exclude_fold(negatives), test_negative=negatives[fold_number - 1 :: fold_count])
    return task


def _shuffle_examples(task: Task, seed: int, is_relation: bool) -> tuple[list[Any], list[Any]]:
    """Return all positive and all negative examples, shuffled.

    The generator is seeded with the task's name, so that adding a task changes no other task's split.
    """
    positives, negatives = [*task.train, *task.test], [*task.negative, *task.test_negative]
    if is_relation:  # deduplicate, so that no example is in both the training set and the test set
        positives, negatives = (
            list({repr(example): example for example in examples}.values()) for examples in (positives, negatives)
        )
    random = Random(f"split {seed} {task.name}")
    random.shuffle(positives)
    random.shuffle(negatives)
    return positives, negatives
