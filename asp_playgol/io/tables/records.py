"""Parses delimited text into records that keep the raw text of each cell, and detects its dialect.

The `csv` module keeps no raw text, and cannot distinguish an opening quote from a literal one.
"""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from asp_playgol.io.streams import MAX_LINE_LENGTH
from asp_playgol.io.tables.table import MAX_HEADER_ROWS, TableHeader, select_header

SEPARATORS = ",;\t|"
_OFTEN_UNQUOTED_SEPARATORS = "\t|"
"""Programs that write these separators often quote nothing."""
_TO_CLOSING_QUOTE = re.compile(r'(?:[^"]+|"")*+" *')
_ONLY_IN_QUOTES = re.compile('["\r\n]')


class CsvDialect(NamedTuple):
    """The separator and quoting conventions of a file."""

    separator: str
    skips_initial_space: bool = False  # spaces after a separator are not part of the next cell
    has_literal_quotes: bool = False  # a double quote is an ordinary character


class CsvRecord(NamedTuple):
    """One row, which may span several lines. `number` starts at 1, and `cells` are unquoted."""

    number: int
    cells: dict[int, str]
    raw_cells: list[str]
    """The cells with their quotes and spaces."""
    line_terminator: str

    def to_text(self, separator: str) -> str:
        return separator.join(self.raw_cells) + self.line_terminator


class QuotingError(Exception):
    """A quoted cell is not terminated properly."""

    def __init__(self, row_number: int, problem: str) -> None:
        super().__init__(f"row {row_number}: a quoted cell {problem}. A double quote inside it must be doubled.")


def parse_records(lines: Iterable[str], dialect: CsvDialect, first_number: int = 1) -> Iterator[CsvRecord]:
    """Yield the records of `lines`, which include their terminators. No line is read before it is needed."""
    remaining_lines = iter(lines)
    for row_number, line in enumerate(remaining_lines, first_number):
        if dialect.has_literal_quotes or '"' not in line:
            text = line.rstrip("\r\n")
            raw_cells, terminator = text.split(dialect.separator), line[len(text) :]
            cells = [cell.lstrip(" ") for cell in raw_cells] if dialect.skips_initial_space else raw_cells
        else:
            raw_cells, terminator = _split_quoted(line, remaining_lines, dialect, row_number)
            cells = [unquote_cell(cell.lstrip(" ") if dialect.skips_initial_space else cell) for cell in raw_cells]
        yield CsvRecord(row_number, dict(enumerate(cells)), raw_cells, terminator)


def _split_quoted(
    line: str, remaining_lines: Iterator[str], dialect: CsvDialect, row_number: int
) -> tuple[list[str], str]:
    """Return the raw cells and terminator of the record that starts with `line`.

    A quoted cell with line breaks consumes `remaining_lines`.
    """
    raw_cells: list[str] = []
    start = 0
    while True:
        content_start = start
        while dialect.skips_initial_space and line.startswith(" ", content_start):
            content_start += 1
        if line.startswith('"', content_start):
            previous_lines, search_start = io.StringIO(newline=""), content_start + 1
            while not (closing_quote := _TO_CLOSING_QUOTE.match(line, search_start)):
                previous_lines.write(line[start:])
                line, start, search_start = next(remaining_lines, ""), 0, 0
                if not line or previous_lines.tell() > MAX_LINE_LENGTH:
                    raise QuotingError(
                        row_number, f"does not end within {MAX_LINE_LENGTH:,} characters" if line else "does not end"
                    )
            end = closing_quote.end()
            raw_cells.append(previous_lines.getvalue() + line[start:end])
        else:
            end = line.find(dialect.separator, start)
            end = end if end >= 0 else len(line.rstrip("\r\n"))
            raw_cells.append(line[start:end])
        if not line.startswith(dialect.separator, end):
            if line[end:].strip("\r\n"):
                raise QuotingError(row_number, "does not end at its closing quote")
            return raw_cells, line[end:]
        start = end + 1


def unquote_cell(cell: str) -> str:
    return cell.rstrip(" ")[1:-1].replace('""', '"') if cell.startswith('"') else cell


def is_possibly_joined_rows(record: CsvRecord, separator: str, width: int) -> bool:
    """Return whether the quotes of `record` may be ditto or inch marks that wrongly join several rows."""
    if separator not in "".join(record.raw_cells) or _has_doubled_quote(record):
        return False
    widths = _count_cells_per_line(record, separator)
    if separator in _OFTEN_UNQUOTED_SEPARATORS:
        spans_rows = any(separator in cell and re.search("[\r\n]", cell) for cell in record.raw_cells)
        return len(widths) > 1 and all((2 if spans_rows else width) <= line_width <= width for line_width in widths)
    between_lone_quotes = re.compile(f'"[{separator}\r\n].*[{separator}\r\n]"', re.DOTALL)
    return len(widths) > 1 and set(widths) == {width} and any(map(between_lone_quotes.fullmatch, record.raw_cells))


def _has_doubled_quote(record: CsvRecord) -> bool:
    return any(cell.startswith('"') and '""' in cell[1:-1] for cell in record.raw_cells)


def _count_cells_per_line(record: CsvRecord, separator: str) -> list[int]:
    return [line.count(separator) + 1 for line in re.split("[\r\n]", record.to_text(separator)) if line]


def detect_dialect_and_header(sample: str, separators: str, names: Sequence[str]) -> tuple[CsvDialect, TableHeader]:
    """Return the dialect and header of `sample` that match the most column `names`, then have the most columns."""
    lines = io.StringIO(sample, newline="")

    def parse_header(dialect: CsvDialect) -> tuple[CsvDialect, TableHeader]:
        rows = []
        lines.seek(0)
        with suppress(QuotingError):
            for record in islice(parse_records(lines, dialect), MAX_HEADER_ROWS):
                rows.append(list(record.cells.values()))
        header = select_header(rows, names)
        if not dialect.skips_initial_space and header.names[1:] and all(name[:1] == " " for name in header.names[1:]):
            return parse_header(dialect._replace(skips_initial_space=True))
        return dialect, header

    dialects = [
        *map(CsvDialect, separators),
        *(CsvDialect(separator, has_literal_quotes=True) for separator in _OFTEN_UNQUOTED_SEPARATORS),
    ]
    dialect, header = max(
        map(parse_header, dialects), key=lambda candidate: (candidate[1].match_count, len(candidate[1].names))
    )
    may_have_literal_quotes = dialect.separator in _OFTEN_UNQUOTED_SEPARATORS and '"' in sample
    if may_have_literal_quotes and _has_literal_quotes(sample, dialect, header):
        return parse_header(dialect._replace(has_literal_quotes=True))
    return dialect, header


def _has_literal_quotes(sample: str, dialect: CsvDialect, header: TableHeader) -> bool:
    """Return whether some quote in `sample` can only be literal text, and none can only be quoting."""
    separator, width = dialect.separator, len(header.names)
    has_literal_quote = False
    try:
        for record in islice(parse_records(io.StringIO(sample, newline=""), dialect), header.row_index, None):
            quoted = [cell for cell in record.raw_cells if cell.lstrip(" ").startswith('"')]
            quotes_separator = any(separator in cell for cell in quoted)
            needs_quotes = quotes_separator or any(_ONLY_IN_QUOTES.search(cell.strip()[1:-1]) for cell in quoted)
            hides_complete_rows = quotes_separator and set(_count_cells_per_line(record, separator)) == {width}
            if hides_complete_rows and not _has_doubled_quote(record):
                has_literal_quote = True
            elif needs_quotes or (quoted and record.number == header.row_index + 1):
                return False
            elif sum('"' in cell for cell in record.raw_cells) > len(quoted):
                has_literal_quote = True
    except QuotingError:
        return True
    return has_literal_quote
