"""Tasks from table columns, and the scores of held-out examples."""

import csv
import json
from random import Random

import openpyxl
import pytest

import asp_playgol
from asp_playgol import InputError

HEADER = ["Mass (kg)", "Colour", "Kind"]


def generate_parcels():
    rng = Random(1)
    rows = [[rng.randrange(10, 90) / 10 + 0.05, rng.choice(["red", "blue"])] for _ in range(80)]
    return [[round(mass, 2), colour, "big" if mass > 5 and colour == "red" else "small"] for mass, colour in rows]


def write_csv(path, rows, separator=",", encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file, delimiter=separator).writerows(rows)
    return path


def learn_big_parcels(path, workers, **settings):
    overrides = {"tasks.column": "kind", "tasks.positive": "Big", "build.without": ["wider"], **settings}
    return asp_playgol.build(asp_playgol.read_build_file(path, overrides), jobs=workers).tasks[0]


def test_rule_does_not_depend_on_the_file_format(tmp_path, workers):
    rows = generate_parcels()
    expected = learn_big_parcels(write_csv(tmp_path / "a.csv", [HEADER, *rows]), workers)
    assert (expected.clauses, expected.outliers) == (1, [])
    assert "colour(A,red)" in expected.to_json()["program"]
    assert "mass_kg(A,B),B >= 5" in expected.to_json()["program"]
    irregular_rows = [
        [str(mass).replace(".", ","), colour.upper() if index % 9 == 0 else f" {colour}", kind]
        for index, (mass, colour, kind) in enumerate(rows)
    ]
    workbook = openpyxl.Workbook()
    for row in (["Parcels"], [], HEADER, *rows):
        workbook.active.append(row)
    workbook.save(tmp_path / "c.xlsx")
    irregular_path = write_csv(
        tmp_path / "b.csv", [["Parcels"], [], HEADER, *irregular_rows[:9], [], *irregular_rows[9:]], ";", "utf-16"
    )
    assert (
        learn_big_parcels(irregular_path, workers).program
        == learn_big_parcels(tmp_path / "c.xlsx", workers).program
        == expected.program
    )


@pytest.mark.slow
def test_unlabeled_rows_are_queries(cli, tmp_path):
    write_csv(tmp_path / "a.csv", [HEADER, *generate_parcels(), [8, "red", ""], ["NA", "red", "?"]])
    process = cli("build", "a.csv", "--column", "Kind", "--json", "--set", "build.without=[wider]")
    tasks = {task["name"]: task for task in json.loads(process.stdout)["tasks"]}
    assert (sorted(tasks), tasks["big"]["answers"]) == (["big", "small"], [True, False])


def test_tables_join_on_their_keys(tmp_path, workers):
    rng = Random(1)
    orders = [[rng.randrange(100, 140), rng.choice(["tea", "salt", "wool"])] for _ in range(60)]
    buyers = {buyer for buyer, item in orders if item == "tea"}
    write_csv(
        tmp_path / "people.csv", [["id", "keen"], *([n, "yes" if n in buyers else "no"] for n in range(100, 140))]
    )
    write_csv(tmp_path / "orders.csv", [["buyer", "item"], *orders])
    (tmp_path / "b.yaml").write_text("domain: relations\nbackground: [people.csv, orders.csv]\ntasks: {column: keen}")
    [result] = asp_playgol.build(asp_playgol.read_build_file(tmp_path / "b.yaml"), jobs=workers).tasks
    assert result.to_json()["program"] == "keen(A):-orders(A,tea)."


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "name the column that holds the classes"),
        ({"tasks.column": "sort"}, 'no column is named "sort". The columns are .*"Colour"'),
        ({"tasks.column": "kind", "tasks.positive": "huge"}, 'no row has "huge" in "Kind"'),
        ({"tasks.column": "kind", "tasks.folds": 70, "tasks.fold": 1}, "too few for one in each of 70 folds"),
        ({"tasks.column": "kind", "tasks.folds": 5}, "expected the key fold"),
    ],
)
def test_errors_name_their_cause(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        asp_playgol.read_build_file(write_csv(tmp_path / "a.csv", [HEADER, *generate_parcels()]), settings)


def test_negative_tests_give_a_confusion_matrix(learn_relation):
    task = {"train": [[1]], "negative": [[9]], "test": [[2], [3], [7]], "test_negative": [[4], [8]]}
    report = learn_relation("q(1..4).", task).to_json()
    assert report["test"] == {"true_positives": 2, "false_negatives": 1, "false_positives": 1, "true_negatives": 1}
    assert (report["accuracy"], report["balanced_accuracy"]) == (3 / 5, (2 / 3 + 1 / 2) / 2)


def test_split_holds_out_negative_examples_too(write_build_file):
    path = write_build_file("q(1).", {"train": [[n] for n in range(10)], "negative": [[n] for n in range(10, 30)] * 2})
    [task] = asp_playgol.read_build_file(path, {"tasks.split": 0.8}).tasks
    assert list(map(len, (task.train, task.test, task.negative, task.test_negative))) == [8, 2, 16, 4]


@pytest.mark.slow
def test_folds_are_a_stratified_partition_of_the_examples(tmp_path, workers):
    rows = generate_parcels()
    write_csv(tmp_path / "a.csv", [HEADER, *rows])
    settings = "{tasks.column: kind, tasks.positive: big, build.without: [wider]}"
    (tmp_path / "batch.yaml").write_text(f"build: a.csv\nset: {settings}\nfolds: 4")
    batch = asp_playgol.read_batch_file(tmp_path / "batch.yaml")
    tasks = [cell.build_file.tasks[0] for cell in batch.cells]
    test_rows = [row for task in tasks for row in (*task.test, *task.test_negative)]
    assert len(test_rows) == len(set(test_rows)) == len(rows)
    assert max(len(task.test) for task in tasks) - min(len(task.test) for task in tasks) <= 1
    assert all(set(task.test + task.test_negative).isdisjoint(task.train + task.negative) for task in tasks)
    [group] = asp_playgol.run_batch(batch, tmp_path / "out", jobs=workers).groups
    assert (group.trials, group.estimates["balanced_accuracy"].mean > 0.9) == (4, True)
    with (tmp_path / "out" / "results.csv").open() as file:
        assert sum(int(row["true_negatives"]) + int(row["false_positives"]) for row in csv.DictReader(file)) == sum(
            row[2] == "small" for row in rows
        )


def test_rule_counts_the_rows_that_refer_to_a_numeric_key(tmp_path, workers):
    """The key alone would separate the classes too, by a threshold."""
    rng = Random(1)
    loan_counts = [*(rng.randrange(3) for _ in range(30)), *(rng.randrange(3, 7) for _ in range(30))]
    readers = [[key, rng.randrange(18, 60), count > 2] for key, count in enumerate(loan_counts, 1)]
    reader_keys = [key for key, count in enumerate(loan_counts, 1) for _ in range(count)]
    write_csv(tmp_path / "readers.csv", [["id", "age", "regular"], *readers])
    loans = [[key, reader_key, rng.randrange(1, 9)] for key, reader_key in enumerate(reader_keys, 1)]
    write_csv(tmp_path / "loans.csv", [["id", "reader_id", "weeks"], *loans])
    document = {"domain": "relations", "background": ["readers.csv", "loans.csv"], "tasks": {"column": "regular"}}
    (tmp_path / "build.json").write_text(json.dumps(document))
    [result] = asp_playgol.build(tmp_path / "build.json", jobs=workers).tasks
    assert list(map(str, result.program)) == ["regular(A):-loans_per_reader_id(A,B),B >= 3."]


def test_each_query_gets_one_class_although_a_class_has_no_rule(tmp_path, workers):
    rows = [[size, "Large" if size >= 30 else "Odd" if size in (7, 19) else "Small"] for size in range(60)]
    path = write_csv(tmp_path / "a.csv", [["Size", "Kind"], *rows, [45, ""], [7, ""]])
    overrides = {"tasks.column": "Kind", "build.without": ["wider", "cautious", "recursion"], "build.timeout": 60}
    report = asp_playgol.build(asp_playgol.read_build_file(path, overrides), jobs=workers)
    assert [result.solved for result in report.tasks] == [True, False, True]
    assert report.to_json()["predictions"] == [["a_62", "Large"], ["a_63", "Small"]]
