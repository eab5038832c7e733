"""The command-line entry points of exported modules. A module contains a copy of one of them."""

import json
import sys
from collections.abc import Callable, Iterator
from typing import Any


def process_text_lines(program: Callable[[str], str | None]) -> int:
    """Write the answer to each input line, or an empty line if there is none, and return the exit status."""
    exit_status = 0
    write = sys.stdout.write
    for line_number, line in enumerate(read_input_lines(), 1):
        try:
            answer = program(line.removesuffix("\n"))
        except ValueError:
            answer = None
        if answer is None or "\n" in answer:
            answer = ""
            if line.strip():
                print(f"line {line_number}: no answer for {line.rstrip()[:120]!r}", file=sys.stderr)
                exit_status = 1
        write(answer + "\n")
    return exit_status


def process_json_lines(program: Callable[[Any], Any]) -> int:
    """Write the answer to each input line as JSON, or null if there is none, and return the exit status."""
    exit_status = 0
    for line_number, line in enumerate(read_input_lines(), 1):
        if not line.strip():
            print()
            continue
        try:
            answer = program(json.loads(line))
        except Exception:
            answer = None
        if answer is None:
            print(f"line {line_number}: no answer for {line.strip()[:120]!r}", file=sys.stderr)
            exit_status = 1
        print(json.dumps(answer, ensure_ascii=False, default=repr))
    return exit_status


def read_input_lines() -> Iterator[str]:
    """Yield the lines of the file named on the command line, or else of standard input. All text is UTF-8."""
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")  # type: ignore[union-attr]
    with open(sys.argv[1] if sys.argv[1:] else sys.stdin.fileno(), encoding="utf-8-sig") as file:  # noqa: PTH123
        yield from file
