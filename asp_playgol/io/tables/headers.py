"""Finds the header row of a table whose column names are not known."""

import re
from collections import Counter
from collections.abc import Sequence

_NUMERIC_CELL = re.compile(r"[^\w]*\d[\W\d]*")
_YEAR = re.compile(r"(?:19|20)\d\d")


def find_header_index(rows: Sequence[Sequence[str]]) -> int:
    """Return the index of the header among the first `rows` of a table.

    That is the first row with a cell in every data column, unless that row is data itself. Then it is a row above
    it with blank names, such as the header that pandas writes above its index.
    """
    filled_columns = [{index for index, cell in enumerate(row) if cell.strip()} for row in rows]
    max_width = max(map(len, filled_columns), default=0)
    wide_rows = [columns for columns in filled_columns if len(columns) >= max(min(max_width, 2), max_width / 2)]
    counts = Counter(column for columns in wide_rows for column in columns)
    data_columns = {column for column, count in counts.items() if 2 * count > len(wide_rows)}
    complete_rows = (index for index, columns in enumerate(filled_columns) if columns and columns >= data_columns)
    first_complete = next(complete_rows, None)
    if first_complete is None:
        return next((index for index, columns in enumerate(filled_columns) if len(columns) == max_width), 0)

    row, rows_below = rows[first_complete], rows[first_complete + 1 :]
    is_data = _is_data_row(row, rows_below)
    has_numbers_below = any(_NUMERIC_CELL.fullmatch(cell) for other in rows_below for cell in other)
    header_index = first_complete
    for index in reversed(range(first_complete)):
        columns = filled_columns[index]
        if not columns and header_index == first_complete and is_data:
            continue
        if not columns:
            break
        is_index_header = all(column < min(columns) for column in data_columns - columns)
        names_majority_of_columns = 2 * len(columns & data_columns) > len(data_columns)
        if is_data and (is_index_header or names_majority_of_columns):
            header_index = index
            if not _is_data_row(rows[index], rows[index + 1 :]):
                break
        elif is_index_header and 2 * len(columns) >= len(data_columns) and not has_numbers_below:
            return index
        elif not is_data:
            break
    return header_index


def _is_data_row(row: Sequence[str], rows_below: Sequence[Sequence[str]]) -> bool:
    """Return whether `row` has a value that recurs in its column, or a number other than a year as a name."""
    other_rows = [other for other in rows_below if other != row]  # printed pages repeat the header
    cells = {(index, cell) for index, cell in enumerate(row) if cell.strip()}
    has_recurring_value = any(not cells.isdisjoint(enumerate(other)) for other in other_rows)
    year_columns = {index for other in other_rows for index, cell in enumerate(other) if _YEAR.fullmatch(cell)}
    year_names = {(index, cell) for index, cell in cells if _YEAR.fullmatch(cell) and index not in year_columns}
    return has_recurring_value or any(_NUMERIC_CELL.fullmatch(cell) for _, cell in cells - year_names)
