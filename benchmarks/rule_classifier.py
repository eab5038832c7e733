"""Compares RuleClassifier with a decision tree and RIPPER, on the same stratified folds.

    rule_classifier.py [--folds N] TABLE...

A TABLE is iris, wine or breast_cancer, which scikit-learn ships, or FILE.csv:COLUMN. Columns of text or integers in
which every value is distinct are identifiers, and are dropped. It needs pandas, scikit-learn and wittgenstein.
"""

import argparse
import statistics
import time
import warnings

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier
from wittgenstein import RIPPER

from asp_playgol import RuleClassifier


def load_table(name):
    path, _, column = name.rpartition(":")
    if not path:
        return getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    frame = pd.read_csv(path)
    identifiers = [name for name, cells in frame.items() if cells.is_unique and cells.dtype.kind != "f"]
    return frame.drop(columns=[column, *identifiers]), frame[column]


def run_rule_classifier(train, labels, test):
    model = RuleClassifier().fit(train, labels)
    return model.predict(test), sum(len(rule.conditions) for rule in model.rules_)


def run_decision_tree(train, labels, test):
    """Return the predictions of the default tree on one-hot columns, and its number of splits."""
    train = pd.get_dummies(train)
    model = DecisionTreeClassifier(random_state=1).fit(train, labels)
    return model.predict(
        pd.get_dummies(test).reindex(columns=train.columns, fill_value=False)
    ), model.get_n_leaves() - 1


def run_ripper(train, labels, test):
    """Return the predictions and the number of conditions. wittgenstein is binary, so this orders the classes."""
    *rare_classes, default_class = labels.value_counts(ascending=True).index
    predictions = np.full(len(test), default_class, dtype=object)
    is_undecided = np.ones(len(test), bool)
    condition_count = 0
    for label in rare_classes:
        model = RIPPER(random_state=1)
        model.fit(train, labels == label, pos_class=True)
        condition_count += model.ruleset_.count_conds()
        is_covered = is_undecided & np.array(model.predict(test), bool)
        predictions[is_covered] = label
        is_undecided &= ~is_covered
        train, labels = train[labels != label], labels[labels != label]
    return predictions, condition_count


LEARNERS = {"RuleClassifier": run_rule_classifier, "Decision tree": run_decision_tree, "RIPPER": run_ripper}


def measure_learner(run_learner, features, labels, fold_count):
    """Return the mean accuracy, number of conditions and CPU seconds of a fold."""
    measurements = []
    for train, test in StratifiedKFold(fold_count, shuffle=True, random_state=1).split(features, labels):
        start_time = time.process_time()
        predictions, condition_count = run_learner(features.iloc[train], labels.iloc[train], features.iloc[test])
        accuracy = np.mean(predictions == labels.iloc[test].to_numpy())
        measurements.append((accuracy, condition_count, time.process_time() - start_time))
    return map(statistics.fmean, zip(*measurements, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--folds", type=int, default=5)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="wittgenstein")
    for name in arguments.tables:
        features, labels = load_table(name)
        for learner_name, run_learner in LEARNERS.items():
            accuracy, condition_count, seconds = measure_learner(run_learner, features, labels, arguments.folds)
            print(
                f"{name}, {learner_name}: {accuracy:.1%}, {condition_count:.1f} conditions, {seconds:.2f} s", flush=True
            )


if __name__ == "__main__":
    main()
