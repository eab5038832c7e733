import csv
import json
import os
import shutil
import signal
from pathlib import Path
from statistics import mean, stdev

import pytest
from batch_support import COUNTER_DOMAIN_SOURCE, wait_until, write_files

from asp_playgol import InputError
from asp_playgol.batch.batch_file import read_batch_file
from asp_playgol.batch.output_directory import BatchDirectory, read_cell_file
from asp_playgol.batch.runner import run_batch
from asp_playgol.batch.summary import compute_cell_scores
from asp_playgol.resources import get_resource_directory
from asp_playgol.workers.executor import WorkerFailure

SAMPLES = Path(__file__).parents[1] / "samples"
BUILD_YAML = """
domain: counter.py
play: {tasks: 12, sampler: uniform, max_clauses: 2}
build: {max_clauses: 2, complete: false}
tasks: {generate: 6}
"""
BATCH_YAML = "{build: build.yaml, grid: {play.tasks: [0, 12]}, trials: 3}"
PAUSE_SOURCE = """
    while Path("pause").exists() and Path("out/results.csv").read_text().count("task_") == 12:
        Path("paused").touch()
"""
COMMAND = ("batch", "batch.yaml", "--out", "out", "--jobs", 1)


def read_rows(path, *, ignored_columns=("seconds",)):
    with path.open(newline="", encoding="utf-8") as file:
        return [{key: row[key] for key in row if key not in ignored_columns} for row in csv.DictReader(file)]


@pytest.fixture
def run_test_batch(tmp_path, workers):
    """Write the default project, and return a function that runs its batch.yaml in this process."""
    write_files(tmp_path, counter_py=COUNTER_DOMAIN_SOURCE, build_yaml=BUILD_YAML, batch_yaml=BATCH_YAML)
    return lambda out="out", **options: run_batch(
        read_batch_file(tmp_path / "batch.yaml"), tmp_path / out, jobs=workers, **options
    )


@pytest.mark.slow
def test_batch_writes_results_summary_programs_record_and_plot(run_test_batch, tmp_path):
    report, out = run_test_batch(), tmp_path / "out"
    results = read_rows(out / "results.csv", ignored_columns=())
    assert list(results[0])[:7] == ["play.tasks", "trial", "name", "status", "clauses", "accuracy", "seconds"]
    assert (report.executed_cell_count, len(results), report.all_solved) == (6, 36, False)

    solved_fractions = [mean(row["status"] == "solved" for row in results[index : index + 6]) for index in (0, 6, 12)]
    without_play, with_play = read_rows(out / "summary.csv")
    assert float(without_play["solved"]) == pytest.approx(mean(solved_fractions), abs=1e-6)
    assert float(without_play["solved_se"]) == pytest.approx(stdev(solved_fractions) / 3**0.5, abs=1e-6)
    assert float(with_play["solved"]) > float(without_play["solved"])

    solved = next(row for row in reversed(results) if row["status"] == "solved")
    assert f"\n{solved['name']}(A,B)" in (out / "cells" / f"{solved['cell']}.pl").read_text()
    record = json.loads((out / "record.json").read_text())
    assert record["versions"]["clingo"].startswith("5.")
    assert [cell["play"]["seed"] for cell in record["cells"]] == [1, 2, 3] * 2
    assert len({cell["tasks"]["digest"] for cell in record["cells"]}) == 3
    assert (out / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_summary_has_the_mean_time_of_play(run_test_batch, tmp_path):
    report = run_test_batch()
    plays = [read_cell_file(path)["play"] for path in (tmp_path / "out/cells").glob("*.json")]
    expected_seconds = mean(play["seconds"] for play in plays if play["source"] != "none")
    assert [group.estimates["play_seconds"].mean for group in report.groups] == [0, pytest.approx(expected_seconds)]
    assert float(read_rows(tmp_path / "out/summary.csv")[1]["play_seconds"]) == round(expected_seconds, 6)


@pytest.mark.slow
def test_another_plot_format_runs_no_cell_and_spares_the_files_of_the_user(run_test_batch, tmp_path):
    def run_with_format(plot_format, trials=1):
        plot = f"{{y: play_seconds, format: {plot_format}}}"
        write_files(tmp_path, batch_yaml=f"{{build: build.yaml, trials: {trials}, plot: {plot}}}")
        return run_test_batch()

    out = tmp_path / "out"
    run_with_format("png")
    record = json.loads((out / "record.json").read_text())
    del record["plots"]  # as in earlier releases
    write_files(out, record_json=json.dumps(record), plot_pdf="the user's")
    assert run_with_format("svg").executed_cell_count == 0
    assert "Seconds of play" in (out / "plot.svg").read_text()
    with pytest.raises(InputError, match=r"plot\.pdf: the file exists"):
        run_with_format("pdf")
    run_with_format("png", trials=2)
    assert sorted(path.name for path in out.glob("earlier/1/plot.*")) == ["plot.png", "plot.svg"]
    assert (out / "plot.pdf").read_text() == "the user's"
    (out / "plot.pdf").unlink()
    run_with_format("pdf", trials=2)
    assert (out / "plot.pdf").read_bytes().startswith(b"%PDF")


def test_cells_with_equal_play_settings_share_a_cached_library(run_test_batch, tmp_path):
    write_files(tmp_path, batch_yaml="{build: build.yaml, set: {play.seed: 77}, grid: {build.max_clauses: [1, 2, 3]}}")
    run_test_batch()
    sources = sorted(read_cell_file(path)["play"]["source"] for path in (tmp_path / "out/cells").glob("*.json"))
    assert sources == ["cache", "cache", "played"]


@pytest.mark.slow
def test_concurrent_runs_on_one_cache_match_a_later_run(run_test_batch, start, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    runs = [start("-m", "asp_playgol", "batch", "batch.yaml", "--out", out, "-j", 1) for out in "ab"]
    assert [run.wait(120) for run in runs] == [1, 1]
    run_test_batch()
    assert read_rows(tmp_path / "a/results.csv") == read_rows(tmp_path / "b/results.csv")
    assert read_rows(tmp_path / "a/results.csv") == read_rows(tmp_path / "out/results.csv")
    assert len(list((tmp_path / "cache/asp-playgol").iterdir())) == 3


@pytest.mark.slow
def test_only_missing_or_damaged_cells_are_rerun(run_test_batch, tmp_path):
    run_test_batch()
    initial_rows = read_rows(tmp_path / "out/results.csv")
    cells = tmp_path / "out/cells"
    (cells / f"{initial_rows[0]['cell']}.json").unlink()
    (cells / f"{initial_rows[12]['cell']}.json").write_text('{"format": "asp-playgol batch cell", "vers')
    (tmp_path / "out/results.csv").write_text("play.tasks,tr")
    assert [run_test_batch().executed_cell_count, run_test_batch().executed_cell_count] == [2, 0]
    assert read_rows(tmp_path / "out/results.csv") == initial_rows
    assert not (tmp_path / "out/earlier").exists()


@pytest.mark.parametrize(("stop_signal", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
@pytest.mark.slow
def test_interrupted_run_resumes_to_the_same_rows(stop_signal, status, run_test_batch, start, tmp_path):
    write_files(
        tmp_path,
        counter_py=COUNTER_DOMAIN_SOURCE.replace("    if number == 1000", PAUSE_SOURCE + "    if number == 1000"),
    )
    (tmp_path / "pause").touch()
    process = start("-m", "asp_playgol", *COMMAND)
    wait_until((tmp_path / "paused").exists)
    assert len(read_rows(tmp_path / "out/results.csv")) == 12
    with pytest.raises(InputError, match="another batch is running"):
        run_test_batch()
    os.killpg(process.pid, stop_signal)
    assert process.wait(60) == status
    assert stop_signal == signal.SIGKILL or "Finished 2 of 6 cells" in process.stderr.read()
    assert [run_test_batch().executed_cell_count, run_test_batch("uninterrupted").executed_cell_count] == [4, 6]
    assert read_rows(tmp_path / "out/results.csv") == read_rows(tmp_path / "uninterrupted/results.csv")


def test_write_failure_leaves_complete_rows_and_the_run_resumes(run_test_batch, start, tmp_path):
    write_files(
        tmp_path,
        batch_yaml=BATCH_YAML.replace("[0, 12]", "[0]"),
        build_yaml=BUILD_YAML.replace("{generate: 6}", "t.json"),
    )
    write_files(tmp_path, t_json=json.dumps([{"name": "x" * 5000, "train": [[1, 30]]}]))
    script = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (12_000, 12_000)); import asp_playgol.__main__"
    process = start("-B", "-c", script, *COMMAND)
    _, stderr = process.communicate(timeout=120)
    assert process.returncode == 2 and "results.csv: cannot be written" in stderr
    partial_rows = read_rows(tmp_path / "out/results.csv")
    run_test_batch()
    assert partial_rows == read_rows(tmp_path / "out/results.csv")[:2]
    assert len(read_rows(tmp_path / "out/results.csv")) == 3


@pytest.mark.parametrize(
    "change",
    [
        {"t_jsonl": '{"name": "a", "train": [[1, 4]]}'},
        {"counter_py": COUNTER_DOMAIN_SOURCE.replace("number + 1", "number + 2")},
        {"batch_yaml": "{build: build.yaml, set: {build.max_clauses: 1, tasks: t.jsonl}}"},
    ],
)
def test_changed_input_archives_the_previous_results(change, run_test_batch, tmp_path):
    write_files(
        tmp_path, batch_yaml="{build: build.yaml, set: {tasks: t.jsonl}}", build_yaml=BUILD_YAML.replace("12", "0")
    )
    write_files(tmp_path, t_jsonl='{"name": "a", "train": [[1, 3]]}')
    run_test_batch()
    [old_row] = read_rows(tmp_path / "out/results.csv")
    write_files(tmp_path, **change)
    assert run_test_batch().executed_cell_count == 1
    [new_row] = read_rows(tmp_path / "out/results.csv")
    assert new_row["cell"] != old_row["cell"]
    assert read_rows(tmp_path / "out/earlier/1/results.csv") == [old_row]


@pytest.mark.slow
def test_moved_project_with_a_larger_grid_reuses_its_cells(run_test_batch, tmp_path, workers):
    run_test_batch()
    moved = Path(shutil.copytree(tmp_path, tmp_path / "moved"))
    write_files(moved, batch_yaml=BATCH_YAML.replace("3", "4"))
    assert run_batch(read_batch_file(moved / "batch.yaml"), moved / "out", jobs=workers).executed_cell_count == 2


def test_changed_background_invalidates_relational_cells(run_test_batch, tmp_path):
    build = "{domain: relations, background: bk.lp, metarules: [chain], tasks: [{name: far, train: [[a, d]]}]}"
    write_files(tmp_path, build_yaml=build, batch_yaml="{build: build.yaml, grid: {build.max_clauses: [1, 2]}}")
    for background, statuses in [
        ("e(a,b). e(b,c). e(c,d).", ["no_program", "solved"]),
        ("e(a,b). e(b,d).", ["solved", "solved"]),
    ]:
        write_files(tmp_path, bk_lp=background)
        assert [run_test_batch().executed_cell_count, run_test_batch().executed_cell_count] == [2, 0]
        assert [row["status"] for row in read_rows(tmp_path / "out/results.csv")] == statuses


def test_files_without_a_batch_record_are_not_overwritten(run_test_batch, tmp_path):
    write_files(tmp_path, results_csv="user data")
    with pytest.raises(InputError, match=r"no valid record\.json shows that a batch wrote it"):
        run_test_batch(".")
    assert (tmp_path / "results.csv").read_text() == "user data"


@pytest.mark.slow
def test_command_scores_unsolved_tasks_as_wrong_and_escapes_formulas(cli, tmp_path):
    tasks = [
        {"name": '=1+1,"\n$x$', "train": [[1, 2]], "test": [[5, 6]]},
        {"name": "down", "train": [[2, 1]], "test": [[6, 5]]},
    ]
    write_files(tmp_path, counter_py=COUNTER_DOMAIN_SOURCE, t_json=json.dumps(tasks), batch_yaml="{build: build.yaml}")
    write_files(tmp_path, build_yaml="{domain: counter.py, play: {tasks: 0}, tasks: other.json}")
    run = cli(*COMMAND, "--tasks", "t.json")
    assert run.returncode == 1
    assert run.stdout.splitlines()[1].split()[:3] == ["1", "50.0%", "50.0%"]
    assert read_rows(tmp_path / "out/results.csv")[0]["name"] == "'" + tasks[0]["name"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid: {play.task: [1]}", r"with play.task=1: play.task: unknown key .* Did you mean tasks"),
        ("grid: {play.tasks: [1, -1]}", "with play.tasks=-1: play.tasks: expected a whole number"),
        ("grid: {play.tasks: 5}", "line 2, grid.play.tasks: expected a list"),
        ("grid: {play.tasks: []}", "expected a list of one value or more"),
        ("grid: {play.tasks: [1, 1]}", "duplicate value 1"),
        ("trials: 0", "expected a whole number from 1"),
        ("trials: 9000\ngrid: {play.tasks: [1, 2]}", "18,000 cells, above the limit"),
        ("trials: 2\ngrid: {play.seed: [1, 2]}", "play.seed"),
        ("plot: {format: gif}", "plot.format: expected one of"),
        ("plot: {y: speed}", "plot.y: expected one of"),
        ("plot: {compare: {theirs: {a: 1}}}", "expected a number"),
        ("set: {tasks: []}", "at least one task"),
        ("set: {tasks: [{name: a, train: [[1]]}]}", r"expected \[input, output\]"),
    ],
)
def test_invalid_batch_file_is_rejected_before_any_output(text, message, run_test_batch, tmp_path):
    write_files(tmp_path, batch_yaml=f"build: build.yaml\n{text}")
    with pytest.raises(InputError, match=message):
        run_test_batch()
    assert not (tmp_path / "out").exists()


def test_version_1_files_are_readable_and_newer_versions_are_rejected(run_test_batch, tmp_path):
    assert compute_cell_scores(read_cell_file(SAMPLES / "batch-cell-1.json"))["solved"] == 1
    shutil.copy(SAMPLES / "batch-record-1.json", tmp_path / "record.json")
    with BatchDirectory(tmp_path).lock_for_batch(read_batch_file(tmp_path / "batch.yaml")):
        pass
    write_files(tmp_path, record_json='{"format": "asp-playgol batch", "version": 2}')
    with pytest.raises(InputError, match="newer than this release"):
        run_test_batch(".")


@pytest.mark.parametrize(
    "path", sorted(get_resource_directory("domains").glob("experiments/*.yaml")), ids=lambda path: path.stem
)
@pytest.mark.sampled
def test_shipped_experiment_runs(path, tmp_path, workers):
    task_overrides = {} if path.stem.startswith("strings") else {"tasks.generate": 2}
    overrides = {"trials": 1, "play.tasks": 0, "build.complete": False, "build.max_clauses": 2, **task_overrides}
    experiment = read_batch_file(path, overrides)
    assert run_batch(experiment, tmp_path, jobs=workers).groups
    assert len(read_rows(tmp_path / "results.csv")) == sum(len(cell.build_file.tasks) for cell in experiment.cells)


@pytest.mark.parametrize(
    ("timed_out", "message"), [(True, "1 task timed out"), (False, "1 task ended in an error or a worker failure")]
)
@pytest.mark.slow
def test_cell_with_a_worker_failure_is_reported_and_retried(timed_out, message, tmp_path, workers):
    class FailingExecutor:
        def map(self, function, shared, items, timeouts):
            if getattr(items[0], "settings", None) and items[0].settings.max_clauses == 1:
                return iter([(0, WorkerFailure(timed_out, 1.0))])
            return workers.map(function, shared, items, timeouts)

    build = "{domain: counter.py, play: {tasks: 0}, tasks: [{name: up, train: [[1, 2]]}]}"
    write_files(tmp_path, counter_py=COUNTER_DOMAIN_SOURCE, build_yaml=build)
    write_files(tmp_path, batch_yaml="{build: build.yaml, grid: {build.max_clauses: [1, 2]}}")
    out = tmp_path / "out"
    paths = str(tmp_path / "batch.yaml"), str(out)
    run_batch(*paths, jobs=FailingExecutor())
    resumed = run_batch(*paths, jobs=workers)
    [warning] = resumed.warnings
    assert resumed.executed_cell_count == 0
    assert f"(build.max_clauses=1), {message}. --retry" in warning
    assert [row["timed_out"] for row in read_rows(out / "results.csv")] == [json.dumps(timed_out), "false"]
    assert [row["incomplete_cells"] for row in read_rows(out / "summary.csv")] == ["1", "0"]

    retried = run_batch(*paths, jobs=workers, retry=True)
    assert (retried.executed_cell_count, retried.warnings, retried.all_solved) == (1, [], True)
    assert [row["build.max_clauses"] for row in read_rows(out / "results.csv")] == ["1", "2"]


def test_task_with_only_unknown_test_answers_has_no_accuracy():
    task = {"status": "solved", "tests": 3, "clauses": 1, "seconds": 1.0}
    tasks = [task | {"accuracy": 1.0}, task | {"accuracy": None, "unknown_test_count": 3}]
    assert compute_cell_scores({"play": {"seconds": 0}, "tasks": tasks})["accuracy"] == 1


def test_arguments_of_the_wrong_type_are_rejected(run_test_batch, tmp_path):
    with pytest.raises(InputError, match="out: expected"):
        run_batch(tmp_path / "batch.yaml", None)
    with pytest.raises(InputError, match="overrides: expected"):
        read_batch_file(tmp_path / "batch.yaml", ["trials=2"])
