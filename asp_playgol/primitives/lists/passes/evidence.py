"""Passes that are deduced from the outputs: the likely last ones, and maps with a condition."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

import numpy as np

from asp_playgol.domain.passes import ArgumentKind, ListBatch, Pass
from asp_playgol.primitives.lists.inverses.conditions import find_frequent_elements, get_decimal_range
from asp_playgol.primitives.lists.inverses.examples import DECIMAL_BASE, MAX_WITNESSES, ListExamples
from asp_playgol.primitives.lists.passes.batches import is_present
from asp_playgol.primitives.lists.passes.expressions import evaluate_batch_condition, evaluate_batch_operation


def _stack_examples(examples: ListExamples) -> tuple[ListBatch, ListBatch]:
    """Return the batch of the inputs and that of the outputs."""
    batch = np.full((2, 1 + max(len(items) for example in examples for items in example), len(examples)), np.nan)
    for column, example in enumerate(examples):
        for side, items in enumerate(example):
            batch[side, : len(items), column] = items
    return batch[0], batch[1]


@np.errstate(all="ignore")
def find_idempotent_passes(examples: ListExamples, passes: Iterable[Pass]) -> list[Pass]:
    """Return the passes that change no output and the most elements of the inputs, as `sort` does if it is last."""
    inputs, outputs = _stack_examples(examples)
    change_counts = Counter[Pass]()
    for list_pass in passes:
        is_unary = list_pass.argument_kind is ArgumentKind.NONE
        if is_unary and np.array_equal(list_pass.evaluate(outputs), outputs, equal_nan=True):
            change_counts[list_pass] = int((list_pass.evaluate(inputs) != inputs)[is_present(inputs)].sum())
    min_count = is_present(inputs).sum() / MAX_WITNESSES
    return [list_pass for list_pass, count in change_counts.most_common(2) if count > min_count]


@np.errstate(all="ignore")
def find_conditional_maps(examples: ListExamples) -> list[tuple[str, str, str | None]]:
    """Return a condition with two operations, if they map each input to its output. None is the identity."""
    if any(len(items) != len(output) for items, output in examples):
        return []
    inputs, outputs = _stack_examples(examples)
    is_element = is_present(inputs)
    operations = list(_iter_operations(examples))
    results = np.array([inputs, *(evaluate_batch_operation(operation, inputs) for operation in operations)])
    errors = (results != outputs)[:, is_element]
    conditions = list(_iter_conditions(examples))
    holds = np.array([np.broadcast_to(evaluate_batch_condition(item, inputs), inputs.shape) for item in conditions])
    holds = holds[:, is_element]
    fits_then, fits_else = ~(holds @ errors[1:].T), ~(~holds @ errors.T)
    is_separating = fits_then.any(axis=1) & fits_else.any(axis=1) & holds.any(axis=1) & ~holds.all(axis=1)
    else_operations: Sequence[str | None] = [None, *operations]
    return [
        (conditions[index], operations[fits_then[index].argmax()], else_operations[fits_else[index].argmax()])
        for index in np.flatnonzero(is_separating)[:1]
    ]


def _iter_operations(examples: ListExamples) -> Iterator[str]:
    """Yield the operations with a constant that the changed elements suggest, and then those with a digit."""
    changes = [(old, new) for items, output in examples for old, new in zip(items, output, strict=True) if old != new]
    for name, sign in (("to", 0), ("plus", -1), ("from", 1)):
        counts = Counter(new + sign * old for old, new in changes)
        yield from (f"{name} {number}" for number, _ in counts.most_common(2))
    yield from ("times next", "to place", "to index", "to following", "to length")
    yield from (f"{name} {number}" for number, name in product(range(2, DECIMAL_BASE + 1), ("times", "div", "mod")))


def _iter_conditions(examples: ListExamples) -> Iterator[str]:
    """Yield conditions, each followed by its negation, most probable first."""
    step = get_decimal_range(examples) // DECIMAL_BASE
    deciles = [number - offset for offset in (0, 1) for number in range(0, DECIMAL_BASE * step, step)]
    conditions = [
        *(f"{subject}multiple {number}" for number in (2, 3, 5) for subject in ("", "place ")),
        *(f"equal {number}" for number in islice(find_frequent_elements(examples), DECIMAL_BASE)),
        *(f"above {number}" for number in deciles),
        *(f"{name} {operand}" for operand in ("place", "following") for name in ("equal", "above", "below")),
    ]
    return (prefix + condition for condition in conditions for prefix in ("", "not "))
