"""An ablation of the search: build the same tasks with one stage or pruning rule disabled at a time.

Usage: python benchmarks/stages.py DOMAIN TASKS.jsonl... [--without NAME...]

For a disabled stage, only the tasks that it solved are rebuilt, since it affects only the running time of the others.
"""

import argparse
import tempfile
from pathlib import Path

from harness import add_test_queries, print_table_header, print_table_row, read_tasks, run_build

from asp_playgol.synthesis.search.schedules import PRUNING_RULES, STAGE_AND_RULE_NAMES

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domain")
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--without", nargs="+", default=STAGE_AND_RULE_NAMES)
    parser.add_argument("--timeout", type=float, default=2)
    options = parser.parse_args()
    tasks = add_test_queries([task for file in options.files for task in read_tasks(file)])
    tasks = [{**task, "name": f"t{number}"} for number, task in enumerate(tasks)]
    print_table_header(
        "Without", "Tasks built again", "Their accuracy with it, %", "Without, %", "Seconds with it", "Without"
    )
    with tempfile.TemporaryDirectory() as cache_directory:
        settings = {"domain": options.domain, "build": {"timeout": options.timeout}, "tasks": tasks}
        full_build = run_build(settings, Path(cache_directory))
        for name in options.without:
            task_indices = [
                index
                for index, result in enumerate(full_build.results)
                if name in PRUNING_RULES or result["stage"] == name
            ]
            if not task_indices:
                print_table_row(f"`{name}`", 0, *[""] * 4)
                continue
            baseline = full_build._replace(results=[full_build.results[index] for index in task_indices])
            overrides = {
                "build": {"timeout": options.timeout, "without": [name]},
                "tasks": [tasks[index] for index in task_indices],
            }
            ablation = run_build(settings | overrides, Path(cache_directory))
            print_table_row(
                f"`{name}`", len(task_indices), baseline.accuracy, ablation.accuracy, baseline.seconds, ablation.seconds
            )
    overruled_count = sum(result["overruled"] for result in full_build.solved)
    solved_count = len(full_build.solved)
    print(f"\nclingo overruled the pruner's best program in {overruled_count} of {solved_count} solved tasks.")
