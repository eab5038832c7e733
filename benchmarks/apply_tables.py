"""The `--tables` mode of apply.py: `fill` and `apply`, with abstention, against handwritten scripts."""

import csv
import sys
from collections.abc import Callable
from datetime import date, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import openpyxl
from harness import PLAYGOL_COMMAND, print_table_header, print_table_row, run_measured

LABEL_COUNT = 10
WORKBOOK_DIVISOR = 20
"""A workbook has this many times fewer rows, since writing and checking it is slow."""
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
SCRIPTS = {
    "CSV": """
import csv, sys
from datetime import datetime
with open(sys.argv[1], newline="") as source, open(sys.argv[2], "w", newline="") as out:
    reader, writer = csv.reader(source), csv.writer(out)
    writer.writerow(next(reader))
    for row in reader:
        text = row[1]
        row[2] = {expression}
        writer.writerow(row)
""",
    "xlsx": """
import openpyxl, sys
from datetime import datetime
workbook = openpyxl.load_workbook(sys.argv[1])
for _, source, target in workbook.active.iter_rows(min_row=2):
    text = source.value
    target.value = {expression}
workbook.save(sys.argv[2])
""",
    "pandas": """
import pandas, sys
from datetime import datetime
frame = pandas.read_csv(sys.argv[1], dtype=str)
frame["output"] = frame["input"].map(lambda text: {expression})
frame.to_csv(sys.argv[2], index=False)
""",
}
FRAME_SCRIPT = """
import pandas, sys
from asp_playgol import apply_frame, fill_frame
frame = pandas.read_csv(sys.argv[1], dtype=str)
{expression}.to_csv(sys.argv[2], index=False)
"""


class ColumnTask(NamedTuple):
    sample_input: Callable[[Random], str]
    expression: str
    """Python that computes the answer from `text`."""


def sample_name(random: Random) -> str:
    return " ".join("".join(random.choices(SYLLABLES, k=random.randint(2, 4))).title() for _ in range(2))


def sample_amount(random: Random) -> str:
    return f"${10 ** random.uniform(1, 6):,.2f}"


def sample_date(random: Random) -> str:
    return f"{date(1950, 1, 1) + timedelta(random.randrange(27_000)):%d/%m/%Y}"


TASKS = {
    "Names": ColumnTask(sample_name, "f'{text[0]}. {text.split()[1]}'"),
    "Amounts": ColumnTask(sample_amount, 'f\'{float(text[1:].replace(",", "")):.2f}\''),
    "Dates": ColumnTask(sample_date, "datetime.strptime(text, '%d/%m/%Y').strftime('%d %b %Y')"),
}


def write_table(path: Path, task: ColumnTask, row_count: int) -> None:
    """Write a CSV file or workbook of `row_count` rows, of which the first `LABEL_COUNT` are labeled."""
    random, compute_label = Random(1), eval(f"lambda text: {task.expression}", {"datetime": datetime})
    texts = [task.sample_input(random) for _ in range(row_count)]
    rows = [
        ("id", "input", "output"),
        *((index, text, compute_label(text) if index < LABEL_COUNT else None) for index, text in enumerate(texts)),
    ]
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append(row)
    workbook.save(path)


def read_answers(path: Path) -> list[str]:
    if path.suffix == ".xlsx":
        return [row[2] for row in openpyxl.load_workbook(path, read_only=True).active.values]
    with path.open(newline="") as file:
        return [row[2] for row in csv.reader(file)]


def create_commands(kind: str, task: ColumnTask, source: Path, out: Path) -> list[list[Any]]:
    """Return the commands of the handwritten script, `fill` and `apply`, which read `source` and write `out`."""
    program = str(source.with_name("program.json"))

    def create_script_command(script: str, expression: str) -> list[Any]:
        return [sys.executable, "-c", script.format(expression=expression), source, out]

    reference = create_script_command(SCRIPTS[kind], task.expression)
    if kind == "pandas":
        fill_call = f"(filled := fill_frame(frame, 'input', 'output', jobs=1)).program.save({program!r}); filled.frame"
        calls = fill_call, f"apply_frame(frame, {program!r})"
        return [reference, *(create_script_command(FRAME_SCRIPT, call) for call in calls)]
    fill_options = ["--from", "input", "--to", "output", "--save", program, "--jobs", 1, "--timeout", 60]
    return [
        reference,
        [*PLAYGOL_COMMAND, "fill", source, "-o", out, *fill_options],
        [*PLAYGOL_COMMAND, "apply", program, source, "-o", out],
    ]


def compare_tables(directory: Path, row_count: int, kinds: list[str]) -> None:
    """Print the CPU seconds of each of `kinds` of table on each task."""
    print_table_header("CPU seconds", "Rows", "By hand", "`fill`", "`apply`", "Same cells")
    for kind in kinds:
        suffix, size = (".xlsx", row_count // WORKBOOK_DIVISOR) if kind == "xlsx" else (".csv", row_count)
        source, out = directory / f"source{suffix}", directory / f"out{suffix}"
        for name, task in TASKS.items():
            write_table(source, task, size)
            commands = create_commands(kind, task, source, out)
            if kind == kinds[0] and name == next(iter(TASKS)):
                run_measured(commands[1])  # fills the library cache
            seconds, answer_lists = [], []
            for command in commands:
                out.unlink(missing_ok=True)
                seconds.append(run_measured(command).cpu_seconds)
                answer_lists.append(read_answers(out))
            equal_count = sum(len(set(answers)) == 1 for answers in zip(*answer_lists, strict=True)) - 1
            ratios = [f"{value:.2f} ({value / seconds[0]:.1f}\N{MULTIPLICATION SIGN})" for value in seconds[1:]]
            print_table_row(f"{name}, {kind}", f"{size:,}", f"{seconds[0]:.2f}", *ratios, f"{equal_count / size:.2%}")
