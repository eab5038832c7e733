"""Formats and parses date serials: a workbook stores a date or time as a number of days since its epoch."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from asp_playgol.io.tables.xlsx.digits import SIGNIFICANT_CONTEXT, round_half_up
from asp_playgol.io.tables.xlsx.format_codes import (
    FormatSection,
    FormatToken,
    FormatTokenKind,
    UnknownFormatError,
    UnreadableCellError,
)

_SECONDS_PER_DAY = 86_400
_SECONDS_PER_UNIT = {"h": 3600, "m": 60, "s": 1}
_EPOCH_1900, _EPOCH_1904 = datetime(1899, 12, 30), datetime(1904, 1, 1)
_LEAP_DAY = 60
"""The serial of 29 February 1900, which does not exist but is counted by the 1900 date system."""
_CLOCK = re.compile(r"T?(\d{1,9}):(\d\d)(?::(\d\d(?:\.\d+)?))?Z?")


def format_serial(days: float, section: FormatSection, from_1904: bool) -> str:
    """Return the text of the serial `days` in the format `section`.

    A time is formatted as displayed. A date is in ISO form, since its display depends on the reader's locale.
    """
    tokens = _mark_month_tokens(section.tokens)
    decimal_count = sum(token.kind is FormatTokenKind.DIGIT for token in tokens)
    if decimal_count > 3 or any(kind is FormatTokenKind.DIGIT and text != "0" for kind, text in tokens):
        raise UnknownFormatError
    if decimal_count and not re.search(r"s\]?\.0", "".join(token.text for token in tokens), re.IGNORECASE):
        raise UnknownFormatError
    is_date = any(token.kind is FormatTokenKind.DATE for token in tokens)
    if days < 0 and (is_date or not from_1904):
        raise UnreadableCellError("it holds a negative date or time")
    total_seconds = SIGNIFICANT_CONTEXT.multiply(Decimal(abs(days)), _SECONDS_PER_DAY)
    integer_part, point, decimals = f"{round_half_up(total_seconds, decimal_count):f}".partition(".")
    seconds = int(integer_part)
    if not is_date:
        return ("-" if days < 0 else "") + _format_time(seconds, decimals, tokens)
    units = {_get_unit(token) for token in tokens if token.kind is FormatTokenKind.TIME}
    if units and all(text.lower() in ("d", "dd") for kind, text in tokens if kind is FormatTokenKind.DATE):
        raise UnknownFormatError  # days and hours are more likely a duration than a date
    timestamp = _to_datetime(seconds, from_1904)
    if not units:
        return timestamp.date().isoformat()
    return timestamp.isoformat(" ", "seconds" if "s" in units else "minutes") + point + decimals


def find_unrounded_format(days: float, section: FormatSection) -> str | None:
    """Return a format that shows all of `days` to the second, or None if `section` does."""
    tokens = _mark_month_tokens(section.tokens)
    seconds = round(abs(days) * _SECONDS_PER_DAY)
    units = [_SECONDS_PER_UNIT[_get_unit(token)] for token in tokens if token.kind is FormatTokenKind.TIME]
    hides_small_units = seconds % min(units, default=_SECONDS_PER_DAY) != 0
    if any(token.kind is FormatTokenKind.DATE for token in tokens):
        return "yyyy-mm-dd hh:mm:ss" if hides_small_units else None
    is_elapsed = any(token.kind is FormatTokenKind.TIME and token.text.startswith("[") for token in tokens)
    period = _SECONDS_PER_DAY if max(units, default=3600) == 3600 else 60 * max(units)
    if not is_elapsed and seconds >= period:
        return "yyyy-mm-dd hh:mm:ss" if days > _LEAP_DAY + 1 else "[h]:mm:ss"
    return "[h]:mm:ss" if hides_small_units else None


def parse_serial(text: str, from_1904: bool) -> float:
    """Return the serial of an ISO date or a time. Raise ValueError for any other `text`."""
    if clock := _CLOCK.fullmatch(text):
        return (int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3] or 0)) / _SECONDS_PER_DAY
    timestamp = datetime.fromisoformat(text).replace(tzinfo=None)
    days = (timestamp - (_EPOCH_1904 if from_1904 else _EPOCH_1900)) / timedelta(days=1)
    return days if from_1904 or days >= _LEAP_DAY + 1 else days - 1


def _to_datetime(seconds: int, from_1904: bool) -> datetime:
    try:
        if from_1904:
            return _EPOCH_1904 + timedelta(seconds=seconds)
        if (day := seconds // _SECONDS_PER_DAY) not in (0, _LEAP_DAY):
            return _EPOCH_1900 + timedelta(days=1 if day < _LEAP_DAY else 0, seconds=seconds)
    except OverflowError:
        pass
    raise UnreadableCellError("it holds a date that does not exist")


def _get_unit(token: FormatToken) -> str:
    return token.text.strip("[")[0].lower()


def _mark_month_tokens(tokens: Sequence[FormatToken]) -> list[FormatToken]:
    """Return `tokens` with months as DATE tokens. An `m` is a month unless it follows hours or precedes seconds."""
    marked = list(tokens)
    field_indices = [
        index for index, token in enumerate(tokens) if token.kind in (FormatTokenKind.DATE, FormatTokenKind.TIME)
    ]
    units = ["", *(_get_unit(tokens[index]) for index in field_indices), ""]
    for index, previous_unit, next_unit in zip(field_indices, units, units[2:], strict=False):
        text = tokens[index].text.lower()
        if text.startswith("mmm") or (text.startswith("m") and previous_unit != "h" and next_unit != "s"):
            marked[index] = FormatToken(FormatTokenKind.DATE, text)
    return marked


def _format_time(seconds: int, decimals: str, tokens: Sequence[FormatToken]) -> str:
    """Return a time of day or a duration. `decimals` are the digits of the fraction of a second."""
    is_pm = seconds % _SECONDS_PER_DAY >= _SECONDS_PER_DAY // 2
    is_12_hour = any(token.kind is FormatTokenKind.HALF_DAY for token in tokens)
    pieces, digits = [], iter(decimals)
    for token in tokens:
        kind, text = token
        if kind is FormatTokenKind.TIME:
            count = seconds // _SECONDS_PER_UNIT[_get_unit(token)]
            if not text.startswith("["):
                count %= 24 if _get_unit(token) == "h" else 60
                if is_12_hour and _get_unit(token) == "h":
                    count = count % 12 or 12
            text = str(count).zfill(min(len(text.strip("[]")), 2))
        elif kind is FormatTokenKind.HALF_DAY:
            text = (text.upper() if len(text) > len("a/p") else text).split("/")[is_pm]
        elif kind is FormatTokenKind.DIGIT:
            text = next(digits)
        elif kind in (
            FormatTokenKind.NUMERALS,
            FormatTokenKind.GENERAL,
            FormatTokenKind.EXPONENT,
            FormatTokenKind.TEXT,
        ):
            raise UnknownFormatError
        pieces.append(text)
    return "".join(pieces)
