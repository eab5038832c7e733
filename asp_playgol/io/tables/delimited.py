"""CSV and TSV files. Every character outside the filled cells is copied unchanged."""

import codecs
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import BinaryIO, NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.formulas import escape_formula, has_formula, unescape_formula
from asp_playgol.io.streams import decode_whole_lines, iter_blocks
from asp_playgol.io.tables.blocks import BlockParser, RecordBlock
from asp_playgol.io.tables.charsets import FALLBACK_ENCODING, GuessedEncoding, detect_encoding
from asp_playgol.io.tables.footers import FOOTER_REASON, FooterDetector
from asp_playgol.io.tables.records import (
    SEPARATORS,
    CsvRecord,
    QuotingError,
    detect_dialect_and_header,
    is_possibly_joined_rows,
    parse_records,
)
from asp_playgol.io.tables.table import (
    BATCH_SIZE,
    AnswerFunction,
    ColumnLayout,
    Columns,
    TableRow,
    collect_answers,
    describe_skipped_rows,
)

_BYTE_ORDER_MARK = "\ufeff"
_NEEDS_QUOTES = re.compile(f'["\r\n{SEPARATORS}]')
"""Other separators than the file's are quoted too, since a spreadsheet in another locale would split at them."""
_JOINED_ROWS_REASON = (
    "a double quote joins it with the next line, and may be meant as text. Save the table as CSV or xlsx"
)


class DelimitedText:
    """A CSV or TSV file with its detected encoding, dialect and header."""

    def __init__(
        self,
        name: str,
        sample: bytes,
        remaining_blocks: Iterable[bytes] | None,
        names: Sequence[str],
        encoding: str | None,
    ) -> None:
        """Detect the format from `sample`. The header is the row that has the most of the column `names`.

        `remaining_blocks` follow `sample`, and can be read only once. It is None if `sample` is the whole file.
        """
        self.name, self._sample, self._remaining_blocks = name, sample, remaining_blocks
        self.is_streamed = remaining_blocks is not None
        self.encoding = detect_encoding(sample, name, encoding, is_whole=remaining_blocks is None)
        self.guessed_encoding = GuessedEncoding(sample) if self.encoding == FALLBACK_ENCODING and not encoding else None
        sample_text = sample.decode(self.encoding, "replace")
        if "\0" in sample_text:
            raise InputError(
                f"{name}: not a text file or an xlsx workbook. Save it as CSV or xlsx, "
                "or if it is UTF-16, say so with --encoding utf-16."
            )
        self.byte_order_mark = _BYTE_ORDER_MARK if sample_text.startswith(_BYTE_ORDER_MARK) else ""
        if remaining_blocks is not None:
            sample_text = sample_text[: max(sample_text.rfind("\n"), sample_text.rfind("\r")) + 1] or sample_text
        separators = f"\t{SEPARATORS}" if name.lower().endswith((".tsv", ".tab")) else SEPARATORS
        self.dialect, self.header = detect_dialect_and_header(
            sample_text.removeprefix(self.byte_order_mark), separators, names
        )

    def iter_records(self) -> Iterator[CsvRecord]:
        """Yield every record, including the header and those above it."""
        chunks, record_count = self.iter_chunks(), 0
        for chunk in chunks:
            for record in self.parse_chunk(chunk, chunks, record_count + 1):
                record_count += 1
                yield record

    def iter_chunks(self) -> Iterator[str]:
        """Iterate over the text, without its byte order mark, in non-empty chunks of whole lines."""
        data = chain(iter_blocks(io.BytesIO(self._sample)), self._remaining_blocks or ())
        chunks = filter(None, decode_whole_lines(data, self.name, self.encoding, translate=False))
        return filter(None, chain([next(chunks, "").removeprefix(self.byte_order_mark)], chunks))

    def parse_chunk(self, chunk: str, later_chunks: Iterator[str], first_number: int) -> Iterator[CsvRecord]:
        """Yield the records of `chunk`. If a quoted cell continues in `later_chunks`, those are consumed too."""
        pending_lines = deque(io.StringIO(chunk, newline=""))

        def read_line() -> str:
            if not pending_lines:
                pending_lines.extend(io.StringIO(next(later_chunks, ""), newline=""))
            return pending_lines.popleft() if pending_lines else ""

        records = parse_records(iter(read_line, ""), self.dialect, first_number)
        try:
            while pending_lines:
                yield next(records)
        except QuotingError as error:
            raise InputError(f"{self.name}, {error}") from None

    def find_record_problem(self, record: CsvRecord) -> str | None:
        """Return why a `record` below the header may be parsed wrongly, or None.

        Raise InputError if it has more cells than the header, since its cells have then certainly shifted.
        """
        width, separator = len(self.header.names), self.dialect.separator
        if len(record.cells) > width and "".join(list(record.cells.values())[width:]).strip():
            advice = (
                ""
                if self.dialect.has_literal_quotes
                else f" A cell that holds {quote_value(separator)} needs double quotes."
            )
            raise InputError(f"{self.name}, row {record.number}: more cells than the {width} of the header.{advice}")
        return _JOINED_ROWS_REASON if is_possibly_joined_rows(record, separator, width) else None


class _ClassifiedRecord(NamedTuple):
    record: CsvRecord
    row: TableRow | None = None
    can_extend: bool = False
    """Whether a cell can safely be appended to `record`."""


type _RecordBatch = RecordBlock | list[_ClassifiedRecord]


class DelimitedTable:
    """A CSV or TSV file as a `WritableTable`. With `may_add`, a missing target column is appended."""

    def __init__(self, text: DelimitedText, columns: Columns, *, may_add: bool) -> None:
        self.name, self.guessed_encoding, self.is_streamed = text.name, text.guessed_encoding, text.is_streamed
        self._text, self._target = text, columns.target
        self._escaped_count = 0
        self._parsed_batches: list[tuple[_RecordBatch, list[TableRow]]] = []
        self._footer_row_numbers: list[int] = []
        try:
            self._layout = ColumnLayout.from_header(
                text.header, columns, text.name, len(text.header.names) if may_add else None
            )
        except InputError as error:
            raise InputError(" ".join([str(error), *self.notes])) from None

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.guessed_encoding:
            notes.append("The file is not UTF-8, so it was read as Windows-1252. Name any other with --encoding.")
        if self._footer_row_numbers:
            notes.append(describe_skipped_rows(self._footer_row_numbers, FOOTER_REASON))
        if self._escaped_count:
            notes.append(f"Answers that start with ' so as not to be formulas: {self._escaped_count:,}.")
        return notes

    def iter_rows(self) -> Iterator[TableRow]:
        return chain.from_iterable(rows for _, rows in self._read_batches())

    def may_reject(self, answers: Sequence[str]) -> bool:
        return self.find_rejection_reason("".join(answers)) is not None

    def find_rejection_reason(self, answer: str, row_number: int | None = None) -> str | None:
        dialect = self._text.dialect
        if dialect.has_literal_quotes and any(char in answer for char in (dialect.separator, "\r", "\n")):
            return f"{quote_value(answer)} needs quotes, which this file does not use"
        try:
            answer.encode(self._text.encoding)
        except UnicodeError:
            return f"{quote_value(answer)} cannot be written in {self._text.encoding}"
        return None

    def write_copy(self, out: BinaryIO, compute_answers: AnswerFunction) -> None:
        if self._layout.is_new_target:
            if reason := self.find_rejection_reason(self._target):
                raise InputError(f"{self.name}: {reason}")
            if self.guessed_encoding and not self.guessed_encoding.can_encode_unambiguously((), self._target):
                raise InputError(f"{self.name}: to add the column {quote_value(self._target)}, name the --encoding")
        encoder = codecs.getincrementalencoder(self._text.encoding)()
        prefix = self._text.byte_order_mark
        for batch, rows in self._read_batches():
            answers = collect_answers(rows, compute_answers)
            if isinstance(batch, RecordBlock):
                text = self._format_block(batch, answers)
            else:
                text = "".join(self._format_records(batch, answers))
            out.write(encoder.encode(prefix + text))
            prefix = ""
        out.write(encoder.encode("", final=True))

    def _read_batches(self) -> Iterable[tuple[_RecordBatch, list[TableRow]]]:
        """Return each batch with its data rows. A table that is not streamed is parsed only once."""
        batches = ((batch, self._list_rows(batch)) for batch in self._iter_batches())
        if self.is_streamed:
            return batches
        self._parsed_batches = self._parsed_batches or list(batches)
        return self._parsed_batches

    def _iter_batches(self) -> Iterator[_RecordBatch]:
        """Yield all records in order: as a block if a chunk has only regular data rows, and otherwise classified."""
        layout, width = self._layout, len(self._layout.header.names)
        first_column = int(layout.target == 0)
        parser = BlockParser(self._text.dialect, width, {first_column, *layout.columns})
        detector = FooterDetector[CsvRecord](layout.target)
        chunks, record_count = self._text.iter_chunks(), 0
        self._footer_row_numbers = []
        for chunk in chunks:
            block = parser.parse_block(chunk, record_count + 1)
            if block and detector.skip_data_rows(block.get_cells(first_column)):
                record_count += block.row_count
                yield block
                continue
            batch = []
            for record in self._text.parse_chunk(chunk, chunks, record_count + 1):
                record_count += 1
                if record.number <= layout.header.row_index + 1:
                    batch.append(_ClassifiedRecord(record))
                else:
                    batch += [self._classify_record(*marked) for marked in detector.add_row(record)]
                if len(batch) >= BATCH_SIZE:
                    yield batch
                    batch = []
            yield batch
        yield [self._classify_record(*marked) for marked in detector.flush_rows()]

    def _classify_record(self, record: CsvRecord, is_footer: bool) -> _ClassifiedRecord:
        row = self._layout.make_row(record.number, record.cells)
        if is_footer:
            if row:
                self._footer_row_numbers.append(record.number)
            return _ClassifiedRecord(record, None, True)
        if problem := self._text.find_record_problem(record):
            return _ClassifiedRecord(record, TableRow(record.number, row.source_cells if row else (), "", problem))
        return _ClassifiedRecord(record, row and _unescape_label(row), True)

    def _list_rows(self, batch: _RecordBatch) -> list[TableRow]:
        if not isinstance(batch, RecordBlock):
            return [row for _, row, _ in batch if row]
        labels = batch.get_cells(self._layout.target)
        rows = self._layout.make_rows(batch.first_number, list(map(batch.get_cells, self._layout.sources)), labels)
        return list(map(_unescape_label, rows)) if any(labels) else rows

    def _format_block(self, block: RecordBlock, answers_by_row: dict[int, str]) -> str:
        """Return the text of `block`, with the answers in its blank target cells."""
        numbers = range(block.first_number, block.first_number + block.row_count)
        answers = list(map(answers_by_row.get, numbers, repeat("")))
        segments = list(block.segments)
        if self._layout.is_new_target:
            index = len(segments)
            segments[-1:-1] = [self._text.dialect.separator] * len(answers), [""] * len(answers)
        else:
            index = block.segment_indices[self._layout.target]
        if any(segments[index]) or has_formula(answers):
            pairs = zip(answers, segments[index], strict=True)
            answers = [self._format_cell(answer, cell) if answer else cell for answer, cell in pairs]
        elif _NEEDS_QUOTES.search("".join(answers)) and not self._text.dialect.has_literal_quotes:
            answers = [_quote_cell(answer) if _NEEDS_QUOTES.search(answer) else answer for answer in answers]
        segments[index] = answers
        return block._replace(segments=segments).to_text()

    def _format_records(self, batch: list[_ClassifiedRecord], answers: dict[int, str]) -> Iterator[str]:
        """Yield the text of each record, with its answer in a blank target cell."""
        layout = self._layout
        if layout.is_new_target:
            answers = answers | {layout.header.row_index + 1: self._target}
        for record, _, can_extend in batch:
            needs_empty_cell = (
                layout.is_new_target and can_extend and len(record.cells) == layout.target and any(record.raw_cells)
            )
            if record.number in answers or needs_empty_cell:
                record = self._set_target_cell(record, answers.get(record.number, ""))
            yield record.to_text(self._text.dialect.separator)

    def _set_target_cell(self, record: CsvRecord, value: str) -> CsvRecord:
        """Return `record` with `value` in its target cell."""
        dialect, target = self._text.dialect, self._layout.target
        raw_cells = record.raw_cells + [" " if dialect.skips_initial_space else ""] * (
            target + 1 - len(record.raw_cells)
        )
        old_cell = raw_cells[target].lstrip(" ") if dialect.skips_initial_space else raw_cells[target]
        raw_cells[target] = raw_cells[target].removesuffix(old_cell) + self._format_cell(value, old_cell)
        return record._replace(raw_cells=raw_cells)

    def _format_cell(self, value: str, old_cell: str) -> str:
        """Return `value` escaped, and quoted if the dialect requires that or if `old_cell` is quoted."""
        dialect = self._text.dialect
        if (escaped_value := escape_formula(value)) != value:
            value, self._escaped_count = escaped_value, self._escaped_count + 1
        needs_quotes = _NEEDS_QUOTES.search(value) or (dialect.skips_initial_space and value.startswith(" "))
        if not dialect.has_literal_quotes and (old_cell.startswith('"') or needs_quotes):
            return _quote_cell(value)
        return value


def _quote_cell(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def _unescape_label(row: TableRow) -> TableRow:
    return row._replace(expected_output=unescape_formula(row.expected_output)) if row.expected_output else row
