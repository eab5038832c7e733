"""`fill_frame` and `apply_frame` on pandas and Polars."""

from datetime import UTC, date, datetime
from decimal import Decimal, localcontext

import dask.dataframe as dd
import narwhals.stable.v2 as nw
import pandas as pd
import polars as pl
import pytest
from string_programs import AFTER_SPACE_PROGRAM, SAVED_COLUMN_PROGRAM

from asp_playgol import InputError, Runner, apply_frame, fill_frame
from asp_playgol.fill.abstention.prediction import AbstentionReason
from asp_playgol.io.tables.series import copy_with_values, create_answer_parser, format_series

NAMES = ["Ann Lee", "Bob van Dyke", "Cy A B Young", "Ada King", None, "Jo March"]
SURNAMES = ["LEE", "DYKE", "YOUNG", None, None, " "]
DAY = datetime(2020, 1, 2)


def parse_answers(column, answers):
    parse_answer = create_answer_parser(column)
    return {index: value for index, answer in answers.items() if (value := parse_answer(answer)) is not None}


@pytest.mark.slow
def test_pandas_index_and_dtypes_are_preserved(fill_options):
    frame = pd.DataFrame({"Name": NAMES, 7: pd.array([1, 2, 3, 4, 5, None], "Int8"), "surname": SURNAMES})
    frame.index = pd.Index(list("zzyxwv"), name="key")
    original = frame.copy()
    filled = fill_frame(frame, "name", "surname", **fill_options)
    pd.testing.assert_frame_equal(frame, original)
    pd.testing.assert_frame_equal(filled.frame, original.assign(surname=[*SURNAMES[:3], "KING", None, "MARCH"]))
    assert (filled.examples, filled.blanks, filled.written, filled.doubted) == (3, 2, 2, [])
    assert Runner(filled.program)("Mary Ann Evans") == "EVANS"


def test_polars_answer_outside_the_dtype_is_reported(fill_options):
    codes = pl.Series([12, 45, 7, None, None], dtype=pl.UInt8)
    frame = pl.DataFrame({"id": ["<b>-12", "cd-45", "e-7", "fg-33", "hi-999"], "code": codes})
    filled = fill_frame(frame, ["id"], "code", guess=True, **fill_options)
    assert filled.frame.schema == frame.schema
    assert filled.frame["code"].to_list() == [12, 45, 7, 33, None]
    assert (filled.doubted[-1].row.number, filled.doubted[-1].abstention_reason, filled.left_blank) == (
        4,
        AbstentionReason.UNWRITABLE,
        1,
    )
    assert "Blank rows filled: 1 of 2." in repr(filled)
    assert "<table" in filled._repr_html_()
    assert "<b>" not in filled._repr_html_()


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ({"a": [], "b": []}, "expected a DataFrame"),
        (pl.LazyFrame({"a": ["x"], "b": ["y"]}), "Collect a lazy one"),
        (pd.DataFrame({"a": ["x"], "c": ["y"]}), 'no column is named "b"'),
        (pd.DataFrame([["x", "y", "z"]], columns=list("abb")), "several columns of one name"),
        (pd.DataFrame({"a": ["x"], "b": [None]}), "no labeled row"),
    ],
)
def test_invalid_frame_is_rejected(frame, message):
    with pytest.raises(InputError, match=message):
        fill_frame(frame, "a", "b")


@pytest.mark.parametrize(
    ("series", "text", "answer", "value"),
    [
        (pd.Series([3, None]), "3", "2.5", 2.5),
        (pd.Series([1e-7, None]), "0.0000001", "x", None),
        (pd.Series([0.1, None], dtype="float32"), "0.1", "0.3", pytest.approx(0.3)),
        (pd.Series(["x", None], dtype="category"), "x", "y", "y"),
        (pd.Series([DAY, None]), "2020-01-02", "2021-03-04", datetime(2021, 3, 4)),
        (pd.Series([DAY.replace(tzinfo=UTC), None]), "2020-01-02 00:00:00+00:00", "2021-03-04", None),
        (pd.Series([True, None]), "True", "False", False),
        (pl.Series([1.5, float("nan")]), "1.5", "2", 2.0),
        (pl.Series([DAY.date(), None]), "2020-01-02", "2021-03-04", date(2021, 3, 4)),
        (pl.Series([Decimal("1.50"), None]), "1.50", "2.255", None),
        (pl.Series(["x", None], dtype=pl.Categorical), "x", "y", "y"),
        (pl.Series(["x", None], dtype=pl.Enum(["x", "y"])), "x", "y", "y"),
        (pl.Series(["x", None], dtype=pl.Enum(["x"])), "x", "y", None),
    ],
)
def test_values_are_formatted_and_answers_are_parsed(series, text, answer, value):
    column = nw.from_native(series, series_only=True)
    assert format_series(column) == [text, ""]
    filled = copy_with_values(column, parse_answers(column, {1: answer}))
    assert filled.dtype == column.dtype
    assert format_series(filled) == [text, ""] if value is None else filled.to_list()[1] == value


PARIS = pd.Timestamp("2020-01-02 10:00", tz="Europe/Paris")


@pytest.mark.parametrize(
    ("series", "exact", "inexact"),
    [
        (pd.Series([1, None], dtype="float32"), "16777216", "16777217"),
        (pd.Series([1, None], dtype="Float32"), "0.1", "123456790"),
        (pd.Series([1, None], dtype="Sparse[float32]"), "0.5", "0.123456789"),
        (pd.Series([1, None], dtype="float16"), "0.1", "70000"),
        (pl.Series([1, None], dtype=pl.Float16), "2048", "2049"),
        (pl.Series([1, None], dtype=pl.Float32), "0.3", "1234567.89"),
        (pd.Series([1, None]), "9007199254740992", "9007199254740993"),
        (pd.Series([1, None]), "0.1", "nan"),
        (pd.Series([1, None], dtype="Int8"), "-128", "128"),
        (pd.Series([1, None], dtype="UInt64"), "18446744073709551615", "-1"),
        (pl.Series([1, None], dtype=pl.Int128), str(2**100), "1_000"),
        (pd.Series([1, " "], dtype=object), "7", "7.5"),
        (pl.Series([Decimal("1.50"), None], dtype=pl.Decimal(38, 2)), "9" * 36 + ".25", "1" + "0" * 36),
        (pd.Series([1, None], dtype="category"), "2", "2.5"),
        (pd.Series(pd.Categorical(["a", None], ["a", "b"], ordered=True)), "b", "c"),
        (pd.Series([DAY, None], dtype="datetime64[s]"), "2021-03-04", "2021-03-04 05:06:07.5"),
        (pd.Series([DAY, None], dtype="datetime64[ns]"), "2262-01-01", "2263-01-01"),
        (pl.Series([DAY, None], dtype=pl.Datetime("ms")), "2021-03-04", "2021-03-04 05:06:07.0001"),
        (pl.Series([DAY, None]), "2021-03-04", "2021-03-04 05:06:07.0000001"),
        (pd.Series([PARIS, None]), "2021-07-04 10:00:00+02:00", "2021-07-04 10:00:00"),
        (pl.Series([PARIS.to_pydatetime(), None]), "2021-07-04 10:00:00+02:00", "2021-07-04"),
        (pl.Series([DAY.time(), None]), "10:30:00", "10:30:00+02:00"),
    ],
)
def test_only_exact_values_are_written(series, exact, inexact):
    column = nw.from_native(series, series_only=True)
    with localcontext(prec=3):
        assert parse_answers(column, {1: inexact}) == {}
        filled = copy_with_values(column, parse_answers(column, {1: exact}))
    assert (filled.dtype, format_series(filled)) == (column.dtype, [format_series(column)[0], exact])


@pytest.mark.parametrize("names", [[0, 1], [("tree", "id"), ("tree", "age")]])
def test_column_names_need_not_be_strings(fill_options, names):
    frame = pd.DataFrame({names[0]: ["oak-12", "elm-45", "fir-7", "yew-33", "ash-2049"]})
    frame[names[1]] = pd.array([12, 45, 7, None, None], "float16")
    frame.index = [0, 0, 1, 1, 2]
    filled = fill_frame(frame, *names, guess=True, **fill_options)
    assert filled.frame[names[1]].dropna().tolist() == [12, 45, 7, 33]
    assert (list(filled.frame.columns), filled.frame[names[1]].dtype) == (names, "float16")
    assert frame[names[1]].count() == 3


@pytest.mark.parametrize(("sources", "target"), [(None, "b"), ("a", None), ("a", ["b"]), ([["a"]], "b")])
def test_invalid_column_name_is_rejected(sources, target):
    with pytest.raises(InputError, match="expected a column name"):
        fill_frame(pd.DataFrame({"a": ["x"], "b": ["y"]}), sources, target)


def test_apply_frame_adds_the_saved_target_to_a_pandas_copy():
    frame = pd.DataFrame({"Name": ["Ann Lee", None, "Cher"], 7: pd.array([1, None, 3], "Int8")}, index=[5, 5, 2])
    original, failures = frame.copy(), []
    applied = apply_frame(frame, SAVED_COLUMN_PROGRAM, on_failure=failures.append)
    pd.testing.assert_frame_equal(frame, original)
    pd.testing.assert_frame_equal(applied, original.assign(last=["Lee", None, None]))
    assert [failure.number for failure in failures] == [2]


@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (pl.DataFrame({"name": ["a 1", "b 300"]}), ["1", "300"]),
        (pl.DataFrame({"name": ["a 1", "b 300"], "last": ["kept", None]}), ["kept", "300"]),
        (pl.DataFrame({"name": ["a 1", "b 300"], "last": [None, None]}), ["1", "300"]),
        (pl.DataFrame({"name": ["a 1", "b 300"], "last": pl.Series([None, None], dtype=pl.UInt8)}), [1, None]),
        (pl.DataFrame(schema={"name": pl.String}), []),
        (pd.DataFrame({"name": ["a 1", "b x"], "last": float("nan")}), ["1", "x"]),
        (pd.DataFrame({"name": ["a 1", "b x"], "last": None}), ["1", "x"]),
    ],
)
def test_apply_frame_fills_only_blank_cells_within_the_dtype(frame, expected):
    assert apply_frame(frame, SAVED_COLUMN_PROGRAM)["last"].to_list() == expected


def test_apply_frame_abstains_unless_guess_is_set(fill_options):
    labeled = pl.DataFrame({"name": ["Ann Lee", "Bob Marley", "Carl Jung"], "last": ["Lee", "Marley", "Jung"]})
    program = fill_frame(labeled, "name", "last", **fill_options).program
    frame = pl.DataFrame({"author": ["Tim Cook", "John Paul Jones"]})
    assert apply_frame(frame, program, "author", "surname")["surname"].to_list() == ["Cook", None]
    assert apply_frame(frame, program, "author", guess=True)["last"].null_count() == 0


def test_apply_frame_needs_sources_for_a_program_without_saved_columns():
    with pytest.raises(InputError, match="name the column to read"):
        apply_frame(pl.DataFrame({"name": ["a b"]}), AFTER_SPACE_PROGRAM)


def test_apply_frame_maps_over_dask_partitions():
    frame = dd.from_pandas(pd.DataFrame({"name": ["a b", "c d", "e", None]}), npartitions=2)
    applied = frame.map_partitions(apply_frame, SAVED_COLUMN_PROGRAM).compute(scheduler="synchronous")
    assert applied["last"].fillna("").tolist() == ["b", "d", "", ""]
