"""Measure how CPU time and memory scale with the problem size. Libraries are played before the measurement.

Usage: python benchmarks/growth.py [ROW ...]
"""

import csv
import string
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from harness import PLAYGOL_COMMAND, MeasuredRun, print_table_header, print_table_row, run_build, run_measured
from platformdirs import user_cache_path

from asp_playgol import DomainSpec

CACHE_DIRECTORY = user_cache_path()
random = Random(1)


def sample_word() -> str:
    return "".join(random.choices(string.ascii_lowercase, k=random.randint(3, 8)))


def sample_text(length: int) -> str:
    return " ".join(sample_word() for _ in range(length))[:length].strip()


def sample_name_pair() -> list[str]:
    first, last = sample_word().title(), sample_word().title()
    return [f"{first} {last}", f"{last}, {first[0]}."]


def measure_build(settings: dict[str, Any]) -> MeasuredRun:
    """Fill the cache with the library of `settings`, and return the measurement of a second build."""
    run_build({**settings, "tasks": []}, CACHE_DIRECTORY)
    build = run_build({"build": {"timeout": 60}, **settings}, CACHE_DIRECTORY)
    if len(build.solved) < len(build.results):
        print(f"(only {len(build.solved)} of {len(build.results)} tasks were solved)")
    return build.run


def measure_strings(*example_sets: list[list[str]]) -> MeasuredRun:
    return measure_build(
        {
            "domain": "strings",
            "tasks": [{"name": f"t{index}", "train": examples} for index, examples in enumerate(example_sets)],
        }
    )


def measure_long_strings(length: int) -> MeasuredRun:
    parts = [(sample_text(length // 2), sample_word(), sample_text(length // 2)) for _ in range(5)]
    return measure_strings(
        [[f"{prefix} [{word}] {suffix}", word] for prefix, word, suffix in parts],
        [[f"{prefix}; {suffix}", suffix.upper()] for prefix, _, suffix in parts],
    )


def measure_robots(task_count: int, size: int = 6, play_task_count: int = 800) -> MeasuredRun:
    sample_task = DomainSpec.find("robots", {"size": size}).load().sample_task
    assert sample_task
    tasks = [{"name": f"t{number}", "train": [sample_task(random)]} for number in range(task_count)]
    return measure_build(
        {"domain": "robots", "options": {"size": size}, "play": {"tasks": play_task_count}, "tasks": tasks}
    )


def measure_fill(row_count: int) -> MeasuredRun:
    measure_strings()
    with tempfile.TemporaryDirectory() as temporary_directory:
        path = Path(temporary_directory, "names.csv")
        with path.open("w", newline="") as file:
            pairs = (sample_name_pair() for _ in range(row_count))
            rows = ([source, target if index < 4 else ""] for index, (source, target) in enumerate(pairs))
            csv.writer(file).writerows([["a", "b"], *rows])
        return run_measured([*PLAYGOL_COMMAND, "fill", path, "--from", "a", "--to", "b"])


def measure_family(fact_count: int) -> MeasuredRun:
    """Measure learning `grandparent` from `fact_count` facts. Person n has the parents 2n and 2n+1."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        path = Path(temporary_directory, "family.lp")
        path.write_text("".join(f"mother({2 * n},{n}). father({2 * n + 1},{n}).\n" for n in range(1, fact_count // 2)))
        people = random.sample(range(1, fact_count // 4), min(500, fact_count // 8))
        task = {
            "name": "grandparent",
            "train": [[4 * n + random.randrange(4), n] for n in people],
            "negative": [[2 * n, n] for n in people],
        }
        return measure_build(
            {"domain": "relations", "background": str(path), "metarules": ["ident", "chain"], "tasks": [task]}
        )


BENCHMARKS: dict[str, tuple[str, tuple[int, ...], Callable[[int], MeasuredRun]]] = {
    "length": ("Characters an input, 2 tasks", (30, 300, 3000), measure_long_strings),
    "examples": (
        "Examples of a task",
        (5, 50, 500),
        lambda count: measure_strings([sample_name_pair() for _ in range(count)]),
    ),
    "tasks": ("Robot tasks", (100, 1000, 10_000), measure_robots),
    "library": (
        "Play tasks, for 100 robot tasks",
        (50, 500, 5000),
        lambda count: measure_robots(100, play_task_count=count),
    ),
    "grid": (
        "Grid side, 100 robot tasks (1,332 to 105,300 states)",
        (6, 10, 18),
        lambda size: measure_robots(100, size),
    ),
    "rows": ("Rows for `fill`", (1000, 10_000, 100_000), measure_fill),
    "facts": ("Background facts", (1000, 10_000, 100_000), measure_family),
}

if __name__ == "__main__":
    print_table_header("What grows", "Sizes", "CPU, s", "Peak MiB")
    for key in sys.argv[1:] or BENCHMARKS:
        title, sizes, measure_size = BENCHMARKS[key]
        runs = [measure_size(size) for size in sizes]
        columns = (
            [f"{size:,}" for size in sizes],
            [f"{run.cpu_seconds:.1f}" for run in runs],
            [f"{run.peak_mebibytes:.0f}" for run in runs],
        )
        print_table_row(title, *map(" → ".join, columns))
