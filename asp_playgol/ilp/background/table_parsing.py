"""Reads the tables of a CSV or xlsx file as typed columns, with a key for each row."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.ilp.background.table_cells import ParsedColumn, is_units_row, parse_column
from asp_playgol.ilp.database import Constant
from asp_playgol.io.tables.footers import FOOTER_REASON, NumberedRow, mark_footer_rows
from asp_playgol.io.tables.reading import LoadedRow, LoadedTable, read_tables
from asp_playgol.io.tables.table import MAX_HEADER_ROWS, describe_skipped_rows, normalize_header
from asp_playgol.logic.names import sanitize_name

_KEY_COLUMN_NAME = re.compile(r"(?:.*[\W_])?(?:id|key|no|nr|number|index|row)\W*|.*[a-z]I[dD]|")
_TIME_OF_DAY = re.compile(r"\d:\d\d")


class RelationTable(NamedTuple):
    """A CSV file or a worksheet whose cells are parsed as constants."""

    source_location: str
    name: str
    """The table's predicate name."""
    keys: Sequence[Constant]
    """The constant that identifies each row: its cell in the key column, or else a name with its row number."""
    has_key_column: bool
    columns: Mapping[str, ParsedColumn]
    """The columns other than the key column, by name."""
    notes: Sequence[str]
    sheet_title: str | None


def to_predicate_name(text: str) -> str:
    """Return the predicate name for a table or a column that is called `text`."""
    return sanitize_name(text, "column")


def read_relation_tables(path: Path, required_predicates: Collection[str] = ()) -> Iterator[RelationTable]:
    """Yield the tables of the file at `path`. The first has the notes on the worksheets that were skipped.

    A column that is named in `required_predicates` is neither the key column nor dropped for being empty.
    """
    tables, skip_notes = read_tables(path)
    for table in tables:
        title = table.sheet_title if table.sheet_title is not None and len(tables) > 1 else path.stem
        yield _parse_table(table, to_predicate_name(title), skip_notes, required_predicates)
        skip_notes = []


def _parse_table(
    table: LoadedTable, name: str, initial_notes: Sequence[str], required_predicates: Collection[str]
) -> RelationTable:
    def is_required(column_name: str) -> bool:
        predicate = to_predicate_name(column_name)
        return predicate in required_predicates or f"{name}_{predicate}" in required_predicates

    loaded_rows = [_restore_digits(row) for row in table.rows if not row.is_total]
    rows, row_notes = _select_data_rows(table, loaded_rows)
    columns = _parse_columns(table, rows, is_required)
    notes = [*initial_notes, *row_notes, *(note for column in columns.values() for note in column.notes)]
    unreadable_reasons = dict.fromkeys(reason for row in loaded_rows for reason in row.unreadable.values())
    notes += [f"Some cells count as missing: {reason}." for reason in unreadable_reasons]
    keys: list[Constant]
    key_column_name = _find_key_column(columns)
    if key_column_name is not None and is_required(key_column_name):
        key_column_name = None
    if key_column_name is None:
        keys = [f"{name}_{row.number}" for row in rows]
    else:
        keys = [value for value in columns.pop(key_column_name).values if value is not None]
    has_key_column = key_column_name is not None
    return RelationTable(table.source_location, name, keys, has_key_column, columns, notes, table.sheet_title)


def _restore_digits(row: LoadedRow) -> LoadedRow:
    """Return `row` with the digits that number formats hide. Dates and times are names, and stay as displayed."""
    unrounded = {index: text for index, text in row.unrounded.items() if not _TIME_OF_DAY.search(text)}
    return row._replace(cells={**row.cells, **unrounded}) if unrounded else row


def _select_data_rows(table: LoadedTable, rows: Iterable[NumberedRow]) -> tuple[list[NumberedRow], list[str]]:
    """Return `rows` without blank rows, repeated headers, the footer and a row of units, and notes on the last two."""
    header = list(table.column_names)

    def list_cells(row: NumberedRow) -> list[str]:
        return [row.cells.get(index, "") for index in range(len(header))]

    data_rows: list[NumberedRow] = []
    footer_row_numbers = []
    for row, is_footer in mark_footer_rows(rows):
        cells = list_cells(row)
        if not "".join(cells).strip():
            continue
        if is_footer:
            footer_row_numbers.append(row.number)
        elif cells != header:
            data_rows.append(row)
    if not data_rows:
        raise InputError(f"{table.source_location}: expected a header and rows below it")
    notes = [describe_skipped_rows(footer_row_numbers, FOOTER_REASON)] if footer_row_numbers else []
    first_row, *sample_rows = map(list_cells, data_rows[:MAX_HEADER_ROWS])
    if is_units_row(first_row, sample_rows):
        units_row = data_rows.pop(0)
        notes.append(f"Row {units_row.number} was skipped: it looks like the units of the columns.")
    return data_rows, notes


def _parse_columns(
    table: LoadedTable, rows: Sequence[NumberedRow], is_required: Callable[[str], bool]
) -> dict[str, ParsedColumn]:
    """Return the non-empty or required columns, by name. An unnamed column after the first is named by its number."""
    row_numbers = [row.number for row in rows]
    columns: dict[str, ParsedColumn] = {}
    for index, header_cell in enumerate(table.column_names):
        name = " ".join(header_cell.split())
        column = parse_column(name, [" ".join(row.cells.get(index, "").split()) for row in rows], row_numbers)
        if all(value is None for value in column.values) and not is_required(name):
            continue
        if name and normalize_header(name) in map(normalize_header, columns):
            raise InputError(f"{table.source_location}: two columns are named {quote_value(name)}. Rename one.")
        if not name and columns:
            name = f"column {index + 1}"
        columns[name] = column
    return columns


def _find_key_column(columns: Mapping[str, ParsedColumn]) -> str | None:
    """Return the name of the first of several `columns` if it identifies the rows, and otherwise None.

    It must have a distinct value in every row, and hold only text or have a name such as `id`.
    """
    if len(columns) < 2:
        return None
    name, column = next(iter(columns.items()))
    is_unique = len(set(column.values) - {None}) == len(column.values)
    is_text = all(type(value) is str for value in column.values)
    has_key_name = _KEY_COLUMN_NAME.fullmatch(name.lower()) or _KEY_COLUMN_NAME.fullmatch(name)
    return name if is_unique and (is_text or has_key_name) else None
