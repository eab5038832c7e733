"""Wall time of small commands: the median of nine runs, with a cached library.

Usage: python benchmarks/start_up.py
"""

import time
from statistics import median

from harness import PLAYGOL_COMMAND, print_table_header, print_table_row, run_measured

from asp_playgol.resources import get_resource_directory

COMMANDS = {
    "`fill domains/strings/people.csv`": ["fill", "strings/people.csv", "--from", "name", "--to", "short name"],
    "`build domains/family/build.yaml`": ["build", "family/build.yaml"],
}


def measure_wall_seconds(arguments: list[str]) -> float:
    start_time = time.monotonic()
    run_measured([*PLAYGOL_COMMAND, *arguments], get_resource_directory("domains"))
    return time.monotonic() - start_time


if __name__ == "__main__":
    print_table_header("Command", "Seconds")
    for title, arguments in COMMANDS.items():
        measure_wall_seconds(arguments)  # fills the cache
        print_table_row(title, f"{median(measure_wall_seconds(arguments) for _ in range(9)):.2f}")
