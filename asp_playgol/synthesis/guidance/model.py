"""The guidance model: one logistic regression for each label, on the features of a task.

A label is the name of a primitive, and says that the task's program calls it, directly or not.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from asp_playgol.synthesis.transitions.arrays import Array

type GuidanceWeights = Mapping[str, Mapping[str, float]]
"""For each label, the weight of each feature in its log-odds, and the keys `_INTERCEPT` and `_PRIOR`."""

_INTERCEPT = "intercept"
_PRIOR = "prior"
"""The key of the label's log-odds among all sampled programs, to which its prediction is compared."""
_PENALTY_FACTOR = 3
"""The coefficient of L2 regularization is this times the square root of the number of tasks."""
_ITERATION_COUNT = 15
_WEIGHT_DIGITS = 2


class LabeledTask(NamedTuple):
    features: Collection[str]
    labels: Collection[str]


def fit_weights(tasks: Sequence[LabeledTask], initial_weights: GuidanceWeights) -> GuidanceWeights:
    """Return the weights that best predict the labels of `tasks`, with a penalty on leaving `initial_weights`.

    The algorithm is Newton's method with Böhning's constant bound on the Hessian, so one inverse serves all labels.
    """
    labels = sorted({*initial_weights, *(label for task in tasks for label in task.labels)})
    features = sorted({_INTERCEPT, *(feature for task in tasks for feature in task.features)})
    inputs = _to_indicator_matrix([(_INTERCEPT, *task.features) for task in tasks], features)
    targets = _to_indicator_matrix([task.labels for task in tasks], labels)
    use_counts = targets.sum(axis=0)
    priors = np.log((use_counts + 1) / (len(tasks) - use_counts + 1)).round(_WEIGHT_DIGITS).tolist()
    rows = [
        dict(initial_weights.get(label) or {_INTERCEPT: prior, _PRIOR: prior})
        for label, prior in zip(labels, priors, strict=True)
    ]
    initial = np.array([[row.get(feature, 0) for row in rows] for feature in features], float)
    penalty = _PENALTY_FACTOR * math.sqrt(len(tasks))
    inverse_hessian = np.linalg.inv(inputs.T @ inputs / 4 + penalty * np.eye(len(features)))
    weights = initial.copy()
    for _ in range(_ITERATION_COUNT):
        errors = targets - np.exp(_log_sigmoid(inputs @ weights))
        weights += inverse_hessian @ (inputs.T @ errors - penalty * (weights - initial))
    for row, label_weights in zip(rows, weights.round(_WEIGHT_DIGITS).T.tolist(), strict=True):
        row.update(zip(features, label_weights, strict=True))
    return {
        label: {key: weight for key, weight in row.items() if weight} for label, row in zip(labels, rows, strict=True)
    }


class GuidanceModel:
    """Evaluates `weights`."""

    def __init__(self, weights: GuidanceWeights) -> None:
        self.labels = list(weights)
        self._weights_by_key: dict[str, Array] = {}
        for index, row in enumerate(weights.values()):
            for key, weight in row.items():
                if key not in self._weights_by_key:
                    self._weights_by_key[key] = np.zeros(len(self.labels))
                self._weights_by_key[key][index] = weight

    def predict_evidence(self, features: Sequence[str]) -> Array:
        """Return for each label log2 of the factor by which `features` change its probability."""
        log_probabilities = _log_sigmoid(self._sum_weights([_INTERCEPT, *features]))
        evidence: Array = (log_probabilities - _log_sigmoid(self._sum_weights([_PRIOR]))) / math.log(2)
        return evidence

    def _sum_weights(self, keys: Sequence[str]) -> Array:
        vectors = (self._weights_by_key[key] for key in keys if key in self._weights_by_key)
        return sum(vectors, np.zeros(len(self.labels)))


def _log_sigmoid(log_odds: Array) -> Array:
    log_probabilities: Array = -np.logaddexp(0, -log_odds)
    return log_probabilities


def _to_indicator_matrix(rows: Sequence[Collection[str]], columns: Sequence[str]) -> Array:
    """Return the matrix that is 1 where one of `rows` contains one of `columns`."""
    column_indices = {name: index for index, name in enumerate(columns)}
    matrix = np.zeros((len(rows), len(columns)))
    for matrix_row, names in zip(matrix, rows, strict=True):
        matrix_row[[column_indices[name] for name in names]] = 1
    return matrix
