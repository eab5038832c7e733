"""One sheet of a workbook as a `WritableTable`."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.tables.footers import FOOTER_REASON, mark_footer_rows
from asp_playgol.io.tables.table import (
    AnswerFunction,
    ColumnLayout,
    Columns,
    TableRow,
    collect_answers,
    describe_skipped_rows,
)
from asp_playgol.io.tables.xlsx.number_formats import parse_displayed_number, parse_displayed_text
from asp_playgol.io.tables.xlsx.package import WorkbookPackage, convert_workbook_errors
from asp_playgol.io.tables.xlsx.references import MAX_COLUMNS, format_column_letters
from asp_playgol.io.tables.xlsx.selection import select_sheet
from asp_playgol.io.tables.xlsx.validation import CellValue, ColumnConstraints
from asp_playgol.io.tables.xlsx.worksheet import SheetRow
from asp_playgol.io.tables.xlsx.worksheet_xml import CellSlot, NewCell, WorksheetXml

MAX_CELL_LENGTH = 32_767
_TOTALS_REASON = "they hold totals"
_UNWRITABLE_REASON = "the cell to fill is merged, or holds a formula, an error or a value that cannot be read"


class WorkbookTable:
    """The sheet of `package` that has `columns`. With `may_add`, a missing target column is appended."""

    guessed_encoding = None
    is_streamed = False

    def __init__(self, package: WorkbookPackage, columns: Columns, *, may_add: bool, is_reopened: bool = False) -> None:
        name = package.name
        self.name, self._package, self._target = name, package, columns.target
        self._labels: dict[int, CellValue] = {}
        self._rows: dict[int, TableRow] = {}
        self._slots: dict[int, CellSlot] = {}
        self._skipped_rows: dict[str, list[int]] = {_TOTALS_REASON: [], FOOTER_REASON: [], _UNWRITABLE_REASON: []}
        self._number_styles: dict[str, int] = {}
        """A style for each number format of the filled target cells."""
        self._has_text = self._has_rounded_labels = False
        self._width = 0
        with convert_workbook_errors(name):
            if is_reopened:
                self._package.is_stale = False
            (self._sheet, header), self.notes = select_sheet(package, columns)
            if not self._sheet.xml.is_writable and header.names:
                raise InputError(f"{name}: its sheets are not in UTF-8. Open it in a spreadsheet and save it.")
            # Until the width of the sheet is known, a new column has an index past the last valid one.
            location = f"{name}, sheet {quote_value(self._sheet.title)}"
            self._layout = ColumnLayout.from_header(header, columns, location, MAX_COLUMNS if may_add else None)
            self._read_rows()
            self._column = self._width if self._layout.is_new_target else self._layout.target
            self._column_style = self._sheet.xml.get_column_style(self._column)
            self._constraints = ColumnConstraints(package, self._sheet, self._column, self._labels)
        if self._column >= MAX_COLUMNS:
            raise InputError(
                f"{location}: there is no room for the column {quote_value(columns.target)}. Type its name."
            )
        if self._layout.is_new_target and self._is_locked(header.row_index + 1):
            raise InputError(f"{location}: sheet protection forbids adding the column {quote_value(columns.target)}")
        if self._rows and all(row.unreadable_reason for row in self._rows.values()):
            raise InputError(f"{name}, {next(self.iter_rows()).unreadable_reason}. No row can be read.")
        self.notes += [
            describe_skipped_rows(sorted(rows), reason) for reason, rows in self._skipped_rows.items() if rows
        ]

    def iter_rows(self) -> Iterator[TableRow]:
        return iter(self._rows.values())

    def may_reject(self, answers: Sequence[str]) -> bool:
        return True

    def find_rejection_reason(self, answer: str, row_number: int | None = None) -> str | None:
        if len(answer) > MAX_CELL_LENGTH:
            return f"a cell holds at most {MAX_CELL_LENGTH:,} characters"
        if row_number is None:
            return None
        reason: str | None = None
        if self._is_locked(row_number):
            reason = "it is locked by sheet protection"
        elif self._constraints.has_rules:
            reason = self._constraints.find_violation(row_number, self._make_cell(row_number, answer).value)
        return (
            reason
            and f"cell {format_column_letters(self._column)}{row_number} cannot hold {quote_value(answer)}: {reason}"
        )

    def write_copy(self, out: BinaryIO, compute_answers: AnswerFunction) -> None:
        cells = [
            self._make_cell(number, text) for number, text in collect_answers(self.iter_rows(), compute_answers).items()
        ]
        if self._layout.is_new_target:
            cells.insert(0, self._make_cell(self._layout.header.row_index + 1, self._target))
        package = self._package
        with convert_workbook_errors(self.name):
            changed = {self._sheet.part: self._sheet.xml.insert_cells(self._column, cells)}
            if cells and any(
                WorksheetXml(package.read_part(part)).can_read_column(self._column) for part in package.sheets.values()
            ):
                changed |= package.mark_formulas_stale()
        package.write_copy(out, changed)

    def _read_rows(self) -> None:
        """Classify each row below the header as data, totals or footer."""
        layout = self._layout
        totals = [area for area in self._sheet.find_totals_ranges() if any(map(area.contains_column, layout.columns))]
        for sheet_row, is_footer in mark_footer_rows(self._iter_body_rows(), layout.target):
            row = layout.make_row(sheet_row.number, sheet_row.cells, sheet_row.unreadable)
            if not row or any(
                sheet_row.merged_into.get(column) == layout.header.row_index + 1 for column in layout.sources
            ):
                continue
            if not sheet_row.unrounded.keys().isdisjoint(layout.columns):
                row = row._replace(
                    unrounded=layout.make_row(
                        sheet_row.number, sheet_row.cells | sheet_row.unrounded, sheet_row.unreadable
                    )
                )
            if sheet_row.is_total or any(area.top <= row.number <= area.bottom for area in totals):
                self._skipped_rows[_TOTALS_REASON].append(row.number)
            elif is_footer:
                self._skipped_rows[FOOTER_REASON].append(row.number)
            else:
                self._add_row(row, sheet_row)

    def _iter_body_rows(self) -> Iterator[SheetRow]:
        """Yield the rows below the header, and record the sheet's width and the slot of the target's header."""
        header_number = self._layout.header.row_index + 1
        for sheet_row in self._sheet.iter_rows():
            occupied_columns = [
                *sheet_row.xml.cells,
                *(area.right for area in sheet_row.reserved_ranges if sheet_row.number >= header_number),
            ]
            self._width = max(self._width, max(occupied_columns, default=0) + 1)
            if sheet_row.number == header_number:
                self._slots[header_number] = self._sheet.xml.find_slot(sheet_row.xml, self._layout.target)
            elif sheet_row.number > header_number:
                yield sheet_row

    def _add_row(self, row: TableRow, sheet_row: SheetRow) -> None:
        """Record `row` as labeled, as blank, or as skipped because its target cell cannot be written."""
        target = self._layout.target
        if target in sheet_row.merged_into:
            self._skipped_rows[_UNWRITABLE_REASON].append(row.number)
            # One answer would be shown beside both rows.
            first_row = self._rows.get(sheet_row.merged_into[target])
            if first_row and not first_row.expected_output and first_row.source_cells != row.source_cells:
                self._skipped_rows[_UNWRITABLE_REASON].append(self._rows.pop(first_row.number).number)
        elif target in sheet_row.unreadable or not (row.expected_output or sheet_row.is_writable(target)):
            self._skipped_rows[_UNWRITABLE_REASON].append(row.number)
        else:
            self._rows[row.number] = row
            if not row.expected_output:
                self._slots[row.number] = self._sheet.xml.find_slot(sheet_row.xml, target)
                return
            self._labels[row.number] = sheet_row.get_value(target)
            self._has_rounded_labels |= target in sheet_row.unrounded
            if (style := sheet_row.get_number_style(target)) is None:
                self._has_text = True
            else:
                self._number_styles[self._package.get_number_format(style)] = style

    def _make_cell(self, row_number: int, answer: str) -> NewCell:
        """Return a cell that displays `answer`. It is numeric if possible, where all labels are numbers or dates."""
        slot, package = self._slots[row_number], self._package
        own_style = self._get_style(row_number)
        own_code = package.get_number_format(own_style)
        styles = {} if self._has_text else dict(self._number_styles)
        if own_code in styles or self._constraints.requires_number(row_number):
            styles[own_code] = own_style
        for code, style in styles.items():
            number = parse_displayed_number(
                answer, code, from_1904=package.from_1904, allow_rounding=self._has_rounded_labels
            )
            if number is not None:
                return NewCell(slot, number, style)
        text = parse_displayed_text(answer, own_code)
        return NewCell(slot, text, own_style) if text else NewCell(slot, answer, 0)

    def _get_style(self, row_number: int) -> int:
        style = self._slots[row_number].style
        return self._column_style if style is None else style

    def _is_locked(self, row_number: int) -> bool:
        return self._constraints.is_locked(row_number, self._get_style(row_number))
