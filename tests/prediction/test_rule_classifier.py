"""`RuleClassifier` follows scikit-learn's conventions, and its printed rules are the ones that it applies."""

import operator
from random import Random

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from asp_playgol import RuleClassifier

OPERATORS = {"=": operator.eq, "!=": operator.ne, ">=": operator.ge, "<=": operator.le}


def generate_parcels(seed, row_count):
    random = Random(seed)
    frame = pd.DataFrame(
        {
            "Mass (kg)": [random.randrange(100) / 10 for _ in range(row_count)],
            "Wrapping": pd.Categorical(random.choices(["paper", "it's a crate", "foil"], k=row_count)),
            "Postcode": pd.array(random.choices([None, 10, 20, 30, 40], k=row_count), dtype="Int64"),
        }
    )
    is_heavy = (frame["Mass (kg)"] > 5) & (frame["Wrapping"] == "it's a crate")
    return frame, np.where(frame["Postcode"].isna(), "return", np.where(is_heavy, "freight", "post"))


def meets_condition(row, condition):
    cell = row[condition.column]
    if pd.isna(cell) or condition.value is None:
        return pd.isna(cell) == (condition.operator == "is missing")
    return OPERATORS[condition.operator](cell, condition.value)


@pytest.fixture(scope="module")
def classifier():
    return RuleClassifier().fit(*generate_parcels(1, 200))


@pytest.mark.slow
def test_estimator_checks_pass():
    results = check_estimator(RuleClassifier(max_rules=1, max_columns=1), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_mixed_table_with_three_classes_is_learned(classifier):
    assert classifier.score(*generate_parcels(2, 200)) >= 0.98
    assert len(classifier.rules_) == 3
    assert str(classifier.rules_[-1]).startswith("otherwise post")


def test_conditions_select_the_rows_behind_each_rule(classifier):
    frame, _ = generate_parcels(1, 200)
    undecided_rows = dict(enumerate(frame.to_dict("records")))
    for rule in classifier.rules_:
        matches = [
            index
            for index, row in undecided_rows.items()
            if all(meets_condition(row, condition) for condition in rule.conditions)
        ]
        assert tuple(matches) == rule.rows
        assert set(classifier.predict(frame.iloc[matches])) == {rule.label}
        undecided_rows = {index: row for index, row in undecided_rows.items() if index not in matches}


@pytest.mark.slow
def test_random_labels_give_only_the_default_rule():
    random = np.random.default_rng(1)
    labels = random.random(200) < 0.3
    [rule] = RuleClassifier(max_columns=2).fit(random.random((200, 3)), labels).rules_
    assert rule.probabilities[1] == pytest.approx(labels.mean())
