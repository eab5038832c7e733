"""An ablation of play: build the same tasks without a library, and with libraries from several play settings.

Usage: python benchmarks/play.py DOMAIN TASKS.jsonl [--timeout SECONDS]
"""

import argparse
from pathlib import Path

from harness import print_table_header, print_table_row, read_tasks, run_build

PLAY_SETTINGS = {
    "None": {"tasks": 0},
    "Uniform, 800 tasks": {"tasks": 800, "sampler": "uniform", "max_clauses": 4},
    "Curious, 100 tasks": {"tasks": 100},
    "Curious, 300 tasks (the default)": {},
    "Curious, 1,000 tasks": {"tasks": 1000},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domain")
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--timeout", type=float, default=1)
    options = parser.parse_args()
    print_table_header("Play", "Accuracy, %", "Median solved task, ms", "Building, s", "CPU with play, s")
    for title, play_settings in PLAY_SETTINGS.items():
        settings = {"play": play_settings, "build": {"timeout": options.timeout}, "tasks": read_tasks(options.tasks)}
        build = run_build({"domain": options.domain, **settings})
        print_table_row(title, build.accuracy, build.median_ms, build.seconds, build.run.cpu_seconds)
