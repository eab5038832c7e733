"""Applies a program to each line of a file or stream."""

import json
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, NamedTuple
lazy from tempfile import TemporaryFile

from asp_playgol.errors import InputError, check_callable, check_type, quote_value
from asp_playgol.io.output import open_output
from asp_playgol.io.streams import (
    PathOrStream,
    decode_whole_lines,
    describe_source,
    iter_blocks,
    normalize_encoding,
    open_input,
)
from asp_playgol.programs.runner import Runner


class RowFailure(NamedTuple):
    """A line or row without an answer. `number` counts from 1."""

    number: int
    reason: str


type FailureCallback = Callable[[RowFailure], None]


def ignore_report(report: RowFailure | str) -> None:
    """Do nothing. This is the default callback."""


def apply_to_lines(
    runner: Runner,
    source: PathOrStream,
    out: PathOrStream,
    *,
    encoding: str | None = None,
    on_failure: FailureCallback = ignore_report,
    on_note: Callable[[str], None] = ignore_report,
    on_answers: Callable[[int, list[str], list[str]], None] | None = None,
) -> int:
    """Write one UTF-8 line to `out` for each line of `source`, and return the number of lines that failed.

    A line is text in a text domain, and otherwise a JSON value. A line that fails is written as an empty line or
    `null`, and passed to `on_failure`. A blank line without an answer is not a failure. `on_answers` receives each
    batch of lines, after the number of its first line and before its output lines.

    An existing file at `out` is left unchanged if every line fails, or if it is `source` and any line fails, since
    that line would be lost. `on_note` then receives a message.
    """
    check_type("runner", runner, Runner, "a Runner")
    check_callable("on_failure", on_failure)
    check_callable("on_note", on_note)
    runner.check_column_count(1)
    is_text = runner.domain.writes_text
    placeholder = "" if is_text else "null"
    can_run_in_bulk = is_text and not runner.has_user_domain  # an exception in user code must fail only its line
    encoding = normalize_encoding(encoding) if encoding else "utf-8-sig"
    line_count = failure_count = 0
    has_any_answer = False
    with open_output(out, source=source) as output, open_input(source) as input_stream, runner.watch_callbacks():
        chunks = decode_whole_lines(iter_blocks(input_stream), describe_source(source), encoding, translate=True)
        batches = (chunk.removesuffix("\n").split("\n") for chunk in chunks if chunk)
        for lines in _defer_ambiguous_lines(runner, batches):
            answers: list[Any] = runner.run_on_texts(lines) if can_run_in_bulk else [None] * len(lines)
            if None in answers or "\n" in "".join(answers):
                for index, answer in enumerate(answers):
                    try:
                        if answer is None or "\n" in answer:
                            answers[index] = _compute_output_line(runner, lines[index])
                    except InputError as error:
                        on_failure(RowFailure(line_count + index + 1, str(error)))
                        answers[index] = placeholder
                        failure_count += 1
            if on_answers:
                on_answers(line_count + 1, lines, answers)
            output.stream.write("\n".join([*answers, ""]).encode(errors="backslashreplace"))
            output.stream.flush()
            line_count += len(lines)
            has_any_answer = has_any_answer or any(answer not in ("", placeholder) for answer in answers)
        if failure_count and (output.is_in_place or not has_any_answer):
            for note in output.discard_changes():
                on_note(note)
    return failure_count


def _defer_ambiguous_lines(runner: Runner, batches: Iterator[list[str]]) -> Iterator[list[str]]:
    """Yield `batches` immediately until one needs later lines, and the rest after `runner` has observed them all."""
    for lines in batches:
        if runner.needs_later_rows(lines):
            with TemporaryFile("w+", encoding="utf-8") as spool:
                for deferred in chain([lines], batches):
                    runner.observe_rows(deferred)
                    print(json.dumps(deferred), file=spool)
                spool.seek(0)
                yield from map(json.loads, spool)
        else:
            yield lines


def _compute_output_line(runner: Runner, line: str) -> str:
    """Return the output line for `line`. Raise InputError if there is none."""
    if not line.strip():
        return ""
    if not runner.domain.writes_text:
        return json.dumps(runner.require_answer(_parse_json_line(line)), ensure_ascii=False, default=repr)
    answer: str = runner.require_answer(line)
    if "\n" in answer:
        raise InputError(f"the answer {quote_value(answer)} contains a line break")
    return answer


def _parse_json_line(line: str) -> Any:
    try:
        return json.loads(line)
    except ValueError, RecursionError:
        raise InputError(f"expected a JSON value, found {quote_value(line)}") from None
