"""Accuracy on the list functions that are set aside, at 5 s a task, with and without the stages for pipelines.

Usage: python benchmarks/lists.py

A task that is not solved takes its whole timeout, so the comparison uses a sample.
"""

from pathlib import Path
from typing import Any

from harness import add_test_queries, print_table_header, print_table_row, read_tasks, run_build

TASK_SETS = [
    ("heldout-lists", "List functions, ten examples", 2),
    ("heldout-list-pipelines", "Map, filter, scan and zip, three to five examples", 3),
]
"""The file stem, the title, and the stride of the sample."""


def measure_accuracy(tasks: list[dict[str, Any]], *disabled_stages: str) -> float:
    return run_build({"domain": "lists", "build": {"timeout": 5, "without": disabled_stages}, "tasks": tasks}).accuracy


if __name__ == "__main__":
    print_table_header("Tasks", "Count", "Accuracy, %", "Sample", "Its accuracy, %", "Without pipelines, %")
    for file_stem, title, stride in TASK_SETS:
        tasks = add_test_queries(read_tasks(Path(__file__).with_name("tasks") / f"{file_stem}.jsonl"))
        sample = tasks[::stride]
        accuracies = measure_accuracy(sample), measure_accuracy(sample, "pipelines", "pipeline-cases")
        print_table_row(title, len(tasks), measure_accuracy(tasks), len(sample), *accuracies)
