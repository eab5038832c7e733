"""Distinguishes the subtotals and footer of a table, as in a bank statement, from data rows that follow a gap."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from asp_playgol.io.token_patterns import get_token_pattern

FOOTER_REASON = "they look like totals or the footer of the table"
_MAX_FOOTER_ROWS = 20
_SAMPLE_ROWS = 1000
_MAX_AMOUNT_LENGTH = 30
_MIN_SUMMED_ROWS = 3
_MAX_BUFFERED_ROWS = 1000
"""Footer candidates that are followed by this many empty rows are a footer."""
_TOTAL = re.compile(r"\s*(?:(?:sub|grand )?totals?|sum)\s*(?:\Z|[:=(\d])", re.IGNORECASE)
_AGGREGATE_LABEL = re.compile(
    r"(?:.* )?(?:sub-?)?total(?:s|e|es|t)?\b.*|(?:sum|summe|zwischensumme|gesamt\w*|somme|suma|totaal|all)\W*",
    re.IGNORECASE,
)
_AGGREGATE_START = re.compile(r"\n(?:sum|zwischensumme|gesamt|somme|all\b)")
"""With the substring `tota`, a necessary condition for the two regexes above, on a line of case-folded text."""
_AMOUNT = re.compile(r"[^\w.,]*\d[\d.,' ]*\W*")


class NumberedRow(Protocol):
    """A row number, and the text of each cell by column index."""

    @property
    def number(self) -> int: ...

    @property
    def cells(self) -> Mapping[int, str]: ...


class _BodyProfile:
    """Statistics of the first data rows of a table. In its methods, `cells` are the non-blank cells of a row."""

    def __init__(self) -> None:
        self._row_count = self._gap_count = 0
        self._token_patterns: set[tuple[int, str]] = set()
        self._first_columns: set[int] = set()
        self._feature_values: list[set[bool]] = [set(), set(), set()]
        self._required_columns: set[int] = set()
        self._sums, self._group_sums = Counter[int](), Counter[int]()

    @property
    def is_complete(self) -> bool:
        return self._row_count >= _SAMPLE_ROWS

    def add_row(self, cells: Mapping[int, str], after_gap: bool) -> None:
        """Add a data row to the statistics, unless `_SAMPLE_ROWS` rows have been added."""
        if not self.is_complete:
            self._required_columns = self._required_columns & cells.keys() if self._row_count else set(cells)
            amounts = _parse_amounts(cells)
            self._sums.update(amounts)
            self._group_sums.update(amounts)
            self._row_count += 1
            self._gap_count += after_gap
            self._token_patterns |= _compute_token_patterns(cells)
            self._first_columns.add(min(cells))
            for values, feature in zip(self._feature_values, _compute_row_features(cells), strict=True):
                values.add(feature)

    def consume_subtotal(self, cells: Mapping[int, str]) -> bool:
        """Return whether the row is labeled as a total and holds a sum of the rows above. It then ends their group."""
        label = cells[min(cells)].strip()
        if not self._row_count or not _AGGREGATE_LABEL.fullmatch(label):
            return False
        is_subtotal = self._has_sum(cells) and (self._row_count > 1 or self._lacks_cells(cells))
        if is_subtotal or label.casefold().startswith(("subtotal", "sub-total")):
            self._group_sums.clear()
            return is_subtotal or self._lacks_cells(cells)
        return False

    def _has_sum(self, cells: Mapping[int, str]) -> bool:
        amounts = _parse_amounts(cells).items()
        return any(amount and amount in (self._sums[column], self._group_sums[column]) for column, amount in amounts)

    def _lacks_cells(self, cells: Mapping[int, str]) -> bool:
        return not self._required_columns <= cells.keys()

    def is_outlier(self, cells: Mapping[int, str], after_gap: bool) -> bool:
        """Return whether the row looks like a total, or follows a gap and differs from the data rows."""
        if self._row_count and _TOTAL.match(cells[min(cells)]):
            return after_gap or self._lacks_cells(cells) or not _compute_token_patterns(cells) <= self._token_patterns
        if _MIN_SUMMED_ROWS <= self._row_count < _SAMPLE_ROWS and self._lacks_cells(cells) and self._has_sum(cells):
            return True
        is_double_spaced = 2 * self._gap_count >= self._row_count
        follows_unusual_gap = after_gap and self._row_count >= 2 and not is_double_spaced
        if not follows_unusual_gap or _compute_token_patterns(cells) <= self._token_patterns:
            return False
        is_new = (
            feature not in values
            for values, feature in zip(self._feature_values, _compute_row_features(cells), strict=True)
        )
        return min(cells) not in self._first_columns or any(is_new)


def _parse_amounts(cells: Mapping[int, str]) -> dict[int, int]:
    """Return the numbers of a row by column, in hundredths. A mark before one or two last digits is a decimal mark."""
    amounts = {}
    for column, text in cells.items():
        if len(text) <= _MAX_AMOUNT_LENGTH and _AMOUNT.fullmatch(text):
            decimals = re.search(r"[.,](\d\d?)\D*$", text)
            amount = int(re.sub(r"\D", "", text)) * 10 ** (2 - len(decimals[1]) if decimals else 2)
            amounts[column] = -amount if re.search("[-\u2212(]", text) else amount
    return amounts


def _compute_token_patterns(cells: Mapping[int, str]) -> set[tuple[int, str]]:
    return {(column, get_token_pattern(text)) for column, text in cells.items()}


def _compute_row_features(cells: Mapping[int, str]) -> tuple[bool, bool, bool]:
    """Return whether the row has one cell, and whether its first cell has a digit and a letter.

    The first cell identifies a row: it is a date, a number or a name.
    """
    first = cells[min(cells)]
    return len(cells) == 1, any(map(str.isdigit, first)), any(map(str.isalpha, first))


class FooterDetector[Row: NumberedRow]:
    """Classifies consecutive rows as data, or as subtotals or part of the footer.

    The footer is the last rows, at most `_MAX_FOOTER_ROWS`, if all are outliers. It must follow an empty row, unless
    it holds totals. `ignored_column` is the column to fill.
    """

    def __init__(self, ignored_column: int | None) -> None:
        self._ignored_column = ignored_column
        self._body, self._after_gap = _BodyProfile(), False
        self._expected_number: int | None = None
        self._buffered_rows: list[Row] = []
        self._outliers: list[dict[int, str]] = []

    def add_row(self, row: Row) -> list[tuple[Row, bool]]:
        """Return the rows that `row` decides, each with whether it is a subtotal or part of the footer."""
        body, outliers = self._body, self._outliers
        cells = {column: text for column, text in row.cells.items() if column != self._ignored_column and text.strip()}
        is_empty = not cells and not "".join(row.cells.values()).strip()
        self._after_gap = self._after_gap or is_empty or self._expected_number not in (None, row.number)
        self._expected_number = row.number + 1
        if cells and not outliers and body.consume_subtotal(cells):
            return [(row, True)]
        if cells and len(outliers) < _MAX_FOOTER_ROWS and body.is_outlier(cells, self._after_gap):
            outliers.append(cells)
        elif cells:
            for index, data_cells in enumerate((*outliers, cells)):
                body.add_row(data_cells, self._after_gap and index == 0)
            outliers.clear()
            self._after_gap = False
        self._buffered_rows.append(row)
        return self.flush_rows() if not outliers or len(self._buffered_rows) > _MAX_BUFFERED_ROWS else []

    def flush_rows(self) -> list[tuple[Row, bool]]:
        """Return the undecided rows, classified as if the table ended here."""
        rows = [(row, bool(self._outliers)) for row in self._buffered_rows]
        self._buffered_rows, self._outliers = [], []
        return rows

    def skip_data_rows(self, first_cells: Sequence[str]) -> bool:
        """Pass over the next rows and return True, if their `first_cells` prove that all are data rows.

        `first_cells` are those of the first column that is not ignored.
        """
        if not self._body.is_complete or self._after_gap or self._outliers or self._expected_number is None:
            return False
        labels = list(map(str.strip, first_cells))
        text = "\n".join(["", *labels]).casefold()
        may_have_totals = "tota" in text or _AGGREGATE_START.search(text)
        has_totals = may_have_totals and (
            any(map(_TOTAL.match, labels)) or any(map(_AGGREGATE_LABEL.fullmatch, labels))
        )
        if has_totals or not all(labels):
            return False
        self._expected_number += len(labels)
        return True


def mark_footer_rows[Row: NumberedRow](
    rows: Iterable[Row], ignored_column: int | None = None
) -> Iterator[tuple[Row, bool]]:
    """Yield each row, and whether a `FooterDetector` classifies it as a subtotal or part of the footer."""
    detector = FooterDetector[Row](ignored_column)
    for row in rows:
        yield from detector.add_row(row)
    yield from detector.flush_rows()
