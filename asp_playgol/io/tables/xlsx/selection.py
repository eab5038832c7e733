"""Selects the sheets of a workbook that are tables."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.tables.table import Columns, TableHeader, normalize_header
from asp_playgol.io.tables.xlsx.package import WorkbookPackage
from asp_playgol.io.tables.xlsx.worksheet import SheetRow, Worksheet

_SAMPLE_ROWS = 100
_MIN_PROSE_WORDS = 4
_DOCUMENTATION_TITLES = frozenset(("readme", "read me", "about", "instructions"))
_STATISTIC_NAMES = frozenset(("count", "unique", "top", "freq", "mean", "median", "std", "var", "sum", "min", "max"))
"""The row labels that `DataFrame.describe` and `DataFrame.agg` write, apart from percentiles."""


class SheetTable(NamedTuple):
    """A worksheet and its header."""

    sheet: Worksheet
    header: TableHeader

    def iterate_body(self) -> Iterator[SheetRow]:
        """Yield the rows below the header that are not blank."""
        for row in self.sheet.iter_rows():
            if row.number > self.header.row_index + 1 and "".join(row.cells.values()).strip():
                yield row


def select_sheet(package: WorkbookPackage, columns: Columns) -> tuple[SheetTable, list[str]]:
    """Return the sheet whose header has most of `columns`, and a note if other sheets with them were skipped.

    A hidden sheet is selected only by `columns.sheet`.
    """
    if columns.sheet is None:
        titles = [title for title in package.sheets if title not in package.hidden_sheets]
    else:
        titles = [title for title in package.sheets if normalize_header(title) == normalize_header(columns.sheet)]
    if not titles:
        problem = (
            "it has no visible worksheet"
            if columns.sheet is None
            else f"no sheet is named {quote_value(columns.sheet)}"
        )
        raise InputError(f"{package.name}: {problem}. The sheets are {quote_value(list(package.sheets), 400)}.")
    tables = [_open_sheet(package, title, columns.names) for title in titles]
    best_score = max((table.header.match_count, table.header.width > 0) for table in tables)
    matches = [table for table in tables if (table.header.match_count, table.header.width > 0) == best_score]
    if best_score < (len(columns.sources), True):
        for title in package.hidden_sheets if columns.sheet is None else ():
            if _open_sheet(package, title, columns.names).header.match_count >= len(columns.sources):
                raise InputError(
                    f"{package.name}: only the hidden sheet {quote_value(title)} has these columns. "
                    "Select it with --sheet."
                )
        return max(matches, key=lambda table: table.header.width > 1), []
    if len(matches) == 1:
        return matches[0], []
    candidates = [table for table in matches if not _find_skip_reason(table)] or matches
    candidates = [table for table in candidates if _has_blank_target(table, columns)] or candidates
    if len(candidates) > 1:
        candidate_titles = [table.sheet.title for table in candidates]
        raise InputError(
            f"{package.name}: the sheets {quote_value(candidate_titles, 400)} all fit. Choose one with --sheet."
        )
    [selected] = candidates
    skipped_titles = [table.sheet.title for table in matches if table is not selected]
    note = (
        f"Used the sheet {quote_value(selected.sheet.title)}. "
        f"Skipped, with no data row to fill: {quote_value(skipped_titles)}."
    )
    return selected, [note]


def select_tables(package: WorkbookPackage) -> tuple[list[SheetTable], list[str]]:
    """Return the visible sheets that are tables, and a note for each other sheet that is not empty."""
    tables = [_open_sheet(package, title, ()) for title in package.sheets if title not in package.hidden_sheets]
    tables = [table for table in tables if table.header.width]
    reasons = dict.fromkeys(package.hidden_sheets, "it is hidden")
    if len(tables) > 1:
        reasons |= {table.sheet.title: reason for table in tables if (reason := _find_skip_reason(table))}
    notes = [f"The sheet {quote_value(title)} was skipped: {reason}." for title, reason in reasons.items()]
    tables = [table for table in tables if table.sheet.title not in reasons]
    if not tables:
        raise InputError(" ".join([f"{package.name}: expected a sheet with a header and rows below it.", *notes]))
    return tables, notes


def _open_sheet(package: WorkbookPackage, title: str, names: Sequence[str]) -> SheetTable:
    sheet = Worksheet(package, title)
    return SheetTable(sheet, sheet.find_header(names))


def _find_skip_reason(table: SheetTable) -> str | None:
    """Return why the sheet is not a table of data, or None if it is one."""
    rows = [[cell for cell in row.cells.values() if cell.strip()] for row in islice(table.iterate_body(), _SAMPLE_ROWS)]
    if not rows:
        return "it has no rows below a header"
    labels = [normalize_header(row[0]) for row in rows]
    statistic_count = sum(label in _STATISTIC_NAMES for label in labels)
    percentile_count = sum(label.endswith("%") or label == "null_count" for label in labels)
    if statistic_count > 1 and statistic_count + percentile_count == len(set(labels)):
        return "it holds summary statistics"
    has_one_column = all(len(row) == 1 for row in rows) and table.header.width == 1
    is_prose = has_one_column and 2 * sum(len(label.split()) >= _MIN_PROSE_WORDS for label in labels) >= len(labels)
    if is_prose or normalize_header(table.sheet.title) in _DOCUMENTATION_TITLES:
        return "it holds documentation"
    return None


def _has_blank_target(table: SheetTable, columns: Columns) -> bool:
    """Return whether some row has a source value and no target value."""
    indexes = {normalize_header(name): index for index, name in enumerate(table.header.names)}
    target = indexes.get(normalize_header(columns.target), -1)
    sources = [indexes.get(normalize_header(name), -1) for name in columns.sources]
    return any(
        not row.cells.get(target, "").strip() and any(row.cells.get(source, "").strip() for source in sources)
        for row in table.iterate_body()
    )
