"""Candidate thresholds for a numeric variable."""

import math
import sys

import numpy as np

from asp_playgol.ilp.database import Constant
from asp_playgol.ilp.evaluation.joins import Column
from asp_playgol.logic.terms import to_decimal_constant

_THRESHOLDS_PER_CRITERION = 3
_MAX_DECIMAL_DIGITS = sys.float_info.dig + 1


def propose_lower_bounds(values: Column, positive_row_count: int) -> list[Constant]:
    """Return constants `c` for `X >= c`, given the `values` of X. The first `positive_row_count` rows are positive."""
    return [_to_constant(threshold) for threshold in _find_thresholds(values, positive_row_count)]


def propose_upper_bounds(values: Column, positive_row_count: int) -> list[Constant]:
    """Return constants `c` for `X =< c`, given the `values` of X. The first `positive_row_count` rows are positive."""
    return [_to_constant(-threshold) for threshold in _find_thresholds(-values, positive_row_count)]


def _find_thresholds(values: Column, positive_row_count: int) -> list[float]:
    """Return a few lower bounds, each between a negative row's value and the next higher positive row's value.

    They are those with the highest information gain, the most accurate one, and some that are evenly spaced.
    """
    positives = np.sort(values[:positive_row_count])
    negatives = np.sort(values[positive_row_count:])
    lower_negative_counts = negatives.searchsorted(positives)
    # The indices of the positives that directly follow a negative in sorted order.
    boundaries = np.flatnonzero(
        (lower_negative_counts > 0) & (lower_negative_counts != np.append(-1, lower_negative_counts[:-1]))
    )
    if not len(boundaries):
        return []
    true_positives = len(positives) - boundaries
    false_positives = len(negatives) - lower_negative_counts[boundaries]
    precision = (true_positives + 1) / (true_positives + false_positives + 2)
    information_gain = true_positives * np.log(precision * len(values) / positive_row_count)
    selected_indices = {
        *np.argsort(-information_gain, kind="stable")[:_THRESHOLDS_PER_CRITERION].tolist(),
        int(np.argmax(true_positives - false_positives)),
        *np.linspace(0, len(boundaries) - 1, _THRESHOLDS_PER_CRITERION + 2).astype(int).tolist(),
    }
    return [
        _find_round_number(negatives.item(lower_negative_counts[boundary] - 1), positives.item(boundary))
        for boundary in boundaries[sorted(selected_indices)]
    ]


def _find_round_number(low: float, high: float) -> float:
    """Return a number with few significant digits near the middle of the interval (`low`, `high`]."""
    middle = low + (high - low) * 0.501  # a tie rounds toward `high`, which is in the interval
    for digits in range(-math.ceil(math.log10(high - low)) - 1, _MAX_DECIMAL_DIGITS + 1):
        if low < (rounded := round(middle, digits)) <= high:
            return rounded
        if low.is_integer() and digits == 0:
            break
    return high


def _to_constant(value: float) -> Constant:
    return int(value) if value.is_integer() else to_decimal_constant(value)
