"""Reads every table of a CSV file or a workbook into memory."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.files import read_bytes
from asp_playgol.io.tables.delimited import DelimitedText
from asp_playgol.io.tables.file_formats import ZIP_SIGNATURE, reject_unsupported_format
lazy from asp_playgol.io.tables.xlsx.package import WorkbookPackage, convert_workbook_errors
lazy from asp_playgol.io.tables.xlsx.selection import SheetTable, select_tables


class LoadedRow(NamedTuple):
    """A row of a table. Its mappings are keyed by column index."""

    number: int
    cells: Mapping[int, str]
    """The displayed text of each cell. An unreadable cell is empty."""
    unrounded: Mapping[int, str] = {}
    """For each cell whose number format rounds its value: the text with all stored digits."""
    unreadable: Mapping[int, str] = {}
    """For each unreadable cell: the reason."""
    is_total: bool = False
    """Whether a formula or a table definition of the workbook marks the row as totals."""


class LoadedTable(NamedTuple):
    """A CSV file, or one sheet of a workbook."""

    source_location: str
    column_names: Sequence[str]
    rows: Sequence[LoadedRow]
    sheet_title: str | None = None
    is_encoding_guessed: bool = False


def read_tables(path: Path, *, include_header: bool = False) -> tuple[list[LoadedTable], list[str]]:
    """Return the tables of the file `path`, and a note for each sheet that was skipped.

    The rows start below the header, or with `include_header` at the header.
    """
    name, data = str(path), read_bytes(path)
    start_offset = 0 if include_header else 1
    if not data.startswith(ZIP_SIGNATURE):
        return [_read_delimited(name, data, start_offset)], []
    with convert_workbook_errors(name):
        sheets, notes = select_tables(WorkbookPackage(name, data))
        tables = [
            LoadedTable(
                f"{name}, sheet {quote_value(table.sheet.title)}",
                table.header.names,
                list(_iter_sheet_rows(table, start_offset)),
                table.sheet.title,
            )
            for table in sheets
        ]
    return tables, notes


def _read_delimited(name: str, data: bytes, start_offset: int) -> LoadedTable:
    reject_unsupported_format(name, data)
    text = DelimitedText(name, data, None, (), None)
    records = list(islice(text.iter_records(), text.header.row_index + start_offset, None))
    for record in records:
        if problem := text.find_record_problem(record):
            raise InputError(f"{name}, row {record.number}: {problem}.")
    rows = [LoadedRow(record.number, record.cells) for record in records]
    return LoadedTable(name, text.header.names, rows, is_encoding_guessed=text.guessed_encoding is not None)


def _iter_sheet_rows(table: SheetTable, start_offset: int) -> Iterator[LoadedRow]:
    totals_ranges = table.sheet.find_totals_ranges()
    for row in table.sheet.iter_rows():
        if row.number > table.header.row_index + start_offset:
            cells = row.cells | dict.fromkeys(row.unreadable, "")
            is_total = row.is_total or any(area.top <= row.number <= area.bottom for area in totals_ranges)
            yield LoadedRow(row.number, cells, row.unrounded, row.unreadable, is_total)
