"""Parses the rows of a worksheet's XML, and inserts cells while preserving every other byte."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.sax.saxutils import escape

from asp_playgol.io.tables.xlsx.references import (
    MAX_ROWS,
    CellRange,
    can_read_column,
    format_column_letters,
    parse_column_letters,
)
from asp_playgol.io.tables.xlsx.xml_elements import XmlElement, iter_elements, parse_root

_DATA = re.compile(rb"<([\w.-]+:|)sheetData\b[^>]*>")
_FORMULA = re.compile(rb"<(?:[\w.-]+:)?f[\s>/]")
_DIMENSION_END = re.compile(rb'(<(?:\w+:)?dimension ref="[A-Z]+\d+:)([A-Z]+)(?=\d)')
_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class XmlRow(NamedTuple):
    """A row number with its cell elements by column index. `start` is the row's byte offset."""

    number: int
    cells: dict[int, XmlElement]
    node: XmlElement | None
    """None for a row that the XML omits."""
    start: int


class CellSlot(NamedTuple):
    """The byte range that a new cell replaces, and a `template` for any markup that must surround it."""

    row: int
    start: int
    end: int
    style: int | None
    template: str = "{cell}"


class NewCell(NamedTuple):
    """A value and a style index to write into `slot`."""

    slot: CellSlot
    value: str | float
    style: int


class WorksheetXml:
    """The XML part of one worksheet."""

    def __init__(self, xml: bytes) -> None:
        self._xml = xml
        data = _DATA.search(xml)
        self._prefix = data[1].decode() if data else ""
        self._data_end = xml.rfind(f"</{self._prefix}sheetData".encode())
        self.outline = parse_root(xml[: data.end()] + xml[self._data_end :] if data and self._data_end > 0 else xml)
        """The root element without the rows."""
        self.is_writable = bool(data)
        """False for UTF-16, which can only be read."""

    def iter_rows(self, last_row_number: int) -> Iterator[XmlRow]:
        """Yield the rows in order, including those up to `last_row_number` that the XML omits."""
        number = 0
        for node in iter_elements(self._xml, 2):
            if node.tag == "row":
                previous_number, number = number, int(node.attributes.get("r", number + 1))
                if not previous_number < number <= MAX_ROWS:
                    raise ValueError(f"row {number} is out of order")
                yield from (
                    XmlRow(gap, {}, None, node.start)
                    for gap in range(previous_number + 1, min(number, last_row_number + 1))
                )
                yield XmlRow(number, _index_cells(node), node, node.start)
        yield from (
            XmlRow(gap, {}, None, self._data_end) for gap in range(number + 1, min(last_row_number, MAX_ROWS) + 1)
        )

    def can_read_column(self, column: int) -> bool:
        """Return whether any formula may depend on `column`."""
        if not _FORMULA.search(self._xml):
            return not self.is_writable
        for formula in (element for row in iter_elements(self._xml, 2) for element in row.find_all("c", "f")):
            kind, area = formula.attributes.get("t"), CellRange.from_reference(formula.attributes.get("ref", "A1"))
            has_implicit_references = kind == "dataTable" or (kind == "shared" and area.left < area.right)
            if has_implicit_references or can_read_column(formula.text, column):
                return True
        return False

    def find_slot(self, row: XmlRow, column: int) -> CellSlot:
        """Return the slot of the cell in `row` and `column`, whether or not that cell exists."""
        if cell := row.cells.get(column):
            return CellSlot(row.number, cell.start, cell.find_end(self._xml), int(cell.attributes.get("s", 0)))
        if row.node is None:
            return CellSlot(row.number, row.start, row.start, None, '<{p}row r="{row}">{cell}</{p}row>')
        style = int(row.node.attributes["s"]) if "s" in row.node.attributes else None
        preceding_cells = [cell for index, cell in row.cells.items() if index < column]
        offset = preceding_cells[-1].find_end(self._xml) if preceding_cells else row.node.find_start_tag_end(self._xml)
        if not row.cells and row.node.is_self_closing(self._xml):
            return CellSlot(row.number, offset - len("/>"), offset, style, ">{cell}</{p}row>")
        return CellSlot(row.number, offset, offset, style)

    def get_column_style(self, column: int) -> int:
        for attributes in (node.attributes for node in self.outline.find_all("cols", "col")):
            if int(attributes["min"]) <= column + 1 <= int(attributes["max"]):
                return int(attributes.get("style", 0))
        return 0

    def insert_cells(self, column: int, cells: Iterable[NewCell]) -> bytes:
        """Return the XML with `cells`, which are sorted by row, in `column`."""
        letters, parts, offset = format_column_letters(column), [], 0
        for cell in cells:
            slot = cell.slot
            text = slot.template.format(p=self._prefix, row=slot.row, cell=self._serialize_cell(letters, cell))
            parts += [self._xml[offset : slot.start], text.encode("ascii", "xmlcharrefreplace")]
            offset = slot.end

        def widen_dimension(dimension: re.Match[bytes]) -> bytes:
            return dimension[1] + max(dimension[2], letters.encode(), key=lambda name: (len(name), name))

        return (
            _DIMENSION_END.sub(widen_dimension, b"".join([*parts, self._xml[offset:]]), count=1) if parts else self._xml
        )

    def _serialize_cell(self, letters: str, cell: NewCell) -> str:
        """Return the XML of `cell`. Text becomes an inline string, which is never evaluated as a formula."""
        prefix = self._prefix
        start_tag = f'<{prefix}c r="{letters}{cell.slot.row}"' + (f' s="{cell.style}"' if cell.style else "")
        if not isinstance(cell.value, str):
            return f"{start_tag}><{prefix}v>{repr(cell.value).removesuffix('.0')}</{prefix}v></{prefix}c>"
        text = escape(_NEEDS_ESCAPE.sub(lambda char: f"_x{ord(char[0]):04X}_", cell.value))
        content = f'<{prefix}is><{prefix}t xml:space="preserve">{text}</{prefix}t></{prefix}is>'
        return f'{start_tag} t="inlineStr">{content}</{prefix}c>'


def _index_cells(row: XmlElement) -> dict[int, XmlElement]:
    cells, column = {}, -1
    for cell in row.find_all("c"):
        reference = cell.attributes.get("r")
        column = parse_column_letters(reference.rstrip("0123456789")) if reference else column + 1
        cells[column] = cell
    return cells
