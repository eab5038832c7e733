"""Accuracy and speed with default settings, 5 s a task, one worker and an empty cache.

Usage: python benchmarks/accuracy.py DATA [--seeds N] [--domain NAME...]

DATA is a directory with the task files that BENCHMARKS names. A benchmark whose file is missing is skipped.
"""

import argparse
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from harness import add_test_queries, print_table_header, print_table_row, read_tasks, run_build


class Benchmark(NamedTuple):
    domain: str
    file_stem: str
    title: str
    grid_size: int | None = None
    max_clauses: int | None = None
    play_task_count: int | None = None

    def create_settings(self, seed: int) -> dict[str, Any]:
        return {
            "domain": self.domain,
            "options": {"size": self.grid_size} if self.grid_size else {},
            "play": {"seed": seed} | ({} if self.play_task_count is None else {"tasks": self.play_task_count}),
            "build": {"timeout": 5} | ({"max_clauses": self.max_clauses} if self.max_clauses else {}),
        }


BENCHMARKS = [
    Benchmark("strings", "strings-94", "The paper's 94"),
    Benchmark("strings", "strings-more", "111 more"),
    Benchmark("strings", "everyday", "88 everyday tasks"),
    Benchmark("strings-paper", "strings-94", "The paper's 94"),
    Benchmark("strings-paper", "strings-more", "111 more"),
    Benchmark("robots", "robots-5x5", "The paper's 1,000 at 5x5; 5 clauses", 5, 5, 2000),
    Benchmark("robots", "robots-6x6", "The paper's 1,000 at 6x6; 5 clauses", 6, 5, 2000),
    Benchmark("lego", "lego-6", "1,000 random, 6 wide; 6 clauses", 6, 6),
    Benchmark("lists", "lists", "107 that were tuned on"),
    Benchmark("lists", "lists", "The same, without play", play_task_count=0),
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="the number of play seeds, if the tasks have test pairs")
    parser.add_argument("--domain", nargs="+", default=[benchmark.domain for benchmark in BENCHMARKS])
    options = parser.parse_args()
    print_table_header(
        "Domain", "Tasks", "Play seeds", "Accuracy, %", "Median solved task, ms", "Play, s", "CPU in all, s"
    )
    for benchmark in BENCHMARKS:
        if benchmark.domain in options.domain and (path := options.data / f"{benchmark.file_stem}.jsonl").exists():
            tasks = read_tasks(path)
            tasks = add_test_queries(tasks) if benchmark.domain in ("strings", "lists") else tasks
            seed_count = options.seeds if "test" in tasks[0] and benchmark.play_task_count != 0 else 1
            builds = [
                run_build({**benchmark.create_settings(seed), "tasks": tasks}) for seed in range(1, seed_count + 1)
            ]
            columns = zip(
                *((build.accuracy, build.median_ms, build.play_seconds, build.run.cpu_seconds) for build in builds),
                strict=True,
            )
            print_table_row(
                f"`{benchmark.domain}`", benchmark.title, seed_count, *(float(mean(column)) for column in columns)
            )
