"""The CPU time of play, and of the README's first command, beside those of another installation of asp-playgol.

Usage: python benchmarks/play_time.py BASELINE_COMMAND
"""

import argparse
import os
import tempfile
from pathlib import Path
from typing import Any

from harness import PLAYGOL_COMMAND, print_table_header, print_table_row, run_measured

DOMAIN_NAMES = ("strings", "lists", "robots")


def measure_cpu_seconds(command: list[Any], domain_name: str | None) -> float:
    """Return the CPU time of play in a domain or, without `domain_name`, of the first build. The cache is empty."""
    with tempfile.TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        if domain_name:
            (directory / "build.yaml").write_text(f"{{domain: {domain_name}, tasks: []}}")
            arguments = ["play", "build.yaml", "-o", "library.json"]
        else:
            run_measured([*command, "examples", "domains"], directory)
            arguments = ["build", "domains/strings/build.yaml"]
        env = {**os.environ, "XDG_CACHE_HOME": directory_name}
        run = run_measured([*command, *arguments, "--jobs", 1], directory, env=env)
    if run.exit_status:
        raise SystemExit(f"{command[-1]} {' '.join(arguments)} exited with status {run.exit_status}")
    return run.cpu_seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path)
    baseline_command = [parser.parse_args().baseline.absolute()]
    print_table_header("Command", "Before, CPU s", "Now, CPU s", "Ratio")
    for name in (*DOMAIN_NAMES, None):
        before, now = (measure_cpu_seconds(command, name) for command in (baseline_command, PLAYGOL_COMMAND))
        title = f"`play` in `{name}`" if name else "`build domains/strings/build.yaml`, with play"
        print_table_row(title, before, now, f"{now / before:.2f}")
