"""Stratified sampling of examples, and of the rows of a join."""

from collections.abc import Callable, Sequence

import numpy as np

from asp_playgol.ilp.database import GroundTuple
from asp_playgol.ilp.evaluation.joins import BindingTable, Column
from asp_playgol.ilp.examples import RelationExample
from asp_playgol.ilp.search.context import ClauseProblem, ExampleWeights

_ROW_SAMPLE_SIZE = 2000
_MIN_EXAMPLES_PER_LABEL = 12


def measure_row_size(row: GroundTuple) -> int:
    """Return the length of the text of `row`, which estimates the cost of proving it."""
    return len(str(row))


def draw_stratified_sample[Item](
    examples: Sequence[RelationExample], sample_stratum: Callable[[list[int]], list[Item]]
) -> tuple[list[Item], list[Item], ExampleWeights]:
    """Return a sample of the positive `examples`, a sample of the negative ones, and the weights of both.

    `sample_stratum` draws one sample from the indices of the examples with one label.
    """
    positive_indices = [index for index, example in enumerate(examples) if not example.is_negative]
    negative_indices = [index for index, example in enumerate(examples) if example.is_negative]
    positives = sample_stratum(positive_indices)
    negatives = sample_stratum(negative_indices)
    weights = ExampleWeights(
        len(positive_indices) / max(1, len(positives)), len(negative_indices) / max(1, len(negatives))
    )
    return positives, negatives, weights


def sample_table(table: BindingTable, problem: ClauseProblem) -> tuple[BindingTable, ExampleWeights]:
    """Return the part of `table` that `sample_rows` selects when all rows have size 1, and its weights."""
    rows, weights = sample_rows(table, np.ones(len(table), np.intp), problem)
    return (table if rows is None else table.select_rows(rows)), weights


def sample_rows(table: BindingTable, row_sizes: Column, problem: ClauseProblem) -> tuple[Column | None, ExampleWeights]:
    """Return the row indices of the first examples of each label in `table`, and the weights of those examples.

    The `row_sizes` of the sample add up to about `_ROW_SAMPLE_SIZE`. The indices are None if no sampling is needed.
    """
    if row_sizes.sum() <= _ROW_SAMPLE_SIZE or "sampling" in problem.bounds.disabled_features:
        return None, ExampleWeights(1.0, 1.0)
    example_ids = table.example_ids
    positive_row_count = int(example_ids.searchsorted(problem.first_negative))
    strata = np.split(table.covered_examples, [table.covered_examples.searchsorted(problem.first_negative)])
    rows, weights = [], []
    for stratum, start, end in zip(strata, (0, positive_row_count), (positive_row_count, len(table)), strict=True):
        cutoff_row = start + int(row_sizes[start:end].cumsum().searchsorted(_ROW_SAMPLE_SIZE // 2))
        sample_size = len(stratum) if cutoff_row >= end else int(stratum.searchsorted(example_ids[cutoff_row]))
        sample_size = min(len(stratum), max(sample_size, _MIN_EXAMPLES_PER_LABEL))
        sample_end = end if sample_size == len(stratum) else example_ids.searchsorted(stratum[sample_size])
        rows.append(np.arange(start, sample_end))
        weights.append(len(stratum) / sample_size if sample_size else 1.0)
    return np.concatenate(rows), ExampleWeights(*weights)
