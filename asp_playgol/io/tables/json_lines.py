"""JSON Lines files, with one object on each line. Every character outside the filled values is copied unchanged."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import batched, chain
from typing import Any, BinaryIO

from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.streams import decode_whole_lines, iter_blocks
from asp_playgol.io.tables.table import (
    BATCH_SIZE,
    AnswerFunction,
    ColumnLayout,
    Columns,
    TableHeader,
    TableRow,
    collect_answers,
)

_BYTE_ORDER_MARK = "\ufeff"
_WHITESPACE = " \t\r\n"
_PUNCTUATION = re.compile(rf"[{_BYTE_ORDER_MARK}{_WHITESPACE}]*[{{:,][{_WHITESPACE}]*")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_BOOLEAN = re.compile("true|false")


class _NumberText(str):
    """A JSON number as the file spells it."""


_DECODER = json.JSONDecoder(parse_float=_NumberText, parse_int=_NumberText, parse_constant=lambda _: None)
_ENCODER = json.JSONEncoder(ensure_ascii=False)


class JsonLinesTable:
    """A JSON Lines file as a `WritableTable`, whose row numbers are line numbers.

    Its keys and the type of the target are those in `sample`. `remaining_blocks` follow it, and are read only once.
    """

    guessed_encoding = None

    def __init__(
        self, name: str, sample: bytes, remaining_blocks: Iterable[bytes] | None, columns: Columns, *, may_add: bool
    ) -> None:
        self.name, self._sample, self._remaining_blocks = name, sample, remaining_blocks
        self.is_streamed = remaining_blocks is not None
        self.notes: list[str] = []
        sample_records = []
        for line in sample.split(b"\n"):
            with suppress(InputError):  # the last line may be truncated, and `_iter_lines` reports any other
                sample_records.append(self._parse_record(0, line.decode(errors="replace")))
        keys = list(dict.fromkeys(chain.from_iterable(sample_records)))
        self._layout = ColumnLayout.from_header(TableHeader(0, keys, 0), columns, name, len(keys) if may_add else None)
        self._keys = {index: [*keys, columns.target][index] for index in self._layout.columns}
        self._target = self._keys[self._layout.target]
        labels = (record.get(self._target) for record in sample_records)
        label_types = {type(label) for label in labels if _format_value(label).strip()}
        self._literal_syntax = _NUMBER if label_types == {_NumberText} else _BOOLEAN if label_types == {bool} else None
        """What an answer must match to be written without quotes, or None if answers are strings."""

    def iter_rows(self) -> Iterator[TableRow]:
        return (row for _, _, _, row in self._iter_lines() if row)

    def may_reject(self, answers: Sequence[str]) -> bool:
        return self._literal_syntax is not None

    def find_rejection_reason(self, answer: str, row_number: int | None = None) -> str | None:
        if self._literal_syntax and not self._literal_syntax.fullmatch(answer):
            return f"{quote_value(answer)} is not of the JSON type that the values of {quote_value(self._target)} have"
        return None

    def write_copy(self, out: BinaryIO, compute_answers: AnswerFunction) -> None:
        for batch in batched(self._iter_lines(), BATCH_SIZE, strict=False):
            answers = collect_answers([row for _, _, _, row in batch if row], compute_answers)
            lines = [self._set_target(line, record, answers.get(number)) for number, line, record, _ in batch]
            out.write("".join(lines).encode(errors="backslashreplace"))  # a lone surrogate becomes its JSON escape

    def _iter_lines(self) -> Iterator[tuple[int, str, dict[str, Any], TableRow | None]]:
        """Yield the number, text, object and data row of each line."""
        data = chain(iter_blocks(io.BytesIO(self._sample)), self._remaining_blocks or ())
        chunks = decode_whole_lines(data, self.name, "utf-8", translate=False)
        for number, line in enumerate(chain.from_iterable(io.StringIO(chunk, newline="") for chunk in chunks), 1):
            record = self._parse_record(number, line)
            values = {index: record.get(key) for index, key in self._keys.items()}
            unreadable = {
                index: f"the value of {quote_value(self._keys[index])} is an array or an object"
                for index, value in values.items()
                if isinstance(value, list | dict)
            }
            cells = {index: _format_value(value) for index, value in values.items()}
            yield number, line, record, self._layout.make_row(number, cells, unreadable)

    def _parse_record(self, line_number: int, line: str) -> dict[str, Any]:
        """Return the object on `line`, which is empty for a blank line. Raise InputError for any other content."""
        text = line.removeprefix(_BYTE_ORDER_MARK).strip(_WHITESPACE)
        with suppress(ValueError, RecursionError):
            if isinstance(record := _DECODER.decode(text or "{}"), dict):
                return record
        raise InputError(f"{self.name}, line {line_number}: expected a JSON object, found {quote_value(text)}")

    def _set_target(self, line: str, record: dict[str, Any], answer: str | None) -> str:
        """Return `line` with `answer` as the target's value. Without an answer, a new target is null."""
        has_target = self._target in record
        if answer is None and (has_target or not record or not self._layout.is_new_target):
            return line
        value = answer if answer and self._literal_syntax else _ENCODER.encode(answer)
        if has_target:
            start, end = _find_value_span(line, self._target)
            return line[:start] + value + line[end:]
        end = line.rindex("}")
        space = " " if '": ' in line else ""
        return f"{line[:end]},{space}{_ENCODER.encode(self._target)}:{space}{value}{line[end:]}"


def _format_value(value: object) -> str:
    return str(value) if isinstance(value, str) else "" if value is None else _ENCODER.encode(value)


def _find_value_span(line: str, key: str) -> tuple[int, int]:
    """Return the start and end of the value of `key` in the valid JSON object `line`. The last duplicate counts."""
    tokens, end = [], 0
    while punctuation := _PUNCTUATION.match(line, end):
        token, end = _DECODER.raw_decode(line, punctuation.end())
        tokens.append((token, (punctuation.end(), end)))
    return {name: span for (name, _), (_, span) in batched(tokens, 2, strict=True)}[key]
