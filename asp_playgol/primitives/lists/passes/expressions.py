"""The operations and conditions of `operands.py`, evaluated at every element of a `ListBatch`."""

from collections.abc import Callable

import numpy as np

from asp_playgol.domain.passes import ListBatch
from asp_playgol.primitives.lists.inverses.examples import DECIMAL_BASE
from asp_playgol.primitives.lists.operands import CURSOR_OFFSETS, DIGIT_WEIGHTS, Operand, parse_expression
from asp_playgol.primitives.lists.passes.batches import (
    BatchOperator,
    count_elements,
    fill_missing,
    find_repeats,
    invalidate_lists,
    is_present,
    list_indexes,
    replace_elements,
    shift_rows,
)


def _build_division(function: BatchOperator) -> BatchOperator:
    """Return `function` of a dividend and a divisor, with an infinite result where the divisor is 0."""

    def divide_elements(dividend: ListBatch, divisor: ListBatch) -> ListBatch:
        results = function(dividend, divisor)
        return results if np.all(divisor) else np.where((divisor == 0) & is_present(dividend), np.inf, results)

    return divide_elements


def _compute_remainder(dividend: ListBatch, divisor: ListBatch) -> ListBatch:
    """Return `dividend % divisor`. NumPy's own is many times slower on floats."""
    remainder: ListBatch = dividend - np.floor(dividend / divisor) * divisor
    return remainder


BATCH_OPERATORS: dict[str, BatchOperator] = {
    "plus": np.add,
    "minus": np.subtract,
    "from": lambda a, b: b - a,
    "apart": lambda a, b: np.abs(a - b),
    "times": np.multiply,
    "div": _build_division(lambda a, b: np.floor(a / b)),
    "quot": _build_division(lambda a, b: np.trunc(a / b)),
    "mod": _build_division(_compute_remainder),
    "min": np.minimum,
    "max": np.maximum,
    "to": replace_elements,
}
INVERSE_OPERATORS: dict[str, BatchOperator] = {
    "plus": np.subtract,
    "minus": np.add,
    "from": BATCH_OPERATORS["from"],
    "times": lambda a, b: invalidate_lists(a / b, (_compute_remainder(a, b) != 0) & is_present(a)),
}
"""For an operator, the function from its result and its right operand to its left operand."""
BATCH_RELATIONS: dict[str, BatchOperator] = {
    "equal": np.equal,
    "above": np.greater,
    "below": np.less,
    "multiple": lambda a, b: _compute_remainder(a, b) == 0,
}


def evaluate_batch_operand(batch: ListBatch, other: ListBatch | None, operand: Operand) -> ListBatch:
    """Return the value of `operand` at each element of `batch`, in a shape that broadcasts to it.

    `hand` is the element of `other` at the same index, which a loop pulls into the register.
    """
    if isinstance(operand, int):
        return np.array(operand, batch.dtype)
    if operand in CURSOR_OFFSETS:
        return shift_rows(batch, CURSOR_OFFSETS[operand]) if CURSOR_OFFSETS[operand] else batch
    if operand in DIGIT_WEIGHTS:
        return _compute_remainder(np.floor(np.abs(batch) / DIGIT_WEIGHTS[operand]), np.array(DECIMAL_BASE, batch.dtype))
    if operand in ("index", "place"):
        return np.asarray(list_indexes(batch) + (operand == "place"), batch.dtype)
    if operand in ("length", "half"):
        return np.asarray(count_elements(batch) // (2 if operand == "half" else 1), batch.dtype)
    assert other is not None
    return other[:1] if operand == "other_first" else other


def evaluate_batch_operation(
    operation: str,
    batch: ListBatch,
    other: ListBatch | None = None,
    operators: dict[str, BatchOperator] = BATCH_OPERATORS,
) -> ListBatch:
    """Return the result of `operation` at each element. As in `apply_operation`, a missing operand changes nothing."""
    _, subject, name, operand = parse_expression(operation)
    left = evaluate_batch_operand(batch, other, subject or "next")
    results = operators[name](left, evaluate_batch_operand(batch, other, operand))
    return fill_missing(results, batch) if operand in ("following", "other_first") else results


def evaluate_batch_condition(condition: str, batch: ListBatch, other: ListBatch | None = None) -> ListBatch:
    """Return whether `condition` holds at each element, as `evaluate_condition` does."""
    is_negated, subject, name, operand = parse_expression(condition)
    left = evaluate_batch_operand(batch, other, subject or "next")
    relation: Callable[..., ListBatch] | None = BATCH_RELATIONS.get(name)
    holds = relation(left, evaluate_batch_operand(batch, other, operand)) if relation else find_repeats(batch)
    return ~holds & is_present(left) if is_negated else holds
