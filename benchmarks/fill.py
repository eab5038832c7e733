"""Measure the fraction of blank cells that `fill` gets right, and its precision. Each is a mean over tables.

Each task of a JSON Lines file becomes a table: its training pairs are labeled rows, and its test pairs are unlabeled.

Usage: python benchmarks/fill.py TASKS.jsonl... [--filled 3] [--asked 3]
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from harness import print_table_header, print_table_row, read_tasks

from asp_playgol import Columns, DomainSpec, Filled, open_executor, read_library
from asp_playgol.fill.column_learner import FILL_DOMAIN
from asp_playgol.fill.columns import AnswersByRow, fill_rows
from asp_playgol.io.tables.table import TableRow

type FillFunction = Callable[[Sequence[TableRow], Columns], tuple[Filled, AnswersByRow]]


def iter_nonblank_pairs(pairs: Sequence[Sequence[Any]]) -> Iterator[tuple[tuple[str, ...], str | None]]:
    """Yield the input cells and the output of `pairs`. A table cannot represent a blank one. None is no answer."""
    for input_value, expected_output in pairs:
        if "".join(input_value).strip() and (expected_output is None or expected_output.strip()):
            yield (input_value,) if isinstance(input_value, str) else tuple(input_value), expected_output


def score_task(
    task: dict[str, Any], fill_function: FillFunction, labeled_count: int | None, query_rounds: int
) -> tuple[float, float]:
    """Return the fractions of the blank cells that get a correct and a wrong answer.

    The first `labeled_count` training pairs start as labeled rows. In each of `query_rounds` rounds of active
    learning, the rows that `fill` requests are labeled too.
    """
    training_pairs = list(iter_nonblank_pairs(task["train"]))
    pairs = [*training_pairs, *iter_nonblank_pairs(task.get("test", []))]
    labeled_indices = set(range(len(training_pairs[:labeled_count])))
    columns = Columns([f"in{index}" for index in range(len(pairs[0][0]))], "out")
    for _ in range(query_rounds + 1):
        rows = [
            TableRow(index, inputs, output if index in labeled_indices else "")
            for index, (inputs, output) in enumerate(pairs)
        ]
        report, answers = fill_function(rows, columns)
        if not report.to_fill:
            break
        labeled_indices |= {prediction.row.number for prediction in report.to_fill if pairs[prediction.row.number][1]}
    blank_count = sum(
        output is not None for (_, output), row in zip(pairs, rows, strict=True) if not row.expected_output
    )
    if not blank_count:
        return 1, 0
    correct_count = sum(answer == pairs[index][1] for index, answer in answers.items())
    return correct_count / blank_count, (len(answers) - correct_count) / blank_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path, nargs="+")
    parser.add_argument("--filled", type=int, help="the number of training pairs to label")
    parser.add_argument("--asked", type=int, default=0, help="the number of rounds in which requested rows are labeled")
    parser.add_argument("--guess", action="store_true")
    parser.add_argument("--library", type=Path)
    args = parser.parse_args()
    library = read_library(args.library, DomainSpec.find(FILL_DOMAIN)) if args.library else None
    print_table_header("Tables", "Count", "Right", "Precision", "Finished")
    with open_executor(1) as executor:
        fill_function = partial(fill_rows, guess=args.guess, library=library, jobs=executor)
        for path in args.tasks:
            results = [
                score_task(task, fill_function, args.filled, args.asked)
                for task in read_tasks(path)
                if any(iter_nonblank_pairs(task["train"]))
            ]
            correct, wrong = (mean(column) for column in zip(*results, strict=True))
            finished_count = sum(fraction == 1 for fraction, _ in results)
            print_table_row(
                path.stem, len(results), f"{correct:.1%}", f"{correct / (correct + wrong or 1):.1%}", finished_count
            )


if __name__ == "__main__":
    main()
