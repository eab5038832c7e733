"""Opens a CSV file, a workbook, a Parquet file or a JSON Lines file as a `WritableTable`."""

import os
import re
from collections.abc import Sequence
from importlib.util import find_spec
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

from asp_playgol import limits
from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.streams import PathOrStream, iter_blocks, open_input
from asp_playgol.io.tables.delimited import DelimitedTable, DelimitedText
from asp_playgol.io.tables.file_formats import (
    JSON_LINES_DESCRIPTION,
    PARQUET_DESCRIPTION,
    TABLE_SUFFIXES,
    TEXT_DESCRIPTION,
    WORKBOOK_DESCRIPTION,
    ZIP_SIGNATURE,
    detect_format,
    is_json_lines,
    reject_unsupported_format,
)
from asp_playgol.io.tables.records import SEPARATORS
from asp_playgol.io.tables.table import Columns, WritableTable, normalize_header
lazy from asp_playgol.io.tables.json_lines import JsonLinesTable
lazy from asp_playgol.io.tables.parquet import ParquetTable
lazy from asp_playgol.io.tables.xlsx.package import WorkbookPackage, convert_workbook_errors
lazy from asp_playgol.io.tables.xlsx.workbook import WorkbookTable  # only a workbook needs zip and XML

SAMPLE_BYTES = 2**22
"""The size of the prefix from which the encoding and dialect of a streamed CSV file are detected."""


def open_table(
    stream: BinaryIO, name: str, columns: Columns, out: PathOrStream, *, streaming: bool, is_reopened: bool = False
) -> WritableTable:
    """Return the table in `stream`. Raise InputError if the name of `out` implies another format.

    A `streaming` table can be written only once, and may get a new column. `is_reopened` says that this run has just
    written the workbook, so its flag for stale formulas is ignored.
    """
    head = stream.read(SAMPLE_BYTES)
    if head.startswith(ZIP_SIGNATURE):
        data = read_remaining(name, head, stream)
        with convert_workbook_errors(name):
            package = WorkbookPackage(name, data)
        _check_output_format(name, out, WORKBOOK_DESCRIPTION)
        return WorkbookTable(package, columns, may_add=streaming, is_reopened=is_reopened)
    if columns.sheet is not None:
        raise InputError(f"{name}: not a workbook, so it has no sheets")
    if detect_format(head) == PARQUET_DESCRIPTION:
        _check_output_format(name, out, PARQUET_DESCRIPTION)
        if find_spec("pyarrow") is None:
            raise InputError(f"{name}: a Parquet file needs PyArrow. Run: pip install 'asp-playgol[parquet]'")
        return ParquetTable(name, read_remaining(name, head, stream), columns, may_add=streaming)
    remaining_blocks = iter_blocks(stream) if streaming and len(head) == SAMPLE_BYTES else None
    sample = head if remaining_blocks else read_remaining(name, head, stream)
    if is_json_lines(head):
        _check_output_format(name, out, JSON_LINES_DESCRIPTION)
        return JsonLinesTable(name, sample, remaining_blocks, columns, may_add=streaming)
    reject_unsupported_format(name, head)
    _check_output_format(name, out, TEXT_DESCRIPTION)
    text = DelimitedText(name, sample, remaining_blocks, columns.names, columns.encoding)
    return DelimitedTable(text, columns, may_add=streaming)


def is_table_input(path: Path, column_names: Sequence[str]) -> bool:
    """Return whether the input `path` of a program with the saved `column_names` is a table, and not lines.

    It is one by its suffix, or if its first line has the only column's name as a JSON key or as one of several cells.
    """
    suffix = path.suffix.lower()
    if not column_names:
        return suffix in (*TABLE_SUFFIXES[WORKBOOK_DESCRIPTION], *TABLE_SUFFIXES[PARQUET_DESCRIPTION])
    if len(column_names) > 1 or any(suffix in suffixes for suffixes in TABLE_SUFFIXES.values()):
        return True
    if str(path) != "-" and not path.is_file():  # opening a named pipe twice would lose data
        return False
    with open_input(path) as stream:
        head = stream.peek() if isinstance(stream, BufferedReader) else b""
    cells = re.split(f"[{SEPARATORS}]", head.partition(b"\n")[0].decode("utf-8-sig", "replace"))
    if is_json_lines(head):
        return any(f"{quote_value(column_names[0])}:" in cell for cell in cells)
    return len(cells) > 1 and normalize_header(column_names[0]) in [normalize_header(cell).strip('"') for cell in cells]


def read_remaining(name: str, head: bytes, stream: BinaryIO) -> bytes:
    """Return `head` followed by the rest of `stream`. Raise InputError past `limits.MAX_FILE_BYTES`."""
    data = bytearray(head)
    for block in iter_blocks(stream):
        data += block
        if len(data) > limits.MAX_FILE_BYTES:
            raise InputError(f"{name}: larger than the limit of {limits.MAX_FILE_BYTES // 2**20} MiB for one file")
    return bytes(data)


def _check_output_format(name: str, out: PathOrStream, input_format: str) -> None:
    """Raise InputError if `out` does not suit `input_format`, a key of `TABLE_SUFFIXES`, which the output keeps."""
    if not isinstance(out, str | os.PathLike):
        return
    suffix = Path(out).suffix.lower()
    has_other_suffix = any(suffix in suffixes for key, suffixes in TABLE_SUFFIXES.items() if key != input_format)
    is_binary = input_format in (WORKBOOK_DESCRIPTION, PARQUET_DESCRIPTION)
    if has_other_suffix or (is_binary and (str(out) == "-" or suffix == ".txt")):
        raise InputError(
            f"{name}: {input_format} is written as {input_format}. "
            f"Name one, as in -o filled{TABLE_SUFFIXES[input_format][0]}."
        )
