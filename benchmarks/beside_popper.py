"""Compares asp-playgol with Popper on the same Popper directories, with the same examples, one core and 30 s each.

Usage: python benchmarks/beside_popper.py DIRECTORY... --popper "python popper.py"
"""

import argparse
import json
import re
import shlex
import shutil
import tempfile
from pathlib import Path
from statistics import fmean, geometric_mean
from subprocess import STDOUT
from typing import NamedTuple

from harness import PLAYGOL_COMMAND, build_timeout_prefix, print_table_header, print_table_row, run_measured
from relations import compute_balanced_accuracy, count_literals, read_train_and_test_files

from asp_playgol.logic.clauses import Literal, format_literal
from asp_playgol.logic.parser import parse_clause

TIMEOUT_SECONDS = 30


class LearnerRun(NamedTuple):
    clause_texts: list[str]
    cpu_seconds: float
    seconds_after_best: float
    """The time for which the learner continued after it had found its final program."""


class Measurement(NamedTuple):
    accuracy: float
    literal_count: int
    cpu_seconds: float
    seconds_until_best: float


def run_playgol(directory: Path, is_noisy: bool) -> LearnerRun:
    noise_options = ["--noise", "auto"] if is_noisy else []
    arguments = ["build", directory, "--json", "--jobs", 1, "--timeout", TIMEOUT_SECONDS, *noise_options]
    run = run_measured([*PLAYGOL_COMMAND, *arguments])
    [result] = json.loads(run.output)["tasks"]
    seconds_after_best = 0 if result["found_after"] is None else result["seconds"] - result["found_after"]
    return LearnerRun((result["program"] or "").splitlines(), run.cpu_seconds, seconds_after_best)


def run_popper(command: str, directory: Path, is_noisy: bool) -> LearnerRun:
    arguments = [directory, "--timeout", TIMEOUT_SECONDS, *(["--noisy"] if is_noisy else [])]
    run = run_measured([*build_timeout_prefix(2 * TIMEOUT_SECONDS), *shlex.split(command), *arguments], stderr=STDOUT)
    last_report = re.split(r"SOLUTION \*|New best hypothesis", run.output)[-1]
    log_times = re.findall(r"^([\d.]+)s ", run.output, re.M)
    improvement_times = re.findall(r"^([\d.]+)s New best hypothesis", run.output, re.M)
    seconds_after_best = float(log_times[-1]) - float(improvement_times[-1]) if improvement_times else 0
    clause_texts = re.findall(r"^(?:[\d.]+s )?(\w+\(.*:-.*\.)$", last_report, re.M)
    return LearnerRun(clause_texts, run.cpu_seconds, seconds_after_best)


def compare_learners(directory: Path, popper_command: str) -> list[Measurement]:
    """Return the measurements of asp-playgol and of Popper, both trained on a copy of `directory` without its tests."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        training_file, test_file = read_train_and_test_files(directory, {}, Path(temporary_directory))
        [task] = training_file.tasks
        task_directory = Path(temporary_directory, "task")
        shutil.copytree(directory, task_directory, ignore=shutil.ignore_patterns("test.pl"))
        lines = (
            f"{label}({format_literal(Literal(task.name, tuple(row)))}).\n"
            for label, rows in (("pos", task.train), ("neg", task.negative))
            for row in rows
        )
        (task_directory / "exs.pl").write_text("".join(lines), "utf-8")
        is_noisy = "noisy" in directory.name
        measurements = []
        for run in run_playgol(task_directory, is_noisy), run_popper(popper_command, task_directory, is_noisy):
            program = [parse_clause(text) for text in run.clause_texts]
            accuracy = compute_balanced_accuracy(program, test_file)
            seconds_until_best = max(run.cpu_seconds - run.seconds_after_best, 0.1)
            measurements.append(Measurement(accuracy, count_literals(program), run.cpu_seconds, seconds_until_best))
        return measurements


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directories", type=Path, nargs="+")
    parser.add_argument("--popper", required=True)
    options = parser.parse_args()
    pairs = [compare_learners(directory.resolve(), options.popper) for directory in options.directories]
    perfect_pairs = [pair for pair in pairs if all(measurement.accuracy == 100 for measurement in pair)]
    print_table_header(
        f"{len(pairs)} tasks",
        "Mean accuracy, %",
        "Tasks at 100%",
        "Literals, where both reach 100%",
        "CPU time, s",
        "CPU time to the final program, s",
    )
    for index, learner_name in enumerate(["asp-playgol", "Popper"]):
        accuracies, _, *time_columns = zip(*(pair[index] for pair in pairs), strict=True)
        literal_count = sum(pair[index].literal_count for pair in perfect_pairs)
        mean_times = (f"{geometric_mean(times):.2f}" for times in time_columns)
        print_table_row(learner_name, fmean(accuracies), accuracies.count(100), literal_count, *mean_times)
    faster_count = sum(popper.cpu_seconds < playgol.cpu_seconds for playgol, popper in pairs)
    more_accurate_tasks = [
        f"`{directory.name}` ({popper.accuracy:.1f} against {playgol.accuracy:.1f})"
        for directory, (playgol, popper) in zip(options.directories, pairs, strict=True)
        if popper.accuracy >= playgol.accuracy + 1
    ]
    print(
        f"\nPopper takes less CPU time on {faster_count} tasks. "
        f"Its accuracy is higher by one point or more on {', '.join(more_accurate_tasks) or 'none'}."
    )


if __name__ == "__main__":
    main()
