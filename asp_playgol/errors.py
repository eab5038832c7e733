"""User-facing errors, safe quoting of user text in their messages, and checks of API arguments."""

import json
import reprlib
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from types import UnionType
from typing import Any


class InputError(Exception):
    """Invalid input or usage. The message gives the location and the expected value."""


class DomainError(InputError):
    """A domain's callback raised an exception, timed out or returned an invalid state."""


def escape_unprintable(text: str) -> str:
    """Return `text` with its non-printable characters escaped, except line feeds, so that a terminal is safe."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def quote_value(value: object, max_length: int = 120) -> str:
    """Return `value` as it would be written in a task file, on one line of at most `max_length` characters."""
    try:
        text = json.dumps(value, ensure_ascii=False, default=repr)
    except TypeError, ValueError:
        text = reprlib.repr(value)
    return escape_unprintable(text if len(text) <= max_length else text[: max_length - 3] + "...")


def make_argument_error(parameter: str, expected: str, value: object) -> InputError:
    """Return the error for a bad argument. A value that is not plain data is named by its type."""
    is_json_type = value is None or isinstance(value, str | int | float | list | tuple | dict)
    actual = quote_value(value) if is_json_type else f"an object of type {type(value).__name__}"
    return InputError(f"{parameter}: expected {expected}, found {actual}")


def check_type(parameter: str, value: object, expected_type: type | UnionType, expected: str) -> None:
    """Raise InputError unless `value` is an instance of `expected_type`, which `expected` describes."""
    if not isinstance(value, expected_type):
        raise make_argument_error(parameter, expected, value)


def check_callable(parameter: str, value: object) -> None:
    if not callable(value):
        raise make_argument_error(parameter, "a function", value)


def parse_boolean(parameter: str, value: Any) -> bool:
    """Return `value` as a bool. A string such as "false" is refused, because it is truthy."""
    if not isinstance(value, Iterable) and value in (True, False):
        return bool(value)
    raise make_argument_error(parameter, "True or False", value)


def parse_integer(parameter: str, value: object, bounds: tuple[int, int] | None = None) -> int:
    """Return `value` as an int, within the inclusive `bounds`. NumPy's integers are accepted, and a bool is not."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        integer = int(value)
        if bounds is None or bounds[0] <= integer <= bounds[1]:
            return integer
    expected = f"a whole number from {bounds[0]} to {bounds[1]:,}" if bounds else "a whole number"
    raise make_argument_error(parameter, expected, value)


def parse_seconds(parameter: str, value: object, maximum: float) -> float:
    """Return `value` as a positive duration of at most `maximum` seconds."""
    if isinstance(value, Real) and not isinstance(value, bool) and value <= maximum and not value <= 0:
        return int(value) if isinstance(value, Integral) else float(value)
    raise make_argument_error(parameter, f"seconds above 0, up to {maximum:,}", value)


def parse_strings(parameter: str, value: object) -> tuple[str, ...]:
    """Return the items of an iterable of strings. A bare string is one item, and None is no item."""
    if value is None:
        return ()
    strings = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
    for string in strings:
        check_type(parameter, string, str, "a string or an iterable of strings")
    return tuple(map(str, strings))


def parse_mapping(parameter: str, value: object) -> dict[str, Any]:
    """Return a copy of a mapping with string keys. None is an empty mapping."""
    if value is None:
        return {}
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise make_argument_error(parameter, "a mapping with string keys", value)
    return dict(value)
