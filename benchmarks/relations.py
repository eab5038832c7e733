"""Benchmarks of the relational learner. Run them with the project installed.

    relations.py folders DIRECTORY...  Popper directories: accuracy, size, time, and time to the final program
    relations.py own                   the same for the tasks of relational_tasks.py
    relations.py folds DIRECTORY...    balanced accuracy by stratified ten-fold cross-validation, with `noise: auto`
    relations.py table FILE COLUMN     the same for each class of a table, against scikit-learn's decision tree
    relations.py large                 a million facts and 100,000 examples: time and peak memory

Each accepts settings, such as `--set play.tasks=200` or `--set build.without=[revision]`.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from random import Random

import relational_tasks

import asp_playgol
from asp_playgol.cli.options import merge_assignments
from asp_playgol.config.splits import split_task
from asp_playgol.ilp.popper import read_popper_examples
from asp_playgol.logic.clauses import COMPARISONS
from asp_playgol.logic.terms import to_number

FOLD_COUNT = 10
MIN_EXAMPLES_TO_SPLIT = 20  # of each label


def count_literals(clauses):
    return sum(1 + len(clause.body) for clause in clauses)


def read_train_and_test_files(directory, settings, temporary_directory):
    """Return a build file to train on, and one with the test examples and their background.

    The tests are those of test.pl if it exists. Otherwise a fifth of the examples is held out or, if there are too
    few, the training examples serve as tests.
    """
    settings = {"build.noise": "auto" if "noisy" in directory.name else 0, **settings}
    training_file = asp_playgol.read_build_file(directory, settings)
    [task] = training_file.tasks
    if (directory / "test.pl").exists():
        lines = (directory / "test.pl").read_text("utf-8").splitlines()
        examples_path, background_path = temporary_directory / "exs.pl", temporary_directory / "bk.pl"
        examples_path.write_text("\n".join(line for line in lines if line.startswith(("pos(", "neg("))))
        background_path.write_text("\n".join(line for line in lines if not line.startswith(("pos(", "neg("))))
        [tests] = read_popper_examples(examples_path)
        test_file = asp_playgol.read_build_file(directory, {**settings, "background": str(background_path)})
        return training_file, replace(test_file, tasks=[replace(task, test=tests.train, test_negative=tests.negative)])
    if min(len(task.train), len(task.negative)) < MIN_EXAMPLES_TO_SPLIT:
        task = replace(task, test=task.train, test_negative=task.negative)
    else:
        task = split_task(task, 0.8, 1, is_relation=True)
    build_file = replace(training_file, tasks=[task])
    return build_file, build_file


def compute_balanced_accuracy(clauses, test_file):
    """Return the balanced accuracy of `clauses`, in percent, on the tests and the background of `test_file`."""
    from asp_playgol.ilp.background.swipl import PrologSession
    from asp_playgol.ilp.database import Database
    from asp_playgol.ilp.evaluation.interpreter import DatalogProgram, prove_atom
    from asp_playgol.solver.budget import Budget

    with asp_playgol.open_executor(1) as executor:
        background = test_file.domain.background.evaluate_rules(executor, 600)
    find_answers = PrologSession(background.sources).find_answers if background.procedures else None
    program = DatalogProgram(clauses, Database(background.tables, dict.fromkeys(background.procedures, find_answers)))
    [task] = test_file.tasks
    target = clauses[0].head.predicate if clauses else "nothing"
    recalls = [
        statistics.fmean(bool(prove_atom(program, target, tuple(row), Budget())) == expected_answer for row in rows)
        for rows, expected_answer in ((task.test, True), (task.test_negative, False))
        if rows
    ]
    return 100 * statistics.fmean(recalls)


def benchmark_directories(directories, settings):
    print(f"{'task':32} {'status':10} accuracy literals seconds  final at")
    accuracies, durations = [], []
    for directory in directories:
        with tempfile.TemporaryDirectory() as temporary_directory:
            training_file, test_file = read_train_and_test_files(directory, settings, Path(temporary_directory))
        training_file = replace(training_file, tasks=[replace(training_file.tasks[0], test=(), test_negative=())])
        start_time = time.monotonic()
        [result] = asp_playgol.build(training_file, jobs=1).tasks
        durations.append(time.monotonic() - start_time)
        accuracies.append(compute_balanced_accuracy(result.program, test_file))
        found_after = "" if result.found_after is None else f"{result.found_after:9.2f}"
        print(
            f"{directory.name:32} {result.status:10} {accuracies[-1]:8.1f} {count_literals(result.program):8} "
            f"{durations[-1]:7.2f} {found_after}"
        )
    print(
        f"mean {statistics.fmean(accuracies):.1f}%, {accuracies.count(100)} of {len(accuracies)} at 100%, "
        f"geometric mean {statistics.geometric_mean(durations):.2f} s"
    )


def benchmark_generated_tasks(settings):
    with tempfile.TemporaryDirectory() as temporary_directory:
        directories = [Path(temporary_directory, name) for name in relational_tasks.TASKS]
        for directory in directories:
            relational_tasks.write_task(directory.name, directory)
        benchmark_directories(directories, settings)


def run_folds(path, settings):
    """Yield the build file, the task and its result, for each fold and each task at `path`."""
    for fold in range(1, FOLD_COUNT + 1):
        fold_settings = {"build.noise": "auto", **settings, "tasks.folds": FOLD_COUNT, "tasks.fold": fold}
        build_file = asp_playgol.read_build_file(path, fold_settings)
        for task, result in zip(build_file.tasks, asp_playgol.build(build_file, jobs=1).tasks, strict=True):
            yield build_file, task, result


def benchmark_folds(directories, settings):
    for directory in directories:
        results = [result for *_, result in run_folds(directory, settings)]
        accuracies = [100 * result.test.balanced_accuracy for result in results]
        standard_error = statistics.stdev(accuracies) / FOLD_COUNT**0.5
        print(
            f"{directory.name}: {statistics.fmean(accuracies):.1f} ± {standard_error:.1f}%, "
            f"{statistics.fmean(count_literals(result.program) for result in results):.0f} literals, "
            f"{statistics.fmean(result.seconds for result in results):.1f} s per fold"
        )


def evaluate_decision_tree(build_file, task):
    """Return the default tree's balanced accuracy, and the number of conditions on its paths to positive leaves."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.metrics import balanced_accuracy_score
    from sklearn.tree import DecisionTreeClassifier

    features_by_key = {}
    for (name, arity), rows in build_file.domain.background.facts:
        if arity == 2:
            for key, value in rows:
                number = to_number(value)
                features_by_key.setdefault(key, {})[name] = str(value) if number is None else number
    vectorizer = DictVectorizer(sparse=False).fit(features_by_key.values())

    def create_dataset(positives, negatives):
        rows = [features_by_key.get(key, {}) for (key,) in (*positives, *negatives)]
        return vectorizer.transform(rows), [index < len(positives) for index in range(len(rows))]

    model = DecisionTreeClassifier(random_state=1).fit(*create_dataset(task.train, task.negative))
    test_inputs, test_labels = create_dataset(task.test, task.test_negative)

    def count_conditions(node, depth):
        left, right = model.tree_.children_left[node], model.tree_.children_right[node]
        if left < 0:
            is_positive_leaf = model.tree_.value[node].argmax() == 1
            return depth if is_positive_leaf else 0
        return count_conditions(left, depth + 1) + count_conditions(right, depth + 1)

    return balanced_accuracy_score(test_labels, model.predict(test_inputs)), count_conditions(0, 0)


def benchmark_table(path, column, settings):
    rows = []
    for build_file, task, result in run_folds(path, {"tasks.column": column, **settings}):
        condition_count = sum(
            literal.predicate in COMPARISONS or any(isinstance(arg, str | int) for arg in literal.args)
            for clause in result.program
            for literal in clause.body
        )
        rows.append((result.test.balanced_accuracy, condition_count, *evaluate_decision_tree(build_file, task)))
    rule_accuracy, rule_size, tree_accuracy, tree_size = map(statistics.fmean, zip(*rows, strict=True))
    print(
        f"{path.name}: rules {rule_accuracy:.1%} with {rule_size:.1f} conditions; "
        f"tree {tree_accuracy:.1%} with {tree_size:.1f}"
    )


def benchmark_large_background():
    """The target holds of a person who bought a heavy and fragile item, or who has a friend who is a member."""
    random = Random(1)
    people, items = range(100_000), range(50_000)
    purchases = [random.sample(items, 5) for _ in people]
    friends = [random.sample(people, 4) for _ in people]
    heavy, fragile, cheap = ({*random.sample(items, size)} for size in (15_000, 15_000, 30_000))
    members, local_people = ({*random.sample(people, size)} for size in (8_000, 32_000))
    facts = [f"bought(p{person},i{item})." for person in people for item in purchases[person]]
    facts += [f"friend(p{person},p{friend})." for person in people for friend in friends[person]]
    for predicate, prefix, numbers in (
        ("heavy", "i", heavy),
        ("fragile", "i", fragile),
        ("cheap", "i", cheap),
        ("member", "p", members),
        ("local", "p", local_people),
    ):
        facts += [f"{predicate}({prefix}{number})." for number in sorted(numbers)]
    heavy_and_fragile = heavy & fragile
    examples = []
    for person in people:
        is_negative = heavy_and_fragile.isdisjoint(purchases[person]) and members.isdisjoint(friends[person])
        examples.append(f"{'neg' if is_negative else 'pos'}(wanted(p{person})).\n")
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        (directory / "exs.pl").write_text("".join(examples))
        for suffix in ("pl", "lp"):
            (directory / f"bk.{suffix}").write_text("\n".join(facts) + "\n")
            (directory / "build.yaml").write_text(f"domain: relations\nbackground: bk.{suffix}\ntasks: exs.pl\n")
            start_time = time.monotonic()
            with subprocess.Popen([sys.executable, "-m", "asp_playgol", "build", directory / "build.yaml"]) as process:
                peak_mebibytes = measure_peak_bytes(process) / 2**20
            duration = time.monotonic() - start_time
            print(f"{len(facts):,} facts in bk.{suffix}: {duration:.1f} s, {peak_mebibytes:,.0f} MiB")


def measure_peak_bytes(process):
    """Return the peak resident memory of `process` and its workers together, by polling /proc until it exits."""
    peak_bytes = 0
    while process.poll() is None:
        try:
            child_pids = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            pages = sum(int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in (process.pid, *child_pids))
            peak_bytes = max(peak_bytes, pages * resource.getpagesize())
        except OSError:  # one of the processes has just exited
            pass
        time.sleep(0.02)
    return peak_bytes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", choices=["folders", "own", "folds", "table", "large"])
    parser.add_argument("arguments", nargs="*")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    settings = merge_assignments(options.set, {})
    paths = [Path(argument).resolve() for argument in options.arguments]
    match options.benchmark:
        case "folders":
            benchmark_directories(paths, settings)
        case "own":
            benchmark_generated_tasks(settings)
        case "folds":
            benchmark_folds(paths, settings)
        case "table":
            benchmark_table(paths[0], options.arguments[1], settings)
        case "large":
            benchmark_large_background()


if __name__ == "__main__":
    main()
