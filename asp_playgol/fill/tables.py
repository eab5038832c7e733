"""Filling columns of a table file, and saving their programs."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from io import BytesIO
from itertools import repeat
from pathlib import Path
from typing import BinaryIO

from asp_playgol.errors import InputError, check_type, parse_boolean
from asp_playgol.fill.column_learner import LearnedColumn
from asp_playgol.fill.columns import (
    AnswersByRow,
    Filled,
    FillSession,
    create_column_data,
    predict_column,
    report_column,
)
from asp_playgol.fill.conversation import AskFunction, Conversation
from asp_playgol.fill.report import RowReport, check_separate_outputs
from asp_playgol.fill.stored_data import format_save_notes
from asp_playgol.io.files import PathLike, parse_path, parse_paths
from asp_playgol.io.inputs import track_inputs
from asp_playgol.io.output import OutputTarget, check_output, describe_unchanged_file, open_output
from asp_playgol.io.streams import PathOrStream, check_path_or_stream, describe_source, open_input
from asp_playgol.io.tables.loading import open_table, read_remaining
from asp_playgol.io.tables.table import Columns, WritableTable, normalize_header
from asp_playgol.logic.library import Library
from asp_playgol.settings import BuildSettings
from asp_playgol.workers.executor import ProgressCallback, Workers, ensure_executor, ignore_progress

_TIMEOUT_NOTE = "The search timed out. Raise --timeout."


def fill_table(
    source: PathOrStream,
    columns: Columns,
    out: PathOrStream,
    *,
    save: PathLike | None = None,
    guess: bool = False,
    min_confidence: float | None = None,
    no_answer: str | None = None,
    report: PathLike | None = None,
    timeout: float = BuildSettings.timeout,
    lookups: PathLike | Iterable[PathLike] = (),
    library: Library | None = None,
    jobs: Workers = None,
    progress: ProgressCallback = ignore_progress,
) -> Filled:
    """Copy the table `source` to `out`, with the blank cells of `columns.target` filled, and return a report.

    The non-blank cells are the examples. An answer with a confidence below `min_confidence` is withheld unless `guess`
    is set. A cell with the text `no_answer` says that rows like it have no answer. `timeout` bounds the search, in
    seconds. `lookups` are tables to use as background knowledge. The program is saved at `save`, and the status of each
    row at `report`.
    An existing file at `out` or `save` is not replaced if nothing was filled, or if the search timed out.
    """
    check_type("columns", columns, Columns, "a Columns object")
    saves = [] if save is None else [parse_path("save", save)]
    return fill_columns(
        source,
        [columns],
        out,
        saves=saves,
        guess=guess,
        min_confidence=min_confidence,
        no_answer=no_answer,
        report=report,
        timeout=timeout,
        lookups=lookups,
        library=library,
        jobs=jobs,
        progress=progress,
    )[0]


def fill_columns(
    source: PathOrStream,
    targets: Columns | Iterable[Columns],
    out: PathOrStream,
    *,
    saves: PathLike | Iterable[PathLike] = (),
    guess: bool = False,
    min_confidence: float | None = None,
    no_answer: str | None = None,
    report: PathLike | None = None,
    timeout: float = BuildSettings.timeout,
    lookups: PathLike | Iterable[PathLike] = (),
    library: Library | None = None,
    jobs: Workers = None,
    progress: ProgressCallback = ignore_progress,
    ask: AskFunction | None = None,
) -> list[Filled]:
    """Run `fill_table` for each of `targets`, with one output. `saves` is empty, or has a path for each target.

    `ask` is called for the label of one uncertain row at a time, and its replies are written to the table too.
    """
    check_path_or_stream("source", source)
    check_path_or_stream("out", out)
    targets = list(targets) if isinstance(targets, Iterable) else [targets]
    saves, guess = parse_paths("saves", saves), parse_boolean("guess", guess)
    _check_targets(targets, saves)
    side_outputs = saves if report is None else [*saves, parse_path("report", report)]
    check_separate_outputs([out] if str(source) == "-" else [out, source], side_outputs)
    # The outputs are checked first, so that an invalid path is rejected before learning.
    with track_inputs(), open_output(out, source=source) as output:
        name = describe_source(source)
        with open_input(source) as stream:
            data = read_remaining(name, b"", stream)
        tables = [open_table(BytesIO(data), name, target, out, streaming=False) for target in targets]
        columns = [
            create_column_data(name, target, list(table.iter_rows()), table.notes, no_answer)
            for target, table in zip(targets, tables, strict=True)
        ]
        session = FillSession(timeout, lookups, library, progress, min_confidence, no_answer)
        for path in side_outputs:
            check_output(Path(path))

        with ensure_executor(jobs) as executor:
            conversations = list(
                map(Conversation, repeat(session), columns, session.learn_variants(columns, executor), tables)
            )
            for conversation in conversations:
                if not (ask and conversation.ask_for_labels(ask, executor)):
                    break
        selections = [conversation.selection for conversation in conversations]
        learned_columns = [selection.learned for selection in selections]
        results = [predict_column(selection, table, guess) for selection, table in zip(selections, tables, strict=True)]
        reports = [filled for filled, _ in results]

        # Programs are saved before the table is written, since the table's reader may close the pipe.
        output_notes = []
        for learned, table, path in zip(learned_columns, tables, saves, strict=False):
            output_notes += _save_program(learned, table, path)
        if report is not None:
            row_report = RowReport()
            for selection, result in zip(selections, results, strict=True):
                report_column(row_report, selection, *result)
            row_report.save(report)
        if not any(conversation.labels for conversation in conversations):
            output_notes += _discard_incomplete_output(output, learned_columns, reports)
        for index, (_, answers) in enumerate(results):
            if index > 0:  # each column is written into the result of the previous one
                tables[index] = open_table(BytesIO(data), name, targets[index], out, streaming=False, is_reopened=True)
            buffer = BytesIO()
            answers |= conversations[index].labels
            _write_answers(tables[index], answers, output.stream if index == len(results) - 1 else buffer)
            data = buffer.getvalue()
    reports = [
        replace(filled, notes=[*table.notes, *filled.notes]) for filled, table in zip(reports, tables, strict=True)
    ]
    return [*reports[:-1], replace(reports[-1], notes=[*reports[-1].notes, *output_notes])]


def _check_targets(targets: Sequence[Columns], saves: Sequence[PathLike]) -> None:
    """Raise InputError unless `targets` are distinct, and `saves` is empty or has a path for each."""
    for target in targets:
        check_type("targets", target, Columns, "an iterable of Columns objects")
    names = [normalize_header(columns.target) for columns in targets]
    if not names or len(set(names)) < len(names):
        raise InputError("name each column to fill once (--to)")
    if saves and len(saves) != len(targets):
        raise InputError(f"give one --save for each --to, in the same order: found {len(saves)} for {len(targets)}")


def _save_program(learned: LearnedColumn, table: WritableTable, path: PathLike) -> list[str]:
    """Save the program of `learned` at `path`, and return notes. After a timeout, an existing file is not replaced."""
    program, file_exists = learned.program, Path(path).is_file()
    if learned.timed_out and file_exists:
        return [f"{describe_unchanged_file(Path(path))} {_TIMEOUT_NOTE}"]
    if not program:
        return [describe_unchanged_file(Path(path))] if file_exists else []
    # A saved program runs on other files, where a wrongly decoded constant would not round-trip to the same bytes.
    encoding = table.guessed_encoding
    if encoding and not encoding.can_encode_unambiguously((), "".join(map(str, program.clauses))):
        raise InputError(f"{table.name}: to save this program, name the file's encoding, as in --encoding cp1252")
    program.save(path)
    notes = format_save_notes(program, path)
    if learned.timed_out:
        notes.append(f"{path} answers only with --guess. {_TIMEOUT_NOTE}")
    return notes


def _discard_incomplete_output(
    output: OutputTarget, learned_columns: Sequence[LearnedColumn], reports: Sequence[Filled]
) -> list[str]:
    """Keep an existing output file if a timeout left rows blank or no column has a result, and return notes."""
    has_timed_out_rows = any(
        learned.timed_out and report.left_blank for learned, report in zip(learned_columns, reports, strict=True)
    )
    if has_timed_out_rows and output.existing_path and not output.is_in_place:
        return [f"{note} {_TIMEOUT_NOTE}" for note in output.discard_changes()]
    has_result = any(report.program and (report.written or not report.blanks) for report in reports)
    return [] if has_result else output.discard_changes()


def _write_answers(table: WritableTable, answers: AnswersByRow, stream: BinaryIO) -> None:
    table.write_copy(stream, lambda rows: [answers.get(row.number) for row in rows])
