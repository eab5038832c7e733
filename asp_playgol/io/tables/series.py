"""Converting a DataFrame column to texts, and answers to values of the column's dtype."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from functools import partial
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
lazy import pyarrow as pa

type FloatType = Callable[[float], Any]

_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_SUBMICROSECOND_DIGITS = re.compile(r"[.,][0-9]{6}[0-9]*[1-9]")
_NANOSECONDS_PER_UNIT = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
_MAX_INT64 = 2**63 - 1
_SAMPLE_VALUES = {
    nw.Boolean: False,
    nw.Decimal: Decimal(),
    nw.dtypes.IntegerType: 0,
    nw.dtypes.FloatType: 0.0,
    nw.Date: date.min,
    nw.Time: time(),
    nw.String | nw.Categorical | nw.Enum | nw.Object: "",
}
"""A value of each dtype, for a column that has none."""


def format_series(series: nw.Series[Any]) -> list[str]:
    """Return the values of `series` as texts: "" if missing, numbers without exponent or `.0`, dates in ISO format."""
    may_hold_objects = series.implementation.is_pandas_like() and series.to_native().dtype == object
    if series.dtype == nw.String and not may_hold_objects:
        return [text if isinstance(text, str) else "" for text in series.to_list()]
    values = _list_values(series)
    has_times = any(value.time() != time() or value.tzinfo for value in values if isinstance(value, datetime))
    return list(map(partial(_format_value, _get_float_type(series), has_times), values))


def _list_values(series: nw.Series[Any]) -> list[Any]:
    """Return the values as Python objects, with None for each missing one."""
    pairs = zip(series.to_list(), series.is_null().to_list(), strict=True)
    return [
        None if is_missing else value.item() if isinstance(value, np.number) else value for value, is_missing in pairs
    ]


def _get_float_type(series: nw.Series[Any]) -> FloatType:
    """Return the NumPy type of the column's floats, also if it is sparse or categorical."""
    dtype = series.dtype
    if series.implementation.is_pandas_like():
        native = series.to_native().dtype
        dtype = native.categories.dtype if hasattr(native, "categories") else native
    name = str(dtype).lower()
    return np.float16 if "float16" in name else np.float32 if "float32" in name else np.float64


def _format_value(float_type: FloatType, has_times: bool, value: Any) -> str:
    if isinstance(value, float):
        return "" if np.isnan(value) else _format_float(value, float_type)
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, datetime) and not has_times:
        return value.date().isoformat()
    return "" if value is None else str(value)


def _format_float(value: float, float_type: FloatType) -> str:
    """Return the shortest decimal that identifies `value` in `float_type`, and all digits of a 64-bit integer."""
    if value.is_integer() and abs(value) <= _MAX_INT64:
        return str(int(value))
    return np.format_float_positional(float_type(value), trim="-")


def create_text_series(name: str, template: nw.Series[Any]) -> nw.Series[Any]:
    """Return a text column without values, of the library and the length of `template`."""
    series: nw.Series[Any] = nw.new_series(name, [None] * len(template), nw.String, backend=template.implementation)
    if template.implementation.is_pandas_like():
        series = nw.from_native(series.to_native().set_axis(template.to_native().index), series_only=True)
    return series


def create_answer_parser(series: nw.Series[Any]) -> Callable[[str], Any]:
    """Return a function from an answer to a value of the type of `series`, or to None if it cannot hold it exactly.

    The function is `str` if `series` can hold any text.
    """
    dtype = series.dtype
    parse = _select_parser(series, _find_sample_value(series))
    categories = set(dtype.categories) if isinstance(dtype, nw.Enum) else None
    if parse is str and categories is None:
        return str

    def parse_answer(answer: str) -> Any:
        with suppress(ValueError, ArithmeticError, KeyError):
            if parse and (value := parse(answer)) is not None and (categories is None or value in categories):
                return value
        return None

    return parse_answer


def _find_sample_value(series: nw.Series[Any]) -> object:
    """Return the first value of `series` that is not blank, or else one of its dtype."""
    dtype = series.dtype
    for index in np.flatnonzero(~series.is_null().to_numpy()).tolist():
        [value] = _list_values(series[index : index + 1])
        if _format_value(np.float64, True, value).strip():
            return value
    if isinstance(dtype, nw.Datetime):
        return datetime.min.replace(tzinfo=UTC if dtype.time_zone else None)
    return next((value for dtype_class, value in _SAMPLE_VALUES.items() if isinstance(dtype, dtype_class)), None)


def _select_parser(series: nw.Series[Any], sample: object) -> Callable[[str], Any] | None:
    """Return a parser for values like `sample`. It raises an error for a text that `series` cannot hold exactly."""
    # A subclass precedes its base class.
    parsers: dict[type, Callable[[str], Any]] = {
        str: str,
        bool: {"True": True, "False": False}.__getitem__,
        int: partial(_parse_integer, series.dtype),
        float: partial(_parse_float, _get_float_type(series)),
        Decimal: partial(_parse_decimal, series.dtype),
        datetime: partial(_parse_datetime, series.dtype, sample),
        date: date.fromisoformat,
        time: partial(_parse_clock_value, time, sample),
    }
    return next((parser for value_type, parser in parsers.items() if isinstance(sample, value_type)), None)


def _parse_fraction(text: str) -> Fraction:
    if not _NUMBER.fullmatch(text):
        raise ValueError(f"{text!r} is not a number")
    return Fraction(text)


def _parse_integer(dtype: nw.dtypes.DType, text: str) -> int:
    number = _parse_fraction(text)
    if number.denominator != 1:
        raise ValueError(f"{text} is not an integer")
    if dtype.is_integer():
        value_count = 2 ** int(re.sub(r"\D", "", str(dtype)))
        minimum = -value_count // 2 if dtype.is_signed_integer() else 0
        if not minimum <= number < minimum + value_count:
            raise ValueError(f"{text} is outside the range of {dtype}")
    return int(number)


def _parse_float(float_type: FloatType, text: str) -> float:
    """Return the float that reads back as `text`, so 0.3 fits a float32 and 123456789 does not."""
    number = _parse_fraction(text)
    with np.errstate(over="ignore", under="ignore"):
        value = float(float_type(float(number)))
    if _parse_fraction(_format_float(value, float_type)) != number:
        raise ValueError(f"{text} would be rounded to {value}")
    return value


def _parse_decimal(dtype: nw.dtypes.DType, text: str) -> Decimal:
    number = _parse_fraction(text)
    if isinstance(dtype, nw.Decimal):
        unscaled = number * 10**dtype.scale
        if unscaled.denominator != 1 or abs(unscaled) >= 10**dtype.precision:
            raise ValueError(f"{text} does not fit {dtype}")
    return Decimal(text)


def _parse_clock_value[Value: (datetime, time)](value_type: type[Value], sample: Any, text: str) -> Value:
    value = value_type.fromisoformat(text)
    if _SUBMICROSECOND_DIGITS.search(text) or (value.tzinfo is None) != (sample.tzinfo is None):
        raise ValueError(f"{text} would lose digits, or differs from the column in having a time zone")
    return value


def _parse_datetime(dtype: nw.dtypes.DType, sample: Any, text: str) -> datetime:
    value = _parse_clock_value(datetime, sample, text)
    if not isinstance(dtype, nw.Datetime):
        return value
    epoch = datetime(1970, 1, 1, tzinfo=UTC if value.tzinfo else None)
    ticks, remainder = divmod(
        (value - epoch) // timedelta(microseconds=1) * 1000, _NANOSECONDS_PER_UNIT[dtype.time_unit]
    )
    if remainder or abs(ticks) > _MAX_INT64:
        raise ValueError(f"{text} does not fit {dtype}")
    return value.astimezone(sample.tzinfo) if value.tzinfo else value


def copy_with_values(series: nw.Series[Any], values: Mapping[int, Any]) -> nw.Series[Any]:
    """Return `series` with `values`, which are keyed by row index. `series` itself is not modified."""
    if not values:
        return series
    if series.implementation.is_pandas_like():
        series_copy: nw.Series[Any] = nw.from_native(_set_pandas_values(series.to_native(), values), series_only=True)
        return series_copy
    if series.implementation.is_pyarrow():
        column: nw.Series[Any] = nw.from_native(_set_arrow_values(series.to_native(), values), series_only=True)
        return column.alias(series.name)
    indices, new_values = list(values), list(values.values())
    if series.dtype in (nw.Categorical, nw.Enum) and series.implementation.is_polars():  # Polars 1 cannot scatter these
        return series.cast(nw.String).scatter(indices, new_values).cast(series.dtype)
    return series.scatter(indices, nw.new_series(series.name, new_values, series.dtype, backend=series.implementation))


def _set_arrow_values(column: Any, values: Mapping[int, Any]) -> Any:
    """Return a copy of a PyArrow ChunkedArray with `values`. A dictionary gets wider indices if it needs them."""
    column_type = column.type
    if pa.types.is_dictionary(column_type):
        column = column.cast(pa.dictionary(pa.int64(), column_type.value_type, column_type.ordered))
        additions = pa.array(list(values.values()), column_type.value_type).dictionary_encode().cast(column.type)
    else:
        column = column.cast(pa.large_string()) if pa.types.is_string_view(column_type) else column
        additions = pa.array(list(values.values()), column.type)
    indices = np.arange(len(column))
    indices[list(values)] = np.arange(len(column), len(column) + len(values))
    column = pa.chunked_array([*column.chunks, additions]).take(indices)
    with suppress(pa.ArrowInvalid):
        return column.cast(column_type)
    return column


def _set_pandas_values(series: Any, values: Mapping[int, Any]) -> Any:
    """Return a copy of a pandas Series with `values`. It goes through objects, as a sparse array is immutable."""
    if hasattr(series.dtype, "categories"):
        categories = series.cat.categories
        additions = [value for value in dict.fromkeys(values.values()) if value not in categories]
        series = series.cat.add_categories(additions) if additions else series
    objects = series.astype(object)
    objects.iloc[list(values)] = np.array(list(values.values()), dtype=object)
    return objects.astype(series.dtype)
