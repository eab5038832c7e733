"""The interface of tables: rows to read, one target column to write, and the header that names them."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched, count, filterfalse, repeat
from operator import attrgetter
from typing import BinaryIO, NamedTuple, Protocol

from asp_playgol.errors import InputError, check_type, parse_strings, quote_value
from asp_playgol.io.tables.charsets import GuessedEncoding
from asp_playgol.io.tables.fields import FIELD_SEPARATOR
from asp_playgol.io.tables.headers import find_header_index

_MAX_LISTED_ROWS = 10
MAX_HEADER_ROWS = 100
"""The number of leading rows that are searched for the header."""
BATCH_SIZE = 2048
"""The number of rows that are answered at once. The caches of parsed values are larger."""


@dataclass(frozen=True)
class Columns:
    """The columns to read and the one to write, by the names in the header."""

    sources: Sequence[str]
    target: str
    sheet: str | None = None
    """Needed only if several sheets of a workbook have these columns."""
    encoding: str | None = None
    """Without it, a CSV file that is not in UTF-8 or UTF-16 is guessed to be in Windows-1252."""

    def __post_init__(self) -> None:
        """Store `sources`, which may be one name or any iterable of names, as a list."""
        vars(self).update(sources=list(parse_strings("sources", self.sources)))
        check_type("target", self.target, str, "a string")
        check_type("sheet", self.sheet, str | None, "a string")
        check_type("encoding", self.encoding, str | None, "a string")

    @property
    def names(self) -> list[str]:
        return [*self.sources, self.target]


class TableRow(NamedTuple):
    """A data row, reduced to its source and target cells."""

    number: int
    """The row number that a spreadsheet displays, from 1."""
    source_cells: tuple[str, ...]
    expected_output: str
    """The text of the target cell, which is empty in an unlabeled row."""
    unreadable_reason: str | None = None
    """Why `source_cells` may differ from what the table displays. Such a row is no example and gets no answer."""
    unrounded: TableRow | None = None
    """This row with the digits that the number formats of its cells round away, if there are any."""

    @property
    def input_value(self) -> str | tuple[str, ...]:
        return self.source_cells[0] if len(self.source_cells) == 1 else self.source_cells

    @property
    def input_text(self) -> str:
        """The source cells, joined as the program receives them."""
        return FIELD_SEPARATOR.join(self.source_cells)


def list_input_texts(rows: Iterable[TableRow]) -> list[str]:
    """Return the `input_text` of each of `rows`, without a Python call for each."""
    return list(map(FIELD_SEPARATOR.join, map(attrgetter("source_cells"), rows)))


type AnswerFunction = Callable[[Sequence[TableRow]], Sequence[str | None]]
"""Returns the answer, or None, for each of a batch of unlabeled rows."""


def collect_answers(rows: Iterable[TableRow], compute_answers: AnswerFunction) -> dict[int, str]:
    """Return, by row number, the non-empty answers to the unlabeled ones of `rows`."""
    answers: dict[int, str] = {}
    for batch in batched(filterfalse(attrgetter("expected_output"), rows), BATCH_SIZE, strict=False):
        answers |= {row.number: text for row, text in zip(batch, compute_answers(batch), strict=True) if text}
    return answers


class Table(Protocol):
    """Rows to read, and a target column that can hold some answers."""

    name: str

    @property
    def notes(self) -> list[str]:
        """Messages for the user about how the file was read or written."""
        ...

    @property
    def guessed_encoding(self) -> GuessedEncoding | None: ...

    def iter_rows(self) -> Iterator[TableRow]:
        """Iterate over the rows below the header that have a non-blank source cell."""
        ...

    def may_reject(self, answers: Sequence[str]) -> bool:
        """Return False only if `find_rejection_reason` is None for each of `answers`, in any row."""
        ...

    def find_rejection_reason(self, answer: str, row_number: int | None = None) -> str | None:
        """Return why the target cell of the blank row `row_number` cannot hold `answer`, or None if it can."""
        ...


class WritableTable(Table, Protocol):
    """A table in a file, which can be copied with answers in its target column."""

    is_streamed: bool
    """Whether its rows can be read only once."""

    def write_copy(self, out: BinaryIO, compute_answers: AnswerFunction) -> None:
        """Copy the table to `out`, with the answers of `compute_answers` in the blank target cells."""
        ...


class TableHeader(NamedTuple):
    """The row that names the columns."""

    row_index: int
    """From 0."""
    names: Sequence[str]
    match_count: int
    """The number of requested columns that it names."""

    @property
    def width(self) -> int:
        """The number of non-blank names."""
        return sum(bool(name.strip()) for name in self.names)


def normalize_header(name: str) -> str:
    """Return `name` in NFKC, case-folded and with single spaces, for comparison."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def format_row_numbers(rows: Sequence[int]) -> str:
    """Return the count and the first row numbers, as in `2 (rows 6, 7)`."""
    numbers = [*map(str, rows[:_MAX_LISTED_ROWS]), *(["..."] if len(rows) > _MAX_LISTED_ROWS else [])]
    return f"{len(rows):,} ({'row' if len(rows) == 1 else 'rows'} {', '.join(numbers)})"


def describe_skipped_rows(rows: Sequence[int], reason: str) -> str:
    return f"Left alone, as {reason}: {format_row_numbers(rows)}."


def select_header(rows: Sequence[Sequence[str]], names: Sequence[str]) -> TableHeader:
    """Return the first of `rows` that has the most of `names`, or without any match, the inferred header.

    Among equal matches, a row with a single cell ranks last, because it is more likely a title.
    """
    requested_names = set(map(normalize_header, names))
    headers = [
        TableHeader(index, row, len(requested_names & set(map(normalize_header, row))))
        for index, row in enumerate(rows)
    ]
    if any(header.match_count for header in headers):
        return max(headers, key=lambda header: (header.match_count, min(header.width, 2)))
    return headers[find_header_index(rows)] if headers else TableHeader(0, [], 0)


class ColumnLayout(NamedTuple):
    """The indices of the source and target columns."""

    header: TableHeader
    sources: Sequence[int]
    target: int
    is_new_target: bool

    @staticmethod
    def from_header(header: TableHeader, columns: Columns, name: str, new_target_index: int | None) -> ColumnLayout:
        """Return the layout of `columns` in the table `name`.

        A missing target column gets `new_target_index`. If that is None, it is an error.
        """
        if not columns.sources:
            raise InputError("expected at least one column to read (--from)")
        sources = [_find_column_index(header, source, name) for source in columns.sources]
        if new_target_index is not None and normalize_header(columns.target) not in map(normalize_header, header.names):
            return ColumnLayout(header, sources, new_target_index, True)
        target = _find_column_index(header, columns.target, name)
        if target in sources:
            raise InputError(f"{name}: the column {quote_value(columns.target)} cannot be both read and written")
        return ColumnLayout(header, sources, target, False)

    def make_row(
        self, number: int, cells: Mapping[int, str], unreadable: Mapping[int, str] | None = None
    ) -> TableRow | None:
        """Return the row with these `cells`, or None if its source cells are blank or it repeats the header.

        `unreadable` holds the reason for each column whose cell cannot be read.
        """
        source_cells = tuple([cells.get(index, "") for index in self.sources])
        target_cell = cells.get(self.target, "")
        if not "".join(source_cells).strip():
            return None
        if target_cell and not self.is_new_target and self._is_header(cells):
            return None
        reason = (
            next((unreadable[index] for index in self.sources if index in unreadable), None) if unreadable else None
        )
        return TableRow(number, source_cells, target_cell if target_cell.strip() else "", reason)

    def make_rows(
        self, first_number: int, source_columns: Sequence[Sequence[str]], target_cells: Sequence[str]
    ) -> list[TableRow]:
        """Return the results of `make_row` that are not None, for consecutive rows that are given by column."""
        fields = zip(count(first_number), zip(*source_columns, strict=True), target_cells, repeat(None), repeat(None))
        rows = list(map(tuple.__new__, repeat(TableRow), fields))  # several times as fast as the constructor
        if not any(target_cells) and any(all(map(str.strip, cells)) for cells in source_columns):
            return rows

        def check_row(row: TableRow) -> TableRow | None:
            cells = dict(zip(self.columns, (*row.source_cells, row.expected_output), strict=True))
            return self.make_row(row.number, cells)

        return list(
            filter(
                None,
                [check_row(row) if row.expected_output or not row.source_cells[0].strip() else row for row in rows],
            )
        )

    @property
    def columns(self) -> list[int]:
        return [*self.sources, self.target]

    def _is_header(self, cells: Mapping[int, str]) -> bool:
        return all(cells.get(index) == self.header.names[index] for index in self.columns)


def _find_column_index(header: TableHeader, column_name: str, table_name: str) -> int:
    """Return the index of the one column named `column_name`. An exact match wins over a normalized one."""
    normalized_matches = [
        index for index, name in enumerate(header.names) if normalize_header(name) == normalize_header(column_name)
    ]
    indices = [index for index in normalized_matches if header.names[index] == column_name] or normalized_matches
    if len(indices) > 1:
        numbers = " and ".join(str(index + 1) for index in indices[:5])
        raise InputError(f"{table_name}: columns {numbers} are each named {quote_value(column_name)}. Rename one.")
    if not indices:
        names = [name.strip() for name in header.names if name.strip()]
        hint = f"The columns are {quote_value(names, 1000)[1:].removesuffix(']')}." if names else "It is empty."
        raise InputError(f"{table_name}: no column is named {quote_value(column_name)}. {hint}")
    return indices[0]
