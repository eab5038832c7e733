"""Evaluates a learned relation on queries and test examples. An answer is True, False, or None if it is unknown."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from asp_playgol.ilp.evaluation.interpreter import DatalogProgram, TabledEvaluation
from asp_playgol.ilp.examples import parse_arguments
from asp_playgol.solver.budget import Budget, BudgetExhaustedError
from asp_playgol.tasks import ConfusionMatrix

INITIAL_STEP_LIMIT = 500
STEP_LIMIT_GROWTH_FACTOR = 16


def evaluate_atoms(
    program: DatalogProgram, predicate: str, groups: Sequence[Sequence[Any]], budget: Budget
) -> list[list[bool | None]]:
    """Return, for each argument list in each of the `groups`, whether `predicate` holds for it.

    The groups are evaluated round-robin, so a timeout leaves some answers in each. An evaluation that exceeds its step
    limit is retried with a higher limit after all the others, so that it cannot use up their share of `budget`.
    """
    answers: list[list[bool | None]] = [[None] * len(group) for group in groups]
    retry_queue = deque[tuple[int, int]]()
    step_limit = INITIAL_STEP_LIMIT

    def evaluate_atom(group_index: int, atom_index: int) -> None:
        budget.check_limits()
        evaluation = TabledEvaluation(program, predicate, parse_arguments(groups[group_index][atom_index]))
        answer = answers[group_index][atom_index] = evaluation.prove_query(budget, step_limit)
        if answer is None and not evaluation.has_error:
            retry_queue.append((group_index, atom_index))

    with suppress(BudgetExhaustedError):
        for atom_index in range(max(map(len, groups), default=0)):
            for group_index, group in enumerate(groups):
                if atom_index < len(group):
                    evaluate_atom(group_index, atom_index)
        while retry_queue:
            step_limit *= STEP_LIMIT_GROWTH_FACTOR
            for _ in range(len(retry_queue)):
                evaluate_atom(*retry_queue.popleft())
    return answers


def count_confusion(positives: Sequence[bool | None], negatives: Sequence[bool | None]) -> ConfusionMatrix | None:
    """Return the confusion matrix of the known answers for `positives` and `negatives`, or None if there are none."""
    counts = positives.count(True), positives.count(False), negatives.count(True), negatives.count(False)
    return ConfusionMatrix(*counts) if any(counts) else None
