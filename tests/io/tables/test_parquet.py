import io
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from string_programs import SAVED_COLUMN_PROGRAM

from asp_playgol import Columns, InputError, Runner, apply_to_table, fill_table
from asp_playgol.io.tables import loading

RUNNER = Runner(SAVED_COLUMN_PROGRAM)


def serialize_table(table, **options):
    pq.write_table(table, buffer := io.BytesIO(), **options)
    return io.BytesIO(buffer.getvalue())


def apply_program(source):
    apply_to_table(RUNNER, source, None, output := io.BytesIO())
    return io.BytesIO(output.getvalue())


@pytest.mark.parametrize("compression", ["none", "zstd", "lz4"])
def test_other_columns_metadata_and_compression_are_preserved(compression):
    columns = {
        "name": ["a b", None, "c"],
        "id": pa.array([2**64 - 1, None, 0], pa.uint64()),
        "price": [Decimal("1.10"), None, Decimal("2.25")],
        "time": pa.array([1, None, 3], pa.timestamp("ns", "Europe/Paris")),
        "nested": [{"tags": ["x", None]}, None, {"tags": []}],
        "blob": [b"\xff", b"", None],
    }
    source = serialize_table(pa.table(columns, metadata={"k": "v"}), compression=compression, row_group_size=2)
    original, result = pq.ParquetFile(io.BytesIO(source.getvalue())), pq.ParquetFile(apply_program(source))
    assert result.read().drop_columns("last").equals(original.read(), check_metadata=True)
    assert result.read()["last"].to_pylist() == ["b", None, None]
    assert result.num_row_groups == 2
    assert len({file.metadata.row_group(0).column(0).compression for file in (original, result)}) == 1


@pytest.mark.parametrize(
    ("column_type", "label", "answer", "expected"),
    [
        (pa.int8(), 1, "-7", -7),
        (pa.int8(), 1, "300", None),
        (pa.int64(), None, "7", 7),
        (pa.float32(), 1.5, "0.25", 0.25),
        (pa.date32(), None, "2021-03-04", date(2021, 3, 4)),
        (pa.timestamp("ms", "UTC"), None, "2021-03-04T00:00Z", datetime(2021, 3, 4, tzinfo=UTC)),
        (pa.decimal128(5, 2), Decimal("1.00"), "2.5", Decimal("2.50")),
        (pa.string(), "x", "y", "y"),
        (pa.string_view(), "x", "y", "y"),
        (pa.dictionary(pa.int8(), pa.string()), "x", "y", "y"),
    ],
)
def test_target_keeps_its_type(column_type, label, answer, expected):
    table = pa.table({"last": pa.array([label, None], column_type), "name": [None, f"a {answer}"]})
    result = pq.read_table(apply_program(serialize_table(table)))
    assert (result.schema, result["last"].to_pylist()) == (table.schema, [label, expected])


def test_int96_timestamps_keep_their_range_and_precision():
    columns = {"far": [datetime(9999, 12, 31)], "exact": pa.array([1], pa.timestamp("ns")), "name": ["a b"]}
    result = apply_program(serialize_table(pa.table(columns), use_deprecated_int96_timestamps=True, store_schema=False))
    assert pq.read_table(result, coerce_int96_timestamp_unit="us")["far"].to_pylist() == columns["far"]
    assert pq.read_table(result)["exact"].cast(pa.int64()).to_pylist() == [1]


def test_fill_preserves_a_pandas_index(strings_library, workers, tmp_path):
    frame = pd.DataFrame({"id": ["oak-12", "elm-45", "rowan-70", "yew-33"]}, index=list("wxyz"))
    frame["age"] = pd.array([12, 45, 70, None], "Int16")
    frame.to_parquet(path := tmp_path / "t.parquet")
    fill_table(path, Columns("id", "age"), path, library=strings_library, jobs=workers, timeout=60)
    pd.testing.assert_frame_equal(pd.read_parquet(path), frame.fillna({"age": 33}))


def test_invalid_input_and_output_are_rejected(tmp_path, monkeypatch):
    path = tmp_path / "t.parquet"
    duckdb.sql("SELECT 'a b' AS name, INTERVAL 1 DAY AS span").write_parquet(str(path))
    with pytest.raises(InputError, match='"span" has the type INTERVAL'):
        apply_program(path)
    with pytest.raises(InputError, match=r"-o filled\.parquet"):
        apply_to_table(RUNNER, path, None, tmp_path / "out.csv")
    with pytest.raises(InputError, match="not a readable Parquet file"):
        apply_program(io.BytesIO(path.read_bytes()[:-9]))
    monkeypatch.setattr(loading, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"asp-playgol\[parquet\]"):
        apply_program(path)
