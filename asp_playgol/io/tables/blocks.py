"""The fast path for CSV: a block of regular records is split into columns by one regular expression."""

import re
from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

from asp_playgol.io.tables.records import CsvDialect, unquote_cell


class RecordBlock(NamedTuple):
    """Consecutive records, each of which is one line with as many cells as the header."""

    first_number: int
    segments: list[Sequence[str]]
    """For each segment of a line, its text in every record. The last segment is the line terminator."""
    segment_indices: dict[int, int]
    """By column index: the segment that holds the raw cells of that column."""

    @property
    def row_count(self) -> int:
        return len(self.segments[0])

    def get_cells(self, column: int) -> Sequence[str]:
        """Return the unquoted cells of `column`. They are empty if the records lack it."""
        if column not in self.segment_indices:
            return [""] * self.row_count
        raw_cells = self.segments[self.segment_indices[column]]
        if '"' not in (text := "\n".join(raw_cells)):
            return raw_cells
        is_simply_quoted = text.count('"') == 2 * f"\n{text}".count('\n"')  # so no cell has a quote in its text
        return text.replace('"', "").split("\n") if is_simply_quoted else list(map(unquote_cell, raw_cells))

    def to_text(self) -> str:
        return "".join(chain.from_iterable(zip(*self.segments, strict=True)))


class BlockParser:
    """Parses lines of `width` cells in `dialect`, with a segment for each of `columns`."""

    def __init__(self, dialect: CsvDialect, width: int, columns: Collection[int]) -> None:
        self._dialect = dialect
        separator = re.escape(dialect.separator)
        cell = rf'(?:"[^"\r\n]*+(?:""[^"\r\n]*+)*+"|(?!")[^{separator}\r\n]*+)'
        segments: list[str] = []
        self._segment_indices = {}
        other_cells = ""
        for column in range(width):
            other_cells += separator if column else ""
            if column in columns:
                segments += [other_cells, cell] if other_cells else [cell]
                self._segment_indices[column], other_cells = len(segments) - 1, ""
            else:
                other_cells += cell
        segments += [other_cells, r"\r?\n"] if other_cells else [r"\r?\n"]
        self._regex = re.compile("^" + "".join(f"({segment})" for segment in segments), re.MULTILINE)

    def parse_block(self, text: str, first_number: int) -> RecordBlock | None:
        """Return the lines of `text` as a block, or None unless all are regular."""
        if self._dialect.skips_initial_space or (self._dialect.has_literal_quotes and '"' in text):
            return None
        pieces, stride = self._regex.split(text), self._regex.groups + 1
        if any(pieces[::stride]):  # the text between matches
            return None
        return RecordBlock(first_number, [pieces[index::stride] for index in range(1, stride)], self._segment_indices)
