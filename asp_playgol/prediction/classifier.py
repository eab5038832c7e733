"""`RuleClassifier`, the scikit-learn estimator."""

import math
import warnings
from decimal import Decimal
from numbers import Real
from typing import Any, Self

import numpy as np

from asp_playgol import limits
from asp_playgol.errors import parse_integer
from asp_playgol.ilp.database import Constant
from asp_playgol.ilp.evaluation.joins import Column
from asp_playgol.logic.terms import to_decimal_constant
from asp_playgol.prediction.rule_list import (
    FactTable,
    Rule,
    estimate_probabilities,
    iterate_conditions,
    learn_clause_list,
)
from asp_playgol.settings import BuildSettings

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ModuleNotFoundError as error:
    raise ImportError("RuleClassifier needs scikit-learn: pip install 'asp-playgol[sklearn]'") from error

_VALIDATION_OPTIONS = {"dtype": None, "ensure_all_finite": "allow-nan"}


class RuleClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns an ordered list of rules for any number of classes. The first rule that matches a row decides it.

    Cells may be numbers, categories or missing. `timeout` bounds the seconds of search for each class, and `max_rules`
    the number of its rules. A rule tests at most `max_columns` columns. After `fit`, `rules_` holds the rules, of
    which the last has no conditions.
    """

    def __init__(
        self, *, timeout: float = 30, max_rules: int = BuildSettings.max_clauses, max_columns: int = 5
    ) -> None:
        self.timeout = timeout
        self.max_rules = max_rules
        self.max_columns = max_columns

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Learn `rules_` from the table `X` and its labels `y`, and return this classifier."""
        max_rules = parse_integer("max_rules", self.max_rules, (1, limits.MAX_CLAUSES))
        max_columns = parse_integer("max_columns", self.max_columns, (1, limits.MAX_VARIABLES - 1))
        settings = BuildSettings(max_clauses=max_rules, timeout=self.timeout, auto_noise=True)
        cells, labels = validate_data(self, _preserve_cell_types(X), y, **_VALIDATION_OPTIONS)
        check_classification_targets(labels)
        self.classes_, class_ids = np.unique(labels, return_inverse=True)
        table = _create_fact_table(cells)
        self._clauses, timed_out = learn_clause_list(table, class_ids, settings, max_columns)
        if timed_out:
            message = f"The search reached timeout={self.timeout}, so a higher one may give other rules."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        predicates = [name for name, _ in table.database.tables]
        column_names = dict(zip(predicates, getattr(self, "feature_names_in_", predicates), strict=True))
        conditions = [*(tuple(iterate_conditions(clause, column_names)) for clause in self._clauses), ()]
        rule_ids = table.find_first_matches(self._clauses)
        self.rules_ = [
            Rule(
                conditions[rule_id],
                self.classes_.tolist()[probabilities.argmax()],
                tuple(probabilities.tolist()),
                tuple(np.flatnonzero(rule_ids == rule_id).tolist()),
            )
            for rule_id, probabilities in enumerate(estimate_probabilities(rule_ids, class_ids, len(conditions)))
        ]
        return self

    def apply(self, X: Any) -> Column:
        """Return for each row of `X` the index in `rules_` of the rule that decides it."""
        check_is_fitted(self)
        cells = validate_data(self, _preserve_cell_types(X), reset=False, **_VALIDATION_OPTIONS)
        return _create_fact_table(cells).find_first_matches(self._clauses)

    def predict_proba(self, X: Any) -> Column:
        """Return for each row of `X` the probability of each of `classes_`."""
        rule_ids = self.apply(X)
        return np.array([self.rules_[rule_id].probabilities for rule_id in rule_ids])

    def predict(self, X: Any) -> Column:
        """Return the most probable class of each row of `X`."""
        class_ids = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[class_ids])


def _preserve_cell_types(table: Any) -> Any:
    """Return `table` in a form that validation does not convert to one type, as it would a list or a DataFrame."""
    if isinstance(table, list | tuple):
        return np.array(table, dtype=object)
    is_mixed_pandas_frame = (
        hasattr(table, "iloc") and table.ndim == 2 and any(dtype.kind != "f" for dtype in table.dtypes)
    )
    return table.astype(object) if is_mixed_pandas_frame else table


def _create_fact_table(cells: Column) -> FactTable:
    columns = {f"x{index}": list(map(_to_constant, column)) for index, column in enumerate(cells.T.tolist())}
    return FactTable(columns, len(cells))


def _to_constant(cell: Any) -> Constant | None:
    """Return `cell` as a number or a name, or None if it is missing: None, NaN, or pandas' NA or NaT."""
    equals_itself = cell == cell
    if cell is None or not (isinstance(equals_itself, bool | np.bool_) and equals_itself):
        return None
    if isinstance(cell, np.bool_):
        return int(cell)
    if not isinstance(cell, Real | Decimal):
        return str(cell)
    if math.isinf(number := float(cell)):
        raise ValueError("X contains infinity: expected finite numbers, or NaN for a missing value")
    return int(number) if number.is_integer() else to_decimal_constant(number)
