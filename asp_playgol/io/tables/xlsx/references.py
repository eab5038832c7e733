"""Cell references such as `B2:C9`, alone and in formulas. Column indices start at 0, and row numbers at 1."""

import re
from functools import cache
from typing import NamedTuple

MAX_COLUMNS, MAX_ROWS = 2**14, 2**20
_CELL = r"\$?([A-Z]{1,3})\$?([0-9]{1,7})"
_CELL_RANGE = re.compile(rf"{_CELL}(?::{_CELL})?", re.IGNORECASE)
_WHOLE_COLUMNS = re.compile(r"\$?([A-Z]{1,3}):\$?([A-Z]{1,3})", re.IGNORECASE)
_WHOLE_ROWS = re.compile(r"\$?([0-9]{1,7}):\$?([0-9]{1,7})")
_SUM = re.compile(rf"(?:SUM\(|SUBTOTAL\(\d+,\s*)({_CELL_RANGE.pattern})\)", re.IGNORECASE)
# These functions read only the cells in their arguments, unlike INDIRECT, OFFSET or SUMIF.
_DIRECT_FUNCTIONS = (
    "ABS|AND|AVERAGE|CONCAT|CONCATENATE|COUNT|COUNTA|COUNTIF|DATE|DAY|FIND|IF|IFERROR|INT|ISBLANK|LEFT|LEN|LOWER|"
    "MATCH|MAX|MID|MIN|MOD|MONTH|NOT|OR|PROPER|REPLACE|RIGHT|ROUND|SEARCH|SUBSTITUTE|SUBTOTAL|SUM|TEXT|TEXTJOIN|"
    "TODAY|TRIM|UPPER|VALUE|VLOOKUP|YEAR"
)
_FORMULA_TOKEN = re.compile(
    rf"""(?:"[^"]*" | (?:'[^']*'|\w+)! | (?:_xlfn\.)?(?:{_DIRECT_FUNCTIONS})\( | [-+*/^&=<>%(),\s]
    | (?:(?P<area>{_CELL_RANGE.pattern}) | TRUE | FALSE | [0-9.]+)(?![\w.(]) | (?P<other>.))""",
    re.VERBOSE | re.DOTALL,
)


class CellRange(NamedTuple):
    """A rectangle of cells, with inclusive bounds."""

    top: int
    left: int
    bottom: int
    right: int

    @staticmethod
    def from_reference(reference: str) -> CellRange:
        """Return the range of an A1 `reference`, or raise ValueError."""
        if match := _CELL_RANGE.fullmatch(reference):
            rows, letters = (match[2], match[4] or match[2]), (match[1], match[3] or match[1])
        elif match := _WHOLE_COLUMNS.fullmatch(reference):
            rows, letters = ("1", str(MAX_ROWS)), (match[1], match[2])
        elif match := _WHOLE_ROWS.fullmatch(reference):
            rows, letters = (match[1], match[2]), ("A", "XFD")
        else:
            raise ValueError(f"{reference[:20]!r} names no cells")
        (top, bottom), (left, right) = sorted(map(int, rows)), sorted(map(parse_column_letters, letters))
        return CellRange(top, left, bottom, right)

    def contains_column(self, column: int) -> bool:
        return self.left <= column <= self.right


@cache
def parse_column_letters(letters: str) -> int:
    """Return the index of the column with these `letters`."""
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError(f"{letters[:20]!r} names no column")
    return sum(26**exponent * (ord(letter) - ord("A") + 1) for exponent, letter in enumerate(letters.upper()[::-1])) - 1


def format_column_letters(column: int) -> str:
    quotient, remainder = divmod(column, 26)
    return (format_column_letters(quotient - 1) if quotient else "") + chr(ord("A") + remainder)


def is_column_total(formula: str, row: int, column: int) -> bool:
    """Return whether `formula`, in this `row` and `column`, sums cells above it in the same column."""
    if not (total := _SUM.fullmatch(formula)):
        return False
    area = CellRange.from_reference(total[1])
    return area.left == area.right == column and area.top < area.bottom < row


def can_read_column(formula: str, column: int) -> bool:
    """Return False only if `formula` certainly reads no cell of `column`, on any sheet."""
    tokens = _FORMULA_TOKEN.finditer(formula)
    return any(
        token["other"] or (token["area"] and CellRange.from_reference(token["area"]).contains_column(column))
        for token in tokens
    )
