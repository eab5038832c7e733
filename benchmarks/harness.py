"""Helpers for the benchmarks: measured commands and builds, task files, and Markdown tables."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

PLAYGOL_COMMAND = [sys.executable, "-m", "asp_playgol"]


class MeasuredRun(NamedTuple):
    output: str
    cpu_seconds: float  # including all processes that the command waited for
    peak_mebibytes: float  # the peak resident memory of the largest of those processes
    exit_status: int = 0


def run_measured(command: list[Any], working_directory: Path | None = None, **popen_options: Any) -> MeasuredRun:
    """Run `command`, and return its standard output and resource usage. `popen_options` override the defaults."""
    with tempfile.TemporaryFile("w+") as output_file:
        popen_options = {
            "stdin": subprocess.DEVNULL,
            "stdout": output_file,
            "stderr": subprocess.DEVNULL,
            **popen_options,
        }
        process = subprocess.Popen(list(map(str, command)), cwd=working_directory, **popen_options)
        _, status, usage = os.wait4(process.pid, 0)
        output_file.seek(0)
        return MeasuredRun(
            output_file.read(),
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss / 1024,
            os.waitstatus_to_exitcode(status),
        )


def build_timeout_prefix(seconds: float) -> list[Any]:
    """Return a command prefix that kills the command after `seconds`. Other systems overrun their own timeouts."""
    return ["timeout", "--foreground", "--signal", "KILL", seconds]


class MeasuredBuild(NamedTuple):
    results: list[dict[str, Any]]
    run: MeasuredRun
    play_seconds: float

    @property
    def solved(self) -> list[dict[str, Any]]:
        return [result for result in self.results if result["status"] == "solved"]

    @property
    def accuracy(self) -> float:
        """The mean test accuracy in percent. An unsolved task scores 0, and a solved one without test pairs 100."""
        accuracies = [1 if result["accuracy"] is None else result["accuracy"] for result in self.solved]
        return 100 * sum(accuracies) / len(self.results)

    @property
    def seconds(self) -> float:
        return float(sum(result["seconds"] for result in self.results))

    @property
    def median_ms(self) -> float:
        return 1000 * median([result["seconds"] for result in self.solved] or [0])


def run_build(settings: dict[str, Any], cache_directory: Path | None = None) -> MeasuredBuild:
    """Run the build file `settings` with one worker. The cache is empty unless `cache_directory` is set."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        build_path = Path(temporary_directory, "build.json")
        build_path.write_text(json.dumps(settings))
        env = {**os.environ, "XDG_CACHE_HOME": str(cache_directory or temporary_directory)}
        run = run_measured([*PLAYGOL_COMMAND, "build", build_path, "--json", "--jobs", 1], env=env, stderr=None)
    report = json.loads(run.output)
    return MeasuredBuild(report["tasks"], run, report["play"]["seconds"])


def read_tasks(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def add_test_queries(tasks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return `tasks` with their test inputs as queries, like the unlabeled rows of a table."""
    return [{**task, "query": [test_input for test_input, _ in task.get("test", ())]} for task in tasks]


def print_table_row(*cells: object) -> None:
    texts = (f"{cell:,.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def print_table_header(*titles: str) -> None:
    print_table_row(*titles)
    print("|---" * len(titles) + "|")
