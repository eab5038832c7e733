"""An eager DataFrame of pandas, Polars or PyArrow as a table, through Narwhals."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw

from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.tables.series import copy_with_values, create_answer_parser, create_text_series, format_series
from asp_playgol.io.tables.table import AnswerFunction, ColumnLayout, Columns, TableHeader, TableRow, collect_answers


def wrap_frame(frame: Any) -> nw.DataFrame[Any]:
    """Return `frame` as a Narwhals DataFrame. Raise InputError if it is not an eager frame with unique names."""
    try:
        table: nw.DataFrame[Any] = nw.from_native(frame, eager_only=True)
    except TypeError:
        raise InputError(
            f"expected a DataFrame of pandas or Polars, found a {type(frame).__name__}. Collect a lazy one first."
        ) from None
    except nw.exceptions.DuplicateError:
        raise InputError("the frame has several columns of one name. Rename all but one.") from None
    return table


class FrameTable:
    """`frame` as a `Table` whose rows are numbered from `first_number`. With `may_add`, a missing target is added."""

    guessed_encoding = None

    def __init__(
        self, frame: nw.DataFrame[Any], name: str, columns: Columns, *, may_add: bool, first_number: int = 0
    ) -> None:
        self.name, self._frame, self._first_number = name, frame, first_number
        self.notes: list[str] = []
        header = TableHeader(0, list(map(str, frame.columns)), 0)
        self._layout = ColumnLayout.from_header(header, columns, name, len(header.names) if may_add else None)
        self._all_series: list[Any] = list(frame.iter_columns())
        if self._layout.is_new_target:
            self._all_series.append(create_text_series(columns.target, self._all_series[0]))
        self._target = self._all_series[self._layout.target]
        if _is_untyped(self._target):
            self._target = create_text_series(self._target.name, self._target)
        self._parse_answer = create_answer_parser(self._target)

    @cached_property
    def _rows(self) -> list[TableRow]:
        source_columns = [format_series(self._all_series[index]) for index in self._layout.sources]
        return self._layout.make_rows(self._first_number, source_columns, format_series(self._target))

    def iter_rows(self) -> Iterator[TableRow]:
        return iter(self._rows)

    def may_reject(self, answers: Sequence[str]) -> bool:
        return self._parse_answer is not str

    def find_rejection_reason(self, answer: str, row_number: int | None = None) -> str | None:
        if self._parse_answer(answer) is None:
            return f"a column of the type {self._target.dtype} cannot hold {quote_value(answer)}"
        return None

    def copy_with_answers(self, compute_answers: AnswerFunction) -> Any:
        """Return a native copy of the frame, with the answers of `compute_answers` in the blank target cells."""
        values = {
            number - self._first_number: self._parse_answer(answer)
            for number, answer in collect_answers(self._rows, compute_answers).items()
        }
        series, frame, index = copy_with_values(self._target, values), self._frame, self._layout.target
        if frame.implementation.is_polars():
            return frame.clone().with_columns(series).to_native()
        native, column = frame.to_native(), series.to_native()
        if frame.implementation.is_pyarrow():
            if self._layout.is_new_target:
                return native.append_column(series.name, column)
            return native.set_column(index, native.field(index).with_type(column.type), column)
        native = native.copy()  # Narwhals replaces only the pandas columns whose names are strings
        if self._layout.is_new_target:
            native.insert(index, series.name, column.array)
        else:
            native.isetitem(index, column)
        return native


def _is_untyped(series: nw.Series[Any]) -> bool:
    """Return whether `series` has no value and a placeholder dtype: Null, or the float64 that pandas infers."""
    is_placeholder = series.dtype == nw.Unknown or (
        series.implementation.is_pandas_like() and str(series.to_native().dtype) == "float64"
    )
    return is_placeholder and series.null_count() == len(series)
