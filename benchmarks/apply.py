"""Time `apply` and the exported module against plain Python and SWI-Prolog, on rows with varied token patterns.

Usage: python benchmarks/apply.py [--rows N] [--other PATH_OF_ANOTHER_ASP_PLAYGOL] [--no-prolog] [--instructions]
       python benchmarks/apply.py --tables CSV xlsx pandas [--rows N]
"""

import argparse
import os
import re
import string
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import Any

from apply_tables import SCRIPTS, compare_tables
from harness import PLAYGOL_COMMAND, print_table_header, print_table_row, run_measured

from asp_playgol import SavedProgram, to_python
from asp_playgol.logic.clauses import select_reachable_clauses
from asp_playgol.logic.parser import parse_clause

# The programs are fixed and not learned, so that every release runs the same ones.
CLAUSES = """
first_letter(A,B):-copy1(A,B).
last_word(A,B):-to_end(A,C),back_to_space(C,D),rest(D,B).
upper_case(A,A):-at_end(A).
upper_case(A,B):-upper1(A,C),upper_case(C,B).
initials(A,B):-copy1(A,C),to_word(C,B),at_end(B).
initials(A,B):-copy1(A,C),to_word(C,D),not_at_end(D),initials(D,B).
all_but_first(A,B):-skip1(A,C),rest(C,B).
all_but_last(A,A):-before_end(A).
all_but_last(A,B):-not_before_end(A),copy1(A,C),all_but_last(C,B).
swap(A,B):-to_word(A,C),rest(C,D),write_text(D,E,', '),to_start(E,F),word(F,B).
digits(A,A):-at_end(A).
digits(A,B):-is_digit(A),copy1(A,C),digits(C,B).
digits(A,B):-not_digit(A),skip1(A,C),digits(C,B).
no_commas(A,A):-at_end(A).
no_commas(A,B):-is_text(A,','),skip1(A,C),no_commas(C,B).
no_commas(A,B):-not_text(A,','),copy1(A,C),no_commas(C,B).
rest(A,A):-at_end(A).
rest(A,B):-copy1(A,C),rest(C,B).
word(A,A):-is_text(A,' ').
word(A,B):-not_text(A,' '),copy1(A,C),word(C,B).
to_end(A,A):-at_end(A).
to_end(A,B):-skip1(A,C),to_end(C,B).
to_start(A,A):-at_start(A).
to_start(A,B):-back1(A,C),to_start(C,B).
back_to_space(A,A):-after_text(A,' ').
back_to_space(A,B):-not_after_text(A,' '),back1(A,C),back_to_space(C,B).
to_word(A,A):-after_text(A,' ').
to_word(A,A):-at_end(A).
to_word(A,B):-not_after_text(A,' '),skip1(A,C),to_word(C,B).
"""
REFERENCE_EXPRESSIONS = {
    "first_letter": "text[0]",
    "last_word": "text.rsplit(' ', 1)[1]",
    "upper_case": "text.upper()",
    "initials": "''.join([word[0] for word in text.split(' ')])",
    "all_but_first": "text[1:]",
    "all_but_last": "text[:-1]",
    "swap": "', '.join(text.split(' ', 1)[::-1])",
    "digits": "''.join(filter(str.isdecimal, text))",
    "no_commas": "text.replace(',', '')",
}
PYTHON_FILTER = """
import sys

def transform_line(text):
    return {expression}

def main(write=sys.stdout.write):
    for line in sys.stdin:
        write(transform_line(line[:-1]) + "\\n")

main()
"""
PROLOG_FILTER = """
main :- read_line_to_string(user_input,Line),
    ( Line == end_of_file -> true ; ( transform({predicate},Line,Out) -> write(Out) ; true ), nl, main ).
:- initialization((set_stream(user_output,buffer(full)), prompt(_,''), main), main).
"""


def write_rows(path: Path, row_count: int) -> None:
    """Write `row_count` lines of two to six random words, about thirty characters each."""
    random, alphabet = Random(1), string.ascii_letters + string.digits + ".,-@"
    with path.open("w") as file:
        for _ in range(row_count):
            words = ("".join(random.choices(alphabet, k=random.randint(1, 12))) for _ in range(random.randint(2, 6)))
            file.write(" ".join(words) + "\n")


def create_commands(directory: Path, name: str, args: argparse.Namespace) -> dict[str, list[Any]]:
    """Write each implementation of the program `name` into `directory`, and return their commands by title."""
    program, module, reference_script, prolog = (
        directory / file_name for file_name in ("p.json", "module.py", "by_hand.py", "p.pl")
    )
    clauses = select_reachable_clauses([name], [parse_clause(line) for line in CLAUSES.strip().splitlines()])
    saved = SavedProgram("strings", {}, name, name, tuple(clauses))
    saved.save(program)
    module.write_text(to_python(saved), "utf-8")
    reference_script.write_text(PYTHON_FILTER.format(expression=REFERENCE_EXPRESSIONS[name]))
    commands: dict[str, list[Any]] = {
        "By hand": [sys.executable, reference_script],
        "`--python`": [sys.executable, module],
        "`apply`": [*PLAYGOL_COMMAND, "apply", program],
    }
    if args.other:
        commands["Other `apply`"] = [args.other, "apply", program]
    if not args.no_prolog:
        source = subprocess.check_output([*PLAYGOL_COMMAND, "show", "--prolog", program], text=True)
        prolog.write_text(source + PROLOG_FILTER.format(predicate=name))
        commands["SWI-Prolog"] = ["swipl", "-O", prolog]
    return commands


def measure_cpu_seconds(command: list[Any], input_path: Path, output_path: Path) -> float:
    with input_path.open("rb") as input_file, output_path.open("wb") as output_file:
        environment = {**os.environ, "PYTHONUNBUFFERED": ""}  # otherwise a script makes one write for each line
        return run_measured(command, stdin=input_file, stdout=output_file, env=environment).cpu_seconds


def count_instructions(command: list[Any], input_path: Path, output_path: Path) -> int:
    """Return the instructions that `command` executes, without start-up. Unlike time, they do not depend on load."""
    counts = []
    log_path, empty_path = output_path.with_name("log"), output_path.with_name("empty")
    empty_path.touch()
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={log_path}"]
    for source in (empty_path, input_path):
        measure_cpu_seconds([*valgrind, *command], source, output_path)
        counts += map(int, re.findall(r"summary: (\d+)", log_path.read_text()))
    return counts[1] - counts[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--other")
    parser.add_argument("--no-prolog", action="store_true")
    parser.add_argument("--instructions", action="store_true", help="count instructions per row with valgrind")
    parser.add_argument("--tables", nargs="+", choices=SCRIPTS, help="time `fill` and `apply` on tables instead")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        if args.tables:
            compare_tables(directory, args.rows, args.tables)
            return
        input_path, output_path = directory / "rows", directory / "output"
        write_rows(input_path, args.rows)
        for index, name in enumerate(REFERENCE_EXPRESSIONS):
            commands = create_commands(directory, name, args)
            measurements, outputs = [], set()
            if index == 0:
                print_table_header(
                    "Instructions a row" if args.instructions else "CPU seconds", *commands, "Same output"
                )
            for command in commands.values():
                if args.instructions:
                    measurements.append(f"{count_instructions(command, input_path, output_path) // args.rows:,}")
                else:
                    measurements.append(f"{measure_cpu_seconds(command, input_path, output_path):.2f}")
                outputs.add(output_path.read_bytes())
            print_table_row(name, *measurements, "yes" if len(outputs) == 1 else "no")


if __name__ == "__main__":
    main()
