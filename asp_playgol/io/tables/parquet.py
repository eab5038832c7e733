"""Parquet files, through PyArrow. Only this module needs the `parquet` extra."""

from io import BytesIO
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.tables.frames import FrameTable, wrap_frame
from asp_playgol.io.tables.table import AnswerFunction, Columns

_CODEC_NAMES = {"UNCOMPRESSED": "none", "LZ4_RAW": "lz4"}
"""The codecs that the writer names otherwise than the metadata does."""


class ParquetTable(FrameTable):
    """The Parquet file `data` as a `WritableTable`. Its copy keeps the schema, metadata and compression."""

    is_streamed = False

    def __init__(self, name: str, data: bytes, columns: Columns, *, may_add: bool) -> None:
        try:
            file = pq.ParquetFile(pa.BufferReader(data))
            self._has_int96 = any(column.physical_type == "INT96" for column in file.schema)
            table = _read_int96_table(data) if self._has_int96 else file.read()
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{name}: not a readable Parquet file: {error}") from None
        for column in file.schema:
            if column.converted_type == "INTERVAL":
                raise InputError(
                    f"{name}: the column {quote_value(column.path)} has the type INTERVAL, which PyArrow cannot "
                    "write. Cast it to text or to a number."
                )
        self._metadata = file.metadata
        super().__init__(wrap_frame(table), name, columns, may_add=may_add, first_number=1)

    def write_copy(self, out: BinaryIO, compute_answers: AnswerFunction) -> None:
        options: dict[str, Any] = {"use_deprecated_int96_timestamps": self._has_int96}
        if self._metadata.num_rows:
            row_groups = list(map(self._metadata.row_group, range(self._metadata.num_row_groups)))
            codec = row_groups[0].column(0).compression
            options["compression"] = _CODEC_NAMES.get(codec, codec)
            options["row_group_size"] = max(group.num_rows for group in row_groups)
        buffer = BytesIO()  # the writer needs `tell`, which a pipe lacks
        pq.write_table(self.copy_with_answers(compute_answers), buffer, **options)
        out.write(buffer.getbuffer())


def _read_int96_table(data: bytes) -> Any:
    """Return the table in `data`, with Spark's INT96 timestamps in nanoseconds unless these would overflow."""
    precise, wide = (
        pq.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit=unit).read() for unit in ("ns", "us")
    )
    columns = [
        fine if fine.type == coarse.type or fine.cast(coarse.type, safe=False).equals(coarse) else coarse
        for fine, coarse in zip(precise.columns, wide.columns, strict=True)
    ]
    fields = [field.with_type(column.type) for field, column in zip(precise.schema, columns, strict=True)]
    return pa.Table.from_arrays(columns, schema=pa.schema(fields, precise.schema.metadata))
