"""Reads the rows of a worksheet, with the displayed text of each cell."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.tables.table import MAX_HEADER_ROWS, TableHeader, select_header
from asp_playgol.io.tables.xlsx import dates
from asp_playgol.io.tables.xlsx.format_codes import UnreadableCellError
from asp_playgol.io.tables.xlsx.number_formats import (
    format_cell_number,
    format_cell_text,
    format_unrounded,
    is_date_format,
)
from asp_playgol.io.tables.xlsx.package import WorkbookPackage
from asp_playgol.io.tables.xlsx.references import CellRange, format_column_letters, is_column_total
from asp_playgol.io.tables.xlsx.worksheet_xml import WorksheetXml, XmlRow
from asp_playgol.io.tables.xlsx.xml_elements import XmlElement, parse_root, read_rich_text, unescape_xstring

MAX_MERGED_ROWS = 20_000_000
_RECALCULATE = "Open the workbook in a spreadsheet, recalculate it and save it"
_SURROGATE = re.compile("[\ud800-\udfff]")
_BOOLEAN_TEXTS = {"0": "FALSE", "1": "TRUE", "false": "FALSE", "true": "TRUE"}


@dataclass
class SheetRow:
    """A row of a worksheet. Its dicts and sets are keyed by column index."""

    xml: XmlRow
    cells: dict[int, str] = field(default_factory=dict)
    unreadable: dict[int, str] = field(default_factory=dict)
    """For each cell whose text is only a placeholder: why it cannot be read."""
    merged_into: dict[int, int] = field(default_factory=dict)
    """For each cell below the first of a merged range, whose text it repeats: the row number of that cell."""
    reserved_ranges: Sequence[CellRange] = ()
    """Ranges whose cells belong to an array formula, or to the first cell of a merged range."""
    hidden: set[int] = field(default_factory=set)
    """The cells that have a value but whose format displays nothing."""
    unrounded: dict[int, str] = field(default_factory=dict)
    """For the cells whose format rounds their value: their text with all stored digits."""
    is_total: bool = False

    @property
    def number(self) -> int:
        return self.xml.number

    def is_writable(self, column: int) -> bool:
        """Return whether the blank cell in `column` has no hidden value or formula, and is in no reserved range."""
        cell = self.xml.cells.get(column)
        if column in self.hidden or (cell and cell.find_all("f")):
            return False
        return not any(area.contains_column(column) for area in self.reserved_ranges)

    def get_value(self, column: int) -> str | float:
        """Return the stored number of a readable numeric cell, or else the cell's text."""
        cell = self.xml.cells.get(column)
        if cell and cell.attributes.get("t", "n") == "n" and _get_saved_value(cell).strip():
            return float(_get_saved_value(cell))
        return self.cells.get(column, "")

    def get_number_style(self, column: int) -> int | None:
        """Return the style index of the cell in `column` if it holds a number or date, and otherwise None."""
        cell = self.xml.cells.get(column)
        return int(cell.attributes.get("s", 0)) if cell and _is_number(cell) else None


class _RangeSweep:
    """A sweep line over cell ranges, for rows in increasing order."""

    def __init__(self, areas: Iterable[CellRange]) -> None:
        self._pending_ranges = sorted(areas, reverse=True)
        self.active_ranges: list[CellRange] = []

    def move_to(self, row: int) -> list[CellRange]:
        """Return the ranges that intersect `row`."""
        while self._pending_ranges and self._pending_ranges[-1].top <= row:
            self.active_ranges.append(self._pending_ranges.pop())
        self.active_ranges = [area for area in self.active_ranges if area.bottom >= row]
        return self.active_ranges


class Worksheet:
    """One worksheet of `package`."""

    def __init__(self, package: WorkbookPackage, title: str) -> None:
        self.title, self.part, self._package = title, package.sheets[title], package
        self.xml = WorksheetXml(package.read_part(self.part))
        outline = self.xml.outline
        self._is_stale = package.is_stale or any(
            node.is_enabled("fullCalcOnLoad") for node in outline.find_all("sheetCalcPr")
        )
        self._merged = [
            CellRange.from_reference(node.attributes["ref"]) for node in outline.find_all("mergeCells", "mergeCell")
        ]
        if sum(area.bottom - area.top for area in self._merged) > MAX_MERGED_ROWS:
            raise InputError(f"{package.name}: merged cells span more than the limit of {MAX_MERGED_ROWS:,} rows")
        self._conditional: dict[CellRange, set[str]] = {}
        for rules in outline.find_all("conditionalFormatting"):
            styles = [int(rule.attributes["dxfId"]) for rule in rules.find_all("cfRule") if "dxfId" in rule.attributes]
            codes = {code for style in styles if (code := package.conditional_formats.get(style))}
            for reference in rules.attributes["sqref"].split() if codes else ():
                self._conditional.setdefault(CellRange.from_reference(reference), set()).update(codes)

    def find_header(self, names: Sequence[str]) -> TableHeader:
        """Return the header that best matches the column `names`."""
        leading_rows: list[list[str]] = [[] for _ in range(MAX_HEADER_ROWS)]
        for row in takewhile(lambda row: row.number <= MAX_HEADER_ROWS, self.iter_rows()):
            leading_rows[row.number - 1] = [
                row.cells.get(column, "") for column in range(max(row.cells, default=-1) + 1)
            ]
        return select_header(leading_rows, names)

    def find_totals_ranges(self) -> list[CellRange]:
        """Return the totals rows of the sheet's tables."""
        tables = (
            parse_root(self._package.read_part(part)).attributes
            for part in self._package.find_related_parts(self.part, "table")
        )
        areas = ((CellRange.from_reference(table["ref"]), int(table.get("totalsRowCount", 0))) for table in tables)
        return [area._replace(top=area.bottom - count + 1) for area, count in areas if count]

    def iter_rows(self) -> Iterator[SheetRow]:
        """Yield the rows in order, including those that exist only as part of a merged range."""
        merged, arrays, conditional = _RangeSweep(self._merged), _RangeSweep([]), _RangeSweep(self._conditional)
        first_rows: dict[CellRange, SheetRow] = {}
        for xml in self.xml.iter_rows(max((area.bottom for area in self._merged), default=0)):
            row = SheetRow(xml)
            conditional.move_to(row.number)
            arrays.move_to(row.number)
            for column, cell in xml.cells.items():
                for formula in cell.find_all("f"):
                    row.is_total = row.is_total or is_column_total(formula.text, row.number, column)
                    if formula.attributes.get("t") in ("array", "dataTable") and "ref" in formula.attributes:
                        arrays.active_ranges.append(CellRange.from_reference(formula.attributes["ref"]))
                self._read_cell(row, column, cell, arrays.active_ranges, conditional.active_ranges)
            row.reserved_ranges = list(arrays.active_ranges)
            first_rows = {area: first_rows.get(area, row) for area in merged.move_to(row.number)}
            for area, first in first_rows.items():
                _apply_merged_range(row, area, first)
            yield row

    def _read_cell(
        self,
        row: SheetRow,
        column: int,
        cell: XmlElement,
        array_ranges: Sequence[CellRange],
        conditional_ranges: Sequence[CellRange],
    ) -> None:
        """Store the text of `cell` in `row`, or the reason why it is unreadable.

        `array_ranges` and `conditional_ranges` are the array formulas and conditional formats that intersect `row`.
        """
        try:
            if cell.attributes.get("t") == "e":
                raise UnreadableCellError(f"it holds the error {quote_value(_get_saved_value(cell))}")
            if cell.find_all("f") or any(area.contains_column(column) for area in array_ranges):
                self._check_formula(cell)
            number_format = self._package.get_number_format(int(cell.attributes.get("s", 0)))
            text = self._format_cell(cell, number_format)
            for code in (
                code for area in conditional_ranges if area.contains_column(column) for code in self._conditional[area]
            ):
                if self._format_cell(cell, code) != text:
                    raise UnreadableCellError(f"it may be shown in the conditional number format {quote_value(code)}")
            if not text.isascii() and _SURROGATE.search(text):
                raise UnreadableCellError("it holds half of a surrogate pair")
            if text and (unrounded := self._format_unrounded(cell, number_format)):
                row.unrounded[column] = unrounded
        except UnreadableCellError as error:
            row.cells[column] = _get_saved_value(cell) or "?"
            row.unreadable[column] = f"cell {format_column_letters(column)}{row.number}: {error}"
        else:
            row.cells[column] = text
            if cell.children and not text.strip() and self._format_cell(cell, "General").strip():
                row.hidden.add(column)

    def _format_unrounded(self, cell: XmlElement, code: str) -> str | None:
        kind, value, from_1904 = cell.attributes.get("t", "n"), _get_saved_value(cell), self._package.from_1904
        if kind == "d" and is_date_format(code):
            return format_unrounded(dates.parse_serial(value, from_1904), code, from_1904=from_1904)
        return format_unrounded(float(value), code, from_1904=from_1904) if kind == "n" else None

    def _check_formula(self, cell: XmlElement) -> None:
        """Raise UnreadableCellError unless the formula of `cell` has a current cached value."""
        is_text = cell.attributes.get("t") in ("str", "inlineStr") and (cell.find_all("v") or cell.find_all("is"))
        if not is_text and not _get_saved_value(cell):
            raise UnreadableCellError(f"its formula has no saved value. {_RECALCULATE}")
        if self._is_stale:
            raise UnreadableCellError(f"the saved value of its formula is marked as out of date. {_RECALCULATE}")

    def _format_cell(self, cell: XmlElement, code: str) -> str:
        """Return the text that the format `code` displays for `cell`."""
        kind, value, from_1904 = cell.attributes.get("t", "n"), _get_saved_value(cell), self._package.from_1904
        if kind in ("s", "str", "inlineStr"):
            text = self._package.shared_strings[int(value)] if kind == "s" and value else unescape_xstring(value)
            text = next(map(read_rich_text, cell.find_all("is")), text)
            return text and format_cell_text(text, code)
        if not value.strip():
            return ""
        try:
            if kind == "b":
                return _BOOLEAN_TEXTS[value.strip()]
            if kind == "d" and not is_date_format(code):
                return value
            number = dates.parse_serial(value, from_1904) if kind == "d" else float(value)
        except KeyError, ValueError:
            raise UnreadableCellError(f"it holds the damaged value {quote_value(value)}") from None
        return format_cell_number(number, code, from_1904=from_1904)


def _apply_merged_range(row: SheetRow, area: CellRange, first_row: SheetRow) -> None:
    """Clear the cells of `row` that the merged `area` hides, and repeat the first cell of `first_row` in it."""
    hidden = area._replace(left=area.left + 1) if row is first_row else area
    row.reserved_ranges = [*row.reserved_ranges, hidden]
    for column in filter(hidden.contains_column, list(row.cells)):
        row.cells[column] = ""
        row.unreadable.pop(column, None)
        row.unrounded.pop(column, None)
    if row is not first_row:
        row.cells[area.left], row.merged_into[area.left] = first_row.cells.get(area.left, ""), first_row.number
        if area.left in first_row.unreadable:
            row.unreadable[area.left] = first_row.unreadable[area.left]
        if area.left in first_row.unrounded:
            row.unrounded[area.left] = first_row.unrounded[area.left]


def _get_saved_value(cell: XmlElement) -> str:
    return next((child.text for child in cell.children if child.tag == "v"), "")


def _is_number(cell: XmlElement) -> bool:
    return cell.attributes.get("t", "n") in ("n", "d")
