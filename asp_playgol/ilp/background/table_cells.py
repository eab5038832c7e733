"""Parses the cells of a table column as constants. The type of a cell is inferred from the whole column."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from asp_playgol.errors import quote_value
from asp_playgol.ilp.database import Constant
from asp_playgol.io.tables.table import format_row_numbers, normalize_header
from asp_playgol.logic import terms

TRUE_LABELS = frozenset(("yes", "y", "true", "t", "1"))
FALSE_LABELS = frozenset(("no", "n", "false", "f", "0"))
_MISSING_MARKERS = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "?"))
_MIN_NUMERIC_SHARE = 0.9
_QUANTITY = re.compile(r"(?P<sign>[-+]?)(?P<prefix>[$€£¥]?) ?(?P<number>.*?)\s?(?P<suffix>[$€£¥%]?)")
_FULL_WIDTH_OFFSET = ord("\N{FULLWIDTH DIGIT ZERO}") - ord("0")
_ASCII_FORMS = str.maketrans("\u2212\u2013", "--") | {
    ord(char) + _FULL_WIDTH_OFFSET: char for char in "0123456789.,+-%$"
}
_EXPONENT = r"(?:[eE][-+]?[0-9]{1,2})?"
# For each number notation: its pattern, and the replacements that convert it to Python's syntax.
_NOTATIONS: Sequence[tuple[re.Pattern[str], dict[str, str]]] = (
    (re.compile(rf"[-+]?(?:(?:0|[1-9][0-9]{{0,17}})(?:\.[0-9]+)?|\.[0-9]+){_EXPONENT}"), {}),
    (re.compile(r"[-+]?(?:0|[1-9][0-9]{0,2}(?:,[0-9]{3}){0,5})(?:\.[0-9]+)?"), {",": ""}),
    (
        re.compile(rf"[-+]?(?:0|[1-9][0-9]{{0,17}}|[1-9][0-9]{{0,2}}(?:[. ][0-9]{{3}}){{1,5}})(?:,[0-9]+)?{_EXPONENT}"),
        {".": "", " ": "", ",": "."},
    ),
)
# Missing-value markers that are also valid codes or names, each with the pattern of such codes or names.
_AMBIGUOUS_MARKERS = {
    "NA": re.compile(r"[A-Z]{2,5}"),
    "na": re.compile(r"[a-z]{2}"),
    "Na": re.compile(r"[A-Z][a-z]*"),
    "Nan": re.compile(r"[A-Z][a-z]+"),
}


class ParsedColumn(NamedTuple):
    """The constants of a column, one for each row, and notes on how its cells were interpreted."""

    values: Sequence[Constant | None]
    """None is a missing value, or text in a numeric column."""
    labels: Sequence[Constant | None]
    """The values as class labels. Unlike `values`, they include the text in a numeric column."""
    notes: Sequence[str]


def parse_column(column_name: str, texts: Sequence[str], row_numbers: Sequence[int]) -> ParsedColumn:
    """Return the column `column_name` as numbers if 90% of `texts` are numbers of one unit, and otherwise as names.

    Names that differ only in letter case get their most frequent spelling. Notes refer to `row_numbers`.
    """
    counts = Counter(text for text in texts if text.casefold() not in _MISSING_MARKERS)
    numbers, units = _parse_numbers(counts)
    notes = []
    quoted_name = quote_value(column_name)

    def format_rows_with(selected_texts: Collection[str]) -> str:
        numbered_texts = zip(row_numbers, texts, strict=True)
        return format_row_numbers([number for number, text in numbered_texts if text in selected_texts])

    numeric_count = sum(counts[text] for text in numbers)
    non_numeric = counts.keys() - numbers.keys()
    if numeric_count >= _MIN_NUMERIC_SHARE * counts.total():
        if len(units) <= 1:
            if non_numeric:
                rows = format_rows_with(non_numeric)
                notes.append(f"Cells of {quoted_name} that are not numbers, and count as missing: {rows}.")
            labels = {text: numbers.get(text, text) for text in counts}
            return ParsedColumn(list(map(numbers.get, texts)), list(map(labels.get, texts)), notes)
        notes.append(f"{quoted_name} mixes the units {quote_value(sorted(units))}, so its cells are read as names.")
    elif 2 * numeric_count > counts.total():
        notes.append(f"{quoted_name} is read as names, as some cells are not numbers: {format_rows_with(non_numeric)}.")
    markers = [text for text in dict.fromkeys(texts) if text and text not in counts]
    codes = [marker for marker in markers if _is_code(marker, counts)]
    if codes:
        notes.append(f"In {quoted_name}, {quote_value(codes)} is read as a value. Leave a missing value blank.")
    if missing := [marker for marker in markers if marker not in codes]:
        notes.append(
            f"In {quoted_name}, {quote_value(missing)} is read as a missing value: {format_rows_with(missing)}."
        )
    spellings: dict[str, str] = {}
    names = {text: spellings.setdefault(normalize_header(text), text) for text in [*dict(counts.most_common()), *codes]}
    values = list(map(names.get, texts))
    return ParsedColumn(values, values, notes)


def is_units_row(row: Sequence[str], rows_below: Sequence[Sequence[str]]) -> bool:
    """Return whether `row`, the first below a header, has units such as `kg` above columns of numbers."""
    cells = {index: cell.strip() for index, cell in enumerate(row) if cell.strip().casefold() not in _MISSING_MARKERS}
    is_annotation = len(cells) < len(row) or all(cell[0] + cell[-1] in ("()", "[]") for cell in cells.values())
    columns = {
        index: {
            body_row[index].strip()
            for body_row in rows_below
            if body_row[index].strip().casefold() not in _MISSING_MARKERS
        }
        for index in cells
    }
    numeric_indexes = [
        index for index, texts in columns.items() if len(texts) > 1 and len(_parse_numbers(texts)[0]) == len(texts)
    ]
    # In a data row, the other cells would be values of their columns.
    has_data = any(cell in columns[index] or re.search(r"\b\d", cell) for index, cell in cells.items())
    return is_annotation and bool(numeric_indexes) and not has_data


def _is_code(marker: str, other_values: Collection[str]) -> bool:
    """Return whether `marker` has the form of most `other_values` of its column, as `NA` has among `EU` and `SA`."""
    if marker not in _AMBIGUOUS_MARKERS or (TRUE_LABELS | FALSE_LABELS).issuperset(map(normalize_header, other_values)):
        return False
    distinct_values = {unicodedata.normalize("NFC", text) for text in other_values}
    return 2 * sum(bool(_AMBIGUOUS_MARKERS[marker].fullmatch(text)) for text in distinct_values) >= len(distinct_values)


def _parse_numbers(texts: Collection[str]) -> tuple[Mapping[str, Constant], set[str]]:
    """Return the numbers among `texts`, in the notation that fits most of them, and their units.

    A number without a unit has the currency of the others. It is not a percentage, since 0.05 may mean 5%.
    """
    quantities = {text: _split_unit(text) for text in texts}
    matches = [[text for text in texts if pattern.fullmatch(quantities[text][0])] for pattern, _ in _NOTATIONS]
    numeric_texts, (_, replacements) = max(zip(matches, _NOTATIONS, strict=True), key=lambda pair: len(pair[0]))
    translation = str.maketrans(replacements)
    numbers = {text: _parse_number(quantities[text][0].translate(translation)) for text in numeric_texts}
    units = {quantities[text][1] for text, number in numbers.items() if number != 0}
    return numbers, units if "%" in units else units - {""}


def _split_unit(text: str) -> tuple[str, str]:
    """Return `text` without its currency or percent sign, and that sign. Accounting parentheses become a minus."""
    text = text.translate(_ASCII_FORMS)
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    parts = _QUANTITY.fullmatch(text)
    return (parts["sign"] + parts["number"], parts["prefix"] + parts["suffix"]) if parts else (text, "")


def _parse_number(text: str) -> Constant:
    if text.lstrip("+-").isdigit():
        return int(text)
    number = float(text)
    return int(number) if number.is_integer() else terms.to_decimal_constant(number)
