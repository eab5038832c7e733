"""Measure the wall time of each interface, start-up included, at a typical size and at ten times that size.

Usage: python benchmarks/interfaces.py [ROW ...]

Libraries are played before the measurement, and there is one worker.
"""

import csv
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any

from harness import PLAYGOL_COMMAND, print_table_header, print_table_row, run_measured

random = Random(7)
TEACHER = {"question_end": "?", "answer_end": "#", "feedback_end": "\n", "right": "fine", "wrong": "no, <{answer}>"}
type Workload = Callable[[int], list[Any]]
"""Takes a size, writes input files into the working directory, and returns the command to measure."""


def sample_word() -> str:
    return "".join(random.choices("abcdefghilmnoprstu", k=random.randint(3, 9)))


def sample_order() -> dict[str, str]:
    """Return a random record with three input columns and the three output columns that derive from them."""
    day, cents = date(2020, 1, 1) + timedelta(random.randrange(2000)), random.randrange(100, 10**6)
    user, host = sample_word(), sample_word()
    inputs = {"mail": f"{user}@{host}.org", "day": day.isoformat(), "price": f"{cents / 100:,.2f}"}
    return inputs | {"host": host.upper(), "month": f"{day:%B %Y}", "whole": str((cents + 50) // 100)}


def sample_table(count: int, source: str, target: str) -> list[list[str]]:
    """Return a header and `count` rows, of which the first eight have a value in the column `target`."""
    rows = (sample_order() for _ in range(count))
    return [[source, target], *([row[source], row[target] if index < 8 else ""] for index, row in enumerate(rows))]


def create_python_command(code: str) -> list[Any]:
    return [sys.executable, "-c", f"import asp_playgol as ap; {code}"]


def write_build_file(count: int) -> None:
    columns = [("mail", "host"), ("day", "month"), ("price", "whole")] * count
    example_sets = (
        [[row[source], row[target]] for row in (sample_order() for _ in range(5))] for source, target in columns[:count]
    )
    tasks = [{"name": f"t{index}", "train": train} for index, train in enumerate(example_sets)]
    Path("b.json").write_text(json.dumps({"domain": "strings", "tasks": tasks}))


def prepare_build(count: int) -> list[Any]:
    write_build_file(count)
    return [*PLAYGOL_COMMAND, "build", "b.json", "--jobs", 1]


def prepare_python_build(count: int) -> list[Any]:
    write_build_file(count)
    return create_python_command(
        "assert all(result.solved for result in ap.build(ap.read_build_file('b.json'), jobs=1).tasks)"
    )


def prepare_batch(count: int) -> list[Any]:
    write_build_file(count)
    Path("batch.yaml").write_text("{build: b.json, grid: {build.timeout: [10]}}")
    return [*PLAYGOL_COMMAND, "batch", "batch.yaml", "--out", f"results{count}", "--jobs", 1]


def prepare_dask_build(count: int) -> list[Any]:
    write_build_file(count)
    return [*PLAYGOL_COMMAND, "build", "b.json", "--scheduler", os.environ["SCHEDULER"]]


def create_fill_workload(source: str, target: str, suffix: str = "csv") -> Workload:
    def prepare_fill(count: int) -> list[Any]:
        rows = sample_table(count, source, target)
        if suffix == "csv":
            with Path("t.csv").open("w", newline="") as file:
                csv.writer(file).writerows(rows)
        else:
            import openpyxl

            workbook = openpyxl.Workbook()
            for row in rows:
                workbook.active.append([cell or None for cell in row])
            workbook.save("t.xlsx")
        columns = ["--from", source, "--to", target]
        return [
            *PLAYGOL_COMMAND,
            "fill",
            f"t.{suffix}",
            *columns,
            "-o",
            f"out.{suffix}",
            "--save",
            "p.json",
            "--jobs",
            1,
        ]

    return prepare_fill


def prepare_python_fill(count: int) -> list[Any]:
    create_fill_workload("mail", "host")(count)
    return create_python_command("ap.fill_table('t.csv', ap.Columns(['mail'], 'host'), 'out.csv', jobs=1)")


def prepare_frame_fill(count: int) -> list[Any]:
    create_fill_workload("mail", "host")(count)
    return create_python_command(
        "import pandas; assert not ap.fill_frame(pandas.read_csv('t.csv'), 'mail', 'host', jobs=1).doubted"
    )


def prepare_apply(count: int) -> list[Any]:
    run_measured(create_fill_workload("day", "month")(100))
    create_fill_workload("day", "month")(count)
    return [*PLAYGOL_COMMAND, "apply", "p.json", "t.csv", "--from", "day", "--to", "again", "-o", "out.csv"]


def prepare_list_tasks(length: int) -> list[Any]:
    functions = [lambda xs: [3 * x for x in xs if x % 2], lambda xs: xs[2:] + xs[:2], lambda xs: [sum(xs), *xs]]
    inputs = [[random.randrange(100) for _ in range(random.randint(length // 2, length))] for _ in range(10)]
    tasks = [
        {"name": f"t{index}", "train": [[xs, function(xs)] for xs in inputs]}
        for index, function in enumerate(functions)
    ]
    Path("b.json").write_text(json.dumps({"domain": "lists", "tasks": tasks}))
    return [*PLAYGOL_COMMAND, "build", "b.json", "--jobs", 1]


def prepare_classification(count: int) -> list[Any]:
    rows = [(random.randrange(100), random.choice("abcd"), random.randrange(50)) for _ in range(count)]
    lines = [f"{age},{kind},{size},{'yes' if age > 60 and kind != 'a' else 'no'}\n" for age, kind, size in rows]
    Path("t.csv").write_text("".join(["age,kind,size,class\n", *lines]))
    return [*PLAYGOL_COMMAND, "build", "t.csv", "--column", "class", "--positive", "yes", "--jobs", 1]


def prepare_curriculum(count: int) -> list[Any]:
    answers = ["{a:upper}", "{a:reverse}", "{a}{a}", "{a:length}"] * count
    tasks = [
        {"name": f"t{index}", "question": f"{sample_word()} {{a}}", "answer": answer}
        for index, answer in enumerate(answers[:count])
    ]
    Path("curriculum.json").write_text(json.dumps({"teacher": TEACHER, "tasks": tasks}))
    return [*PLAYGOL_COMMAND, "agent", "--curriculum", "curriculum.json"]


BENCHMARKS: dict[str, tuple[str, int, Workload]] = {
    "build": ("`build`: tasks on text, dates and numbers", 30, prepare_build),
    "python": ("The same from Python", 30, prepare_python_build),
    "batch": ("The same in a batch", 30, prepare_batch),
    "dask": ("The same on a local Dask cluster", 30, prepare_dask_build),
    "lists": ("`build`: elements of a list, three tasks", 10, prepare_list_tasks),
    "rules": ("`build`: rows of a table to classify", 1000, prepare_classification),
    "text": ("`fill`: rows of text in CSV", 10_000, create_fill_workload("mail", "host")),
    "fill-python": ("The same from Python", 10_000, prepare_python_fill),
    "frame": ("The same in a pandas DataFrame", 10_000, prepare_frame_fill),
    "workbook": ("The same in a workbook", 10_000, create_fill_workload("mail", "host", "xlsx")),
    "dates": ("`fill`: rows of dates", 10_000, create_fill_workload("day", "month")),
    "numbers": ("`fill`: rows of prices to round", 10_000, create_fill_workload("price", "whole")),
    "apply": ("`apply`: rows of dates", 10_000, prepare_apply),
    "agent": ("`agent`: tasks", 4, prepare_curriculum),
}


@contextmanager
def set_up_environment(key: str) -> Iterator[None]:
    """Change into a temporary directory and, if `key` is "dask", run a cluster on loopback."""
    with tempfile.TemporaryDirectory() as temporary_directory, chdir(temporary_directory):
        if key != "dask":
            yield
            return
        from distributed import LocalCluster

        with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
            os.environ["SCHEDULER"] = cluster.scheduler_address
            yield


def measure_wall_time(command: list[Any]) -> str:
    start_time = time.monotonic()
    run = run_measured(command)
    return f"{time.monotonic() - start_time:.1f}" + (f" (exit status {run.exit_status})" if run.exit_status else "")


if __name__ == "__main__":
    print_table_header("Job", "Sizes", "Seconds")
    for key in sys.argv[1:] or BENCHMARKS:
        title, size, prepare_workload = BENCHMARKS[key]
        with set_up_environment(key):
            run_measured(prepare_workload(max(size // 10, 4)))
            print_table_row(
                title,
                f"{size:,} → {10 * size:,}",
                " → ".join(measure_wall_time(prepare_workload(count)) for count in (size, 10 * size)),
            )
